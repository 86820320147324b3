"""A web server on loopback whose answers a test sets."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float


def reply(body="", status=200, **headers):
    """Text is HTML and a dict or list is JSON, unless `content_type` says otherwise."""
    kind = "text/html" if isinstance(body, str | bytes) else "application/json"
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    headers = {name.replace("_", "-"): value for name, value in ({"content_type": kind} | headers).items()}
    return status, headers, body.encode() if isinstance(body, str) else body


class Web:
    """`routes` maps a path, with or without its query, to a reply, a list of replies to give in turn, or a
    function of the handler that returns one or writes the answer itself."""

    def __init__(self):
        self.routes, self.requests = {}, []
        web = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                web.requests.append(Request(self.command, self.path, self.headers, body, time.time()))
                route = web.routes.get(self.path) or web.routes.get(self.path.split("?")[0]) or reply("", 404)
                if isinstance(route, list):
                    route = route.pop(0) if len(route) > 1 else route[0]
                with contextlib.suppress(ConnectionError):
                    if route := route(self) if callable(route) else route:
                        self.send(*route)

            def send(self, status, headers, body):
                self.send_response(status)
                for name, value in (headers | {"content-length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]
