import base64
import json
import random

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from in_toto.exceptions import SignatureVerificationError
from in_toto.models.metadata import Envelope
from securesystemslib.signer import SSlibKey

from support.box import SANITIZED, Box
from support.packets import DELETE, approved_run, codes, digest, edited, fields, hashed, rehashed, verify
from support.runs import Project

LANES = ["agent-action", "research", "visual", "build"]
KEY = "keys/telos-ed25519.pub"


def oscillator(box):
    def samples(*sizes):
        return [[time, size * (time % 2), size * (1 - time % 2)] for time, size in enumerate(sizes)]

    method, about = "max_relative_energy_drift", {"id": "a", "description": "b"}
    receipt = dict.fromkeys(["source_id", "source_program", "policy_summary", "backend_label"], "text")
    receipt |= {"source_digest": "recompute", "effect_class": "none", "backend_maturity": "verified"}
    fixture = {
        "packet_id": "p",
        "claim": "Energy is conserved",
        "scope": "one run",
        "receipt": receipt,
        "run": {"constants": {"mass": 1, "stiffness": 1}, "samples": samples(2, 2)},
        "invariant": {"name": "E", "method": "mean_total_energy", "value": 2, "unit": "J", "tolerance": 0.01},
        "drift": {"method": method, "value": 0, "tolerance": 0.01},
        "negative_fixture": about
        | {"samples": samples(2, 1), "drift_method": method, "conservation_tolerance": 0.01},
        "boundary_run": about | {"samples": samples(1, 1)},
    }
    return box.json("proof", "build", "--fixture", "-", stdin=json.dumps(fixture))


def make(box, lane):
    if lane == "run":
        return approved_run(Project(box))
    return oscillator(box) if lane == "oscillator" else box.json("proof", lane, "--demo")


@pytest.mark.parametrize("lane", [*LANES, "oscillator", "run"])
def test_no_hashed_field_can_change(repo, lane):
    packet = make(repo, lane)
    assert rehashed(packet)["packet_hash"] == packet["packet_hash"]
    assert verify(repo, packet)["verdict"] == "MATCH"
    every, chance = list(fields(hashed(packet))), random.Random(5)
    for path, value in chance.sample(every, 12) if SANITIZED else every:
        other = value + "x" if isinstance(value, str) else chance.choice(["abc", [1.5], {"a": None}])
        for change in (other, DELETE):
            forged = edited(packet, path, change)
            for hash_ in (packet["packet_hash"], rehashed(forged)["packet_hash"]):
                text = json.dumps(forged | {"packet_hash": hash_})
                assert repo.telos("proof", "verify", "-", stdin=text, status=None).returncode in (1, 2), path


WRONG_PASSES = {
    "agent-action": [
        (("admission", "decision"), "block", "admission_not_allowed"),
        (("outputs",), [], "missing_required_field"),
        (("source_refs",), [], "missing_required_field"),
        (("admission", "admitted_ordinal"), "9", "state_model_violation"),
        (("admission", "admitted_ordinal"), 9, "admission_order_violation"),
        (("artifacts", "stdout"), "other", "artifact_digest_mismatch"),
        (("action", "exit_code"), 3, "action_failed"),
    ],
    "research": [
        (("checks", 0, "status"), "fail", "check_failed"),
        (("checks", 0, "exit_code"), 1, "check_status_not_derivable"),
        (("checks",), [], "missing_required_field"),
        (("negative_fixture", "exit_code"), 0, "negative_control_not_survived"),
    ],
    "visual": [
        (("measurements", 0, "value"), "abc", "state_model_violation"),
        (("measurements", 0, "target"), 0.9, "measurement_off_target"),
        (("artifact", "samples", "1,0"), [0, 0, 0], "measurement_value_mismatch"),
    ],
    "build": [
        (("invariant", "value"), "abc", "state_model_violation"),
        (("drift", "tolerance"), 0.5, "tolerance_exceeds_bound"),
        (("negative_fixture", "table"), "1,1\n1,1\n", "negative_control_conserved"),
    ],
    "oscillator": [
        (("invariant", "value"), "abc", "state_model_violation"),
        (("negative_fixture", "samples"), "abc", "state_model_violation"),
        (("negative_fixture", "samples"), ["abc", "def"], "invariant_not_recomputable"),
    ],
    "run": [
        (("claim",), "Something else", "run_not_derived"),
        (("run", "checks", 0, "output"), "fine", "run_not_derived"),
        (("bodies",), {}, "missing_required_field"),
    ],
}


