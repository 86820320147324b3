"""What every benchmark shares: a throw-away home, interleaved timing of whole processes, and tables."""

import functools
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
TELOS = BUILD / "bin/telos"
RIVALS = BUILD / "rivals"

Argv = Sequence[str | Path]


@functools.cache
def program(name: str) -> Path:
    """Builds bench/NAME.c."""
    subprocess.run(
        ["cmake", "--build", BUILD, "--target", f"bench-{name}"], check=True, stdout=subprocess.DEVNULL
    )
    return BUILD / f"bench/bench-{name}"


def npm_rival(package: str, version: str) -> Path:
    """Installs a package under build/rivals, and gives the folder of its programs."""
    folder = RIVALS / f"{package.replace('/', '-')}-{version}"
    if not (folder / "node_modules/.bin").exists():
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(["npm", "install", "--prefix", folder, *options, f"{package}@{version}"], check=True)
    return folder / "node_modules/.bin"


def cargo_rival(crate: str, version: str) -> Path:
    """The same for a crate."""
    folder = RIVALS / f"{crate}-{version}"
    if not (folder / "bin").exists():
        subprocess.run(["cargo", "install", "--root", folder, "--version", version, crate], check=True)
    return folder / "bin"


def pip_rival(package: str, version: str) -> Path:
    """The same for a Python package."""
    folder = RIVALS / f"{package}-{version}"
    if not (folder / "bin" / package).exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", f"{package}=={version}"], check=True)
    return folder / "bin"


def conda_rival(package: str, version: str) -> Path:
    """The same for a program of conda-forge, which takes micromamba."""
    folder = RIVALS / f"{package}-{version}"
    if not (folder / "bin").exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", f"--prefix={folder}"]
        subprocess.run([*create, f"{package}={version}"], check=True)
    return folder / "bin"


@dataclass
class Case:
    """One command to time. A run with another exit status, or without `expect` in its output, is an error."""

    name: str
    argv: Argv
    stdin: str = ""
    status: int | None = 0  # None: any
    expect: str = ""
    every: int = 1  # a slow case takes part in only each so-manyth round
    terminal: bool = False  # stdin is typed at one
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[], object] = lambda: None  # runs before each sample, and is not timed


@dataclass
class Timing:
    samples_ms: list[float] = field(default_factory=list)
    peak_mb: float = 0

    @property
    def best_ms(self) -> float:
        return min(self.samples_ms)

    @property
    def median_ms(self) -> float:
        return statistics.median(self.samples_ms)


class Bench:
    """A home with an empty git repository, `project`, in which commands run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Fixture", f"GIT_{role}_EMAIL": "fixture@example.test"}
        self.run(["git", "init", "-q"])

    def run(self, argv: Argv, stdin: str = "") -> str:
        """Runs a step of the set-up, which must succeed, and gives its output."""
        return subprocess.run(
            argv, input=stdin, stdout=subprocess.PIPE, text=True, cwd=self.project, env=self.env, check=True
        ).stdout

    def sample(self, case: Case, timing: Timing) -> None:
        case.prepare()
        # Files, unlike pipes, do not make the program wait for Python.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            given.write(case.stdin.encode())
            given.seek(0)
            argv, env = [program("measure"), *case.argv], {**self.env, **case.env}
            if case.terminal:
                argv = ["script", "-qec", shlex.join(map(str, argv)), "/dev/null"]
            status = subprocess.call(
                argv, stdin=given, stdout=out, stderr=err, cwd=case.cwd or self.project, env=env
            )
            out.seek(0)
            err.seek(0)
            output = (out.read() + err.read()).decode(errors="replace")
        if case.status not in (None, status) or case.expect not in output:
            raise SystemExit(f"{case.name}: exit {status}\n{output[-2000:]}")
        nanoseconds, peak_kib = map(int, output.split()[-2:])
        timing.samples_ms.append(nanoseconds / 1e6)
        timing.peak_mb = max(timing.peak_mb, peak_kib * 1024 / 1e6)

    def compare(self, cases: Sequence[Case], rounds: int, warm_up: bool = True) -> dict[str, Timing]:
        """Times the cases in turn, in a new order each round, so that load and caches favour none."""
        timings = {case.name: Timing() for case in cases}
        for case in cases if warm_up else []:
            self.sample(case, Timing())
        order = random.Random(1)
        for number in range(rounds):
            for case in order.sample(cases, len(cases)):
                if number % case.every == 0:
                    self.sample(case, timings[case.name])
        return timings


@contextmanager
def scratch() -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="telos-bench-") as folder:
        yield Bench(Path(folder).resolve())


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In Markdown, for docs/benchmarks.md."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def print_timings(timings: Mapping[str, Timing], baseline: str) -> None:
    base = timings[baseline]
    rows = [
        [
            name,
            f"{timing.best_ms:.2f}",
            f"{timing.median_ms:.2f}",
            f"{timing.best_ms / base.best_ms:.2f} / {timing.median_ms / base.median_ms:.2f}",
            f"{timing.peak_mb:.1f}",
        ]
        for name, timing in timings.items()
    ]
    print_table(["", "Best ms", "Median ms", f"Times {baseline}, best / median", "Peak MB"], rows)
