"""Acts in the form in which 0.1.0 saved them. tests/whole/test_stored.py opens a folder that it really wrote."""

import hashlib
import json
from datetime import UTC, datetime

from support.agent import Agent, git_state
from support.workplace import snapshot


def save_act(box, receipt_id, entries, **members):
    data = b""
    for entry in entries:
        if "content" in entry:
            content = entry.pop("content")
            entry |= {
                "type": "file",
                "offset": len(data),
                "size": len(content),
                "sha256": hashlib.sha256(content).hexdigest(),
            }
            data += content
    manifest = {
        "schema": "telos.saved/v1",
        "receipt_id": receipt_id,
        "session_id": "old",
        "project": str(box.project),
        "at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "destructive": True,
        "entries": entries,
        "not_saved": [],
    }
    box.write(
        {f"saved/{receipt_id}.json": json.dumps(manifest | members), f"saved/{receipt_id}.data": data},
        box.state,
    )


def test_files_links_committed_folders_and_refs_can_still_be_undone(repo):
    repo.write({"notes/a": "sole\n", "big/1": "one\n", "big/deep/2": "two\n"})
    repo.sh("""ln -s a notes/link && chmod 750 notes && chmod 600 notes/a && git add big && git commit -qm big
            git switch -qc solo && git commit -q --allow-empty -m solo && git switch -q main
            echo x >> README.md && git stash -q -m kept""")
    before = snapshot(repo.project), git_state(repo)
    head, solo, stash = repo.sh("git rev-parse HEAD solo stash").split()
    root = str(repo.project)
    save_act(
        repo,
        "r_00000000000000a1",
        [
            {"path": f"{root}/notes", "fate": "delete", "mode": 0o750, "type": "folder"},
            {"path": f"{root}/notes/a", "fate": "delete", "mode": 0o600, "content": b"sole\n"},
            {"path": f"{root}/notes/link", "fate": "delete", "mode": 0o777, "type": "link", "target": "a"},
            {"path": f"{root}/big", "type": "committed", "repository": root, "commit": head},
            {
                "type": "ref",
                "repository": root,
                "ref": "refs/heads/solo",
                "label": "branch solo",
                "commit": solo,
            },
            {
                "type": "ref",
                "repository": root,
                "ref": "refs/stash",
                "label": "stash@{0} On main: kept",
                "commit": stash,
            },
        ],
    )
    repo.sh("rm -r notes big && git branch -qD solo && git stash drop -q")
    agent = Agent(repo).prompt()
    assert not (repo.state / "saved").exists()
    agent.write("draft", "x\n")
    agent.shell("rm draft")
    assert [act["session_id"] for act in repo.json("undo", "--list")["acts"]] == ["s1", "old"]
    repo.telos("undo")
    (repo.project / "draft").unlink()
    repo.telos("undo")
    assert (snapshot(repo.project), git_state(repo)) == before


def test_a_branch_that_was_reset_comes_back_with_its_files(repo):
    repo.sh("echo mine >> README.md && echo new > new && git add -A && git commit -qm mine")
    before = snapshot(repo.project), git_state(repo)
    ref = {"type": "ref", "repository": str(repo.project), "ref": "refs/heads/main", "label": "branch main"}
    save_act(repo, "r_00000000000000a2", [ref | {"commit": repo.sh("git rev-parse HEAD").strip()}])
    repo.sh("git reset -q --hard HEAD~1")
    repo.telos("undo", "r_00000000000000a2", "--force")
    assert (snapshot(repo.project), git_state(repo)) == before
