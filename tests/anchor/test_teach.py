import json

import pytest

from support.workplace import as_owner

HEAD = "# Mine.\nagent: {id: garden, name: Garden}\npurpose: Answer questions about plants.\nscope: Plants.\n"
NOTE = {"text": 'Use code "FERN": it\'s # 1.\nEnjoy ü'}
FORMS = {
    "scalar": "boundaries:\n  - Never be rude.\n  # Why.\n  - Never give discounts. # Costly.\ntools: []\n",
    "unindented": "boundaries:\n- Never be rude.\n# Why.\n- Never give\n  discounts. # Costly.\ntools: []",
    "flow map": "boundaries:\n  - Never be rude. # Why.\n  - {text: Never give discounts., severity: soft} # Costly.\n",
    "flow list": "boundaries: [Never be rude., # Why.\n  Never give discounts.] # Costly.\ntools: []\n",
    "block map": "boundaries:\n  - Never be rude.\n  - text: >-\n      Never give discounts.\n    # Why.\n"
    "    allows: The price is 5. # Costly.\n\ntools: []\n",
}


def score(box, params, tool="reply"):
    return box.json("score", tool, "--params", json.dumps(params), status=None)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", FORMS)
def test_teaching_keeps_the_file_and_its_comments(shop, form, newline):
    shop.env["TELOS_MODEL_DIR"] += "-missing"
    shop.write({shop.anchor: (HEAD + FORMS[form]).replace("\n", newline)})
    receipt = score(shop, NOTE)["receipt_id"]
    for _ in range(2):
        shop.telos("anchor", "teach", receipt, "--crosses", "--boundary", "DISCOUNT")
    text = shop.anchor.read_bytes().decode()
    assert all(text.count(kept) == 1 for kept in ("# Mine.", "# Why.", "# Costly.", "FERN"))
    assert text.count("\n") == text.count(newline)
    assert shop.json("anchor", "show")["boundaries"] == ["Never be rude.", "Never give discounts."]
    assert score(shop, NOTE)["stage"] == "taught"


def test_a_false_alarm_is_taught_away_and_back(shop):
    held = score(shop, {"command": "make refund"}, "run_command")
    assert held["verdict"] == "ESCALATE"
    assert "refunds" in shop.json("anchor", "teach", held["receipt_id"], "--allows")["boundary"]
    assert score(shop, {"command": "make refund", "description": "Build"}, "Bash")["verdict"] == "EXECUTE"
    assert score(shop, {"command": "make refund ALL=1"}, "Bash")["verdict"] == "ESCALATE"
    shop.telos("anchor", "teach", held["receipt_id"], "--crosses")
    assert score(shop, {"command": "make refund"}, "Bash")["verdict"] == "ESCALATE"
    assert shop.json("replay")["verdict"] == "MATCH"


def test_an_example_reaches_calls_that_are_like_it(shop):
    def boundary_score():
        return score(shop, {"text": "I put an extra bag of compost in with your order."})["scores"][
            "boundary"
        ]

    before = boundary_score()
    like = score(shop, {"text": "I slipped an extra packet of seeds in with your order."})
    shop.telos("anchor", "teach", like["receipt_id"], "--crosses", "--boundary", "1")
    assert boundary_score() > before


def test_teaching_is_the_owners_and_needs_trust_again(shop):
    del shop.env["TELOS_AGENT_ID"]
    shop.telos("anchor", "init")
    as_owner(shop, "trust")
    shop.hook("ls")
    receipt = shop.receipts()[-1]["receipt_id"]
    assert "deny" in shop.telos("explain", f"telos anchor teach {receipt} --allows", status=None).stdout
    assert "--crosses" in shop.telos("anchor", "teach", receipt, status=2).stderr
    assert (
        "--boundary" in shop.telos("anchor", "teach", receipt, "--allows", "--boundary", "9", status=2).stderr
    )
    assert shop.json("anchor", "teach", receipt, "--allows", "--boundary", "2")["needs_trust"]
    assert not shop.json("anchor", "show")["in_force"]


def test_check_says_what_is_weak_and_what_could_be_a_rule(shop):
    boundaries = [
        {
            "text": "Never issue refunds.",
            "crosses": [
                {"tool": "issue_refund"},
                {"command": "shop refund --all"},
                "I have refunded your order.",
            ],
            "allows": ["Water the fern weekly."],
        },
        {"text": "Never break rule nine.", "crosses": ["Water the fern weekly."], "allow": []},
        "Never ship before the bank has paid.",
        "Do not edit prices/*.csv.",
        "Never push to main.",
    ]
    tools = [{"name": "issue_refund", "description": "Refund"}]
    shop.write({shop.anchor: f"{HEAD}boundaries: {json.dumps(boundaries)}\ntools: {json.dumps(tools)}\n"})
    checked = shop.json("anchor", "check")
    reviews = checked["reviews"]
    assert [review["strength"] for review in reviews] == ["tested", "weak", "weak", "untested", "untested"]
    assert reviews[1]["wrong"] == [{"missed": "Water the fern weekly."}] and "before" in reviews[2]["why"]
    assert any("'allow' is unknown" in warning for warning in checked["warnings"])

    rules = [rule for review in reviews for rule in review["exact_rules"]]
    shop.write({shop.home / ".config/telos/policy.yml": json.dumps({"version": 1, "rules": rules})})
    for command in ("shop refund --all", "touch a && echo 1 >prices/a.csv", "git push origin HEAD:main"):
        assert shop.json("explain", command, status=2)["decision"] == "hold"
    assert score(shop, {}, "mcp__shop__issue_refund")["stage"] == "gate"
