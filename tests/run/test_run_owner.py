"""What only the owner can do to a run, at a terminal and with the passphrase."""

import json
import os
import pty
import subprocess

import pytest

from support.box import TELOS
from support.packets import codes, verify, with_last_body
from support.runs import SPEC, SPEC_PATH

APPROVE = ["run", "record", "--status", "approved", "--summary", "Seen"]


def at_terminal(box, *args, passphrase="a long fixture passphrase", status=0):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen([TELOS, *args], cwd=box.project, env=box.env, **streams) as process:
        os.close(theirs)
        seen = b""
        try:
            while chunk := os.read(ours, 4096):
                seen += chunk
                if seen.endswith(b"passphrase: "):
                    os.write(ours, passphrase.encode() + b"\n")
        except OSError:
            pass  # how Linux ends a terminal's output
        output = process.stdout.read()
    os.close(ours)
    assert process.returncode == status, seen
    return seen.decode() if status else json.loads(output)


@pytest.fixture
def owned(project, box):
    at_terminal(box, "keys", "init")
    return project


def test_policy_can_require_the_owners_sign_off(owned, box):
    owned.write({".telos/policy.yml": "runs:\n  sign_off: true\n"})
    owned.commit()
    session = owned.start()["session"]
    owned.verify(status=1)
    assert "check-failed" in at_terminal(box, *APPROVE, status=1)
    owned.fix()
    owned.verify()
    assert "sign-off needs the owner" in owned.approval_refused()
    at_terminal(box, *APPROVE, passphrase="a guess", status=1)
    assert at_terminal(box, *APPROVE)["criteria"][1]["by"] == "owner"
    verdict = box.receipts(session)[-1]
    signed = box.body(verdict)["by"]
    assert verdict["origin"] == "user" and verdict["fingerprint"] in signed["statement"]
    assert len(signed["signature"]["sig"]) == 88


def test_the_owner_raises_limits_and_widens_a_bound_run(owned, box):
    box.hook("telos run start --spec answer")
    owned.start("--mode", "plan_only", "--max-iterations", "1")
    owned.record("blocked", "It needs an edit")
    assert at_terminal(box, "run", "extend")["maxIterations"] == 2
    owned.write({SPEC_PATH: SPEC.replace("readable", "short")})
    state = at_terminal(box, "run", "start", "--spec", "answer", "--mode", "fix_only")
    assert (state["mode"], state["iteration"]) == ("fix_only", 2)
    assert (
        box.hook("echo >> src/app.py").stdout == "" and "run.surface" in box.hook("echo >> README.md").stdout
    )


def test_the_owner_replaces_a_run_whose_ledger_is_lost(owned, box):
    box.hook("telos run start --spec answer")
    box.ledger(owned.start()["session"]).unlink()
    assert box.hook("ls").stdout == "" and "unreadable" in box.hook("echo >> src/app.py").stdout
    assert at_terminal(box, "run", "start", "--spec", "answer", "--fresh")["iteration"] == 1
    assert box.hook("echo >> src/app.py").stdout == ""


def test_a_terminal_alone_cannot_make_itself_the_owner(project, box):
    project.start("--mode", "plan_only")
    assert "telos keys init" in at_terminal(box, "run", "supersede", "--summary", "out", status=1)


def test_the_owner_ends_a_run_that_binds_a_session(owned, box):
    box.hook("telos run start --spec answer")
    owned.start()
    assert at_terminal(box, "run", "supersede", "--summary", "Another plan")["status"] == "superseded"
    assert box.hook("echo >> README.md").stdout == ""


@pytest.fixture
def signed_off(owned, box):
    owned.write({".telos/policy.yml": "runs:\n  sign_off: true\n"})
    owned.commit()
    owned.start()
    owned.fix()
    owned.verify()
    at_terminal(box, *APPROVE, "--by", "ghp_" + "a1" * 18)
    return box.json("proof", "run", "answer")


def test_a_packets_sign_off_is_verified_and_held_against_the_owners_key(signed_off, box):
    keys = box.json("keys", "show")
    box.write({"owner.pub": keys["owner"]["public_key"], "other.pub": keys["public_key"]}, box.home)
    assert verify(box, signed_off)["sign_off"] == {"trust": "stated", "key_id": keys["owner"]["key_id"]}
    assert verify(box, signed_off, "--owner-key", "../owner.pub")["sign_off"]["trust"] == "trusted"
    assert codes(verify(box, signed_off, "--owner-key", "../other.pub")) == {"sign_off_untrusted"}
    unsigned = box.json("proof", "build", "--demo")
    assert codes(verify(box, unsigned, "--owner-key", "../owner.pub")) == {"sign_off_missing"}


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"name": "another judge"}, "sign_off_invalid"),
        ({"statement": "approve another run"}, "sign_off_invalid"),
        ({"who": "shell"}, "sign_off_missing"),
    ],
)
def test_the_recorder_key_alone_cannot_make_a_sign_off(signed_off, box, change, code):
    forged = with_last_body(box, signed_off, lambda body: body["by"].update(change))
    assert code in codes(verify(box, forged))
