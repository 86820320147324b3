"""Trains src/tools/context/weights.c on a folder with NAME.jsonl and the source tree NAME/ for each project.

A line of NAME.jsonl is a fix: its `query`, and the `files` that it changed. With --evaluate it writes nothing, and
scores each project by weights that were fitted on the others. scripts/train runs it.
"""

import argparse
import importlib
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from harness import ROOT, program

np: Any = importlib.import_module("numpy")
Array = Any

SIGNALS = re.findall(r"^    SIGNAL_(\w+),", (ROOT / "src/tools/context/search.h").read_text(), re.M)[:-1]
# Where fitting starts, and what it is pulled back to.
START = dict.fromkeys(SIGNALS, 1.0) | {"WORDS": 4, "FILE_NAME": 2, "PASSAGE": 2, "FOLDER": 0.2, "SIZE": 0.2}
# Commit messages cannot teach these. They seldom hold a traceback, an error or a command line, their trees have no
# history, and their answers are never tests or prose.
FIXED = {"CITED": 4.0, "PHRASES": 1.2, "HISTORY": 1.0, "STANDING": 7.0, "PAIRED": 0.1, "DECLARES": -1.0}
PULL, STEPS, STEP_SIZE, ROUNDS = 0.01, 1500, 1.0, 2


@dataclass
class Fix:
    tree: Path
    query: str
    files: list[str]

    def shortlist(self, weights: Array) -> tuple[list[str], Array]:
        argv = [str(program("context_signals")), str(self.tree), *(f"{weight:.1f}" for weight in weights)]
        rows = [
            line.split("\t")
            for line in subprocess.check_output(argv, input=self.query, text=True).splitlines()
        ]
        return [row[0] for row in rows], np.array([row[1:] for row in rows], float)


def train(fixes: list[Fix]) -> Array:
    """Raises the changed files' share of a softmax over each shortlist. The shortlist follows the weights."""
    start = np.array([(START | FIXED)[name] for name in SIGNALS])
    free = np.array([name not in FIXED for name in SIGNALS])
    weights = start.copy()
    for _ in range(ROUNDS):
        lists = []
        for fix in fixes:
            paths, signals = fix.shortlist(weights)
            if (changed := np.isin(paths, fix.files)).any():
                lists.append((signals, changed / changed.sum()))
        signals, wanted = (np.concatenate(column) for column in zip(*lists, strict=True))
        owners = np.repeat(np.arange(len(lists)), [len(one) for one, _ in lists])
        for _ in range(STEPS):
            odds = np.exp(signals @ weights)
            error = odds / np.bincount(owners, odds)[owners] - wanted
            weights -= STEP_SIZE * free * (error @ signals / len(lists) + PULL * (weights - start))
        weights = weights.round(1)
    return weights


def evaluate(fixes: list[Fix]) -> None:
    for tree in sorted({fix.tree for fix in fixes}):
        weights = train([fix for fix in fixes if fix.tree != tree])
        rankings = [(fix.shortlist(weights)[0], set(fix.files)) for fix in fixes if fix.tree == tree]
        shares = [mean(files <= set(paths[:top]) for paths, files in rankings) for top in (1, 5, 10)]
        print(f"{tree.name}, top 1 / 5 / 10:", " / ".join(f"{share:.3f}" for share in shares))


def save(weights: Array) -> None:
    rows = "".join(
        f"    [SIGNAL_{name}] = {weight + 0:.1f}F,\n" for name, weight in zip(SIGNALS, weights, strict=True)
    )
    (ROOT / "src/tools/context/weights.c").write_text(
        '/* Written by bench/train_context.py; docs/training.md says how. */\n#include "tools/context/search.h"\n\n'
        f"/* clang-format off */\nconst float signal_weights[SIGNAL_COUNT] = {{\n{rows}}};\n/* clang-format on */\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--evaluate", action="store_true")
    args = parser.parse_args()
    fixes = [
        Fix(path.with_suffix("").resolve(), fix["query"], fix["files"])
        for path in sorted(args.data.glob("*.jsonl"))
        for fix in map(json.loads, path.read_text().splitlines())
    ]
    if args.evaluate:
        evaluate(fixes)
    else:
        save(train(fixes))


if __name__ == "__main__":
    main()
