"""A Vite and React app is debugged through MCP alone."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.box import SANITIZED, TOOLS
from support.mcp import Mcp
from support.workplace import as_owner


@pytest.fixture
def url(box):
    shutil.copytree(Path(__file__).with_name("shop"), box.project, dirs_exist_ok=True)
    (box.project / "node_modules").symlink_to(TOOLS / "node_modules")
    argv = ["node", "node_modules/vite/bin/vite.js", "--port", "0", "--configLoader", "native"]
    env = box.env | {"NO_COLOR": "1"}
    with subprocess.Popen(argv, cwd=box.project, env=env, stdout=subprocess.PIPE, text=True) as vite:
        try:
            yield next(found[0] for line in vite.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            vite.terminate()


@pytest.mark.skipif(SANITIZED, reason="starts a browser of its own")
def test_a_crash_a_422_and_a_phone_layout(box, url):
    def browser(verb, **arguments):
        return client.call(f"telos_browser_{verb}", **arguments)["content"][0]["text"]

    def mend(wrong, right):
        """Vite's hot update puts the edit in the open page."""
        source = box.project / "src/App.jsx"
        mark = f"edit {len(right)}"
        source.write_text(source.read_text().replace(wrong, right).replace("<main>", f"<main>{mark} "))
        assert browser("wait", text=mark, timeout_ms=30000).startswith("OK")

    with Mcp(box, "--toolsets", "browser") as client:
        as_owner(box, *browser("navigate", url=url).splitlines()[-1].split()[1:])
        browser("navigate", url=url)
        assert browser("wait", text="Details", timeout_ms=60000).startswith("OK")
        details = re.search(r'clickable "Details" \[(e\d+)\]', browser("snapshot", controls=True))[1]

        crash = browser("click", target=details)
        assert "page_blank" in crash and "(reading 'name')\n    at Details (src/App.jsx:5:" in crash
        browser("reload")
        mend("maker.name", "maker?.name")
        assert browser("click", target="text=Details") == 'OK browser.click div "Details"\n'

        refused = browser("form", fields={"Quantity": 2}, submit="Order")
        opened = browser("request", id=re.search(r"422 POST \S+/api/orders \[(r\d+)\]", refused)[1])
        assert '{"quantity":"2"}' in opened and '{"quantity":"must be an integer"}' in opened
        mend("event.target.quantity.value", "Number(event.target.quantity.value)")
        assert "failed_requests" not in browser("form", fields={"Quantity": 2}, submit="Order")
        assert browser("wait", text="Ordered").startswith("OK")

        assert re.search(r'"form.order" \[e\d+\] reaches past the edge', browser("emulate", device="android"))
        mend("width: 600", "maxWidth: 600")
        assert "layout" not in browser("reload")
        assert client.call("telos_browser_screenshot", full_page=True)["content"][1]["type"] == "image"
