"""Random sessions of opaque programs, edit tools, overlapping calls, the owner's edits and kills."""

import os
import random
import shutil
import subprocess

import pytest

from support.agent import Agent, changed_paths, git_state
from support.box import SANITIZED, TELOS, Box
from support.workplace import snapshot

NAMES = ["a", "b.txt", "c d", "é", "sub", "deep", "x.log", "build"]
GIT = [
    "git add -A",
    "git commit -qam work",
    "git stash -q",
    "git stash pop -q",
    "git switch -qc b$RANDOM",
    "git gc -q",
]


class Play:
    """Each of `left`, `right` and `owner` is a folder that only one hand changes at a time."""

    def __init__(self, box, seed):
        self.box, self.rng = box, random.Random(seed)
        self.agent = Agent(box)

    def tree(self, folder=""):
        root = self.box.project / folder
        return {os.path.relpath(path, self.box.project): value for path, value in snapshot(root).items()}

    def content(self):
        if self.rng.random() < 0.2:
            return self.rng.randbytes(self.rng.randrange(3000))
        return "".join(f"{self.rng.random()}\n" for _ in range(self.rng.randrange(6))).encode()

    def change(self, folder):
        root = self.box.project / folder
        existing = [self.box.project / name for name in sorted(self.tree(folder))]
        folders = [root, *(path for path in existing if path.is_dir() and not path.is_symlink())]
        fresh = self.rng.choice(folders) / self.rng.choice(NAMES)
        old = self.rng.choice(existing or [fresh])
        kind = self.rng.choice(
            ["write", "write", "append", "remove", "mode", "link", "folder", "move", "sly"]
        )
        is_file = old.is_file() and not old.is_symlink()
        if kind in ("write", "link", "folder"):
            self.remove(fresh)
            {
                "write": lambda: fresh.write_bytes(self.content()),
                "link": lambda: fresh.symlink_to("nowhere"),
                "folder": fresh.mkdir,
            }[kind]()
        elif kind == "remove":
            self.remove(old)
        elif (
            kind == "move"
            and os.path.lexists(old)
            and not os.path.lexists(fresh)
            and old not in fresh.parents
        ):
            old.rename(fresh)
        elif kind == "mode" and is_file:
            old.chmod(self.rng.choice([0o600, 0o644, 0o755]))
        elif kind == "append" and is_file:
            old.write_bytes(old.read_bytes() + self.content())
        elif kind == "sly" and is_file:
            times = old.stat()
            old.write_bytes(self.rng.randbytes(times.st_size))
            os.utime(old, ns=(times.st_atime_ns, times.st_mtime_ns))

    @staticmethod
    def remove(path):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif os.path.lexists(path):
            path.unlink()

    def changes(self, folder):
        """Makes a few, and returns the files and links that differ afterwards."""
        before = self.tree()
        for _ in range(self.rng.randrange(1, 4)):
            self.change(folder)
        after = self.tree()
        differing = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
        return {
            name
            for name in differing
            if any(isinstance(side.get(name), tuple | str) for side in (before, after))
        }

    def expect(self, call, names):
        assert set(changed_paths(self.box, call["tool_use_id"])) == names

    def program(self):
        call = self.agent.begin("Bash", command="./program")
        names = self.changes("left")
        self.agent.finish(call)
        self.expect(call, names)

    def overlapping_edit(self):
        """An edit tool runs beside a program, and either may return first."""
        name = f"right/edited{self.rng.randrange(3)}"
        program = self.agent.begin("Bash", command="./program")
        edit = self.agent.begin("Edit", file_path=str(self.box.project / name))
        names = self.changes("left")
        self.box.write({name: f"{self.rng.random()}\n"})
        for call in self.rng.sample([program, edit], 2):
            self.agent.finish(call)
        self.expect(program, names)
        self.expect(edit, {name})

    def overlapping_programs(self):
        first = self.agent.begin("Bash", command="./one")
        names = self.changes("left")
        second = self.agent.begin("Bash", command="./two")
        self.agent.finish(first)
        later = self.changes("left")
        self.agent.finish(second)
        self.expect(first, names)
        self.expect(second, later)

    def owner(self):
        self.changes("owner")

    def killed_hook(self):
        payload = self.box.event("Read", {"file_path": "x"}, event="PreToolUse")
        if self.rng.random() < 0.7:
            payload = self.box.event("Edit", {"file_path": "owner/never"}, session="other")
        hook = subprocess.Popen(
            [TELOS, "hook", "claude"], stdin=subprocess.PIPE, env=self.box.env, cwd=self.box.project
        )
        try:
            hook.communicate(payload.encode(), timeout=self.rng.random() * 0.004)
        except subprocess.TimeoutExpired:
            hook.kill()
            hook.wait()

    def killed_host(self):
        """The program ran, and no after-event came. The next turn follows."""
        call = self.agent.begin("Bash", command="./program")
        names = self.changes("left")
        self.agent.prompt()
        self.expect(call, names)

    def agents_part(self):
        return self.tree("left") | self.tree("right")


@pytest.mark.parametrize("seed", range(2 if SANITIZED else 6))
def test_each_diff_is_exact_and_each_rewind_gives_the_tree_byte_for_byte(tmp_path, seed):
    box = Box(tmp_path)
    play = Play(box, seed)
    box.sh("mkdir left right owner")
    for _ in range(25):
        play.changes(play.rng.choice(["left", "owner"]))
    if seed % 3:
        box.sh("git init -q && echo '*.log' > .gitignore && git add -A && git commit -qm start")
    starts = {}
    steps = [
        play.program,
        play.program,
        play.overlapping_edit,
        play.overlapping_programs,
        play.owner,
        play.killed_hook,
    ]
    for _ in range(5):
        play.agent.prompt()
        starts[box.receipts()[-1]["turn"]] = play.agents_part()
        play.agent.write(f"right/turn{len(starts)}", "a change\n")
        for _ in range(4):
            play.rng.choice(steps)()
        if play.rng.random() < 0.4:
            play.killed_host()
    for turn in sorted(play.rng.sample(sorted(starts), 3), reverse=True):
        play.owner()
        whole, owners = play.tree(), play.tree("owner")
        box.telos("rewind", "--turn", str(turn))
        assert play.agents_part() == starts[turn] and play.tree("owner") == owners
        box.telos("undo")
        assert play.tree() == whole
        box.telos("rewind", "--session", "s1", "--turn", str(turn))
        assert play.agents_part() == starts[turn]


@pytest.mark.parametrize("seed", range(1 if SANITIZED else 4))
def test_random_work_with_git_is_rewound_turn_by_turn(repo, seed):
    play = Play(repo, seed)
    repo.sh(
        "mkdir left && echo x > left/x && git add left && git commit -qm left && echo unsaved >> README.md"
    )
    # git's status is left out, because git itself misses an edit that keeps a file's size and time.
    starts = []
    for turn in range(4):
        starts.append((play.tree(), git_state(repo, with_status=False)))
        play.agent.prompt().write(f"turn{turn}", "a change\n")
        for _ in range(3):
            call = play.agent.begin("Bash", command="./program")
            repo.sh("mkdir -p left")
            play.changes("left")
            repo.run(["bash", "-c", "; ".join(play.rng.sample(GIT, 2))])
            play.agent.finish(call)
    for start in reversed(starts):
        repo.telos("rewind")
        assert (play.tree(), git_state(repo, with_status=False)) == start
