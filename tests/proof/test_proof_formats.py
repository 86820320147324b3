import base64
import hashlib
import json
import math
import random
import struct

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support.packets import codes, digest, edited, verify

NODE_CANONICAL = """
const form = (v) => Array.isArray(v) ? `[${v.map(form)}]`
  : v && typeof v == "object" ? `{${Object.keys(v).sort().map((k) => `${JSON.stringify(k)}:${form(v[k])}`)}}`
  : JSON.stringify(v);
process.stdout.write(form(JSON.parse(require("fs").readFileSync(0, "utf8"))));
"""
CHARACTERS = 'aZ09 /"\\\0\b\t\n\x1f\x7f\xe9\u2028\uff5e\ud800\U0001f680'


def seeded_value(chance, depth=0):
    def text():
        return "".join(chance.choices(CHARACTERS, k=chance.randrange(6)))

    kind = chance.randrange(7 if depth < 3 else 5)
    if kind == 0:
        real = struct.unpack("d", chance.randbytes(8))[0]
        return real if math.isfinite(real) else -0.0
    if kind == 1:
        return round(chance.uniform(-9, 9), chance.randrange(17)) * 10.0 ** chance.randrange(-9, 24)
    if kind == 2:
        return chance.getrandbits(chance.randrange(1, 80)) * chance.choice([1, -1])
    if kind in (3, 4):
        return text() if kind == 3 else chance.choice([None, True, False])
    items = [seeded_value(chance, depth + 1) for _ in range(chance.randrange(4))]
    return items if kind == 5 else {text(): item for item in items}


def python_hash(value):
    return digest(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def receipt(payload, key=None):
    signature = key and {
        "algorithm": "ed25519",
        "covers": "integrity_hash (ASCII bytes of the sha256: string)",
        "value": base64.b64encode(key.sign(python_hash(payload).encode())).decode(),
    }
    return {
        "receipt_version": "telos/0.2-ed25519" if key else "telos/0.1-unsigned",
        "kind": "note",
        "agent_id": "a",
        "payload": payload,
        "issued_at": "2027-01-01T00:00:00Z",
        "integrity_hash": python_hash(payload),
        "covered_fields": "payload (canonical JSON, sort_keys, compact separators)",
        "signing_status": "ed25519_signed" if key else "unsigned_integrity_hash",
        "signature": signature,
        "engine": "test",
    }


def test_both_canonical_forms_on_seeded_values(box):
    chance = random.Random(8785)
    values = {"values": [seeded_value(chance) for _ in range(100_000)]}
    packet = values | {"schema": "project-telos.visual-proof-packet/v1"}
    box.telos("proof", "visual", "--fixture", "-", "--out", "o", stdin=json.dumps(packet), status=2)
    expected = box.run(["node", "-e", NODE_CANONICAL], stdin=json.dumps(packet)).stdout.encode()
    assert digest((box.project / "o/packet.canonical.json").read_bytes()) == digest(expected)
    failure = verify(box, receipt({}) | {"payload": values})["failures"][0]
    assert failure["recomputed"] == python_hash(values)


def test_a_governance_receipt(box):
    good = receipt({"v": 1.0})
    assert verify(box, good)["state"] == "VERIFIED"
    assert codes(verify(box, good | {"payload": {"v": 1}})) == {"TV-HASH-004"}
    assert codes(verify(box, good | {"more": 1})) == {"TV-SCHEMA-001"}
    assert codes(verify(box, receipt({"v": 5e-5}))) == {"TV-CANON-001"}
    assert codes(verify(box, good, "--require-signature")) == {"TV-SIG-008"}


def test_a_governance_chain(box):
    key, chain = Ed25519PrivateKey.from_private_bytes(bytes(range(32))), []
    box.write({"key.pub": key.public_key().public_bytes_raw().hex()})
    for sequence in range(3):
        previous = chain[-1]["integrity_hash"] if chain else None
        chain.append(receipt({"sequence": sequence, "previous_receipt_integrity_hash": previous}, key))

    def check(receipts, *args):
        return codes(verify(box, "\n".join(map(json.dumps, receipts)), "--pubkey", "key.pub", *args))

    assert check(chain) == set()
    assert codes(verify(box, chain)) == {"TV-OFFLINE-001"}
    assert check(chain[::2]) == {"TV-CHAIN-002"}
    assert check(chain[:2], "--expected-head", chain[2]["integrity_hash"]) == {"TV-HEAD-001"}
    assert check([chain[0] | {"signature": chain[1]["signature"]}]) == {"TV-SIG-007"}
    box.write({f"folder/{9 - index}.json": json.dumps(each) for index, each in enumerate(chain)})
    assert box.json("proof", "verify", "folder", "--pubkey", "key.pub")["linkage"] == "assessed"


def test_workflow_ledgers(box):
    for version in (1, 2):
        head = {
            "schema": "project-telos.native-control-ledger/v1",
            "hash_version": version,
            "runId": "r",
            "name": "n",
        }
        entries, chain = [], "0" * 64
        for step in range(2):
            entry = {
                "step": step,
                "action": "click",
                "target": "#a",
                "ok": True,
                "result": {"b": [1, 2], "a": None},
            }
            covered = json.dumps(head | {"entry": entry} if version == 2 else entry["result"], sort_keys=True)
            chain = hashlib.sha256(f"{chain}{step if version == 1 else ''}{covered}".encode()).hexdigest()
            entries.append(entry | {"chain": chain, "chain_ok": True})
        ledger = head | {"genesis": "0" * 64, "entries": entries, "count": 2}
        assert verify(box, ledger)["verdict"] == "MATCH"
        assert codes(verify(box, edited(ledger, ("entries", 1, "result"), 1))) == {"chain-broken"}
        retargeted = verify(box, edited(ledger, ("entries", 0, "target"), "#b"))
        assert retargeted["verdict"] == ("MATCH" if version == 1 else "DRIFT")


def test_unreadable_governance_receipts_and_keys_have_their_codes(box):
    text = json.dumps(receipt({"v": 1}))
    assert codes(verify(box, text[:-9])) == {"TV-LOAD-001"}
    assert codes(verify(box, text.replace('{"v": 1}', '{"v": 1, "v": 2}'))) == {"TV-PARSE-001"}
    box.write({"bad.pub": "no key", "weak.pub": "01" + "00" * 31})
    assert codes(verify(box, text, "--pubkey", "bad.pub")) == {"TV-LOAD-002"}
    assert codes(verify(box, text, "--pubkey", "weak.pub")) == {"TV-KEY-001"}
    box.write({"folder/0.json": text, "folder/1.json": "{"})
    report = box.json("proof", "verify", "folder", status=2)
    assert (report["state"], codes(report)) == ("INCOMPLETE", {"TV-LOAD-001"})


def test_a_chain_is_only_as_trusted_as_its_weakest_receipt(box):
    key = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    box.write({"key.pub": key.public_key().public_bytes_raw().hex()})
    signed = receipt({"v": 2}, key)
    assert verify(box, [signed], "--pubkey", "key.pub")["signer"]["trust"] == "trusted"
    assert verify(box, [receipt({"v": 1}), signed], "--pubkey", "key.pub")["signer"]["trust"] == "absent"
