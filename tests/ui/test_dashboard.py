import json
from urllib.parse import urlsplit

import pytest

from support.box import ROOT, SANITIZED, TOOLS
from support.chromium import chromium, visit
from support.day import HELD, live_a_day
from support.loopback import request
from support.workplace import PASSPHRASE, act, decision, pending, spawn

VIEWS = ("holds", "sessions", "saved", "runs", "scores", "replay", "ledgers", "kernels")
NO_GREP = "version: 1\nrules:\n  - {id: no-grep, decision: hold, command: grep}\n"


@pytest.fixture
def day(repo):
    repo.env["TELOS_MODEL_DIR"] = str(TOOLS / "model")
    live_a_day(repo)
    return repo


def api(server):
    parts = urlsplit(server["url"])
    token = {"Authorization": f"Bearer {parts.fragment.removeprefix('token=')}"}
    return lambda name, headers=None, **args: request(
        f"http://{parts.netloc}/api/{name}", args, headers=token | (headers or {})
    )


def result(response):
    return json.loads(response.text)["result"]


def test_data_needs_the_token_and_our_own_origin(serve, box):
    server = serve("ui")
    ask = api(server)
    assert result(ask("sessions"))["sessions"] == []
    assert ask("sessions", {"Authorization": None}).status == 401
    assert ask("sessions", {"Host": "example.test"}).status == 403
    for origin in ("http://127.0.0.1:1", "null", "https://example.test"):
        assert ask("sessions", {"Origin": origin}).status == 403
    policy = request(server["url"], method="GET").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert "no view" in ask("keys").text
    assert decision(box.hook("telos ui")) == "deny"


def test_a_locked_dashboard_shows_everything_and_approves_nothing(day, serve):
    ask = api(serve("ui"))
    [hold] = result(ask("holds"))["holds"]
    assert "locked" in ask("decide", id=hold["hold_id"], decision="approve").text and len(pending(day)) == 1
    assert [run["status"] for run in result(ask("runs"))["runs"]] == ["complete"]
    assert len(result(ask("scores"))["points"]) == 4
    assert "grep -rn print src" in [
        change["subject"] for change in result(ask("replay", policy=NO_GREP))["changes"]
    ]
    assert "policy.yml:1" in ask("replay", policy="rulez: 1").text and not list(day.temp.glob("*replay*"))
    removal = result(ask("saved"))["acts"][0]
    assert "+Try the cache first" in result(ask("diff", id=removal["receipt_id"], path="plan.md"))["diff"]
    assert "saved no" in ask("diff", id=removal["receipt_id"], path="README.md").text


def test_a_saved_secret_file_is_not_shown(repo, serve):
    repo.write({".env": "COLOUR=plum\n"})
    repo.telos(
        "hook",
        "claude",
        stdin=repo.event(
            "Edit", {"file_path": str(repo.project / ".env"), "old_string": "plum", "new_string": "fig"}
        ),
    )
    repo.write({".env": "COLOUR=fig\n"})
    ask = api(serve("ui"))
    [edit] = result(ask("saved"))["acts"]
    assert "secret" in result(ask("diff", id=edit["receipt_id"], path=".env"))["note"]


def test_our_doctors_pass_the_page(box):
    for doctor in ("accessibility-doctor", "performance-doctor"):
        assert box.json(doctor, ROOT / "src/view/dashboard/page/index.html")["verdict"] == "MATCH"


@pytest.fixture
def browser(day):
    server = spawn(day, "ui", "--unlock")
    server.expect("passphrase: ")
    server.sendline(PASSPHRASE)
    server.expect(r"http://\S+token=[0-9a-f]{48}")
    with chromium(day) as drive:
        drive(f"page.goto('{server.after}').then(() => null)")
        yield drive
    server.close(force=True)


def sees(browser, text):
    browser(f"page.getByText({json.dumps(text)}).first().waitFor()")


def press(browser, label):
    browser(f"page.locator('button:enabled', {{ hasText: '{label}' }}).first().press('Enter')")


def answers_holds_by_keyboard(day, browser):
    visit(browser, "holds")
    sees(browser, "src/app.py (modified)")
    press(browser, "Approve once")
    sees(browser, "Nothing is waiting.")
    assert act(day, HELD, session="fix-login") == "allow"
    assert (day.project / "src/app.py").read_text() == "print(42)\n"

    assert decision(day.hook("git push --force origin main")) == "hold"
    press(browser, "Reject")
    sees(browser, "stays refused")
    assert decision(day.hook("git push --force origin main")) != "allow" and not pending(day)


def shows_a_diff_and_undoes(day, browser):
    visit(browser, "saved")
    browser("page.locator('summary').first().press('Enter')")
    sees(browser, "+print('the owner was here')")
    press(browser, "Undo")
    sees(browser, "Restored 1 path.")
    assert "the owner was here" in (day.project / "src/app.py").read_text()


