import json
import time
from pathlib import Path

import pytest
from PIL import Image

from support.atspi import desktop
from support.control import grant
from support.limits import MIB, both_sides, capped, release_only, write_sparse
from support.web import Web, reply
from support.workplace import as_owner

pytestmark = release_only
slow = pytest.mark.slow


def test_a_file_and_the_text_of_one_answer(box):
    grant(box, "T1", "device.read", "--paths", box.project)

    def read(size, start=b""):
        return capped(box, "native-control", "device", "read", write_sparse(box.project / "a", size, start))

    assert len(json.dumps(both_sides(64 * MIB, read, "64 MiB"))) < 16_000
    both_sides(14_000, lambda size: read(size, b"a" * size), "next_offset")


def approved_command(box, *argv):
    words = ("native-control", "device", "exec", "--", *argv)
    as_owner(box, "confirm", "approve", capped(box, *words)["hold_id"])
    return capped(box, *words, timeout=90)


def test_a_commands_output_is_cut(box):
    grant(box, "T4", "device.exec", "--exec", "head **")
    for size in (MIB, MIB + 1):
        assert approved_command(box, "head", "-c", size, "/dev/zero")["result"]["total_bytes"] == MIB


@slow
@pytest.mark.timeout(500)
def test_a_commands_time(box):
    grant(box, "T4", "device.exec", "--exec", "sleep *")
    assert (
        approved_command(box, "sleep", 57)["ok"] and approved_command(box, "sleep", 62)["reason"] == "TIMEOUT"
    )


def chain(levels):
    paths = ["/window", *(f"/e{n}" for n in range(levels - 1))]
    return {parent: [child] for parent, child in zip(paths, paths[1:], strict=False)}


@pytest.mark.parametrize(
    ("limit", "tree"),
    [
        (64, chain),
        pytest.param(5000, lambda count: {"/window": [f"/e{n}" for n in range(count - 1)]}, marks=slow),
    ],
    ids=["levels", "elements"],
)
def test_a_windows_tree_is_cut(box, limit, tree):
    grant(box, "T1", "app.tree", "--windows", "window")

    def attempt(size):
        with desktop(tree(size)) as address:
            words = ("native-control", "app", "tree", "window", "--max-bytes", MIB)
            return capped(box, *words, env={"AT_SPI_BUS_ADDRESS": address})

    assert both_sides(limit, attempt, "only the first")["result"]["text"].count("frame") == limit


