import json
import os

from support.agent import Agent, changed_paths
from support.mcp import Mcp
from support.workplace import snapshot, spawn

LINES = "".join(f"line {n}\n" for n in range(1, 31))


def tree(root):
    return {os.path.relpath(path, root): value for path, value in snapshot(root).items()}


def test_the_patch_turns_the_old_tree_into_the_new_one(repo, agent):
    repo.write(
        {"crlf": "a\r\nb\r\n", "latin": b"caf\xe9\n", "image": b"\0\1\2" * 99, "moved": LINES, "tool": "x"}
    )
    repo.sh("cp -a . ../old")
    agent.program(
        r"""printf 'a\r\nc' > crlf; printf 'th\xe9\n' > latin; printf '\0\7' > image; mv moved 'a "b" é'; chmod +x tool
        rm notes/plan.md; echo > notes/new; ln -s src link; touch empty; printf '\033[2J\n' >> README.md"""
    )
    for patch in (repo.json("diff")["patch"], repo.telos("diff", "--summary").stdout):
        repo.sh("rm -rf ../copy; cp -a ../old ../copy")
        assert repo.run(["git", "apply"], stdin=patch, cwd=repo.home / "copy").returncode == 0
        assert tree(repo.home / "copy") == tree(repo.project)
    assert "rename from moved" in patch
    assert "\033[2J" not in spawn(repo, "diff").read()


def test_the_owners_changes_are_left_out_even_between_the_agents(repo, agent):
    repo.write({"f": LINES})
    agent.edit("f", "line 2\n", "agent 2\n")
    repo.sh("sed -i 's/line 15/owner 15/' f; echo owner > mine")
    agent.prompt().edit("f", "line 29\n", "agent 29\n")
    repo.sh("echo owner >> README.md")
    diff = repo.json("diff")
    assert diff["files"] == [{"path": "f", "change": "modified", "added": 2, "removed": 2}]
    assert "owner" not in diff["patch"]
    assert repo.run(["git", "apply", "-R"], stdin=diff["patch"]).returncode == 0
    assert (repo.project / "f").read_text() == LINES.replace("line 15", "owner 15")


def test_calls_turns_sessions_and_paths_are_chosen(repo, agent):
    first = agent.program("echo 1 > a; mkdir d; echo 1 > d/b")
    agent.prompt().program("echo 2 > c; git add c; git commit -qm c")
    Agent(repo, "other").prompt().write("e", "3\n")
    receipt = next(receipt for receipt in repo.receipts() if receipt.get("call_id") == first)["receipt_id"]
    assert changed_paths(repo) == ["e"]
    assert changed_paths(repo, first) == changed_paths(repo, receipt[:10]) == ["a", "d/b"]
    assert changed_paths(repo, "--session", "s1") == ["a", "c", "d/b"]
    assert changed_paths(repo, "--session", "s1", "--turn", "2") == ["c"]
    assert changed_paths(repo, "--session", "s1", "d", "c") == ["c", "d/b"]
    assert changed_paths(repo, first, "a") == ["a"] and changed_paths(repo, "e") == ["e"]
    stat = repo.json("diff", "--session", "s1", "--stat")
    assert "patch" not in stat and [ref["name"] for ref in stat["refs"]] == ["branch main"]
    assert "no call r_0000" in repo.telos("diff", "r_00000000", status=2).stderr

    entries = repo.json("log", "--stat", "--session", "s1", "--reverse")["entries"]
    assert [[file["path"] for file in entry.get("files", [])] for entry in entries] == [
        [],
        ["a", "d/b"],
        [],
        ["branch main", "c"],
    ]


def test_a_secret_file_is_named_and_never_shown(repo, agent):
    repo.write({".env": "PLAIN=unguessable-value\n"})
    agent.prompt().program(
        "cp .env copy.txt; mkdir config; echo KEY=second-value > config/.env.local; echo MORE=1 >> .env"
    )
    for args in (
        ["diff"],
        ["diff", "--summary"],
        ["rewind", "--dry-run"],
        ["rewind", "--dry-run", "--summary"],
    ):
        shown = repo.telos(*args).stdout
        assert "-value" not in shown and all(
            name in shown for name in (".env", "copy.txt", "config/.env.local")
        )


def test_an_agent_sees_its_own_diff_and_undoes_only_its_own_calls(repo, agent):
    theirs = Agent(repo, "s2").prompt().program("rm README.md")
    agent.program("rm -r notes; echo 'token = \"ghp_" + "a1B2" * 9 + "\"' > config.py")

    with Mcp(repo) as client:

        def tool(name, **arguments):
            call = agent.begin(f"mcp__telos__{name}", **arguments)
            result = client.call(name, **arguments)
            agent.finish(call)
            return result

        diff = tool("telos_diff")
        assert [file["path"] for file in diff["structuredContent"]["files"]] == ["config.py", "notes/plan.md"]
        assert "-only here" in diff["content"][0]["text"] and "a1B2" not in json.dumps(diff)
        assert "not this session's" in tool("telos_undo", id=theirs)["content"][0]["text"]
        assert tool("telos_undo")["structuredContent"]["to_restore"] == 2
    assert (repo.project / "notes/plan.md").exists() and not (repo.project / "README.md").exists()
