"""MCP's official conformance suite, against the HTTP server. docs/mcp.md says why the rest does not apply."""

import json

import pytest

from support.box import BUILD, ROOT, TOOLS

FIXTURE = BUILD / "tests/unit/conformance_server"
SUITE = TOOLS / "node_modules/@modelcontextprotocol/conformance/dist/index.js"

NOT_OFFERED = (
    "completion-complete",
    "elicitation-",
    "http-custom-header-",
    "input-required-",
    "json-schema-2020-12",
    "prompts-get-embedded-resource",
    "prompts-get-with-image",
    "resources-read-binary",
    "tools-call-audio",
    "tools-call-elicitation",
    "tools-call-embedded-resource",
    "tools-call-image",
    "tools-call-mixed-content",
    "tools-call-sampling",
    "tools-call-with-logging",
)
# Checks in server-stateless that need a tool which asks something of the client, or logs.
NOT_TESTABLE = (
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
)
# These call a tool, prompt or resource that the suite names, which only the fixture has.
BY_NAME = (
    "prompts-get-",
    "resources-read-",
    "resources-templates-",
    "resources-subscribe",
    "resources-unsubscribe",
    "tools-call-",
)


def failures(box, url, revision):
    """The failed checks of each scenario."""
    out = box.temp / "results"
    suite = ["node", "--import", ROOT / "tests/ui/node20.mjs", SUITE]
    box.run(
        [*suite, "server", "--url", url, "--suite", "all", "--spec-version", revision, "-o", out], timeout=200
    )
    found = {}
    for path in out.glob("*/checks.json"):
        scenario = path.parent.name.removeprefix("server-").rsplit("-", 6)[0]
        checks = json.loads(path.read_text())
        found[scenario] = [
            f"{check['id']}: {check.get('errorMessage')}"
            for check in checks
            if check["status"] == "FAILURE" and not check["id"].startswith(NOT_TESTABLE)
        ]
    return found


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_every_scenario_that_applies_passes(box, serve, revision):
    if FIXTURE.exists():
        server, left_out = serve(program=FIXTURE), NOT_OFFERED
    else:
        server, left_out = (
            serve("mcp", "--http", "--no-token", "--toolsets", "governance"),
            NOT_OFFERED + BY_NAME,
        )
    found = failures(box, server["url"], revision)
    applying = {name: failed for name, failed in found.items() if not name.startswith(left_out)}
    assert len(applying) >= (16 if FIXTURE.exists() else 9)
    assert {name: failed for name, failed in applying.items() if failed} == {}