def follows_and_searches_sessions(day, browser):
    visit(browser, "sessions")
    act(day, "echo just now", session="fix-login")
    sees(browser, "echo just now")
    browser("page.getByLabel('Search commands').fill('ONERROR')")
    browser("page.locator('.timeline li').nth(1).waitFor({ state: 'detached' })")
    sees(browser, "<img src=x onerror=alert(1)>")
    sees(browser, "\\u{202e}")
    assert browser("page.locator('main img').count()") == 0


def replays_and_finds_an_edited_ledger(day, browser):
    visit(browser, "replay")
    browser(f"page.fill('textarea', {json.dumps(NO_GREP)})")
    press(browser, "Replay")
    sees(browser, "no-grep")
    sees(browser, "would change")
    day.ledger().write_text(day.ledger().read_text().replace('"hold"', '"allow"', 1))
    visit(browser, "ledgers")
    assert "DRIFT" in browser("page.locator('tr', { hasText: 's1' }).first().innerText()")
    assert "MATCH" in browser("page.locator('tr', { hasText: 'fix-login' }).innerText()")


def passes_axe_and_our_doctor(day, browser):
    for width, scheme in ((1200, "light"), (390, "dark")):
        browser(f"page.setViewportSize({{ width: {width}, height: 800 }})")
        browser(f"page.emulateMedia({{ colorScheme: '{scheme}' }})")
        for view in VIEWS:
            visit(browser, view)
            assert browser("axe()") == [], view
            assert browser("page.evaluate('document.documentElement.scrollWidth')") <= width, view
            day.write(
                {
                    "index.html": browser("page.content()"),
                    "style.css": (ROOT / "src/view/dashboard/page/style.css").read_text(),
                },
                day.temp,
            )
            assert day.json("accessibility-doctor", day.temp / "index.html")["verdict"] == "MATCH"


@pytest.mark.skipif(SANITIZED, reason="slow")
def test_in_chromium(day, browser):
    assert "token" not in browser("page.waitForSelector('.timeline').then(() => page.url())")
    passes_axe_and_our_doctor(day, browser)
    answers_holds_by_keyboard(day, browser)
    shows_a_diff_and_undoes(day, browser)
    follows_and_searches_sessions(day, browser)
    replays_and_finds_an_edited_ledger(day, browser)
    assert browser("faults") == []


SHADES = """() => {
  const canvas = document.querySelector('canvas');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return [...new Set(data.filter((_, at) => at % 4 === 0))];
}"""


def draws(browser, kernel, element):
    browser(f"page.selectOption('select', '{kernel}')")
    press(browser, "Draw")
    browser(f'page.locator(`{element}.picture`).and(page.getByRole("img", {{ name: "{kernel}" }})).waitFor()')


@pytest.mark.skipif(SANITIZED, reason="slow")
def test_kernels_are_drawn_by_the_first_usable_renderer(box, serve):
    shades = f"page.evaluate({json.dumps(f'({SHADES})()')})"
    with chromium(box) as browser:
        browser(f"page.goto('{serve('ui')['url']}').then(() => null)")
        visit(browser, "kernels")
        browser("page.getByLabel('matrix').fill('3')")
        press(browser, "Draw")
        sees(browser, "must be 2, 4, 8 or 16")
        browser("page.getByLabel('matrix').fill('8')")
        browser("page.getByLabel('levels').fill('2')")
        press(browser, "Draw")
        sees(browser, "Drawn by canvas2d-receipt-renderer")
        sees(browser, "Telos does not implement it.")
        assert sorted(browser(shades)) == [0, 255]
        for kernel in ("pixel-sort", "lights", "harmonograph"):
            draws(browser, kernel, "canvas")
            assert len(browser(shades)) > 1, kernel
        assert browser("axe()") == []

        browser("page.addInitScript('HTMLCanvasElement.prototype.getContext = () => null').then(() => null)")
        browser("page.reload().then(() => null)")
        browser("page.setViewportSize({ width: 390, height: 800 })")
        draws(browser, "dither", "img")
        sees(browser, "The browser lacks canvas2d_context.")
        assert browser("page.evaluate('document.documentElement.scrollWidth')") <= 390
        assert browser("axe()") == [] and browser("faults") == []

    lines = map(json.loads, box.ledger("dashboard").read_text().splitlines())
    *earlier, last = [line for line in lines if "renderer" in line]
    assert [receipt["renderer"] for receipt in earlier] == ["canvas2d-receipt-renderer"] * 4
    assert last["renderer"] == "static-artifact-receipt"
    assert [one["code"] for one in last["passed_over"]] == [
        f"renderer_{name}_unavailable" for name in ("webgpu", "webgl2", "canvas2d")
    ]
    assert box.json("receipts", "verify", "--session", "dashboard")["verdict"] == "MATCH"
    assert not list(box.temp.glob("*kernel*"))