@pytest.mark.parametrize("lane", WRONG_PASSES)
def test_content_gives_a_rehashed_forgery_away(repo, lane):
    packet = make(repo, lane)
    assert verify(repo, rehashed(packet))["verdict"] == "MATCH"
    for path, value, code in WRONG_PASSES[lane]:
        forged = rehashed(edited(packet, path, value)) | {"verifier": {"verdict": "MATCH"}}
        assert {code, "embedded_verdict_not_derived"} <= codes(verify(repo, forged)), path


def test_signer(box, tmp_path):
    packet, other = make(box, "build"), Box(tmp_path / "other")
    make(other, "build")
    assert verify(other, packet)["signer"]["trust"] == "stated"
    assert verify(other, packet, "--pubkey", box.state / KEY)["signer"]["trust"] == "trusted"
    assert verify(other, packet, "--pubkey", other.state / KEY)["verdict"] == "DRIFT"
    assert verify(other, packet, "--require-signature")["verdict"] == "UNVERIFIABLE"
    assert verify(box, packet, "--require-signature")["verdict"] == "MATCH"
    assert verify(box, rehashed(packet))["signer"]["trust"] == "absent"
    assert codes(verify(box, rehashed(packet), "--pubkey", box.state / KEY)) == {"signature_required"}


def test_a_fixture_cannot_pass_for_observed(box):
    packet = oscillator(box)
    assert verify(box, packet)["signer"]["origin"] == "fixture"
    forged = edited(packet, ("verifier", "signature", "origin"), "observed")
    assert "signature_invalid" in codes(verify(box, forged))


def test_a_witness_only_lowers(box):
    packet = make(box, "visual")
    box.write({f"{word}.js": f'console.log(\'{{"verdict":"{word}"}}\')' for word in ("MATCH", "DRIFT")})
    assert codes(verify(box, packet, "--witness", "DRIFT.js")) == {"witness_disagrees"}
    assert verify(box, packet | {"claim": "x"}, "--witness", "MATCH.js")["verdict"] == "DRIFT"
    lost = verify(box, packet, "--witness", "./absent")
    assert (lost["verdict"], lost["witness_coverage"]) == ("MATCH", "not_witnessed")


def test_emet_compares_the_stored_bytes(box):
    emet = """const [a, b] = process.argv.slice(4).map((path) => require("fs").readFileSync(path));
        console.log(JSON.stringify({ verdict: a.equals(b) ? "COHERENT" : "VIEW_DIFFERS_FROM_SOURCE" }));"""
    box.write({"emet.js": emet})
    env = {"TELOS_EMET_CLI": "emet.js"}
    assert box.json("proof", "build", "--demo", "--out", "o", env=env)["witness"]["verdict"] == "MATCH"
    box.write({"o/packet.canonical.json": "{}"})
    assert codes(box.json("proof", "verify", "o", env=env, status=1)) == {"witness_disagrees"}


def test_a_page_carries_a_packet(box):
    element = f'<script type="application/json" id="telos-packet">{json.dumps(make(box, "build"))}</script>'
    assert verify(box, f"<!doctype html>{element}")["verdict"] == "MATCH"
    assert "exactly one" in box.telos("proof", "verify", "-", stdin=element * 2, status=2).stderr


@pytest.mark.parametrize("lane", [*LANES, "oscillator"])
def test_export_verifies_first(box, lane):
    packet = make(box, lane)
    form = box.json("proof", "export", "-", stdin=json.dumps(packet))
    assert form["version"].endswith("-proof-packet/v0") and form["decision_summary"]["decision"] == "approve"
    form = box.json("proof", "export", "-", stdin=json.dumps(packet | {"packet_id": "x"}), status=1)
    assert form["decision_summary"]["decision"] == "block" and "binding_failed" in form["failure_labels"]


def test_in_toto_verifies_the_envelope(box):
    packet = make(box, "agent-action")
    envelope = box.json("proof", "export", "-", "--format", "in-toto", stdin=json.dumps(packet))
    public = load_pem_public_key((box.state / KEY).read_bytes())
    key = SSlibKey.from_crypto(public, keyid=digest(public.public_bytes_raw())[7:])
    key = key.to_dict() | {"keyid": key.keyid}
    statement = json.loads(base64.b64decode(envelope["payload"]))
    assert statement["subject"][0]["digest"]["sha256"] == packet["packet_hash"][7:]
    loaded = Envelope.from_dict(envelope)
    loaded.verify_signature(dict(key))
    loaded.payload += b" "
    with pytest.raises(SignatureVerificationError):
        loaded.verify_signature(dict(key))
