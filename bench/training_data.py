"""Fetches the public data of one set of weights, in the layout that its trainer reads: training_data.py NAME FOLDER.

Only the cases that bench/training/ lists are taken, from the commits named here.
"""

import gzip
import hashlib
import html
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LISTS = Path(__file__).with_name("training")
# Each repository on GitHub, and the commit or tag that is used.
WCXB = ("Murrough-Foley/web-content-extraction-benchmark", "c039d5ee9f5a3a984a0e167e63aacd04e76e78a9")
LOGDX = ("eyuansu62/LogDx", "b9587625279f920baf8bb242c741ffd4ee95c0d1")
LOGCHUNKS = ("lacinoire/master-thesis", "647916a705a9c52fabd957e69d7893c07140ca12")
# For fixes: the repository, the release whose tree is ranked, and the files that count as source.
PROJECTS = {
    "mypy": ("python/mypy", "v1.0.1", r"mypyc?/(?!test/|typeshed/).*\.py"),
    "redis": ("redis/redis", "7.0.15", r"src/.*\.[ch]"),
}
COLOUR = re.compile(r"\x1b?\[[0-9;]*[mK]")


def git(folder: Path, *args: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *args], text=True, errors="replace")


def listed(name: str) -> list[str]:
    return [
        word
        for line in (LISTS / f"{name}.txt").read_text().splitlines()
        if not line.startswith("#")
        for word in line.split()
    ]


@contextmanager
def checkout(repository: str, commit: str, *folders: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "-q")
        git(folder, "remote", "add", "origin", f"https://github.com/{repository}")
        git(folder, "sparse-checkout", "set", *folders)
        git(folder, "fetch", "-q", "--depth=1", "--filter=blob:none", "origin", commit)
        git(folder, "checkout", "-q", "FETCH_HEAD")
        yield folder


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)


def extraction(out: Path) -> None:
    truths = {}
    with checkout(*WCXB, "dev") as source:
        for name in listed("wcxb"):
            page = json.loads((source / f"dev/ground-truth/{name}.json").read_text())
            kind = page["_internal"]["page_type"]["primary"]
            truths[name] = {
                "url": page["url"],
                "page_type": kind,
                "main_content": page["ground_truth"]["main_content"],
            }
            write(
                out / f"pages/{name}.html.gz",
                gzip.decompress((source / f"dev/html/{name}.html.gz").read_bytes()),
            )
    write(out / "ground-truth.json.gz", json.dumps(truths).encode())


def printable(text: str) -> str:
    return re.sub(r"[^!-~]", "", COLOUR.sub("", text))


def line_ranges(log: str, chunk: str) -> list[list[int]]:
    """Each place where the marked text occurs, whatever its colours and white space."""
    lines = [printable(line) for line in log.split("\n")]
    numbers = [number for number, line in enumerate(lines, 1) for _ in line]
    found = re.finditer(re.escape(printable(chunk)), "".join(lines)) if printable(chunk) else []
    return [[numbers[match.start()], numbers[match.end() - 1]] for match in found]


def marked_chunks(examples: Path) -> Iterator[tuple[str, str]]:
    """The files hold raw escapes, which no XML parser takes."""
    for path in sorted(examples.glob("*/*.xml")):
        pairs = re.findall(
            r"<InputPath>(.*?)</InputPath>.*?<Output>(.*?)</Output>", path.read_text(errors="replace"), re.S
        )
        yield from ((log.strip(), html.unescape(chunk)) for log, chunk in pairs)


def triage(out: Path) -> None:
    with checkout(*LOGDX, "cases") as source:
        for name in listed("logdx"):
            case = min(source.glob(f"cases/**/{name}"))
            write(out / f"logdx/{name}/raw.log.gz", (case / "raw.log").read_bytes())
            for label in ("case.json", "ground_truth.json"):
                write(out / f"logdx/{name}/{label}", (case / label).read_bytes())
    labels = []
    with checkout(*LOGCHUNKS, "tool/samples", "tool/example-sets/BuildFailureReason") as source:
        chunks = {
            Path(log).stem: (log, chunk)
            for log, chunk in marked_chunks(source / "tool/example-sets/BuildFailureReason")
        }
        for build in listed("logchunks"):
            path, chunk = chunks[build]
            log, project = (source / "tool/samples" / path).read_bytes(), Path(path).parts[1]
            ranges = line_ranges(log.decode(errors="replace"), chunk)
            labels.append(
                {
                    "log": f"logs/{project}/{build}.log.gz",
                    "repo": project.replace("@", "/"),
                    "line_ranges": ranges,
                }
            )
            write(out / f"logchunks/logs/{project}/{build}.log.gz", log)
    write(out / "logchunks/labels.jsonl.gz", "\n".join(map(json.dumps, labels)).encode())


def fix_id(message: str) -> str:
    """A digest of the letters of a commit's subject, which its number and links do not change."""
    subject = re.sub(r"https?://\S+|@\S+", "", message.partition("\n")[0])
    return hashlib.sha256(re.sub("[^a-z]", "", subject.lower()).encode()).hexdigest()[:10]


def as_query(message: str) -> str:
    """Without the pull request's number, links and names."""
    message = re.sub(r"(?im)^(co-authored|signed-off)-by:.*$", "", message)
    return re.sub(r"\(#\d+\)|https?://\S+", "", message).strip()


def context(out: Path) -> None:
    for name, (repository, release, source_file) in PROJECTS.items():
        with tempfile.TemporaryDirectory() as clone:
            folder, wanted, fixes = Path(clone), listed(name), {}
            git(folder, "clone", "-q", "--bare", f"https://github.com/{repository}", ".")
            # From the newest on, so that the first commit with a subject is the one that stays.
            for commit in git(folder, "log", "--first-parent", "--format=%H %s").splitlines():
                digest, _, subject = commit.partition(" ")
                if fix_id(subject) in wanted:
                    changed = git(
                        folder, "show", "--format=", "--name-only", "--diff-filter=M", digest
                    ).splitlines()
                    query = as_query(git(folder, "show", "-s", "--format=%B", digest))
                    fixes[fix_id(subject)] = {
                        "query": query,
                        "files": [path for path in changed if re.fullmatch(source_file, path)],
                    }
            (out / name).mkdir(parents=True, exist_ok=True)
            git(folder, f"--work-tree={out.resolve() / name}", "checkout", "-q", release, "--", ".")
        write(out / f"{name}.jsonl", "".join(json.dumps(fixes[one]) + "\n" for one in wanted).encode())


if __name__ == "__main__":
    {"extraction": extraction, "triage": triage, "context": context}[sys.argv[1]](Path(sys.argv[2]))
