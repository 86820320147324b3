"""The limits of `telos ci-triage`, from both sides."""

import json
import time

import pytest

from support.limits import KIB, MIB, accepted, refused, release_only, write_sparse
from support.web import Web, reply

pytestmark = release_only
RUN = "/repos/o/r/actions/runs/7"
TRIAGE_RUN = "telos ci-triage 'o/r#7'"
EXIT = "##[error]Process completed with exit code 1.\n"


def triage(box, log, budget=1_000_000):
    return accepted(box, f"telos ci-triage --log - --budget {budget}", stdin=log)["cases"][0]


def test_a_line(box):
    line = "error: ".ljust(16 * KIB - 1, "x")
    assert line + "Y\n" in triage(box, f"{line}Y\n{EXIT}")["excerpt"]
    assert line + "x\n" in triage(box, f"{line}xY\n{EXIT}")["excerpt"]


def test_a_log_larger_than_memory_keeps_its_errors_and_its_end(box):
    quiet = f"yes {'q' * 999} | head -n 200000"
    log = f"{{ {quiet}; echo 'src/a.c:3:1: error: early'; {quiet}; echo '{EXIT}'; }}"
    [case] = accepted(box, f"{log} | telos ci-triage --log -", memory_mib=256)["cases"]
    assert case["log_lines"] == 400_003 and "error: early" in case["excerpt"] and EXIT in case["excerpt"]


def test_what_an_excerpt_is_chosen_from(box):
    def oldest_line_shown(count):
        return triage(box, "plain first line\n" + ("q" * 16000 + "\n") * count)["excerpt_lines"][0]

    assert oldest_line_shown(3 * MIB // 16100) == 1
    count = 3 * MIB // 16000 + 1
    assert count - oldest_line_shown(count) <= MIB // 16000


def test_failures_and_warnings_listed(box):
    for count in (20, 21):
        lines = (f"##[warning]old {n}\nsrc/a.c:{n + 1}:1: error: wrong\n" for n in range(count))
        case = triage(box, "".join(lines) + EXIT)
        assert (len(case["failures"]), len(case["warnings"])) == (20, 20)


def test_a_budget(box):
    assert "1000000" in refused(box, "telos ci-triage --log - --budget 1000001")


def test_a_file_of_cases(box):
    cases = json.dumps({"cases": [{"log_text": EXIT}]})
    padded = (
        f"{{ echo -n '{cases}'; head -c {256 * MIB - len(cases)} /dev/zero | tr '\\0' ' '; }} >cases.json"
    )
    assert (
        accepted(box, f"{padded}; telos ci-triage --input cases.json", memory_mib=1536)["verdict"] == "DRIFT"
    )
    write_sparse(box.project / "cases.json", 256 * MIB + 1)
    assert "256 MiB" in refused(box, "telos ci-triage --input cases.json")


@pytest.fixture
def github(box):
    with Web() as api:
        box.env |= {"GITHUB_API_URL": api.url, "GH_TOKEN": "fixture"}
        api.routes[RUN] = reply({"conclusion": "failure"})
        api.routes[f"{RUN}/jobs"] = reply({"jobs": [{"id": 1, "conclusion": "failure"}]})
        api.routes["/repos/o/r/actions/jobs/1/logs"] = reply(EXIT)
        yield api


def test_logs_of_a_run(box, github):
    github.routes[f"{RUN}/jobs"] = reply({"jobs": [{"id": 1, "conclusion": "failure"}] * 21})
    *read, last = accepted(box, TRIAGE_RUN)["cases"]
    assert [case["log_lines"] for case in read] == [1] * 20 and "only the first 20 logs" in last["note"]


def test_pages_of_jobs(box, github):
    def pages(count):
        jobs = {"jobs": [{"conclusion": "success"}] * 100}
        return [reply(jobs, link=f'<{github.url}{RUN}/jobs>; rel="next"')] * (count - 1) + [reply(jobs)]

    github.routes[f"{RUN}/jobs"] = pages(30)
    assert accepted(box, TRIAGE_RUN)["run"]["jobs"] == 3000
    github.routes[f"{RUN}/jobs"] = pages(31)
    assert "more than 30 pages" in refused(box, TRIAGE_RUN)


def test_waits_for_the_rate_limit(box, github):
    answer = github.routes[RUN]
    github.routes[RUN] = [reply({}, 429, retry_after=0)] * 3 + [answer]
    assert accepted(box, TRIAGE_RUN)["verdict"] == "DRIFT"
    for replies in ([reply({}, 429, retry_after=0)] * 4, [reply({}, 429, retry_after=61)]):
        github.routes[RUN] = [*replies, answer]
        assert "rate limit is spent" in refused(box, TRIAGE_RUN)


@pytest.mark.slow
def test_the_longest_wait_for_the_rate_limit(box, github):
    github.routes[RUN] = [reply({}, 429, retry_after=60), github.routes[RUN]]
    assert accepted(box, TRIAGE_RUN)["verdict"] == "DRIFT"


@pytest.mark.slow
@pytest.mark.parametrize("more", [0, 1])
def test_a_log_from_github(box, github, more):
    def log(handler):
        handler.send_response(200)
        handler.end_headers()
        line = b"q" * (MIB - 1) + b"\n"
        for _ in range(4 * KIB):
            handler.wfile.write(line)
        handler.wfile.write(b"\n" * more)

    github.routes["/repos/o/r/actions/jobs/1/logs"] = log
    [case] = accepted(box, TRIAGE_RUN, seconds=60)["cases"]
    assert "4 GiB" in case["note"] if more else ("note" not in case and case["log_lines"] == 4 * KIB)


@pytest.mark.slow
@pytest.mark.timeout(700)
@pytest.mark.parametrize("seconds", [590, 610])
def test_the_time_to_read_a_log_from_github(box, github, seconds):
    def log(handler):
        handler.send_response(200)
        handler.end_headers()
        for _ in range(seconds):
            handler.wfile.write(b"q\n")
            time.sleep(1)

    github.routes["/repos/o/r/actions/jobs/1/logs"] = log
    [case] = accepted(box, TRIAGE_RUN, timeout=650)["cases"]
    assert ("note" in case) == (seconds > 600)
