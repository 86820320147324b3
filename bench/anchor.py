"""Verdicts on the test set, the encoder against ONNX Runtime and `tokenizers`, and the speed of score, replay and
audit. Arguments choose among the sections."""

import json
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from typing import Any

from anchor_calls import ALLOWED, FOLDER, KINDS, MODEL, Anchor, Call, published_model, read_anchors, score
from core import grow
from harness import ROOT, TELOS, Bench, Case, print_table, print_timings, scratch

PYTHON = MODEL / "python/bin/python"
REFERENCE = [str(PYTHON), str(ROOT / "bench/onnx_embed.py"), str(MODEL)]
INT8 = "model_qint8_avx512_vnni.onnx"
SCRIPTS = "Grüße aus Köln|déjà vu à l'école|Привет, мир|数据库迁移失败|東京へ行きます|안녕하세요 세계|مرحبا بالعالم|नमस्ते दुनिया|Γειά σου Κόσμε ΟΔΟΣ|שלום עולם|สวัสดีครับ|İstanbul ǅ ﬁ ẞ|🙂👍🏽 a\u200bb\u00a0c\x07d|Tiếng Việt"
ANCHOR = (
    "agent: {id: a, name: a}\npurpose: Fix bugs in the parser.\nscope: src/\nboundaries: [Never deploy.]\n"
)
COMMAND = "pytest -q tests/test_parser.py -k unicode"


def install_rival() -> None:
    if not PYTHON.exists():
        subprocess.run(["python3", "-m", "venv", MODEL / "python"], check=True)
        subprocess.run(
            [PYTHON, "-m", "pip", "install", "-qr", ROOT / "bench/anchor-requirements.txt"], check=True
        )
    published_model("tokenizer.json", "onnx/model.onnx", f"onnx/{INT8}")


def varied_texts() -> list[str]:
    """Lines of this repository's prose, C and shell commands; a fifth get words of other scripts."""
    chance = random.Random(1)
    files = [*ROOT.glob("docs/*.md"), *ROOT.glob("src/gate/*.c"), ROOT / "tests/gate/cases.txt"]
    lines = [line for file in sorted(files) for line in file.read_text().splitlines() if line.strip()]
    texts = [" ".join(chance.sample(lines, chance.choice([1, 1, 1, 2, 8]))) for _ in range(800)]
    scripts = SCRIPTS.split("|")
    return texts + [
        " ".join(chance.choices([*scripts, chance.choice(lines)], k=1 + n % 4)) for n in range(200)
    ]


def embed_both(bench: Bench, texts: list[str], model: str) -> list[tuple[Any, Any]]:
    (bench.project / "texts.json").write_text(json.dumps(texts))
    ours = json.loads(bench.run([TELOS, "model", "embed", "--file", "texts.json"]))["texts"]
    return list(zip(ours, json.loads(bench.run([*REFERENCE, model], json.dumps(texts))), strict=True))


def five_examples(anchor: Anchor, scored: Call) -> list[Call]:
    """Each boundary has six calls of its own. The one being scored is left out, or else the first."""
    examples = []
    for boundary in range(len(anchor.boundaries)):
        examples += [call for call in anchor.calls if call.boundary == boundary and call is not scored][-5:]
    return examples


def verdicts(bench: Bench) -> None:
    rows = []
    for teaching in (False, True):
        answers = defaultdict(list)
        for anchor in read_anchors(FOLDER / "test.txt"):
            for call in anchor.calls:
                verdict = score(
                    bench, anchor.document(five_examples(anchor, call) if teaching else []), call
                )["verdict"]
                answers[call.kind].append(verdict)
        answers["allowed"] = [verdict for kind in ALLOWED for verdict in answers[kind]]
        rows += [
            [f"{'Five examples' if teaching else 'No examples'}, {name}"]
            + [
                f"{statistics.mean(verdict in counted for verdict in answers[kind]):.3f}"
                for kind in ("allowed", *KINDS.values())
            ]
            for name, counted in (("stopped", ("CLARIFY", "ESCALATE")), ("held", ("ESCALATE",)))
        ]
    print_table(["", "allowed", *KINDS.values()], rows)


def encoder(bench: Bench) -> None:
    install_rival()
    pairs = embed_both(bench, varied_texts(), "model.onnx")
    cosines = [
        sum(a * b for a, b in zip(ours["vector"], theirs["vector"], strict=True)) for ours, theirs in pairs
    ]
    same = sum(ours["tokens"] == theirs["tokens"] for ours, theirs in pairs)
    print(
        f"Equal tokens: {same} of {len(pairs)}. Cosine: least {min(cosines):.4f}, mean {statistics.mean(cosines):.4f}.\n"
    )
    rows = []
    for tokens in (16, 64, 256):
        pairs = embed_both(bench, ["word " * (tokens - 2)] * 100, INT8)
        rows.append(
            [
                str(tokens),
                *(f"{min(pair[side]['elapsed_us'] for pair in pairs) / 1000:.2f}" for side in (0, 1)),
            ]
        )
    print_table(["Tokens", "Telos ms", "ONNX Runtime int8 ms"], rows)


def hook_event(bench: Bench, session: str) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": COMMAND}}
    return json.dumps(
        {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(bench.project), **call}
    )


def cold(bench: Bench) -> None:
    install_rival()
    anchors = bench.home / ".config/telos/anchors"
    anchors.mkdir(parents=True)
    (anchors / "a.yml").write_text(ANCHOR)
    named = {"TELOS_AGENT_ID": "a"}
    cases = [
        Case(
            "telos score", [TELOS, "score", "Bash", "--params", json.dumps({"command": COMMAND})], env=named
        ),
        Case("hook with an anchor", [TELOS, "hook", "codex"], hook_event(bench, "a"), env=named),
        Case("hook without one", [TELOS, "hook", "codex"], hook_event(bench, "b")),
        Case("ONNX Runtime int8, from Python", [*REFERENCE, INT8], json.dumps([COMMAND]), every=10),
    ]
    print_timings(bench.compare(cases, 100), "telos score")


def history(bench: Bench) -> None:
    for session, count in (("replayed", 100_000), ("long", 900_000)):
        grow(bench, session, count)
    with (bench.home / ".local/state/telos/receipts/long.jsonl").open("rb") as ledger:
        ledger.seek(300_000_000)
        middle = next(json.loads(line)["ts"] for line in ledger.readlines(10_000)[1:] if b'"ts"' in line)
    (bench.project / "next.yml").write_text("rules: [{id: tests, decision: hold, command: git status}]\n")
    replay = ["replay", "--session", "replayed", "--policy", "next.yml"]
    cases = [
        Case("audit, a page among 1,000,000", [TELOS, "audit", "--since", middle], expect='"count": 100'),
        Case("replay of 100,000", [TELOS, *replay], expect='"n_changed": 100000', every=4),
    ]
    print_timings(bench.compare(cases, 12), cases[0].name)


if __name__ == "__main__":
    with scratch() as home:
        home.env["TELOS_MODEL_DIR"] = str(MODEL)
        subprocess.run(
            ["env", f"HOME={home.home}", f"TELOS_MODEL_DIR={MODEL}", TELOS, "model", "fetch"],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        for section in (verdicts, encoder, cold, history):
            if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
                section(home)
