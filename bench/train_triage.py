"""Trains src/tools/ci/model.bin on a folder of labelled logs: logdx/ (LogDx-CI) and logchunks/ (LogChunks).

With --evaluate it writes nothing, and scores each fifth of the projects by a model trained on the others.
scripts/train runs it.
"""

import argparse
import gzip
import importlib
import json
import re
import struct
import subprocess
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from harness import ROOT, program
from trees import DEPTH, packed_tree

np: Any = importlib.import_module("numpy")
lightgbm: Any = importlib.import_module("lightgbm")
Array = Any

# As in features.h; the columns count the line's number, which log_features.c puts first.
FEATURES, IS_BLANK = 83, 52
TREES, FOLDS, NEGATIVES = 60, 5, 600
ACTIONS_WEIGHT = 5  # there are few such logs, and they are what users bring
SETTINGS = {
    "objective": "binary",
    "boost_from_average": False,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.25,
    "feature_fraction": 0.4,
    "min_sum_hessian_in_leaf": 8,
    "lambda_l2": 30,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[0-9;?]*[ -/]*[@-~]")


@dataclass
class Signal:
    """Kept if all of `evidence` is, or any line that `mentions` it."""

    evidence: set[int]
    mentions: set[int]


@dataclass
class Log:
    project: str
    path: Path
    rows: Array  # number, features
    signals: list[Signal]  # for Actions
    ranges: list[set[int]]  # for Travis

    def fold(self) -> int:
        return zlib.crc32(self.project.encode()) % FOLDS

    def worth(self) -> Array:
        """Each line's share of the log's score."""
        shares: dict[int, float] = defaultdict(float)
        for lines in self.ranges:
            shares |= dict.fromkeys(lines, 1 / len(lines) / len(self.ranges))
        for signal in self.signals:
            for lines in (signal.evidence, signal.mentions if len(signal.mentions) < 8 else set()):
                for number in lines:
                    shares[number] += 0.5 / len(lines) / len(self.signals)
        return np.array([shares[int(number)] for number in self.rows[:, 0]])

    def recall(self, kept: set[int]) -> float:
        if self.ranges:
            return max(len(lines & kept) / len(lines) for lines in self.ranges)
        return mean(bool((s.evidence and s.evidence <= kept) or s.mentions & kept) for s in self.signals)


def read(path: Path) -> tuple[Array, list[str]]:
    raw = gzip.decompress(path.read_bytes())
    rows = subprocess.run(
        [program("log_features"), "-"], input=raw, stdout=subprocess.PIPE, check=True
    ).stdout
    lines = [NOISE.sub("", line).strip() for line in raw.decode(errors="replace").split("\n")]
    return np.frombuffer(rows, "f4").reshape(-1, FEATURES + 1), ["", *lines]


def spanned(lines: list[str], spans: list[list[int]]) -> set[int]:
    return {number for first, last in spans for number in range(first, last + 1) if lines[number]}


def load(data: Path) -> Iterator[Log]:
    for truth in sorted(data.glob("logdx/*/ground_truth.json")):
        rows, lines = read(truth.with_name("raw.log.gz"))
        signals = []
        for signal in json.loads(truth.read_text())["required_signals"]:
            if signal["importance"] == "critical":
                names = [
                    name
                    for name in (signal.get("value"), signal.get("file"), *signal.get("aliases", []))
                    if name
                ]
                mentions = {at for name in names for at, line in enumerate(lines) if name.strip() in line}
                signals.append(Signal(spanned(lines, signal.get("evidence_lines") or []), mentions))
        yield Log(
            json.loads(truth.with_name("case.json").read_text())["repo"],
            truth.with_name("raw.log.gz"),
            rows,
            signals,
            [],
        )
    for label in map(
        json.loads, gzip.decompress((data / "logchunks/labels.jsonl.gz").read_bytes()).splitlines()
    ):
        rows, lines = read(data / "logchunks" / label["log"])
        if ranges := [found for span in label["line_ranges"] if (found := spanned(lines, [span]))]:
            yield Log(label["repo"], data / "logchunks" / label["log"], rows, [], ranges)


def train(logs: list[Log]) -> Any:
    random = np.random.default_rng(1)
    rows, labels, weights = [], [], []
    for log in logs:
        filled = log.rows[:, IS_BLANK] == 0
        worth = log.worth()[filled]
        share = min(1, NEGATIVES / len(worth))
        taken = (worth > 0) | (random.random(len(worth)) < share)
        rows.append(log.rows[filled][taken, 1:])
        labels.append(worth[taken] > 0)
        weights.append(
            np.where(worth > 0, 10 * worth, 0.03 / share)[taken] * (ACTIONS_WEIGHT if log.signals else 1)
        )
    dataset = lightgbm.Dataset(np.concatenate(rows), np.concatenate(labels), weight=np.concatenate(weights))
    return lightgbm.train(SETTINGS, dataset, TREES)


def choose(log: Log, chances: Array, budget: int) -> set[int]:
    """The lines of the excerpt that Telos would give with these chances."""
    with tempfile.NamedTemporaryFile() as raw:
        Path(raw.name).write_bytes(gzip.decompress(log.path.read_bytes()))
        numbers = subprocess.check_output(
            [program("log_features"), raw.name, "-", str(budget)], input=chances.astype("<f4").tobytes()
        )
    return set(map(int, numbers.split()))


def evaluate(logs: list[Log]) -> None:
    scores = defaultdict(list)
    for fold in range(FOLDS):
        forest = train([log for log in logs if log.fold() != fold])
        for log in (log for log in logs if log.fold() == fold):
            chances = forest.predict(log.rows[:, 1:], num_threads=1)
            for budget in (2000, 8000):
                scores["Actions" if log.signals else "Travis", budget].append(
                    log.recall(choose(log, chances, budget))
                )
    for (name, budget), values in sorted(scores.items()):
        print(f"{name}, {budget} bytes: {mean(values):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--evaluate", action="store_true")
    arguments = parser.parse_args()
    logs = list(load(arguments.data))
    if arguments.evaluate:
        evaluate(logs)
        return
    trees = [packed_tree(tree["tree_structure"]) for tree in train(logs).dump_model()["tree_info"]]
    (ROOT / "src/tools/ci/model.bin").write_bytes(struct.pack("<2I", FEATURES, len(trees)) + b"".join(trees))


if __name__ == "__main__":
    main()
