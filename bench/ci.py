"""Times ci-triage, and accessibility-doctor beside axe-core: scripts/bench ci [PAGES].

PAGES is a folder of *.html. Telos is timed as a whole process for each page, and axe-core in a warm one.
"""

import random
import sys
from pathlib import Path

from harness import ROOT, TELOS, Bench, Case, Timing, npm_rival, print_table, scratch

LINES = [
    "tests/unit/test_module_{0}.py::test_handles_errors_{0} PASSED                  [ 42%]",
    "\x1b[32m   Compiling\x1b[0m package-{0} v0.{0}.1 (/home/runner/work/project/crates/package)",
    "src/part_{0}.c:{0}:9: warning: unused variable 'count' [-Wunused-variable]",
    "Downloading https://registry.example/archive/{0}.tgz (1.2 MB)",
]
FAILURE = "src/main.c:7:1: error: expected ';'\n##[error]Process completed with exit code 2.\n"


def time_triage(bench: Bench) -> None:
    pick = random.Random(1)
    lines = (pick.choice(LINES).format(number) for number in range(10_000))
    megabyte = "".join(f"2026-05-01T10:00:00.1234567Z {line}\n" for line in lines)[:999_999] + "\n"
    rows = []
    for size, rounds in ((1, 20), (10, 10), (100, 5), (2000, 1)):
        with (bench.project / "job.log").open("w") as log:
            log.writelines([*[megabyte] * size, FAILURE])
        case = Case("triage", [TELOS, "ci-triage", "--log", "job.log"], status=1, expect="src/main.c")
        timing = bench.compare([case], rounds, warm_up=False)["triage"]
        speed = size / timing.best_ms * 1000
        rows.append([f"{size} MB", f"{timing.best_ms:.0f} ms", f"{speed:.0f}", f"{timing.peak_mb:.0f} MB"])
    print_table(["Log", "Best time", "MB a second", "Peak memory"], rows)


def time_accessibility(bench: Bench, pages: Path) -> None:
    rivals = [npm_rival("axe-core", "4.14.1"), npm_rival("jsdom", "26.1.0")]
    axe_ms = [float(ms) for ms in bench.run(["node", ROOT / "bench/axe.mjs", *rivals, pages]).split()]
    timing = Timing()
    for page in pages.iterdir():
        either_verdict = ["sh", "-c", '"$@"; [ $? -le 1 ]', "sh"]
        bench.sample(Case(page.name, [*either_verdict, TELOS, "accessibility-doctor", page]), timing)
    rows = [
        [name, f"{sum(ms) / len(ms):.1f} ms", f"{max(ms):.0f} ms"]
        for name, ms in (("Telos", timing.samples_ms), ("axe-core in jsdom", axe_ms))
    ]
    print_table(["Tool", "Mean for a page", "Slowest"], rows)


def main() -> None:
    with scratch() as bench:
        time_triage(bench)
        if sys.argv[1:]:
            time_accessibility(bench, Path(sys.argv[1]).resolve())


if __name__ == "__main__":
    main()
