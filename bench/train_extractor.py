"""Trains src/formats/html/content/model.bin on a WCXB folder (pages/ID.html.gz and ground-truth.json.gz).

With --evaluate it writes nothing, and scores each fifth of the hosts by a model trained on the others.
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
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

from harness import ROOT, program
from trees import DEPTH, packed_tree

np: Any = importlib.import_module("numpy")
lightgbm: Any = importlib.import_module("lightgbm")
Array = Any

# These agree with features.h and model.c.
BAGS, BAG_WORDS, BUCKETS, WEIGHT_UNIT = 4, 24, 8192, 32
TREES, WORD_FOLDS, TEST_FOLDS = 200, 10, 5
MIN_HOSTS = 6  # a word that fewer hosts use gets no weight, so nothing is learned about one site
SETTINGS = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.13,
    "extra_trees": True,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 20,
    "lambda_l2": 100,
    "max_bin": 31,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Page:
    path: Path
    url: str
    host: str
    kind: str
    wanted: list[str]
    blocks: list[list[str]]
    words: Array
    bags: Array  # block, bag, place: a word's number, or BAGS * BUCKETS for none
    features: Array
    labels: Array

    @property
    def weights(self) -> Array:
        """About how far each block can move the page's score."""
        return 75 * (self.words + 1) / (len(self.wanted) + 100) ** 0.8

    def fold(self, count: int, salt: str = "") -> int:
        return zlib.adler32(str(zlib.crc32((salt + self.host).encode())).encode()) % count


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def label(blocks: list[list[str]], reference: str) -> Array:
    """The share of each block that is in the reference. A word of the reference is claimed only once."""
    lines = [words_of(line) for line in reference.splitlines()]
    wanted, whole_lines = [word for line in lines for word in line], set(map(tuple, lines))
    places = defaultdict(list)
    for size in (1, 2, 3):
        for at in range(len(wanted) - size + 1):
            places[tuple(wanted[at : at + size])].append(at)
    owners = [-1] * len(wanted)
    labels = np.zeros(len(blocks))

    for index in sorted(
        (i for i, block in enumerate(blocks) if len(block) > 5), key=lambda i: -len(blocks[i])
    ):
        block, last = blocks[index], -1
        claimed: dict[int, int] = {}
        for start in range(len(block) - 2):
            free = [at for at in places.get(tuple(block[start : start + 3]), []) if owners[at + 1] < 0]
            if free:
                last = (
                    last + 1
                    if last + 1 in free
                    else max(free[:20], key=lambda at: run(block[start:], wanted, at))
                )
                claimed |= {start + i: last + i for i in range(3)}
        if len(claimed) > 0.4 * len(block):
            labels[index] = len(claimed) / len(block)
            for at in claimed.values():
                owners[at] = index

    # A short block could match by chance, so those nearest to a neighbour that matched go first.
    for reach in (2, 2, 2, 6, 6, 20, len(blocks)):
        for index, block in enumerate(blocks):
            if labels[index] or not 0 < len(block) <= 5 or (reach > 20 and tuple(block) not in whole_lines):
                continue
            for at in places.get(tuple(block[:3]), []):
                end = at + len(block)
                near = [owner for owner in owners[max(at - 8, 0) : end + 8] if owner >= 0]
                close = reach > 20 or any(abs(owner - index) <= reach for owner in near)
                if close and wanted[at:end] == block and max(owners[at:end]) < 0:
                    owners[at:end], labels[index] = [index] * len(block), 1
                    break
    return labels


def run(block: list[str], wanted: list[str], at: int) -> int:
    return sum(a == b for a, b in zip(block[:12], wanted[at : at + 12], strict=False))


def load(data: Path, folder: Path) -> list[Page]:
    pages = []
    for name, truth in json.loads(gzip.decompress((data / "ground-truth.json.gz").read_bytes())).items():
        path = folder / name
        path.write_bytes(gzip.decompress((data / f"pages/{name}.html.gz").read_bytes()))
        line, _, rest = subprocess.check_output([program("blocks"), path, truth["url"] or ""]).partition(
            b"\n"
        )
        entries, reference = json.loads(line), truth["main_content"] or ""
        count, blocks = len(entries), [words_of(entry["text"]) for entry in entries]
        raw = np.frombuffer(rest, "<u2", count * BAGS * (BAG_WORDS + 1)).reshape(
            count, BAGS * (BAG_WORDS + 1)
        )
        numbers = raw[:, :-BAGS].reshape(count, BAGS, BAG_WORDS) + np.arange(BAGS)[:, None] * BUCKETS
        pages.append(
            Page(
                path,
                truth["url"] or "",
                ".".join((urlsplit(truth["url"] or "").hostname or name).removesuffix(".uk").split(".")[-2:]),
                truth["page_type"],
                words_of(reference),
                blocks,
                np.array([entry["words"] for entry in entries]),
                np.where(np.arange(BAG_WORDS) < raw[:, -BAGS:, None], numbers, BAGS * BUCKETS),
                np.frombuffer(rest[raw.nbytes :], "<f4").reshape(count, -1 if count else 0),
                label(blocks, reference),
            )
        )
    return pages


