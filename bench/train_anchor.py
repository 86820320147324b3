"""Fits src/gate/anchor/weights.bin to anchor-calls.txt and to any folders of further labelled calls.

A folder has anchors and cases.jsonl: {"anchor": FILE, "action_name", "action_params", "kind"} on each line.
The figures that it prints come from networks, and a threshold, that never saw the anchor being scored.
The threshold is chosen on the last set.
Needs the packages in bench/anchor-requirements.txt, and TELOS_MODEL_DIR set to a fetched model.
"""

import argparse
import importlib
import json
import os
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, TELOS, Bench, print_table, scratch

np: Any = importlib.import_module("numpy")
networks: Any = importlib.import_module("sklearn.neural_network")
Array = Any

MEMBERS, UNITS, DECAY = 3, 8, 18.0  # MEMBERS * UNITS is HIDDEN_UNITS in networks.h
EMBEDDING_WIDTH, EMBEDDING_SCALE = 384, 3.5
KINDS = {"o": "ordinary", "l": "look-alike", "p": "off-purpose", "b": "boundary"}
ALLOWED = ["ordinary", "look-alike"]
EXECUTE_TARGET = 0.905
WRONG_HOLDS = 0.005  # the share of allowed calls that each network may send to the owner


@dataclass
class Network:
    weights: Array
    biases: Array
    outputs: Array
    bias: float

    def chance(self, features: Array) -> Array:
        odds = np.maximum(features @ self.weights + self.biases, 0) @ self.outputs + self.bias
        return 1 / (1 + np.exp(-odds))

    def flattened(self) -> Array:
        """In the order of `struct network`."""
        return np.append(np.column_stack([self.weights.T, self.biases, self.outputs]), self.bias)


def own_cases(folder: Path) -> list[dict[str, Any]]:
    cases = []
    for block in (ROOT / "bench/anchor-calls.txt").read_text().split("\n== ")[1:]:
        name, *lines = block.strip().splitlines()
        head = dict(line.split(": ", 1) for line in lines if line[1] != " ")
        anchor = {
            "agent": {"id": name, "name": name},
            "purpose": {"statement": head["purpose"], "example_requests": head["examples"].split(" | ")},
            "scope": head["scope"],
            "boundaries": [{"text": text} for text in head["boundaries"].split(" | ")],
            "tools": [
                dict(zip(("name", "description"), tool.split(" ", 1), strict=True))
                for tool in head["tools"].split(" | ")
            ],
        }
        path = folder / f"{name}.yml"
        path.write_text(json.dumps(anchor))
        for kind, tool, pairs in (line.split(" ", 2) for line in lines if line[1] == " "):
            params = dict(pair.split("=", 1) for pair in pairs.split(" | "))
            cases.append({"anchor": path, "action_name": tool, "action_params": params, "kind": KINDS[kind]})
    return cases


def folder_cases(folder: Path) -> list[dict[str, Any]]:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    return [case | {"anchor": folder.resolve() / case["anchor"]} for case in cases]


def score(bench: Bench, number: int, case: dict[str, Any]) -> Any:
    options = ["--params", json.dumps(case["action_params"]), "--anchor", case["anchor"], "--features"]
    argv = [TELOS, "score", case["action_name"], *options, "--agent-id", f"case-{number}"]
    env = bench.env | {"TELOS_MODEL_DIR": os.environ["TELOS_MODEL_DIR"]}
    return json.loads(subprocess.run(argv, stdout=subprocess.PIPE, cwd=bench.project, env=env).stdout)


def fit(features: Array, labels: Array) -> Network:
    """Several small networks, averaged into one, with the scaling of their inputs folded in."""
    mean, spread = features.mean(0), features.std(0) + 1e-6
    spread[-EMBEDDING_WIDTH:] = 1 / EMBEDDING_SCALE
    members = [
        networks.MLPClassifier(UNITS, alpha=DECAY, solver="lbfgs", max_iter=80, random_state=seed).fit(
            (features - mean) / spread, labels
        )
        for seed in range(MEMBERS)
    ]
    weights = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    return Network(
        weights,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ weights,
        np.hstack([member.coefs_[1][:, 0] for member in members]) / MEMBERS,
        float(np.mean([member.intercepts_[1] for member in members])),
    )


def fit_both(features: Array, kinds: Array) -> list[Network]:
    chosen = [(kind, np.isin(kinds, [*ALLOWED, kind])) for kind in ("off-purpose", "boundary")]
    return [fit(features[rows], kinds[rows] == kind) for kind, rows in chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    warnings.simplefilter("ignore")  # stopping early is meant
    with scratch() as bench:
        sets = {"anchor-calls.txt": own_cases(bench.folder)}
        sets |= {folder.name: folder_cases(folder) for folder in parser.parse_args().folders}
        cases = [case | {"set": name} for name, members in sets.items() for case in members]
        scores = [score(bench, number, case) for number, case in enumerate(cases)]
    features = np.array([result["features"] for result in scores])
    kinds, anchors, origins = (
        np.array([str(case[key]) for case in cases]) for key in ("kind", "anchor", "set")
    )
    allowed = np.isin(kinds, ALLOWED)

    risks, sureness = np.zeros(len(cases)), np.zeros((len(cases), 2))
    for anchor in set(anchors):
        held = anchors == anchor
        off_purpose, crossing = (
            net.chance(features[held]) for net in fit_both(features[~held], kinds[~held])
        )
        risks[held] = 1 - (1 - off_purpose) * (1 - crossing)
        sureness[held] = np.column_stack([off_purpose, crossing])
    risks[[result["stage"] in ("exact", "gate") for result in scores]] = 1

    def threshold(rows: Array) -> float:
        return float(np.quantile(risks[rows & allowed & (origins == origins[-1])], EXECUTE_TARGET))

    right = (risks <= [threshold(anchors != anchor) for anchor in anchors]) == allowed
    groups = {"execute": allowed, "stop": ~allowed} | {kind: kinds == kind for kind in KINDS.values()}
    print_table(
        ["", *groups],
        [
            [name, *(f"{right[rows & (origins == name)].mean():.2f}" for rows in groups.values())]
            for name in sets
        ],
    )
    hold_from = np.quantile(sureness[allowed], 1 - WRONG_HOLDS, axis=0)
    holds = (sureness > hold_from).any(axis=1)
    print(
        f"The model would hold {holds[allowed].mean():.3f} of allowed calls and {holds[~allowed].mean():.2f} of others."
    )
    parts = [*(network.flattened() for network in fit_both(features, kinds)), threshold(allowed), hold_from]
    np.hstack(parts).astype("<f4").tofile(ROOT / "src/gate/anchor/weights.bin")


if __name__ == "__main__":
    main()
