"""Times the dashboard on a long ledger, and MCP over HTTP: scripts/bench dashboard [RECEIPTS].

Each question is timed from the connection to the last byte. The page is timed in Chromium, from the start of
its navigation to its first timeline.
"""

import http.client
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

from core import grow
from harness import ROOT, TELOS, Bench, print_table, scratch

CLIENTS = 200
REVISION = "2026-07-28"


@contextmanager
def served(bench: Bench, *args: str) -> Iterator[str]:
    with subprocess.Popen([TELOS, *args], cwd=bench.project, env=bench.env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def post_ms(url: str, path: str, body: object, headers: Mapping[str, str]) -> float:
    start = time.perf_counter()
    link = http.client.HTTPConnection(urlsplit(url).netloc)
    link.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
    assert "result" in json.load(link.getresponse())
    link.close()
    return (time.perf_counter() - start) * 1000


def page_ms(bench: Bench, url: str) -> list[float]:
    visit = (
        f"page.goto('about:blank').then(() => page.goto('{url}')).then(() => page.waitForSelector('.timeline'))"
        ".then(() => page.evaluate('performance.now()'))\n"
    )
    driver = [
        "node",
        ROOT / "tests/ui/drive.mjs",
        ROOT / "build/tools",
        shutil.which("chromium") or "chromium",
    ]
    return [
        json.loads(line)["value"]
        for line in bench.run([str(word) for word in driver], visit * 5).splitlines()
    ]


def dashboard(bench: Bench) -> dict[str, list[float]]:
    questions: list[tuple[str, str, dict[str, object], int]] = [
        ("The latest 100 entries", "log", {"limit": 100}, 20),
        ("The check for news, each second", "pulse", {}, 20),
        ("Scores", "scores", {}, 5),
        ("Held calls only, with none to find", "log", {"decision": "hold"}, 2),
        ("A search that finds nothing", "log", {"grep": "absent"}, 1),
        ("Ledgers", "verify", {}, 1),
    ]
    with served(bench, "ui") as url:
        token = {"Authorization": f"Bearer {url.partition('=')[2]}"}
        return {"The page opens": page_ms(bench, url)} | {
            title: [post_ms(url, f"/api/{name}", args, token) for _ in range(rounds)]
            for title, name, args, rounds in questions
        }


def mcp(bench: Bench) -> dict[str, list[float]]:
    meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": "telos_explain", "arguments": {"command": "ls"}, "_meta": meta}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": "telos_explain"}
    with served(bench, "mcp", "--http", "--no-token") as url, ThreadPoolExecutor(CLIENTS) as pool:

        def crowd_ms() -> float:
            start = time.perf_counter()
            list(pool.map(lambda _: post_ms(url, "/mcp", call, headers), range(CLIENTS)))
            return (time.perf_counter() - start) * 1000

        return {
            "One MCP call over HTTP": [post_ms(url, "/mcp", call, headers) for _ in range(100)],
            f"{CLIENTS} clients, one call each": [crowd_ms() for _ in range(5)],
        }


if __name__ == "__main__":
    with scratch() as place:
        grow(place, "long", int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
        timings = dashboard(place) | mcp(place)
    print_table(
        ["", "Best ms", "Worst ms"],
        [[name, f"{min(ms):,.1f}", f"{max(ms):,.1f}"] for name, ms in timings.items()],
    )
