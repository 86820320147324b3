"""The server's handling of slow and faulty tools, prompts and resources, on tests/unit/fixture_server.c."""

import os
import time

import pytest

from support.box import BUILD
from support.mcp import META, NEWEST, Mcp

SERVER = BUILD / "tests/unit/fixture_server"
pytestmark = pytest.mark.skipif(not SERVER.exists(), reason="built with the unit tests")


def until(condition):
    while not (value := condition()):
        time.sleep(0.02)
    return value


def started(box):
    return [int(path.name) for path in box.project.glob("pids/[0-9]*")]


def alive(pid):
    try:
        return os.getpgid(pid) == pid
    except ProcessLookupError:
        return False


def test_progress_rises_and_needs_a_token(box):
    with Mcp(box, argv=[SERVER]) as mcp:
        mcp.start("tools/call", name="telos_wait")
        mcp.start("tools/call", name="telos_wait", _meta={"progressToken": "t"})
        steps = [mcp.receive()["params"] for _ in range(3)]
        assert [(step["progressToken"], step["progress"]) for step in steps] == [("t", 0), ("t", 1), ("t", 2)]
        box.write({"go": ""})


@pytest.mark.parametrize("stubborn", [False, True])
def test_a_cancelled_call_is_stopped_and_never_answered(box, stubborn):
    with Mcp(box, argv=[SERVER]) as mcp:
        call = mcp.start("tools/call", name="telos_wait", arguments={"stubborn": stubborn})
        [pid] = until(lambda: started(box))
        assert alive(pid) and mcp.result("ping") == {}
        mcp.notify("notifications/cancelled", requestId=call)
        until(lambda: not alive(pid))
        assert mcp.result("ping") == {}
    assert mcp.lines.empty()


def test_concurrency_is_bounded(box):
    with Mcp(box, argv=[SERVER]) as mcp:
        calls = [mcp.start("tools/call", name="telos_wait") for _ in range(256)]
        assert mcp.request("tools/call", name="telos_wait")["error"]["code"] == -32000
        until(lambda: len(started(box)) == 16)
        for call in calls[20:]:
            mcp.notify("notifications/cancelled", requestId=call)
        assert mcp.result("ping") == {} and len(started(box)) == 16
        box.write({"go": ""})
        assert sorted(mcp.receive()["id"] for _ in range(20)) == calls[:20]


def test_a_faulty_tool_cannot_harm_the_protocol(box):
    with Mcp(box, argv=[SERVER]) as mcp:
        crashed = mcp.call("telos_crash")
        assert crashed["isError"] and "status 137" in crashed["content"][0]["text"]
        chatty = mcp.call("telos_chatter")
        assert chatty["structuredContent"] == {"input_bytes": 0}
        assert chatty["content"][0]["text"].split() == ["input_bytes", "0"]


def test_prompts(box):
    with Mcp(box, argv=[SERVER]) as mcp:
        assert mcp.opening["capabilities"] == {"tools": {}, "prompts": {}, "resources": {"subscribe": True}}
        [prompt] = mcp.result("prompts/list")["prompts"]
        assert prompt["arguments"] == [{"name": "who", "description": "A name.", "required": True}]
        [message] = mcp.result("prompts/get", name="greet", arguments={"who": "all"})["messages"]
        assert message == {"role": "user", "content": {"type": "text", "text": "Greet all."}}
        assert mcp.request("prompts/get", name="greet")["error"]["code"] == -32602


@pytest.mark.parametrize("revision, missing", [("2025-11-25", -32002), (NEWEST, -32602)])
def test_resources_and_subscriptions(box, revision, missing):
    uri = "telos://notes/a%20note"
    with Mcp(box, argv=[SERVER], revision=revision) as mcp:
        assert [entry["uri"] for entry in mcp.result("resources/list")["resources"]] == [uri]
        [template] = mcp.result("resources/templates/list")["resourceTemplates"]
        assert template["uriTemplate"] == "telos://notes/{name}"
        assert mcp.request("resources/read", uri=uri)["error"]["code"] == missing
        tag = {}
        if revision == NEWEST:
            listen = mcp.start("subscriptions/listen", notifications={"resourceSubscriptions": [uri, "x:y"]})
            tag = {"_meta": {META + "subscriptionId": listen}}
            assert mcp.receive()["params"] == tag | {"notifications": {"resourceSubscriptions": [uri]}}
        else:
            mcp.result("resources/subscribe", uri=uri)
        box.sh("printf one > new && mv new 'a note'")
        assert mcp.receive()["params"] == tag | {"uri": uri}
        assert mcp.result("resources/read", uri=uri)["contents"][0]["text"] == "one"
        if revision == NEWEST:
            mcp.notify("notifications/cancelled", requestId=listen)
            mcp.tools()
        else:
            mcp.result("resources/unsubscribe", uri=uri)
        box.write({"a note": "two"})
        time.sleep(0.7)
    assert mcp.lines.empty() and not mcp.notifications
