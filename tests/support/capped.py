"""Commands under a cap on memory and time, for tests of limits."""

import json

import pytest

from support.box import SANITIZED

KIB, MIB = 1024, 1024 * 1024
release_only = pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes")


def caps(memory_mib=1024, seconds=20):
    return f"ulimit -v {memory_mib * KIB} -t {seconds}"


def capped(box, script, memory_mib=1024, seconds=20, **options):
    done = box.run(["bash", "-c", f"{caps(memory_mib, seconds)}; {script}"], timeout=8 * seconds, **options)
    assert done.returncode in (0, 1, 2), done.stderr
    return done


def accepted(box, script, **options):
    """The command's result, whatever its verdict."""
    done = capped(box, script, **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def refused(box, script, **options):
    """The command's error."""
    done = capped(box, script, **options)
    assert done.returncode and not done.stdout, done.stdout[:1000]
    return done.stderr


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
