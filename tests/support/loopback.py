"""One plain HTTP request to a server that a test started."""

import http.client
import json
from urllib.parse import urlsplit


def begin(url, body=None, method="POST", headers=None):
    parts = urlsplit(url)
    link = http.client.HTTPConnection(parts.netloc, timeout=60)
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    given = {"Content-Type": "application/json"} | (headers or {})
    link.request(
        method, parts.path, text, {name: value for name, value in given.items() if value is not None}
    )
    return link


def finish(link):
    response = link.getresponse()
    response.text = response.read().decode()
    link.close()
    return response


def request(*args, **options):
    return finish(begin(*args, **options))