class Browser:
    """Chromium reserves more address space than any cap allows, so its keeper's peak is checked at the end."""

    def __init__(self, box, web):
        self.box, self.web = box, web

    def __call__(self, *words):
        return self.box.json("native-control", "browser", *words, status=None, timeout=300)

    def open(self, html, *options):
        self.web.routes["/"] = reply(html) if isinstance(html, str) else html
        return self("navigate", self.web.url, *options)

    def keeper_peak(self):
        (profile,) = (self.box.state / "browser/profiles").iterdir()
        return int(Path(f"/proc/{profile.name}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


@pytest.fixture
def browser(box):
    with Web() as web:
        grant(box, "T3", "browser.*", "--origins", web.url, "--unattended", actions=1000)
        browser = Browser(box, web)
        try:
            browser.open("")
            yield browser
            browser.open("")
            assert browser.keeper_peak() < 1024 * MIB
        finally:
            browser("close")


def test_what_is_kept_of_a_page(browser):
    for count in (2000, 2001):
        browser.open(f"<script>for (let n = 1; n <= {count}; n++) console.log(`<${{n}}>`)</script>")
        lines = browser("console", "--max-bytes", MIB)["result"]["text"].splitlines()
        assert "last 2000" in lines[0] or count == 2000
        assert lines[-2000].startswith(f"log <{count - 1999}> ") and len(lines) <= 2001
        browser.open(f"<script>for (let n = 1; n <= {count}; n++) fetch(`data:,${{n}}`)</script>")
        lines = browser("network", "--max-bytes", MIB)["result"]["text"].splitlines()
        assert "last 2000" in lines[0] and len(lines) <= 2002 and f"data:,{count} " in str(lines)
    for height in (16_000, 16_001):
        browser.open(f"<!doctype html><body style='margin: 0; height: {height}px'>")
        assert Image.open(browser("screenshot", "--full-page")["result"]["path"]).height == 16_000


def test_what_a_verb_is_given(box, browser):
    def workflow(steps):
        box.write({"w.yml": "- {action: snapshot}\n" * steps})
        return browser("run", "w.yml", "--dry-run")

    def script(size):
        box.write({"s.js": "1".ljust(size)})
        return capped(box, "native-control", "browser", "evalfile", "s.js", "--dry-run")

    assert both_sides(1000, workflow, "1 to 1000")["ok"]
    assert both_sides(10_000, lambda size: browser("type", "a" * size, "--dry-run"), "10000 bytes")["ok"]
    both_sides(MIB, script, "1 MiB")


def later(seconds, script):
    button = "<button disabled onclick='this.remove()'>A</button>"
    return f"{button}<script>setTimeout(() => document.body.firstChild.{script}, {seconds * 1000})</script>"


@slow
@pytest.mark.parametrize(
    ("change", "verb", "within", "past", "reason"),
    [
        ("id = 'late'", "hover #late", 0.5, 3, "TARGET_NOT_FOUND"),
        ("disabled = false", "click button", 4, 7, "NOT_ACTIONABLE"),
    ],
)
def test_waiting_for_an_element(browser, change, verb, within, past, reason):
    browser.open(later(within, change))
    assert browser(*verb.split())["ok"]
    browser.open(later(past, change))
    assert browser(*verb.split())["reason"] == reason


@slow
@pytest.mark.timeout(500)
def test_waiting_for_a_page(browser):
    for seconds in (27, 34):
        browser.web.routes["/image"] = lambda _, seconds=seconds: time.sleep(seconds) or reply("")
        assert ("still_loading" in browser.open("<img src=/image>")["result"]) == (seconds > 30)
    assert browser.open(lambda _: time.sleep(37) or reply("<p>a"))["ok"]
    assert browser.open(lambda _: time.sleep(44) or reply("<p>a"))["reason"] == "TIMEOUT"


@slow
def test_waiting_for_a_page_after_an_action(browser):
    browser.web.routes["/next"] = reply("<img src=/image>")
    for seconds in (12, 19):
        browser.web.routes["/image"] = lambda _, seconds=seconds: time.sleep(seconds) or reply("")
        browser.open("<a href=/next>Next</a>")
        assert ("still_loading" in browser("click", "a")["result"]) == (seconds > 15)


@slow
@pytest.mark.timeout(500)
def test_waiting_for_a_download(browser):
    def drip(handler, seconds):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/zip\r\n\r\n" + bytes(10_000))
        time.sleep(seconds)

    for seconds in (115, 125):
        browser.web.routes["/file"] = lambda handler, seconds=seconds: drip(handler, seconds)
        browser.open("<a href=/file download>File</a>")
        assert browser("download", "a").get("reason") == ("NO_DOWNLOAD" if seconds > 120 else None)


@slow
@pytest.mark.timeout(500)
def test_tabs(browser):
    for _ in range(255):
        assert browser.open("", "--new-tab")["ok"]
    assert "no more than 256 tabs" in browser.open("", "--new-tab")["message"]


@slow
def test_a_message_from_chrome(browser):
    def attempt(size):
        browser.web.routes["/large"] = reply("a" * size)
        return browser("apifetch", "/large", "--method", "GET")

    assert attempt(127 * MIB)["result"]["total_bytes"] == 127 * MIB
    assert "more than 128 MiB" in attempt(129 * MIB)["message"]
