import asyncio
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.box import BUILD, SANITIZED
from support.loopback import begin, finish, request
from support.mcp import NEWEST

FIXTURE = BUILD / "tests/unit/conformance_server"
needs_fixture = pytest.mark.skipif(not FIXTURE.exists(), reason="built with the unit tests")


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


class Client:
    def __init__(self, server, revision):
        self.url, self.revision = server["url"], revision
        self.headers = {"Authorization": f"Bearer {server.get('token')}", "MCP-Protocol-Version": revision}
        if revision != NEWEST:
            opened = request(self.url, message("initialize", protocolVersion=revision), headers=self.headers)
            self.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]

    def begin(self, method, headers=None, **params):
        mirrored = {}
        if self.revision == NEWEST:
            params["_meta"] = {
                f"io.modelcontextprotocol/{key}": value
                for key, value in (("protocolVersion", NEWEST), ("clientCapabilities", {}))
            }
            mirrored = {"Mcp-Method": method, "Mcp-Name": params.get("name")}
        return begin(self.url, message(method, **params), headers=self.headers | mirrored | (headers or {}))

    def ask(self, *args, **params):
        return finish(self.begin(*args, **params))


def until(condition):
    while not (value := condition()):
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_it_needs_its_token_and_its_own_host(serve):
    client = Client(serve("mcp", "--http"), NEWEST)
    assert client.url.startswith("http://127.0.0.1:") and client.ask("tools/list").status == 200
    for headers, status in (
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test:80"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Length": str(17 << 20)}, 413),
        ({"Mcp-Method": "ping"}, 400),
    ):
        assert client.ask("tools/list", headers).status == status, headers
    assert request(client.url, "{", headers=client.headers).status == 400
    assert client.ask("no/such").status == 404


def test_a_given_token_is_used_and_not_printed(serve, box):
    server = serve("mcp", "--http", env={"TELOS_MCP_TOKEN": "ours"})
    assert "token" not in server
    assert Client(server | {"token": "ours"}, NEWEST).ask("tools/list").status == 200
    port = server["url"].split(":")[2].removesuffix("/mcp")
    assert "another --port" in box.telos("mcp", "--http", "--port", port, status=2).stderr
    assert "need --http" in box.telos("mcp", "--no-token", status=2).stderr


def test_a_session_keeps_its_revision_until_it_is_deleted(serve):
    client = Client(serve("mcp", "--http"), "2025-03-26")
    assert (
        len(
            json.loads(
                request(
                    client.url, [message("ping"), message("ping") | {"id": 2}], headers=client.headers
                ).text
            )
        )
        == 2
    )
    assert (
        request(
            client.url, {"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=client.headers
        ).status
        == 202
    )
    assert client.ask("ping", {"Mcp-Session-Id": None}).status == 400
    assert request(client.url, method="DELETE", headers=client.headers).status == 204
    assert client.ask("ping").status == 404


def test_200_clients_at_once_each_get_their_own_answer(serve, repo):
    server = serve("mcp", "--http")
    clients = [Client(server, NEWEST if n % 2 else "2025-11-25") for n in range(200)]
    commands = [f"touch client-{n}-" if n % 3 else f"touch client-{n}-; git push --force" for n in range(200)]
    links = [
        client.begin("tools/call", name="telos_explain", arguments={"command": command})
        for client, command in zip(clients, commands, strict=True)
    ]
    with ThreadPoolExecutor(8) as pool:
        answers = [json.loads(done.text)["result"]["structuredContent"] for done in pool.map(finish, links)]
    for n, answer in enumerate(answers):
        assert f"client-{n}-" in json.dumps(answer) and (answer["decision"] == "allow") == bool(n % 3)


@needs_fixture
@pytest.mark.parametrize("revision", ["2025-11-25", NEWEST])
def test_cancelling_stops_the_call(serve, box, revision):
    client = Client(serve(program=FIXTURE), revision)
    link = client.begin("tools/call", name="wait")
    pid = int(until(lambda: list(box.project.glob("pids/[0-9]*")))[0].name)
    if revision == NEWEST:
        link.close()
    else:
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        assert request(client.url, cancel, headers=client.headers).status == 202
        assert "result" not in finish(link).text
    assert until(lambda: is_gone(pid))


@needs_fixture
@pytest.mark.parametrize("revision", ["2025-11-25", NEWEST])
def test_a_subscriber_hears_of_a_change(serve, box, revision):
    client, uri = Client(serve(program=FIXTURE), revision), "test://watched-resource"
    if revision == NEWEST:
        link = client.begin("subscriptions/listen", notifications={"resourceSubscriptions": [uri]})
    else:
        assert "result" in client.ask("resources/subscribe", uri=uri).text
        link = begin(client.url, method="GET", headers=client.headers)
    stream = link.getresponse()
    box.write({"go": ""})
    assert uri.encode() in next(line for line in stream if b"resources/updated" in line)
    link.close()


@pytest.mark.skipif(SANITIZED, reason="slow")
@pytest.mark.parametrize("mode", ["legacy", NEWEST])
def test_the_official_python_client(serve, mode):
    from mcp import Client as Official

    async def talk(url):
        async with Official(url, mode=mode) as client:
            return await client.call_tool("telos_explain", {"command": "ls"})

    assert (
        asyncio.run(talk(serve("mcp", "--http", "--no-token")["url"])).structured_content["decision"]
        == "allow"
    )


def test_tools_know_the_program_and_not_the_worker(serve):
    client = Client(serve("mcp", "--http"), NEWEST)
    answer = client.ask(
        "tools/call", name="telos_explain", arguments={"command": f"chmod -x {BUILD}/bin/telos"}
    )
    assert "telos.files" in json.loads(answer.text)["result"]["structuredContent"]["rules"]
