"""The limits on the size and nesting of the files that the core reads, from both sides."""

import json

import pytest

from support.limits import KIB, MIB, release_only, run_capped
from support.runs import SPEC, SPEC_PATH, Project

ANCHOR = "agent: {id: a, name: a}\npurpose: p\nscope: s\n"


def padded(text, size, filler="#"):
    return text + filler * (size - len(text))


def event(size):
    call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    return padded(json.dumps(call), size, " ")


def rules(count):
    return "rules:\n" + "".join(f"- {{id: r{n}, decision: hold, command: c{n}}}\n" for n in range(count))


def nested(depth):
    return "[" * depth + "]" * depth


# The limit, the command, the file that it reads, and that file at a given size.
LIMITS = {
    "event": (64 * MIB, "hook codex <input", "input", event),
    "command": (4 * MIB, "explain - <input", "input", lambda size: padded("ls ", size)),
    "rules": (1000, "rules", ".telos/policy.yml", rules),
    "yaml size": (4 * MIB, "rules", ".telos/policy.yml", lambda size: padded("version: 1\n", size)),
    "yaml depth": (64, "anchor check input", "input", lambda depth: f"{ANCHOR}x: {nested(depth - 1)}\n"),
    "json depth": (
        256,
        "context-envelope verify input | grep verdict",
        "input",
        lambda depth: f'{{"source_refs": {nested(depth - 1)}}}',
    ),
    "anchor size": (256 * KIB, "anchor check input", "input", lambda size: padded(ANCHOR, size)),
    "anchor examples": (
        1000,
        "anchor check input",
        "input",
        lambda count: (
            f"{ANCHOR}boundaries: {[{'text': 'b', 'crosses': ['c'] * size} for size in [200] * 5 + [count - 1000]]}\n"
        ),
    ),
    "anchor list": (
        200,
        "anchor check input",
        "input",
        lambda count: f"{ANCHOR}boundaries: {['b'] * count}\n",
    ),
    "spec": (2 * MIB, "spec check answer", SPEC_PATH, lambda size: padded(SPEC, size, "\n")),
    "query": (
        MIB,
        "context-pack - <input",
        "input",
        lambda size: "".join(f"a{n:x}/b.c:1 " for n in range(size))[:size],
    ),
    "packed file": (
        2 * MIB,
        "context-envelope expand input:1",
        "input",
        lambda size: padded("a", size, "\n"),
    ),
    "invariant": (
        4 * KIB,
        'proof build t.csv --control t.csv --invariant "$(cat input)" | grep verdict',
        "input",
        lambda size: padded("x", size, " "),
    ),
}


@release_only
@pytest.mark.parametrize("name", LIMITS)
def test_both_sides(repo, name):
    limit, command, path, content = LIMITS[name]
    Project(repo).write({"t.csv": "x\n1\n1\n"})
    for size in (limit, limit + 1):
        repo.write({path: content(size)})
        done = run_capped(repo, f"telos {command}")
        assert (done.returncode == 0) if size == limit else (done.returncode in (1, 2) and done.stderr), (
            size,
            done.stderr,
        )
