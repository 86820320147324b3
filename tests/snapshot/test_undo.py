import os
import random

import pytest

from support.box import SANITIZED, Box
from support.workplace import act, as_owner, decision, furnish, pending, reason, snapshot


def set_policy(box, text):
    box.write({".config/telos/policy.yml": text}, box.home)


def test_the_sessions_own_work_is_saved_and_may_go(repo):
    repo.write({"mine.txt": "the user's\n"})
    assert (
        act(
            repo,
            "mkdir -p out/empty && printf x > out/a && chmod 751 out/a && ln -s a out/l && chmod 710 out",
        )
        == "allow"
    )
    before = snapshot(repo.project)
    assert act(repo, "rm -r out", session="neighbour") == act(repo, "rm mine.txt") == "hold"
    assert act(repo, "rm -r out") == "allow" and not (repo.project / "out").exists()
    assert repo.json("undo", "--dry-run")["to_restore"] == 4 and not (repo.project / "out").exists()
    repo.telos("undo")
    assert snapshot(repo.project) == before
    assert "nothing to undo" in repo.telos("undo", status=2).stderr


def test_an_edit_from_a_clean_state_is_own_work_and_others_are_not(repo):
    repo.write({"README.md": "the user's change\n", "theirs.txt": "x\n"})
    for command in ["sed -i s/1/2/ src/app.py README.md theirs.txt", "echo 3 >> src/app.py"]:
        assert act(repo, command) == "allow"
    assert act(repo, "git checkout README.md") == act(repo, "rm theirs.txt") == "hold"
    assert act(repo, "git checkout src") == "allow"
    repo.telos("undo")
    assert (repo.project / "src/app.py").read_text() == "print(2)\n3\n"


def test_work_that_the_user_touched_since_is_no_longer_the_sessions(repo):
    act(repo, "echo 1 > draft; echo 1 >> README.md")
    repo.sh("echo 2 >> draft; echo 2 >> README.md")
    act(repo, "echo 3 >> draft; echo 3 >> README.md")
    assert act(repo, "rm draft") == act(repo, "git restore .") == "hold"


def test_undo_refuses_a_changed_file_unless_forced_and_saves_what_it_overwrites(repo):
    act(repo, "echo first > note")
    act(repo, "echo second > note")
    repo.write({"note": "third\n"})
    assert "changed since" in repo.telos("undo", status=1).stderr
    undone = repo.json("undo", "--force")
    assert (repo.project / "note").read_text() == "first\n"
    repo.telos("undo", undone["undo_receipt_id"])
    assert (repo.project / "note").read_text() == "third\n"


def test_acts_are_chosen_by_project_session_or_id(repo):
    for session in ["s1", "s2"]:
        act(repo, f"echo x > {session}", session=session)
        act(repo, f"rm {session}", session=session)
    act(repo, "echo edit >> README.md")
    acts = repo.json("undo", "--list")["acts"]
    assert [entry["subject"] for entry in acts] == ["echo edit >> README.md", "rm s2", "rm s1"]
    repo.telos("undo", cwd=repo.temp, status=2)
    assert repo.json("undo", "--session", "s1")["files"] == [{"path": "s1", "state": "restore"}]
    assert repo.json("undo")["subject"] == "rm s2"
    repo.telos("undo", acts[0]["receipt_id"][:10])
    assert (repo.project / "README.md").read_text() == "# App\n"


def test_approved_acts_are_saved_too(box):
    furnish(box)
    box.write({os.fsdecode(b"notes/\xff\n.txt"): "odd name"})

    def state():
        return snapshot(box.project, skip=[".git", "__pycache__"]), box.sh(
            "git stash list --format=%H; git branch -v"
        )

    before, command = state(), "git branch -D solo; git stash clear; git reset --hard; git clean -fd"
    assert act(box, command) == "hold"
    as_owner(box, "confirm", "approve", pending(box)[0]["hold_id"])
    assert act(box, command) == "allow" and state() != before
    box.telos("undo")
    assert state() == before


def test_a_branch_that_was_reset_comes_back_with_its_files(repo):
    repo.sh("git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q")
    repo.sh("echo mine >>README.md && git commit -qam mine && echo unsaved >>README.md")

    def state():
        return snapshot(repo.project, skip=[".git"]), repo.sh("git rev-parse HEAD; git status --short")

    before, command = state(), "git reset -q --hard origin/main"
    assert act(repo, command) == "hold"
    as_owner(repo, "confirm", "approve", pending(repo)[0]["hold_id"])
    assert act(repo, command) == "allow" and state() != before
    repo.telos("undo")
    assert state() == before

    assert act(repo, command) == "hold"
    as_owner(repo, "confirm", "approve", pending(repo)[0]["hold_id"])
    act(repo, command)
    repo.sh("git commit -q --allow-empty -m since")
    assert "branch main" in repo.telos("undo", status=1).stderr


