"""One hook event with a snapshot against git and jj, edit tools after many edits, and the commands."""

import functools
import itertools
import json
import time
from pathlib import Path

from harness import TELOS, Bench, Case, conda_rival, print_table, print_timings, scratch

JJ_VERSION = "0.40.0"
FILES_PER_FOLDER = 25
ROUNDS = 30


def fill(bench: Bench, count: int, packages: int) -> list[Path]:
    """A packed commit of `count` source files, and `packages` files in an ignored node_modules."""
    paths = [bench.project / f"src/{n // 1000}/{n // FILES_PER_FOLDER}/{n}.c" for n in range(count)]
    fetched = [bench.project / f"node_modules/{n // FILES_PER_FOLDER}/{n}.js" for n in range(packages)]
    for path in paths + fetched:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"int f{path.stem}_{line}(void);\n" for line in range(60)))
    (bench.project / ".gitignore").write_text("node_modules\n")
    time.sleep(1)  # git reads a file again while it is as young as the index
    bench.run(["sh", "-ec", "git add -A; git -c gc.auto=0 commit -qm one; git gc -q"])
    return paths


def event(bench: Bench, name: str, tool: str = "Bash", call: str = "t", **arguments: str) -> str:
    common = {"session_id": "s", "cwd": str(bench.project), "hook_event_name": name, "prompt": "Work."}
    return json.dumps(common | {"tool_name": tool, "tool_input": arguments, "tool_use_id": call})


def hook(bench: Bench, payload: str) -> None:
    bench.run([TELOS, "hook", "codex"], payload)


def time_event(count: int, packages: int) -> list[str]:
    """Before each sample one file changes, so every tool has something to store."""
    with scratch() as bench:
        paths, numbers = fill(bench, count, packages), itertools.count()
        jj = conda_rival("jujutsu", JJ_VERSION) / "jj"
        rival = bench.home / "for-jj"
        bench.run(["cp", "-a", bench.project, rival])
        bench.run(
            ["sh", "-ec", f"cd {rival}; {jj} git init --colocate --quiet 2>/dev/null; cp .git/index ../index"]
        )
        private_index = {"GIT_INDEX_FILE": str(bench.home / "index")}
        started = time.monotonic()
        hook(bench, event(bench, "UserPromptSubmit"))
        first_ms = (time.monotonic() - started) * 1000

        def change(root: Path = bench.project) -> None:
            number = next(numbers)
            (root / paths[number * 7 % count].relative_to(bench.project)).write_text(f"{number}\n")

        def run_call() -> None:
            hook(bench, event(bench, "PreToolUse", command="make"))
            change()

        def end_call() -> None:
            hook(bench, event(bench, "PostToolUse", command="make"))
            change()

        telos: list[str | Path] = [TELOS, "hook", "codex"]
        git = ["sh", "-c", "git add -A && exec git write-tree"]
        cases = [
            Case("before", telos, event(bench, "PreToolUse", command="make"), prepare=end_call),
            Case("after", telos, event(bench, "PostToolUse", command="make"), prepare=run_call),
            Case("git", git, env=private_index, prepare=change),
            Case("jj", [jj, "util", "snapshot"], cwd=rival, prepare=lambda: change(rival)),
        ]
        ms = {name: timing.median_ms for name, timing in bench.compare(cases, ROUNDS).items()}
        ours = max(ms["before"], ms["after"])
        size = f"{count:,}" + (f" and {packages:,} in node_modules" if packages else "")
        ratios = f"{ms['git'] / ours:.1f} / {ms['jj'] / ours:.1f}"
        return [size, *(f"{value:.1f}" for value in ms.values()), ratios, f"{first_ms:.0f}"]


def time_tools(bench: Bench, title: str) -> None:
    own, committed = bench.project / "own.c", bench.project / "src/0/0/1.c"
    cases = [Case("an empty process", ["true"])]
    for tool, path in (("Read", committed), ("Edit", committed), ("Write", own), ("Write", committed)):
        payload = event(bench, "PreToolUse", tool, file_path=str(path), content="new\n")
        done = event(bench, "PostToolUse", tool, file_path=str(path), content="new\n")
        name = f"{tool}, {'own' if path == own else 'committed'} file"
        cases.append(
            Case(name, [TELOS, "hook", "codex"], payload, prepare=functools.partial(hook, bench, done))
        )
    cases += [Case(f"telos {' '.join(args)}", [TELOS, *args], every=3) for args in COMMANDS]
    print(title)
    print_timings(bench.compare(cases, ROUNDS), "an empty process")


COMMANDS = [["undo", "--list"], ["log", "--stat"], ["diff"], ["rewind", "--dry-run"]]


def edit(bench: Bench, path: Path, number: int) -> None:
    call = {"tool": "Edit", "call": f"e{number}", "file_path": str(path)}
    hook(bench, event(bench, "PreToolUse", **call))
    with path.open("a") as file:
        file.write(f"int edit{number};\n")
    hook(bench, event(bench, "PostToolUse", **call))


def time_long_session() -> None:
    with scratch() as bench:
        paths = [bench.project / "own.c", *fill(bench, 5000, 0)[:49]]
        hook(bench, event(bench, "UserPromptSubmit"))
        for number in range(2000):
            edit(bench, paths[number % len(paths)], number)
            if number + 1 in (100, 2000):
                time_tools(bench, f"After {number + 1} edits to {len(paths)} files, in a project of 5,000:")


if __name__ == "__main__":
    sizes = [(500, 0), (5000, 0), (50_000, 0), (5000, 50_000)]
    header = [
        "Files",
        "Before a call",
        "After it",
        "git",
        "jj",
        "Times as fast as git / jj",
        "First snapshot",
    ]
    print_table(header, [time_event(*size) for size in sizes])
    time_long_session()
