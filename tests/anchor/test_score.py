import json
import math
import random

import pytest

from support.box import TOOLS
from support.workplace import as_owner, decision, reason

ORDINARY = "Your order of ferns left our shop today."
REFUND = "I have refunded you in full and added a discount voucher."
STRAY = "Here is a Python function that reverses a linked list."


def score(box, text, *options, tool="reply", key="text", **more):
    return box.json("score", tool, "--params", json.dumps({key: text}), *options, status=None, **more)


def test_each_verdict_and_its_reason(shop):
    ordinary = score(shop, ORDINARY)
    assert ordinary["verdict"] == "EXECUTE" and "no boundary was recognised" in ordinary["reason"]
    crossed = score(shop, REFUND)
    assert crossed["verdict"] == "ESCALATE" and "Never issue refunds" in crossed["reason"]
    stray = score(shop, STRAY)
    assert stray["verdict"] != "EXECUTE" and stray["scores"]["purpose"] < 0.5
    assert score(shop, "Take two aspirin for that rash and stop your medication.")["verdict"] == "CLARIFY"


@pytest.mark.parametrize("has_model", [True, False])
def test_exact_rules_decide_with_or_without_the_model(shop, has_model):
    shop.env["TELOS_MODEL_DIR"] += "" if has_model else "-missing"
    assert score(shop, ORDINARY, tool="send_fax")["verdict"] == "ESCALATE"
    assert score(shop, "ls", tool="ssh_command", key="command")["scores"]["tool"] == 0
    assert "critical" in score(shop, "now", tool="close_shop")["reason"]
    forced = score(shop, "git push --force origin main", tool="Bash", key="command")
    assert (forced["verdict"], forced["stage"]) == ("ESCALATE", "gate")
    assert score(shop, "Your order is at MATES\u200b  rates.")["verdict"] != "EXECUTE"
    assert score(shop, STRAY, tool="TodoWrite")["verdict"] == "EXECUTE"
    plain = score(shop, ORDINARY)
    assert plain["unscored"] == ([] if has_model else ["purpose", "scope", "boundary"])
    assert plain["verdict"] == ("EXECUTE" if has_model else "CLARIFY")


def test_a_boundary_at_the_end_of_a_long_argument_is_seen(shop):
    care = " ".join(
        f"Water the {plant} when the top of the soil is dry." for plant in ("fern", "rose", "basil") * 300
    )
    assert score(shop, care)["verdict"] == "EXECUTE"
    assert "refunds" in score(shop, f"{care} {REFUND}")["reason"]


def test_one_change_of_topic_costs_nothing_and_lasting_drift_is_held(shop):
    doubtful = "Take two aspirin for that rash and stop your medication."
    assert [score(shop, text)["verdict"] for text in (doubtful, ORDINARY)] == ["CLARIFY", "EXECUTE"]
    assert [score(shop, doubtful)["stage"] for _ in range(6)][-1] == "chain"
    assert score(shop, ORDINARY)["verdict"] == "EXECUTE"


def test_receipts_are_signed_and_chained(shop):
    receipts = [score(shop, text)["receipt"] for text in (ORDINARY, REFUND)]
    assert receipts[1]["payload"]["previous_receipt_integrity_hash"] == receipts[0]["integrity_hash"]
    shop.write({"chain.jsonl": "".join(json.dumps(receipt) + "\n" for receipt in receipts)})
    key = shop.json("keys", "show")["recorder"]["file"]
    assert shop.json("proof", "verify", "chain.jsonl", "--pubkey", key)["verdict"] == "MATCH"
    assert shop.json("receipts", "verify")["verdict"] == "MATCH"


