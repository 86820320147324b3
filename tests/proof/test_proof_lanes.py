import json
import struct
import zlib

import pytest

from support.box import Box
from support.mcp import Mcp
from support.packets import approved_run, codes, verify
from support.runs import Project

TOKEN = "ghp_" + "a1B2" * 9
PACKET = ".telos/proofs/answer.json"


def test_a_run_verifies_in_a_fresh_clone(repo, tmp_path):
    project, reviewer = Project(repo), Box(tmp_path / "reviewer")
    packet = approved_run(project)
    assert "+print(42)" in packet["bodies"][packet["run"]["diff"]]["text"]
    project.commit()
    reviewer.sh(f"git clone -q {repo.project} .")
    check = ["proof", "verify", PACKET, "--repo", ".", "--pubkey", repo.state / "keys/telos-ed25519.pub"]
    report = reviewer.json(*check, "--rerun")
    assert report["signer"]["trust"] == "trusted"
    assert [check["sandboxed"] for check in report["rerun"]] == [True] * 3
    reviewer.write({"src/app.py": "print(42, 43)\n"})
    report = reviewer.json(*check, "--rerun", status=1)
    assert report["failures"][0]["path"] == "src/app.py" and "rerun" not in report
    reviewer.sh(f"git clone -q --depth 1 file://{repo.project} shallow")
    assert codes(reviewer.json("proof", "verify", PACKET, "--repo", "shallow", status=2)) == {"base_missing"}


def test_an_unfinished_run_proves_nothing(repo):
    project = Project(repo)
    project.start()
    assert codes(repo.json("proof", "run", "answer", status=2)) == {"run_not_complete"}
    project.fail_attempt()
    assert codes(repo.json("proof", "run", status=1)) == {"run_not_complete"}


def test_an_agent_proves_and_verifies(repo):
    approved_run(Project(repo))
    with Mcp(repo, "--toolsets", "proof") as mcp:
        saved = mcp.call("telos_proof_run", spec="answer")["structuredContent"]
        report = mcp.call("telos_proof_verify", file=saved["path"], repo=".")["structuredContent"]
        assert (report["verdict"], report["checkout"]) == ("MATCH", "the proven tree")
        action = mcp.call("telos_proof", command=["cat", "README.md"], input=["README.md"])
        assert action["structuredContent"]["verdict"] == "MATCH"


def test_loop_ledger(repo):
    approved_run(Project(repo))
    ledger = repo.json("loop-ledger", "answer")
    assert [(each["verdict"], each["next"]) for each in ledger["entries"]] == [
        ("DRIFT", "retry"),
        ("MATCH", "stop"),
    ]
    assert verify(repo, ledger)["verdict"] == "MATCH"
    ledger["entries"][1]["evidence"] = []
    lines = "\n".join(map(json.dumps, ledger["entries"]))
    assert codes(repo.json("loop-ledger", "--check", "-", stdin=lines, status=2)) == {
        "claim_without_evidence"
    }


def test_action_receipt(repo):
    repo.json("proof", "agent-action", "--", "true")
    receipt = repo.json("action-receipt")
    assert [event["result"]["state"] for event in receipt["events"]] == ["admitted", "completed"]
    assert verify(repo, receipt)["verdict"] == "MATCH"
    receipt["events"][1]["policy"]["decision"] = "block"
    report = repo.json("action-receipt", "--check", "-", stdin=json.dumps(receipt), status=1)
    assert codes(report) == {"admission_not_allowed"}


