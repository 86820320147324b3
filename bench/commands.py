"""The commands that need no terminal or network, through the CLI and MCP, at a usual size and at ten times that."""

import json
from typing import Any

from core import grow
from harness import TELOS, Bench, Case, print_table, scratch

PAGE = (
    "<section><h2>Part {0}</h2><p>Words about part {0}, and <a href='/{0}'>a link to it</a>.</p></section>\n"
)
ARGUMENTS: dict[str, dict[str, Any]] = {
    **{
        name: {}
        for name in ("status", "doctor", "catalog", "rules", "log", "audit", "replay", "history", "gc")
    },
    **{
        name: {} for name in ("receipts verify", "receipts head", "confirm list", "grant status", "keys show")
    },
    **{name: {} for name in ("run status", "proof run", "loop-ledger", "reach menu")},
    **{name: {} for name in ("ci-doctor", "presentation-doctor", "operator-doctor")},
    "undo": {"list": True},
    "explain": {"command": "rm -rf src"},
    "verify": {"all": True},
    "score": {"action_name": "reply"},
    "proof verify": {"file": "packet.json"},
    "proof export": {"file": "packet.json"},
    "proof build": {"data": "table.csv", "invariant": "a + b", "control": "table.csv"},
    "context-pack": {"query": "total of the items"},
    "context-envelope verify": {"file": "pack.json"},
    "reach extract": {"file": "page.html"},
    "accessibility-doctor": {"html": "page.html"},
    "performance-doctor": {"html": "page.html"},
    "ci-triage": {"log": "ci.log"},
}


def furnish(bench: Bench, scale: int) -> None:
    """500 files, 1,000 receipts, a page of 200 parts, and a log and a table of 5,000 lines, times the scale."""
    source = "def total_{0}(items):\n    return sum(items) + {0}\n"
    files = {f"src/{n // 50}/m{n}.py": source.format(n) * 20 for n in range(500 * scale)}
    files |= {
        f".github/workflows/{n}.yml": "on: push\njobs: {a: {runs-on: x, steps: [{run: make}]}}\n"
        for n in range(3 * scale)
    }
    files["README.md"] = "# App\n" + "".join(
        f"\n## Part {n}\n\nSee [it](src/0/m1.py).\n" for n in range(50 * scale)
    )
    files["page.html"] = "<!doctype html><title>T</title>" + "".join(map(PAGE.format, range(200 * scale)))
    files["ci.log"] = "".join(f"compiling unit {n}\n" for n in range(5000 * scale)) + "a.c:1:1: error: no\n"
    files["table.csv"] = "a,b\n" + "".join(f"{n},{1 - n}\n" for n in range(5000 * scale))
    files[".gitignore"] = "*.json\n"
    for name, text in files.items():
        (bench.project / name).parent.mkdir(parents=True, exist_ok=True)
        (bench.project / name).write_text(text)
    bench.run(["sh", "-c", "git add -A && git commit -qm one"])
    grow(bench, "s", 1000 * scale)
    bench.run([TELOS, "run", "start", "--goal", "Sum", "--criteria", "It sums [check: true]"])
    for number in range(5 * scale):
        (bench.project / f"src/0/m{number}.py").write_text("pass\n")
    bench.run(
        [
            "sh",
            "-c",
            f"{TELOS} verify --changed; {TELOS} proof run --out packet.json; {TELOS} context-pack total >pack.json",
        ]
    )


def cases_for(command: Any, arguments: dict[str, Any]) -> list[Case]:
    flags = [
        f"--{key.replace('_', '-')}={json.dumps(value).strip(chr(34))}" for key, value in arguments.items()
    ]
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": command["tool"], "arguments": arguments, "_meta": meta}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}) + "\n"
    return [
        Case("CLI", [TELOS, *command["name"].split(), *flags], status=None, expect='"schema"'),
        *(
            [Case("MCP", [TELOS, "mcp", "--toolsets", "all"], request, expect='"isError":false')]
            if command["tool"]
            else []
        ),
    ]


if __name__ == "__main__":
    rows = {name: [f"`{name}`"] for name in ARGUMENTS}
    for scale in (1, 10):
        with scratch() as bench:
            furnish(bench, scale)
            catalog = {
                command["name"]: command for command in json.loads(bench.run([TELOS, "catalog"]))["commands"]
            }
            for name, arguments in ARGUMENTS.items():
                timings = bench.compare(cases_for(catalog[name], arguments), 4)
                rows[name].append(" / ".join(f"{timing.best_ms:.1f}" for timing in timings.values()))
    print_table(["Best ms, CLI / MCP", "Usual", "Ten times"], list(rows.values()))
