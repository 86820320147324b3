"""Editing a packet as a forger would, with a canonical form that is not the product's."""

import base64
import copy
import hashlib
import json

import rfc8785
from cryptography.hazmat.primitives.serialization import load_pem_private_key

UNHASHED = {"packet_hash", "verifier", "witness", "wall_clock", "witness_coverage"}
EXITS = {"MATCH": 0, "DRIFT": 1, "UNVERIFIABLE": 2}
DELETE = object()


def digest(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


def hashed(packet):
    return {key: value for key, value in packet.items() if key not in UNHASHED}


def rehashed(packet):
    """Unsigned, and with no embedded verdict, so that only the content can give an edit away."""
    return hashed(packet) | {"packet_hash": digest(rfc8785.dumps(hashed(packet)))}


def edited(packet, path, value):
    packet = parent = copy.deepcopy(packet)
    for step in path[:-1]:
        parent = parent[step]
    if value is DELETE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return packet


def fields(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in items:
        yield (*path, key), inner
        yield from fields(inner, (*path, key))


def verify(box, document, *args, **options):
    text = document if isinstance(document, str) else json.dumps(document)
    done = box.telos("proof", "verify", "-", *args, stdin=text, status=None, **options)
    report = json.loads(done.stdout)
    assert done.returncode == EXITS[report["verdict"]]
    return report


def codes(report):
    return {failure["code"] for failure in report.get("verifier", report)["failures"]}


def approved_run(project):
    project.start()
    project.fail_attempt()
    project.box.json("run", "retry")
    project.fix()
    project.verify()
    project.record("approved")
    return project.box.json("proof", "run", "answer")


def with_last_body(box, packet, edit):
    """A run's packet whose last body is edited, and signed again by whoever can read the recorder key."""
    *earlier, receipt, signature = packet["ledger"].splitlines()
    receipt, signature = json.loads(receipt), json.loads(signature)
    body = json.loads(packet["bodies"][receipt["body_sha256"]]["text"])
    edit(body)
    text = json.dumps(body)
    receipt |= {"body_sha256": hashlib.sha256(text.encode()).hexdigest(), "seal": ""}
    receipt["seal"] = signature["head_seal"] = hashlib.sha256(rfc8785.dumps(receipt)).hexdigest()
    key = load_pem_private_key((box.state / "keys/telos-ed25519.key").read_bytes(), None)
    signed = {name: signature[name] for name in ("schema", "session_id", "seq", "head_seal", "key_id")}
    signature["sig"] = base64.urlsafe_b64encode(key.sign(rfc8785.dumps(signed))).decode().rstrip("=")
    lines = [*earlier, *(json.dumps(line, separators=(",", ":")) for line in (receipt, signature))]
    bodies = packet["bodies"] | {receipt["body_sha256"]: {"text": text}}
    return rehashed(packet | {"ledger": "\n".join(lines) + "\n", "bodies": bodies})
