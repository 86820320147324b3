"""The official clients list and call every tool, in both eras."""

import asyncio
import json
from pathlib import Path

import pytest

from support.box import TELOS, TOOLS
from support.mcp import NEWEST, Mcp

SERVER = {"command": str(TELOS), "args": ["mcp", "--toolsets", "all"]}
PLACEHOLDERS = {"string": "README.md", "integer": 1, "number": 1, "boolean": False, "object": {}}

# These calls must succeed. Any other tool gets placeholders, and may refuse them.
SAMPLES = {
    "telos_catalog": {},
    "telos_doctor": {},
    "telos_explain": {"command": "git reset --hard"},
    "telos_server_manifest": {"client": "codex"},
    "telos_status": {},
    "telos_log": {"limit": 5},
    "telos_receipts_verify": {},
}


def placeholder(schema):
    if isinstance(schema["type"], list):
        return PLACEHOLDERS[schema["type"][0]]
    if schema["type"] == "array":
        return [placeholder(schema["items"])]
    return schema.get("enum", [schema.get("minimum", PLACEHOLDERS[schema["type"]])])[0]


def arguments_for(tool):
    if tool["name"] in SAMPLES:
        return SAMPLES[tool["name"]]
    if tool["annotations"]["openWorldHint"]:
        return {"refused_before_any_work": True}
    schema = tool["inputSchema"]
    return {name: placeholder(schema["properties"][name]) for name in schema.get("required", [])}


def typescript(box, calls, newest):
    plan = {"tools_folder": str(TOOLS), "server": SERVER, "calls": calls, "newest": newest}
    done = box.run(["node", Path(__file__).with_name("client.mjs")], stdin=json.dumps(plan), timeout=170)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def python(box, calls, newest):
    from mcp import Client, StdioServerParameters, stdio_client

    async def session():
        transport = stdio_client(StdioServerParameters(**SERVER, env=box.env, cwd=box.project), errlog=None)
        async with Client(transport, mode="auto" if newest else "legacy") as client:
            results = {}
            for tool in (await client.list_tools()).tools:
                result = await client.call_tool(tool.name, calls[tool.name])
                results[tool.name] = result.model_dump(by_alias=True)
            return {"revision": client.protocol_version, "results": results}

    return asyncio.run(session())


@pytest.mark.parametrize("revision", ["2025-11-25", NEWEST])
@pytest.mark.parametrize("client", [typescript, python])
def test_every_tool(repo, client, revision):
    with Mcp(repo, "--toolsets", "all") as mcp:
        calls = {name: arguments_for(tool) for name, tool in mcp.tools().items()}
    schemas = {row["tool"]: row["result_schema"] for row in repo.json("catalog")["commands"] if row["tool"]}
    seen = client(repo, calls, revision == NEWEST)
    assert seen["revision"] == revision
    assert seen["results"].keys() == schemas.keys() >= SAMPLES.keys()
    for name, result in seen["results"].items():
        text, structured = result["content"][0]["text"], result["structuredContent"]
        if result["isError"]:
            assert name not in SAMPLES and "before it finished" not in text, (name, text)
            if structured["schema"] == "telos.control/v1":
                assert structured["reason"] == "NO_GRANT" and "\n  telos grant " in text
            else:
                assert structured["error"] == text
        else:
            assert text and structured["schema"] == schemas[name], name
