"""The limits of the dashboard's views, from both sides."""

import json
import subprocess
from urllib.parse import urlsplit

import pytest

from support.chromium import chromium, visit
from support.limits import MIB, caps, release_only
from support.loopback import request
from support.workplace import act

pytestmark = release_only


class Dashboard:
    def __init__(self, url):
        self.url, parts = url, urlsplit(url)
        self.api = f"http://{parts.netloc}/api"
        self.headers = {"Authorization": f"Bearer {parts.fragment.removeprefix('token=')}"}

    def __call__(self, view, **args):
        return json.loads(request(f"{self.api}/{view}", args, headers=self.headers).text)["result"]


@pytest.fixture
def dashboard(repo):
    argv = ["bash", "-c", f"{caps()}; exec telos ui"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=repo.project, env=repo.env, **streams) as server:
        yield Dashboard(json.loads(server.stdout.readline())["url"])
        server.terminate()


def test_sessions(box, dashboard):
    for number in range(200):
        box.hook("ls", session=f"s{number}")
    assert len(dashboard("sessions")["sessions"]) == 200
    box.hook("ls", session="last")
    listed = dashboard("sessions")
    assert (len(listed["sessions"]), listed["total"]) == (200, 201)


def test_runs(box, dashboard):
    box.sh("for n in $(seq 50); do telos run start --goal Goal$n --criteria Done; done")
    assert len(dashboard("runs")["runs"]) == 50
    box.telos("run", "start", "--goal", "Newest", "--criteria", "Done")
    goals = [run["goal"] for run in dashboard("runs")["runs"]]
    assert len(goals) == 50 and "Newest" in goals


@pytest.mark.parametrize(("saved", "now"), [(MIB, MIB), (MIB + 1, 1), (1, MIB + 1)])
def test_a_file_to_diff(box, dashboard, saved, now):
    assert act(box, f"yes | head -c {saved} >made.txt") == act(box, "rm made.txt") == "allow"
    box.write({"made.txt": "n" * now})
    answer = dashboard("diff", id=dashboard("saved")["acts"][0]["receipt_id"], path="made.txt")
    assert "diff" in answer if saved == now else "over 1 MiB" in answer["note"]


def score_line(box):
    box.telos("score", "reply", status=2)
    [ledger] = (box.state / "receipts").glob("agent-*")
    return ledger, ledger.read_text().splitlines(keepends=True)[0]


def test_scores(box, dashboard):
    ledger, line = score_line(box)
    for count in (500, 501):
        ledger.write_text(line * count)
        assert len(dashboard("scores")["points"]) == 500


def test_ledgers_searched_for_scores(box, dashboard):
    ledger, line = score_line(box)
    for size, points in ((128 * MIB, 1), (128 * MIB + 1, 0)):
        with ledger.open("w") as file:
            file.write(line)
            file.truncate(size)
        assert len(dashboard("scores")["points"]) == points


@pytest.mark.slow
def test_saved_acts_and_a_holds_details(box, dashboard):
    for count in (200, 201):
        box.write({f"in{count}/{n}.txt": "unsaved" for n in range(count)})
        assert act(box, f"rm in{count}/*.txt") == "hold"
    for number in range(51):
        assert act(box, f"echo made >made{number}") == act(box, f"rm made{number}") == "allow"
    with chromium(box) as browser:
        browser(f"page.goto('{dashboard.url}').then(() => null)")
        visit(browser, "holds")
        cards = browser("page.locator('.card:has(li)').allInnerTexts()")
        assert sorted((card.count("(untracked)"), "and 1 more" in card) for card in cards) == [
            (200, False),
            (200, True),
        ]
        visit(browser, "saved")
        assert browser("page.locator('#view .card').count()") == 50