def joined(pages: list[Page], member: str) -> Array:
    return np.concatenate([getattr(page, member) for page in pages])


def bag_sizes(bags: Array) -> Array:
    return np.sqrt(np.maximum((bags < BAGS * BUCKETS).sum(2), 1))


def fit_words(pages: list[Page]) -> Array:
    """For each word, how much likelier content is where it occurs. A host counts once, however large."""
    size = BAGS * BUCKETS + 1
    by_host = defaultdict(list)
    for page in pages:
        by_host[page.host].append(page)
    hosts, content = np.zeros(size), np.zeros(size)
    for own in by_host.values():
        numbers, labels = joined(own, "bags").ravel(), joined(own, "labels")
        counts = np.bincount(numbers, minlength=size)
        hosts += counts > 0
        content += np.bincount(numbers, labels.repeat(BAGS * BAG_WORDS), size) / np.maximum(counts, 1)
    weights = np.zeros(size)
    for bag in range(BAGS):
        part = slice(bag * BUCKETS, (bag + 1) * BUCKETS)
        usual = content[part].sum() / hosts[part].sum()
        share = (content[part] + 4 * usual) / (hosts[part] + 4)
        weights[part] = np.log(share / (1 - share)) - np.log(usual / (1 - usual))
    return np.clip(np.round(weights * WEIGHT_UNIT), -127, 127) * (hosts >= MIN_HOSTS)


def rows_of(page: Page, weights: Array) -> Array:
    sums = weights[page.bags].sum(2) / WEIGHT_UNIT / bag_sizes(page.bags)
    return np.hstack([sums.astype("f4"), page.features])


def train(pages: list[Page]) -> tuple[Array, Any]:
    """The trees learn from word weights that were fitted on other hosts, as they will be in use."""
    pages = [page for page in pages if page.blocks and page.labels @ page.words > 0.4 * len(page.wanted) > 0]
    weights = [
        fit_words([page for page in pages if page.fold(WORD_FOLDS, "words") != fold])
        for fold in range(WORD_FOLDS)
    ]
    rows = np.vstack([rows_of(page, weights[page.fold(WORD_FOLDS, "words")]) for page in pages])
    table = lightgbm.Dataset(rows, joined(pages, "labels"), weight=joined(pages, "weights"))
    return fit_words(pages), lightgbm.train(SETTINGS, table, TREES)


def extracted(page: Page, weights: Array, forest: Any) -> list[str]:
    """The words that Telos would print with this model."""
    chances = forest.predict(rows_of(page, weights), num_threads=1) if page.blocks else np.zeros(0)
    text = subprocess.check_output(
        [program("blocks"), page.path, page.url, "-"], input=chances.astype("<f4").tobytes()
    )
    return words_of(text.decode(errors="replace"))


def f1(found: list[str], wanted: list[str], size: int) -> float:
    """Of the runs of `size` words."""
    a, b = (
        Counter(tuple(words[at : at + size]) for at in range(len(words) - size + 1))
        for words in (found, wanted)
    )
    return 2 * (a & b).total() / (a.total() + b.total()) if a or b else 1.0


def evaluate(pages: list[Page]) -> None:
    scores = defaultdict(list)
    for fold in range(TEST_FOLDS):
        model = train([page for page in pages if page.fold(TEST_FOLDS) != fold])
        for page in (page for page in pages if page.fold(TEST_FOLDS) == fold):
            found = extracted(page, *model)
            scores[page.kind].append(f1(found, page.wanted, 1))
            scores["all"].append(scores[page.kind][-1])
            if page.kind == "article" and page.wanted:
                scores["article shingles"].append(f1(found, page.wanted, 4))
                if b"NewsArticle" in page.path.read_bytes():
                    scores["news shingles"].append(scores["article shingles"][-1])
    print(json.dumps({name: round(mean(values), 3) for name, values in scores.items()}))


def save(weights: Array, forest: Any) -> None:
    trees = [packed_tree(tree["tree_structure"]) for tree in forest.dump_model()["tree_info"]]
    head = struct.pack("<2I", forest.num_feature(), len(trees)) + weights[:-1].astype("i1").tobytes()
    (ROOT / "src/formats/html/content/model.bin").write_bytes(head + b"".join(trees))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--evaluate", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pages = load(args.data, Path(folder))
        if args.evaluate:
            evaluate(pages)
        else:
            save(*train(pages))


if __name__ == "__main__":
    main()
