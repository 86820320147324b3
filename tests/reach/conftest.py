import json

import pytest

from support.web import Web


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def other():
    with Web() as server:
        yield server


@pytest.fixture
def policy(box):
    """Writes the owner's policy, with these settings of reach."""

    def write(rules=(), **settings):
        content = json.dumps({"version": 1, "rules": list(rules), "reach": {"delay_ms": 0} | settings})
        box.write({".config/telos/policy.yml": content}, box.home)

    return write


@pytest.fixture
def reach(box, web, policy):
    """Runs `telos reach`, with `web` named in policy. Gives the result, or the message of an error."""
    policy(private_hosts=[web.host])

    def run(*args, **options):
        done = box.telos("reach", *args, **options)
        return done.stderr or json.loads(done.stdout)

    return run


@pytest.fixture
def extract(box):
    def run(content, *args, status=0):
        done = box.telos("reach", "extract", "-", *args, stdin=content, status=status)
        return done.stderr or json.loads(done.stdout)

    return run
