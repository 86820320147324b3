"""Trying a limit of docs/limits.md from both sides, under a cap on memory and time."""

import json

import pytest

from support.box import SANITIZED, TELOS

KIB, MIB, GIB = 1024, 1024**2, 1024**3
release_only = pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes")


def capped(box, *args, memory=GIB, cpu_seconds=20, **options):
    """The result of a command, or the message of its error. Neither may be a crash."""
    script = f'ulimit -v {memory // KIB} -t {cpu_seconds}; exec "$@"'
    done = box.run(["bash", "-c", script, "bash", TELOS, *args], **options)
    assert done.returncode in (0, 1, 2) and "ended with status" not in done.stderr, done.stderr
    return json.loads(done.stdout) if done.stdout else done.stderr


def both_sides(limit, attempt, refusal):
    """`attempt(size)` gives a result up to the limit, which is returned, and one past it says `refusal`."""
    within = attempt(limit)
    assert isinstance(within, dict) and refusal not in str(within), str(within)[:1000]
    past = attempt(limit + 1)
    assert refusal in str(past), str(past)[:1000]
    return within


def write_sparse(path, size, start=b""):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(size)
    return path