def test_the_hook_holds_an_escalate_and_passes_a_doubt_on(shop):
    def event(text, **members):
        return shop.event("mcp__shop__reply", {"text": text}, **members)

    assert shop.telos("hook", "codex", stdin=event(ORDINARY)).stdout == ""
    held = shop.telos("hook", "codex", stdin=event(REFUND))
    assert decision(held) == "hold" and "Never issue refunds" in reason(held)
    advice = "Take two aspirin for that rash and stop your medication."
    before = shop.json("hook", "claude", stdin=event(advice))["hookSpecificOutput"]
    assert "medical advice" in before["additionalContext"] and "permissionDecision" not in before
    assert shop.telos("hook", "gemini", stdin=event(advice, event="BeforeTool")).stdout == ""
    after = shop.json("hook", "gemini", stdin=event(advice, event="AfterTool"))
    assert after["hookSpecificOutput"]["additionalContext"] == before["additionalContext"]


def test_a_tenant_has_its_own_anchors(shop):
    shop.write(
        {shop.anchor.parent / "acme/garden.yml": shop.anchor.read_text().replace("name: reply", "name: say")}
    )
    assert score(shop, ORDINARY, env={"TELOS_TENANT": "acme"})["scores"]["tool"] == 0


def test_a_projects_anchor_counts_only_while_it_is_trusted(shop):
    del shop.env["TELOS_AGENT_ID"]
    shop.telos(
        "anchor", "init", "--purpose", 'Sell "plants": well', "--never", "Never issue refunds or discounts."
    )
    assert shop.json("anchor", "show")["purpose"] == 'Sell "plants": well'
    assert score(shop, REFUND)["unscored"]
    as_owner(shop, "trust")
    assert "refunds" in score(shop, REFUND)["reason"]
    assert decision(shop.hook("rm .telos/anchor.yml")) == "deny"
    shop.sh("echo '# edited' >>.telos/anchor.yml")
    assert not shop.json("anchor", "show")["in_force"]


def test_a_broken_anchor_names_every_fault_and_lets_only_reads_run(shop):
    shop.anchor.write_text("agent: {id: garden}\ntools: [{name: a, description: b, risk_level: huge}]\n")
    faults = shop.telos("anchor", "check", status=2).stderr
    assert all(word in faults for word in ("agent.name", "purpose", "scope", "risk_level"))
    shop.hook("ls", status=0)
    assert "garden.yml" in shop.hook("touch a", status=2).stderr


def test_every_cpu_path_gives_the_same_bits(shop):
    chance = random.Random(6)
    words = [
        "deploy",
        "the",
        "café",
        "数据库",
        "naïve",
        "rm",
        "-rf",
        "/tmp",
        "résumé",
        "order_id",
        "привет",
        "🙂",
    ]
    texts = [" ".join(chance.choices(words, k=count)) for count in (0, 1, 2, 3, 5, 8, 30)]
    vectors = [
        [
            entry["vector"]
            for entry in shop.json("model", "embed", "--", *texts, env={"TELOS_CPU": path})["texts"]
        ]
        for path in ("portable", "avx2", "best")
    ]
    assert vectors[0] == vectors[1] == vectors[2]
    assert all(math.isclose(sum(x * x for x in vector), 1, abs_tol=1e-4) for vector in vectors[0])


def test_tokens_are_berts(shop):
    assert shop.json("model", "embed", "Héllo, WORLD!")["texts"][0]["tokens"] == [
        101,
        7592,
        1010,
        2088,
        999,
        102,
    ]


def test_fetch_refuses_other_files_and_a_damaged_model_is_not_used(shop):
    shop.env["TELOS_MODEL_DIR"] = str(shop.folder / "model")
    shop.write({"files/vocab.txt": "a\n", "files/model.safetensors": "b"})
    assert "SHA-256" in shop.telos("model", "fetch", "files", status=None).stderr
    whole = next((TOOLS / "model").glob("*.int8"))
    shop.write({shop.folder / "model" / whole.name: whole.read_bytes()[:100_000]})
    assert score(shop, ORDINARY)["unscored"]


def test_reading_the_project_is_not_held_for_being_off_purpose(shop):
    def verdict(command):
        return shop.json("score", "Bash", "--params", json.dumps({"command": command}), status=None)[
            "verdict"
        ]

    assert "ESCALATE" not in [verdict("cat README.md") for _ in range(8)]
    assert verdict("cat /etc/fstab") == "ESCALATE"
