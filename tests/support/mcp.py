"""A bare MCP client on stdio, for tests that look at the messages themselves."""

import json
import queue
import subprocess
import threading

from support.box import TELOS

META = "io.modelcontextprotocol/"
NEWEST = "2026-07-28"


class Mcp:
    """Use it in `with`. A `revision` of None skips the handshake."""

    def __init__(self, box, *args, revision="2025-11-25", argv=(TELOS, "mcp"), env=None):
        self.process = subprocess.Popen(
            [*argv, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=box.project,
            env=box.env | (env or {}),
        )
        self.revision, self.last_id, self.notifications = revision, 0, []
        self.lines = queue.Queue()
        self.reader = threading.Thread(
            target=lambda: [*map(self.lines.put, self.process.stdout)], daemon=True
        )
        self.reader.start()
        if revision not in (None, NEWEST):
            client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
            self.opening = self.result("initialize", protocolVersion=revision, **client)
            self.notify("notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        self.process.stdin.close()
        status = self.process.wait(60)
        self.reader.join(60)
        assert failure or status == 0

    def send(self, message):
        self.process.stdin.write(
            (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"
        )
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.lines.get(timeout=60))

    def notify(self, method, /, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def message(self, method, /, **params):
        if self.revision == NEWEST:
            stated = {META + "protocolVersion": NEWEST, META + "clientCapabilities": {}}
            params["_meta"] = stated | params.get("_meta", {})
        self.last_id += 1
        return {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}

    def start(self, method, /, **params):
        self.send(self.message(method, **params))
        return self.last_id

    def request(self, method, /, **params):
        """The response. Notifications that come first are kept in `notifications`."""
        wanted = self.start(method, **params)
        while "id" not in (message := self.receive()):
            self.notifications.append(message)
        assert message["id"] == wanted, message
        return message

    def result(self, method, /, **params):
        response = self.request(method, **params)
        assert "result" in response, response
        return response["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.result("tools/list")["tools"]}

    def call(self, name, /, **arguments):
        return self.result("tools/call", name=name, arguments=arguments)
