from pathlib import Path

import pytest

from support.box import Box
from support.workplace import decision, furnish, snapshot


def read_cases():
    cases = []
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line.startswith("  | "):
            cases[-1][1] += "\n" + line[4:]
        elif line and not line.startswith("#"):
            cases.append(line.split(None, 1))
    return cases


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    box = furnish(Box(tmp_path_factory.mktemp("cases")))
    box.hook("true", status=0)
    return box


def test_each_case_gets_its_answer_and_nothing_is_touched(workplace):
    before = snapshot(workplace.home, skip=[".local"])
    answers = [(want, decision(workplace.hook(command)), command) for want, command in read_cases()]
    assert not [f"wanted {want}, got {got}: {command}" for want, got, command in answers if want != got]
    assert snapshot(workplace.home, skip=[".local"]) == before


def test_each_rule_agrees_with_its_examples(workplace):
    wrong = []
    for rule in workplace.json("rules")["rules"]:
        for command in rule["match"] + rule["not_match"]:
            named = rule["id"] in workplace.json("explain", command, status=None)["rules"]
            if named != (command in rule["match"]):
                wrong.append((rule["id"], command))
    assert not wrong


def test_explain_gives_the_decision_its_rules_and_the_losses(workplace):
    held = workplace.json("explain", "rm -rf src notes build", status=2)
    assert (held["decision"], held["rules"]) == ("hold", ["loss.unsaved"])
    assert held["causes"][0]["details"] == [
        "src/app.py (modified)",
        "notes/ideas.md (untracked)",
        "notes/é plan.md (untracked)",
    ]
    assert workplace.json("explain", "rm -rf ~", status=1)["decision"] == "deny"
    assert workplace.telos("explain", "-", "--summary", stdin="ls").stdout.startswith("allow\n")