def test_an_action_is_gated_and_holds_no_secret(repo):
    repo.write({"in.bin": b"\xff\x00", ".env": "A=1\n", "src/app.py": "unsaved\n"})
    files = ["--input", "in.bin", "--output", "out.txt"]
    packet = repo.json("proof", "agent-action", *files, "--", "sh", "-c", f"echo {TOKEN} | tee out.txt")
    assert TOKEN not in json.dumps(packet) and packet["artifacts"]["out.txt"] == "[REDACTED]\n"
    assert repo.json("proof", "verify", packet["verifier"]["path"])["verdict"] == "MATCH"
    assert "secret" in repo.telos("proof", "agent-action", "--input", ".env", "--", "true", status=1).stderr
    assert codes(repo.json("proof", "agent-action", "--", "false", status=1)) == {"action_failed"}
    repo.telos("proof", "agent-action", "--", "git", "reset", "--hard", status=2)
    assert (repo.project / "src/app.py").read_text() == "unsaved\n"
    assert (
        "secret"
        in repo.telos("proof", "visual", "--fixture", "-", stdin=f'{{"claim":"{TOKEN}"}}', status=1).stderr
    )


@pytest.mark.parametrize(
    ("check", "control", "status", "found"),
    [
        ("true", "false", 0, set()),
        ("false", "false", 1, {"check_failed"}),
        ("true", "true", 1, {"negative_control_not_survived"}),
        ("true", "./absent", 2, {"negative_control_not_run"}),
    ],
)
def test_research(repo, check, control, status, found):
    args = ["--claim", "It holds", "--source", "README.md", "--check", check, "--control", control]
    assert codes(repo.json("proof", "research", *args, status=status)) == found


def png(*pixels):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", len(pixels), 1, 8, 6, 0, 0, 0))
    row = zlib.compress(b"\0" + b"".join(map(bytes, pixels)))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", row) + chunk(b"IEND", b"")


def test_visual(box):
    box.write({"a.png": png((200, 60, 60, 255), (190, 66, 64, 255), (0, 0, 0, 255), (255,) * 4, (0,) * 4)})
    known = {"cie76 0,0 1,0": 6.734452961677303, "contrast 2,0 3,0": 21, "luminance 2,0,2,1": 0.5}
    packet = box.json("proof", "visual", "a.png", *(f"--measure={text}" for text in known))
    assert [each["value"] for each in packet["measurements"]] == pytest.approx(list(known.values()))
    failing = box.json("proof", "visual", "a.png", "--measure", "contrast 0,0 1,0 >= 4.5", status=1)
    assert codes(failing) == {"measurement_off_target"}
    for place, cause in {"4,0": "transparent", "5,0": "not inside"}.items():
        assert (
            cause in box.telos("proof", "visual", "a.png", "--measure", f"luminance {place}", status=2).stderr
        )


def conserve(box, text, *args, **options):
    box.write({"a.csv": text, "b.csv": "x,y z\n1,1\n9,9\n"})
    return box.telos(
        "proof",
        "build",
        "a.csv",
        "--invariant",
        "x + k*[y z]",
        "--const",
        "k=1",
        "--control",
        "b.csv",
        *args,
        **options,
    )


@pytest.mark.parametrize(
    "text",
    [
        "x,y z\n1000.5,-0.5\n999.5,0.5",
        '\ufeffRun 7\r\n\r\n"X";"Y Z";note\r\n1.000,5;\u22120,5;"a;\r\nb"\r\n;;\r\n999,5;0,5\r\n',
        'x, y z,\r"1,000.5", -.5,\r999.5, 5E-1,\r',
        "y z\tx\n-0,5\t1\u00a0000,5\n0,5\t999,5\n",
    ],
)
def test_a_table_however_it_is_saved(box, text):
    packet = json.loads(conserve(box, text).stdout)
    assert (packet["invariant"]["value"], packet["drift"]["value"]) == (1000, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y z\n1,000;1\n1,000;1\n", "a.csv:2: the mark in 1,000"),
        ("x,y z\n1,1\n1,\n", "a.csv:3: y z is ''"),
        ("x,y z\n1,5,1\n", "3 cells"),
        ("x,x,y z\n1,1,1\n", "no single column is named x"),
        ("x,y z\n1,1\n", "two rows"),
        ("x,y z\n1,-1\n2,-2\n", "--absolute"),
    ],
)
def test_an_unclear_table_names_the_cause(box, text, cause):
    assert cause in conserve(box, text, status=2).stderr
