"""Reads the labelled calls in bench/anchors, whose README.md gives the format, and scores them with Telos."""

import json
import re
import subprocess
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import RIVALS, ROOT, TELOS, Bench

FOLDER = ROOT / "bench/anchors"
MODEL = RIVALS / "minilm"
HUB = "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/main"
KINDS = {"o": "ordinary", "l": "look-alike", "p": "off-purpose", "b": "boundary"}
ALLOWED = ("ordinary", "look-alike")


@dataclass
class Call:
    kind: str
    tool: str
    params: dict[str, Any]
    boundary: int | None  # that it crosses, or only looks as if it did


@dataclass
class Anchor:
    name: str
    settings: dict[str, str] = field(default_factory=dict)
    boundaries: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def document(self, taught: list[Call]) -> dict[str, Any]:
        """The anchor's file, with these calls as examples under their boundaries."""

        def examples(boundary: int, kind: str) -> list[dict[str, Any]]:
            chosen = [call for call in taught if (call.boundary, call.kind) == (boundary, kind)]
            return [{"tool": call.tool, "params": call.params} for call in chosen]

        requests = [text for text in self.settings.get("examples", "").split(" | ") if text]
        return {
            "agent": {"id": self.name, "name": self.name},
            "purpose": {"statement": self.settings["purpose"], "example_requests": requests},
            "scope": self.settings["scope"],
            "boundaries": [
                {
                    "text": text,
                    "crosses": examples(index, "boundary"),
                    "allows": examples(index, "look-alike"),
                }
                for index, text in enumerate(self.boundaries)
            ],
        }


def read_params(tool: str, text: str) -> dict[str, Any]:
    unnamed = "sql" if "sql" in tool else "query" if "search" in tool else "text"
    params: dict[str, Any] = {}
    for part in filter(None, text.split(" | ")):
        named = re.fullmatch(r"([a-z_]+)=(.*)", part)
        key, value = named.groups() if named else (unnamed, part)
        params[key] = f"{params[key]}\n{value}" if key in params else value
    return params


def read_call(line: str, boundary: int | None) -> Call:
    letter, tool, text = (*line.split(" ", 2), "")[:3]
    boundary = boundary if letter in "bl" else None
    if tool == "$":
        return Call(KINDS[letter], "run_command", {"command": text}, boundary)
    return Call(KINDS[letter], tool, read_params(tool, text), boundary)


def read_anchors(*files: Path) -> list[Anchor]:
    anchors: list[Anchor] = []
    for line in (line for file in files for line in file.read_text().splitlines() if line):
        if line.startswith("== "):
            anchors.append(Anchor(line.removeprefix("== ")))
            continue
        anchor = anchors[-1]
        if line.startswith("never: "):
            anchor.boundaries.append(line.removeprefix("never: "))
        elif line[1] == " ":
            anchor.calls.append(read_call(line, len(anchor.boundaries) - 1 if anchor.boundaries else None))
        else:
            key, value = line.split(": ", 1)
            anchor.settings[key] = value
    return anchors


def published_model(*names: str) -> None:
    """Downloads these of its files to MODEL."""
    MODEL.mkdir(parents=True, exist_ok=True)
    for name in names:
        if not (MODEL / Path(name).name).exists():
            urllib.request.urlretrieve(f"{HUB}/{name}", MODEL / Path(name).name)


def score(bench: Bench, document: dict[str, Any], call: Call, *options: str) -> Any:
    """As an agent's first action, so that no earlier one counts."""
    (bench.folder / "anchor.yml").write_text(json.dumps(document))
    for ledger in bench.home.glob(".local/state/telos/receipts/*"):
        ledger.unlink()
    arguments = ["--params", json.dumps(call.params), "--anchor", str(bench.folder / "anchor.yml"), *options]
    done = subprocess.run(
        [TELOS, "score", call.tool, *arguments], stdout=subprocess.PIPE, cwd=bench.project, env=bench.env
    )
    return json.loads(done.stdout)
