"""TELOS_SOAK_CALLS=100000 gives the full soak."""

import os
import random
import time
from pathlib import Path

import pytest

from support.box import SANITIZED
from support.mcp import Mcp

CALLS = int(os.environ.get("TELOS_SOAK_CALLS", 300 if SANITIZED else 2000))
MALFORMED = [b"{", b"[]", b"\xff\xfe", b'{"jsonrpc":"2.0","id":{},"method":1}', b"[" * 500]
TOOLS = [
    ("telos_explain", {"command": "ls | wc"}),
    ("telos_log", {}),
    ("telos_explain", {"x": 1}),
    ("none", {}),
]


def usage(pid):
    process = Path(f"/proc/{pid}")
    children = (process / f"task/{pid}/children").read_text().split()
    return (
        int((process / "statm").read_text().split()[1]),
        len(list((process / "fd").iterdir())),
        len(children),
    )


def burst(mcp, chance, count):
    """Sends a few messages at a time, and waits for each answer that must come."""
    for _ in range(count // 10):
        awaited = set()
        for _ in range(10):
            name, arguments = chance.choice(TOOLS)
            kind = chance.randrange(10)
            if kind == 0:
                mcp.send(chance.choice(MALFORMED))
            elif kind == 1:
                mcp.notify(
                    "notifications/cancelled",
                    requestId=mcp.start("tools/call", name=name, arguments=arguments),
                )
            else:
                awaited.add(
                    mcp.start("ping") if kind < 4 else mcp.start("tools/call", name=name, arguments=arguments)
                )
        while awaited:
            awaited.discard(mcp.receive().get("id"))


def settled(mcp):
    """A cancelled call has some seconds to end."""
    for _ in range(300):
        time.sleep(0.1)
        last = mcp.start("ping")
        while mcp.receive().get("id") != last:
            pass
        if not (now := usage(mcp.process.pid))[2]:
            break
    return now


@pytest.mark.timeout(1800)
def test_one_server_stays_flat(repo):
    chance = random.Random(13)
    with Mcp(repo) as mcp:
        burst(mcp, chance, 300)
        pages, descriptors, _ = settled(mcp)
        burst(mcp, chance, CALLS)
        after = settled(mcp)
    assert after[1:] == (descriptors, 0)
    assert SANITIZED or after[0] <= pages + 64
