"""Repositories in which `git status` alone does not tell what would be lost."""

import os

import pytest

from support.workplace import decision, reason


def wrong_answers(box, **wanted):
    return [
        (want, command)
        for want, commands in wanted.items()
        for command in commands
        if decision(box.hook(command)) != want
    ]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_unsaved_work(repo, mark):
    repo.sh(f"git update-index {mark} src/app.py && echo local >>src/app.py")
    assert not wrong_answers(repo, hold=["rm src/app.py", "rm -r src"], allow=["rm README.md"])
    overwritten = mark == "--assume-unchanged"
    assert decision(repo.hook("cd src && git checkout app.py")) == ("hold" if overwritten else "allow")


def test_new_files_go_with_the_changes_once_they_are_staged_or_stashed(repo):
    repo.write({"notes.md": "mine\n"})
    assert not wrong_answers(
        repo,
        hold=["git add -A && git reset --hard", "git stash -u && git stash drop"],
        allow=["git reset --hard", "git stash && git stash drop", "git add -A && git checkout ."],
    )


def test_changes_in_a_submodule_are_found(repo):
    repo.sh("git clone -q . ../lib")
    repo.sh("for n in a b; do git -c protocol.file.allow=always submodule add -q ../lib $n; done")
    repo.sh("git commit -qm libs && echo mine >>a/README.md && echo mine >b/new.txt")
    assert not wrong_answers(
        repo,
        hold=[
            "git submodule update --init --force",
            "git submodule foreach git reset --hard",
            "git submodule foreach --recursive 'git clean -fd'",
            "git reset --hard --recurse-submodules",
            "git rm -f a",
        ],
        allow=[
            "git reset --hard",
            "git submodule update --init",
            "git submodule update -f b",
            "git submodule foreach git pull",
        ],
    )
    repo.sh("git config submodule.recurse true")
    assert "a/README.md (modified)" in reason(repo.hook("git reset --hard"))


def test_a_linked_work_tree_may_go_unless_it_alone_has_something(repo):
    remove = "git worktree remove --force trees/x"
    repo.sh("git worktree add -q trees/x")
    assert decision(repo.hook(remove)) == "allow"
    repo.sh("cd trees/x && git checkout -q --detach && git commit -q --allow-empty -m loose")
    assert "loss.history" in reason(repo.hook(remove))


def test_a_git_that_fails_is_not_taken_to_say_that_nothing_is_lost(repo):
    repo.write({".git/config": "[broken\n"})
    assert not wrong_answers(repo, hold=["git clean -fd", "git branch -D x", "git stash drop"])
    assert "bad config line" in reason(repo.hook("rm README.md"))
    assert "bad config line" in repo.telos("run", "start", "--goal=g", "--criteria=c", status=2).stderr


def test_a_folder_that_cannot_be_read_is_not_taken_to_be_empty(repo):
    repo.write({"pgdata/base": "rows\n"})
    (repo.project / "pgdata").chmod(0)
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    shown = repo.run([*unprivileged, "telos", "explain", "sudo rm -rf pgdata", "--summary"])
    (repo.project / "pgdata").chmod(0o700)
    assert "pgdata (a folder that cannot be read)" in shown.stdout


def test_a_reset_to_the_remote_is_held_if_it_drops_unpushed_commits(repo):
    repo.sh("git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q")
    repo.sh("git branch -qu origin/main")
    resets = ["git fetch && git reset --hard origin/main", "git reset --hard @{u}"]
    assert not wrong_answers(repo, allow=resets)
    repo.sh("git commit -q --allow-empty -m mine")
    assert not wrong_answers(repo, hold=resets, allow=["git reset --hard HEAD~1"])
    repo.sh("git branch backup")
    assert not wrong_answers(repo, allow=resets)


def test_clean_needs_no_force_where_git_is_set_up_so(repo):
    repo.write({"notes.md": "mine\n"})
    assert decision(repo.hook("git clean -d")) == "allow"
    repo.sh("git config clean.requireForce false")
    assert decision(repo.hook("git clean -d")) == "hold"


def test_an_alias_is_judged_by_what_it_stands_for(repo):
    aliases = {"co": "checkout", "wipe": "!git co . && rm -f", "s": "status -s", "p": "push -f"}
    for name, meaning in aliases.items():
        repo.run(["git", "config", f"alias.{name}", meaning])
    repo.write({"src/app.py": "print('unsaved')\n"})
    assert not wrong_answers(
        repo,
        hold=["git co src", "cd .git && git -C .. wipe", "git p origin main"],
        allow=["git co README.md", "git s", "git nothing"],
    )
