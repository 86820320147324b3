"""Trying a limit of docs/limits.md from both sides, under a cap on memory and time."""

import json
import shlex

import pytest

from support.box import SANITIZED, TELOS

KIB, MIB, GIB = 1024, 1024**2, 1024**3
release_only = pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes")


def caps(memory_mib=1024, seconds=20):
    return f"ulimit -v {memory_mib * KIB} -t {seconds}"


def run_capped(box, script, memory_mib=1024, seconds=20, **options):
    """A shell script, which may end in an error and never in a crash."""
    done = box.run(
        ["bash", "-c", f"{caps(memory_mib, seconds)}; {script}"], **{"timeout": 8 * seconds} | options
    )
    assert done.returncode in (0, 1, 2) and "ended with status" not in done.stderr, done.stderr
    return done


def accepted(box, script, **options):
    """Its result, whatever the verdict."""
    done = run_capped(box, script, **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def refused(box, script, **options):
    """Its error."""
    done = run_capped(box, script, **options)
    assert done.returncode and not done.stdout, done.stdout[:1000]
    return done.stderr


def capped(box, *args, memory=GIB, cpu_seconds=20, **options):
    """The result of one command of Telos, or the message of its error."""
    done = run_capped(
        box, shlex.join(map(str, ["exec", TELOS, *args])), memory // MIB, cpu_seconds, **options
    )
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


def stand_in(box, program, script):
    """Puts a shell script in the program's place on PATH."""
    box.write({f"bin/{program}": f"#!/bin/sh\n{script}\n"}, box.folder)
    (box.folder / "bin" / program).chmod(0o755)
    box.env["PATH"] = f"{box.folder}/bin:{box.env['PATH']}"