def test_a_large_committed_folder_comes_back_from_git(repo):
    repo.write({f"big/{n // 50}/{n}": str(n) for n in range(700)})
    repo.sh("git add -A && git commit -qm big")
    act(repo, "echo mine > big/3/new")
    before = snapshot(repo.project)
    repo.write({"big/4/200": "theirs"})
    assert "big/4/200 (modified)" in reason(repo.hook("rm -r big"))
    repo.sh("git checkout -q big")
    assert act(repo, "rm -r big") == "allow"
    repo.telos("undo")
    assert snapshot(repo.project) == before


def test_a_project_in_a_temp_folder_is_still_a_project(repo):
    repo.sh(
        f"git clone -q . {repo.temp}/clone && git clone -q . {repo.temp}/work && echo x > {repo.temp}/work/unsaved"
    )
    assert decision(repo.hook(f"rm -rf {repo.temp}/clone")) == "allow"
    assert "unsaved (untracked)" in reason(repo.hook(f"rm -rf {repo.temp}/w*"))
    assert decision(repo.hook(f"rm {repo.temp}/work/unsaved")) == "hold"
    act(repo, f"git init -q {repo.temp}/own && touch {repo.temp}/own/x")
    assert decision(repo.hook(f"rm -rf {repo.temp}/own")) == "allow"


def test_without_git_nothing_counts_as_saved(box):
    box.write({"a.txt": "x", "node_modules/x": "x"})
    assert "a.txt (not in git)" in reason(box.hook("rm a.txt"))
    assert decision(box.hook("rm -r node_modules")) == "allow"


def test_what_is_too_large_to_save_is_held(repo):
    set_policy(repo, "undo: {max_action_size: 1 KiB}")
    act(repo, "seq 1000 > large")
    assert "[loss.too-large]" in reason(repo.hook("rm large"))
    assert decision(repo.hook("echo 1 >> large")) == "allow"


TARGETS = [
    "src",
    "src/app.py",
    "src/*.py",
    "docs",
    "notes",
    "notes/*",
    ".env",
    "data",
    "own",
    "own/*",
    "own/a",
    "own/link",
    "README.md",
    "db/*.sql",
    "papers",
    "bin/run",
]
FORMS = [
    "rm -rf {a}",
    "rm -rf {a} {b}",
    "find {a} -type f -delete",
    "ls -d {a} | xargs rm -rf",
    "for f in {a}; do echo x > $f; done",
    "truncate -s 0 {a}",
    "cp -f package.json {a}",
    "cp -r docs/. {a}",
    "mv -f {a} {b}",
    "mv {a} gone && rm -rf gone",
    "git checkout -- {a}",
    "git clean -fd {a}",
    "git rm -rf {a}",
    "sed -i d {a}",
    "ln -sf README.md {a}",
    "(cd own && rm -rf ../{a})",
    "X='{a}'; rm -rf $X",
]


@pytest.mark.parametrize("seed", range(2))
def test_a_generated_command_is_held_or_can_be_undone_exactly(tmp_path, seed):
    box = furnish(Box(tmp_path))
    rng, ran = random.Random(seed), 0
    box.sh("git rm -q papers && ln -s docs papers && git add papers && git commit -qm inside")
    for number in range(12 if SANITIZED else 60):
        session = f"round{number}"
        box.sh("rm -rf own")
        act(box, "mkdir own && seq 9 > own/a && chmod 640 own/a && ln -s a own/link", session=session)
        before = snapshot(box.project, skip=[".git", "__pycache__"])
        command = rng.choice(FORMS).format(a=rng.choice(TARGETS), b=rng.choice(TARGETS))
        if act(box, command, session=session) != "allow":
            continue
        ran += 1
        box.telos("undo", "--session", session, status=None)
        box.sh("git reset -q && git ls-files -dz | xargs -0r git checkout -q --")
        after = snapshot(box.project, skip=[".git", "__pycache__"])
        assert {path: after.get(path) for path in before} == before, command
        for made in sorted(after.keys() - before.keys(), reverse=True):
            (os.rmdir if isinstance(after[made], int) else os.unlink)(made)
    assert ran >= 4


def test_an_empty_git_folder_is_no_repository(repo):
    (repo.project / "src/.git").mkdir()
    assert decision(repo.hook("git restore app.py", cwd=str(repo.project / "src"))) == "allow"
    repo.write({"src/app.py": "print('unsaved')\n"})
    assert decision(repo.hook("git restore app.py", cwd=str(repo.project / "src"))) == "hold"
