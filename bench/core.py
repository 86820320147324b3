"""The hook against its rivals, the MCP server's start, and verifying a long ledger."""

import argparse
import json

from harness import TELOS, Bench, Case, cargo_rival, npm_rival, print_table, print_timings, program, scratch

COMMAND = "git status --short && ls -la src | head -20"
EMPTY, HOOK = "empty C process", "telos hook"


def payload(bench: Bench, session: str) -> str:
    event = {"session_id": session, "cwd": str(bench.project), "hook_event_name": "PreToolUse"}
    return json.dumps(
        event | {"tool_name": "Bash", "tool_input": {"command": COMMAND}, "tool_use_id": "call_1"}
    )


def grow(bench: Bench, session: str, receipts: int) -> None:
    bench.run([TELOS, "hook", "claude"], payload(bench, session))
    bench.run([program("grow"), session, str(receipts)])


def hook(bench: Bench, receipts: int, rounds: int) -> None:
    safety_net = npm_rival("cc-safety-net", "2.4.5") / "cc-safety-net"
    moat = cargo_rival("openmoat", "0.12.1") / "openmoat"
    bench.run([moat, "init", "--yes"])
    fresh = payload(bench, "fresh")
    cases = [
        Case(EMPTY, [program("empty")]),
        Case(HOOK, [TELOS, "hook", "claude"], fresh),
        Case(f"{HOOK}, after {receipts:,} receipts", [TELOS, "hook", "claude"], payload(bench, "long")),
        Case("OpenMoat 0.12.1", [moat, "guard", "--host", "claude-code"], fresh, expect='"allow"'),
        Case("cc-safety-net 2.4.5", [safety_net, "hook", "--claude-code"], fresh, every=10),
    ]
    timings = bench.compare(cases, rounds)
    allowed = json.loads(
        bench.run([TELOS, "log", "--session", "fresh", "--decision", "allow", "--limit", "1000000"])
    )
    if len(allowed["entries"]) != rounds + 1:
        raise SystemExit("the hook did not allow and record every call")
    print_timings({name: timings[name] for name in (EMPTY, HOOK, cases[2].name)}, EMPTY)
    print_timings({name: timings[name] for name in (HOOK, cases[3].name, cases[4].name)}, HOOK)


def server_start(bench: Bench, rounds: int) -> None:
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    }
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    call = {
        "id": 3,
        "method": "tools/call",
        "params": {"name": "telos_explain", "arguments": {"command": COMMAND}},
    }
    lines = [json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in (*messages, call)]
    cases = [
        Case(EMPTY, [program("empty")]),
        Case("telos mcp: start, tools/list, exit", [TELOS, "mcp"], "".join(lines[:-1]), expect="telos_log"),
        Case(
            "the same with a call of telos_explain", [TELOS, "mcp"], "".join(lines), expect='"isError":false'
        ),
    ]
    print_timings(bench.compare(cases, rounds), EMPTY)


def verify(bench: Bench, sizes: dict[str, int]) -> None:
    cases = [Case(name, [TELOS, "receipts", "verify", "--session", name], expect="MATCH") for name in sizes]
    rows = [
        [
            f"{sizes[name]:,}",
            f"{timing.best_ms:.0f}",
            f"{sizes[name] / timing.best_ms * 1000:,.0f}",
            f"{timing.peak_mb:.1f}",
        ]
        for name, timing in bench.compare(cases, 3, warm_up=False).items()
    ]
    print_table(["Receipts verified", "Best ms", "A second", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--receipts", type=int, default=1_000_000, help="each takes about 1.5 kB of temporary space"
    )
    parser.add_argument("--rounds", type=int, default=300)
    options = parser.parse_args()
    sizes = {"short": options.receipts // 100, "long": options.receipts}
    with scratch() as bench:
        for session, receipts in sizes.items():
            grow(bench, session, receipts)
        verify(bench, sizes)
        hook(bench, options.receipts, options.rounds)
        server_start(bench, options.rounds)


if __name__ == "__main__":
    main()
