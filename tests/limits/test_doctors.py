import os
import sys

import pytest

from support.limits import MIB, both_sides, capped, release_only, write_sparse

pytestmark = release_only
slow = pytest.mark.slow
HEAD = '<!doctype html><html lang="en"><title>T</title><meta name="viewport" content="width=device-width">'

# Its arguments: tools on a page, pages, bytes of one line, bytes of other output, and seconds to wait.
SERVER = """
import json, sys, time
tools, pages, line_bytes, noise, seconds = map(int, sys.argv[1:])
time.sleep(seconds)
sys.stderr.write(("x" * 1023 + "\\n") * (noise // 1024))
for request in map(json.loads, sys.stdin):
    result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    if request["method"] == "tools/list":
        pages -= 1
        listed = [{"name": f"t{pages}_{n}", "description": "d", "inputSchema": {"type": "object"}} for n in range(tools)]
        result = {"tools": listed, "nextCursor": "more" if pages else ""}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).ljust(line_bytes), flush=True)
"""


@pytest.mark.parametrize("in_git", [False, True])
def test_files(box, in_git):
    box.write({"0.md": "# A\n"})
    box.sh("git init -q" if in_git else "true")

    def attempt(count):
        for number in range(len(list(box.project.glob("*.md"))), count):
            os.link(box.project / "0.md", box.project / f"{number}.md")
        return capped(box, "presentation-doctor")

    assert "20000 documents" in both_sides(20_000, attempt, "more than 20000 files")["reason"]


def test_a_document(box):
    def attempt(size):
        box.write({"a.md": ("word " * 20 + "\n") * (size // 101) + "a" * (size % 101)})
        return capped(box, "presentation-doctor")

    both_sides(16 * MIB, attempt, "16 MiB")


def test_markup_that_the_parser_multiplies(box):
    wide_table = "|a" * 3000 + "\n" + "|-" * 3000 + "\n" + "a\n" * 3000
    long_reference = "[a]: " + "x" * 50_000 + "\n\n" + "[a]" * 50_000
    for text in (
        "*" * 1_000_001,
        "![[]()" * 100_000,
        "a <?" * 100_000,
        "+ " * 30_000 + "a" + "\n" * 30_000,
        wide_table,
        long_reference,
    ):
        box.write({"a.md": text})
        assert "more than 1000000 lines, marks" in box.telos("presentation-doctor", status=2).stderr
    box.write({"a.md": "- [![a](https://a.test/a.png)](https://a.test/)\n" * 50_000})
    assert box.json("presentation-doctor")["verdict"] == "MATCH"


@pytest.fixture
def examine(box):
    def run(body, doctor="accessibility"):
        box.write({"a.html": HEAD + body})
        return capped(box, f"{doctor}-doctor", "a.html")

    return run


def test_findings(examine):
    both_sides(1000, lambda count: examine("<img src=a>" * count), "findings_left_out")
    past = examine("<img src=a>" * 1001)
    assert len(past["findings"]) == 1000 and "1001 errors" in past["reason"]


def test_assets(box, examine):
    box.write({f"{n}.css": "" for n in range(201)})
    links = [f"<link rel=stylesheet href={n}.css>" for n in range(201)]
    both_sides(200, lambda count: examine("".join(links[:count])), "too many files")


def test_an_asset(box, examine):
    for size, unread in ((64 * MIB, 0), (64 * MIB + 1, 1)):
        write_sparse(box.project / "a.png", size)
        assert examine("<img src=a.png>", "performance")["pages"][0]["assets_unread"] == unread


def test_linked_style(box, examine):
    def attempt(size):
        box.write({"a.css": "p {}".ljust(size)})
        return examine("<link rel=stylesheet href=a.css>")

    both_sides(16 * MIB, attempt, "too much style")


def test_nested_style(examine):
    def attempt(depth):
        return examine(f"<style>{'@media all {' * depth} p {{color: #eee}} {'}' * depth}</style><p>Pale")

    assert both_sides(32, attempt, "with unread style")["findings"][0]["rule"] == "contrast"


def test_matching_steps(examine):
    """Each rule is tried on each element, in one step."""
    style = f"<style>{'[a] {}' * 10_000}</style>"
    assert examine(style + "<br>" * 19_900)["verdict"] == "MATCH"
    assert "more than 200000000 steps" in examine(style + "<br>" * 20_001)


def test_naming_steps(examine):
    """Each of these names takes a little over 4,000 steps."""
    label, field = f"<p id=a>{'a' * 4000}", "<input aria-labelledby=a>"
    assert examine(label + "</p>" + field * 4980)["verdict"] == "MATCH"
    past = examine(label + "</p>" + field * 5000)
    assert past["verdict"] == "UNVERIFIABLE" and "20000000 steps" in past["findings"][0]["message"]


@pytest.fixture
def ask(box):
    def run(tools=1, pages=1, line_bytes=0, noise=0, seconds=0):
        server = [sys.executable, "-c", SERVER, tools, pages, line_bytes, noise, seconds]
        return capped(box, "compatibility-doctor", "--host", "codex", "--", *server)

    return run


@pytest.mark.parametrize(
    ("name", "limit", "refusal"),
    [("tools", 10_000, "10000 tools"), ("pages", 1000, "1000 pages"), ("line_bytes", 16 * MIB, "16 MiB")],
)
def test_a_server(ask, name, limit, refusal):
    assert both_sides(limit, lambda size: ask(**{name: size}), refusal)["verdict"] == "MATCH"


def test_a_servers_output(ask):
    assert ask(noise=63 * MIB)["verdict"] == "MATCH"
    assert "more than 64 MiB" in str(ask(noise=65 * MIB))


@slow
def test_a_servers_time(ask):
    assert ask(seconds=27)["verdict"] == "MATCH" and "did not answer in time" in str(ask(seconds=32))


@slow
def test_the_time_for_a_programs_help(box):
    def attempt(seconds):
        box.write({"tool": f"#!/bin/sh\nsleep {seconds}; echo --flag", "a.md": "`tool --flag`"})
        (box.project / "tool").chmod(0o755)
        return capped(box, "operator-doctor", "--program", "./tool")["verdict"]

    assert (attempt(8), attempt(12)) == ("MATCH", "UNVERIFIABLE")
