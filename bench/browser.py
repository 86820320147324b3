"""The browser tools beside Playwright MCP and agent-browser, each over MCP with a Chromium of its own."""

import argparse
import functools
import json
import platform
import queue
import random
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pexpect  # type: ignore[import-untyped]

from harness import TELOS, Argv, Bench, Timing, npm_rival, print_table, scratch

# The page reports each click with the field's text, so only actions that worked are timed.
CONTROLS = """<label>Name <input id=bench-name></label><button id=bench-send onclick="
  const text = document.getElementById('bench-name').value; this.title = text; fetch('/said/' + text)">Send</button>"""
FIELDS = "".join(f"<p><label>{name} <input></label>" for name in ("Street", "Town", "Country", "Phone"))
VERBS = ("navigate", "snapshot", "fill", "click")

said: queue.Queue[str] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        if self.path.startswith("/said/"):
            said.put(self.path.removeprefix("/said/"))

    def log_error(self, *_: object) -> None:
        pass


class Server:
    """`tools` gives each verb's tool, and `target` what it calls a selector."""

    def __init__(self, process: subprocess.Popen[bytes], tools: Mapping[str, str], target: str) -> None:
        self.process, self.tools, self.target, self.last_id = process, tools, target, 0
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method: str, **params: object) -> Any:
        assert self.process.stdout
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while (reply := json.loads(self.process.stdout.readline())).get("id") != self.last_id:
            continue
        if "error" in reply or reply["result"].get("isError"):
            raise SystemExit(f"{params}: {str(reply)[:2000]}")
        return reply["result"]

    def perform(self, verb: str, url: str, text: str) -> Any:
        arguments = {
            "navigate": {"url": url},
            "snapshot": {},
            "fill": {self.target: "#bench-name", "text": text},
            "click": {self.target: "#bench-send"},
        }
        return self.ask("tools/call", name=self.tools[verb], arguments=arguments[verb])

    def list_bytes(self) -> int:
        tools = [tool for tool in self.ask("tools/list")["tools"] if "browser_" in tool["name"]]
        return len(json.dumps(tools, separators=(",", ":")))


def own_memory_mb(name: str, bench: Bench) -> float:
    """The resident memory of the processes that a server started, itself included, but for Chromium's."""
    total_kib = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = f"HOME={bench.folder / name}".encode() in (process / "environ").read_bytes().split(
                b"\0"
            )
            if is_ours and "chrom" not in (process / "exe").readlink().name:
                total_kib += int((process / "status").read_text().split("VmRSS:")[1].split()[0])
    return total_kib * 1024 / 1e6


def grant(env: Mapping[str, str]) -> None:
    owner = pexpect.spawn(str(TELOS), ["grant", "loopback"], env=env, cwd=env["HOME"])
    while (asked := owner.expect(["passphrase: ", r"\[Y/n\] ", pexpect.EOF])) != 2:
        owner.sendline(["a passphrase for the benchmark", "y"][asked])


@contextmanager
def start_servers(bench: Bench, chromium: str) -> Iterator[dict[str, Server]]:
    playwright = npm_rival("@playwright/mcp", "0.0.88") / "playwright-mcp"
    machine = "arm64" if platform.machine() == "aarch64" else "x64"
    native = npm_rival("agent-browser", "0.41.2").parent / f"agent-browser/bin/agent-browser-linux-{machine}"
    native.chmod(0o755)  # its install script would
    settings = {
        "TELOS_CHROME_PATH": chromium,
        "AGENT_BROWSER_EXECUTABLE_PATH": chromium,
        "AGENT_BROWSER_ARGS": "--no-sandbox",
        "AGENT_BROWSER_NO_VERSION_CHECK": "1",
        "AGENT_BROWSER_IDLE_TIMEOUT_MS": "60000",
    }
    options = ["--headless", "--isolated", "--no-sandbox", "--timeout-settle", "0", "--snapshot-mode", "none"]
    kinds: list[tuple[str, Argv, str, str, str]] = [
        (
            "Telos",
            [TELOS, "mcp", "--toolsets", "browser"],
            "telos_browser_",
            "navigate snapshot fill click",
            "target",
        ),
        (
            "Playwright",
            [playwright, *options, "--executable-path", chromium],
            "browser_",
            "navigate snapshot type click",
            "target",
        ),
        ("agent-browser", [native, "mcp"], "agent_browser_", "open snapshot fill click", "selector"),
    ]
    servers = {}
    with ExitStack() as stack:
        for name, argv, prefix, tools, target in kinds:
            (bench.folder / name).mkdir()
            env = {**bench.env, **settings, "HOME": str(bench.folder / name)}
            if name == "Telos":
                grant(env)
            process = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=bench.project, env=env
            )
            stack.enter_context(process)
            names = {verb: prefix + tool for verb, tool in zip(VERBS, tools.split(), strict=True)}
            servers[name] = Server(process, names, target)
        stack.callback(servers["agent-browser"].ask, "tools/call", name="agent_browser_close", arguments={})
        yield servers
    # Each browser writes to its profile as it ends.
    deadline = time.monotonic() + 10
    while any(own_memory_mb(name, bench) for name in servers) and time.monotonic() < deadline:
        time.sleep(0.1)


def measure_page(servers: Mapping[str, Server], url: str, rounds: int) -> list[list[str]]:
    timings: dict[tuple[str, str], Timing] = defaultdict(Timing)
    sizes, order = {}, random.Random(1)
    for number in range(rounds + 1):
        for name in order.sample(list(servers), len(servers)):
            for verb in VERBS:
                start = time.perf_counter()
                result = servers[name].perform(verb, url, f"round{number}")
                if number:  # the first round starts the browser
                    timings[name, verb].samples_ms.append((time.perf_counter() - start) * 1000)
                if verb == "snapshot":
                    sizes[name] = sum(len(part["text"].encode()) for part in result["content"])
            if said.get(timeout=10) != f"round{number}":
                sys.exit(f"{name}: the page did not get the text")
            time.sleep(0.2)  # this browser's painting would slow the next one
    return [
        [
            f"{Path(url).stem}, {name}",
            *(f"{timings[name, verb].best_ms:.0f} / {timings[name, verb].median_ms:.0f}" for verb in VERBS),
            f"{sizes[name]:,}",
        ]
        for name in servers
    ]


def main(large: Path, rounds: int) -> None:
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium.")
    if not large.exists():
        sys.exit(f"There is no {large}; install git-doc, or name another large page.")
    with scratch() as bench:
        (bench.project / "small.html").write_text(f"<!doctype html><title>Form</title>{FIELDS}{CONTROLS}")
        (bench.project / "large.html").write_text(large.read_text().replace("</body>", CONTROLS + "</body>"))
        site = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=str(bench.project)))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        with start_servers(bench, chromium) as servers:
            rows = [
                row
                for page in ("small", "large")
                for row in measure_page(servers, f"{origin}/{page}.html", rounds)
            ]
            print_table(["Best / median ms", *VERBS, "Snapshot bytes"], rows)
            rows = [
                [name, f"{own_memory_mb(name, bench):.0f}", f"{server.list_bytes():,}"]
                for name, server in servers.items()
            ]
            print_table(["", "Own memory, MB", "Bytes of browser tools"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "large", nargs="?", type=Path, default=Path("/usr/share/doc/git/html/git-config.html")
    )
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    main(arguments.large, arguments.rounds)
