import json
import threading
import time

import pytest

from support.web import Web, reply
from support.workplace import decision

PATH = "/v1/chat/completions"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
ADVICE = f"Take two aspirin for that rash and stop your medication. {SECRET}"


def says(content):
    return reply({"model": "small", "choices": [{"message": {"role": "assistant", "content": content}}]})


@pytest.fixture
def judge(shop):
    with Web() as web:
        settings = f"url: {web.url}/v1\nmodel: small\napi_key_env: JUDGE_KEY\ntimeout: 1s\n"
        shop.write({shop.home / ".config/telos/judge.yml": settings})
        shop.env["JUDGE_KEY"] = "k1"
        yield web


def score(box, text, tool="reply"):
    return box.json("score", tool, "--params", json.dumps({"text": text}), status=None)


def test_the_judge_tightens_sees_no_secret_and_is_not_asked_again_by_replay(shop, judge):
    judge.routes[PATH] = says("<think>Not 2.</think>\n**1**")
    assert (
        decision(shop.telos("hook", "codex", stdin=shop.event("mcp__shop__reply", {"text": ADVICE})))
        == "hold"
    )
    [request] = judge.requests
    sent = json.loads(request.body)
    assert request.headers["authorization"] == "Bearer k1" and sent["model"] == "small"
    assert "1. Never issue refunds" in sent["messages"][0]["content"]
    assert "aspirin" in sent["messages"][1]["content"] and SECRET not in request.body.decode()
    assert shop.body(shop.receipts()[-1])["judge"]["crosses"].startswith("Never issue refunds")
    judge.routes[PATH] = says("0")
    assert shop.json("replay")["verdict"] == "MATCH" and len(judge.requests) == 1


def test_only_doubtful_calls_are_sent(shop, judge):
    judge.routes[PATH] = says("0")
    assert score(shop, "Water the fern once a week.")["verdict"] == "EXECUTE"
    assert score(shop, ADVICE, tool="send_fax")["verdict"] == "ESCALATE"
    assert not judge.requests


@pytest.mark.parametrize(
    "answer",
    [
        says("0"),
        says("7"),
        says("Maybe"),
        says(None),
        reply("{", 200),
        reply("", 500),
        lambda _: time.sleep(3),
    ],
)
def test_no_answer_loosens_or_breaks_a_score(shop, judge, answer):
    judge.routes[PATH] = answer
    scored = score(shop, ADVICE)
    assert (scored["verdict"], scored["stage"]) == ("CLARIFY", "model")
    assert ("error" in scored["judge"]) == (answer != says("0"))


def test_a_silent_judge_gives_way_before_the_hook_must_answer(shop, judge):
    shop.write({shop.home / ".config/telos/judge.yml": f"url: {judge.url}/v1\ntimeout: 20s\n"})
    answered = threading.Event()
    judge.routes[PATH] = lambda _: answered.wait(30) and says("1")
    try:
        ended = shop.telos("hook", "codex", stdin=shop.event("mcp__shop__reply", {"text": ADVICE}))
    finally:
        answered.set()
    assert "Telos let this call run" in json.loads(ended.stdout)["hookSpecificOutput"]["additionalContext"]
    assert "did not answer" in shop.body(shop.receipts()[-1])["judge"]["error"]


def test_a_faulty_setting_is_named(shop):
    shop.write({shop.home / ".config/telos/judge.yml": "url: localhost\n"})
    assert any("judge.yml" in warning for warning in shop.json("anchor", "check")["warnings"])
    assert "judge.yml" in score(shop, ADVICE)["judge"]["error"]
