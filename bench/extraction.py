"""Times `reach extract` beside other extractors: scripts/bench extraction FOLDER [EVERY].

FOLDER holds pages as *.html or *.html.gz, of which each EVERY-th is used. Telos is timed as a whole process;
the others inside a process that is already warm, which favours them.
"""

import gzip
import importlib
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from harness import RIVALS, ROOT, TELOS, Case, Timing, print_table, scratch

ROUNDS = 7
PYTHON_RIVALS = {
    "rs-trafilatura": ("rs_trafilatura", "extract", {}),
    "trafilatura": ("trafilatura", "extract", {}),
    "resiliparse": ("resiliparse.extract.html2text", "extract_plain_text", {"main_content": True}),
}


def serve(name: str) -> None:
    """Reads paths from standard input, and prints the milliseconds for each."""
    module, function, options = PYTHON_RIVALS[name]
    extract = getattr(importlib.import_module(module), function)
    for line in sys.stdin:
        html = Path(line.strip()).read_text(errors="replace")
        start = time.perf_counter()
        extract(html, **options)
        print((time.perf_counter() - start) * 1000, flush=True)


def start_rivals() -> dict[str, subprocess.Popen[str]]:
    folder = RIVALS / "extractors"
    if not (folder / "node_modules").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run(
            [folder / "bin/pip", "-q", "install", "-r", ROOT / "bench/extraction-requirements.txt"],
            check=True,
        )
        packages = ["@mozilla/readability@0.6.0", "jsdom@26"]
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *packages], check=True
        )
    commands = {name: [str(folder / "bin/python"), __file__, "--serve", name] for name in PYTHON_RIVALS}
    commands["Readability with jsdom"] = ["node", str(ROOT / "bench/extractors.mjs"), str(folder)]
    return {
        name: subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for name, argv in commands.items()
    }


def ask(rival: subprocess.Popen[str], page: Path) -> float:
    assert rival.stdin and rival.stdout
    print(page, file=rival.stdin, flush=True)
    return float(rival.stdout.readline())


def main(folder: Path, every: int) -> None:
    rivals, times, peak_mb = start_rivals(), defaultdict(list), 0.0
    with scratch() as bench:
        page = bench.project / "page.html"
        case = Case("telos", [TELOS, "reach", "extract", page, "--max-chars", "0"], expect='"text"')
        for number, source in enumerate(sorted(folder.rglob("*.html*"))):
            page.write_bytes(
                gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
            )
            timing = Timing()
            bench.sample(case, timing)
            peak_mb = max(peak_mb, timing.peak_mb)
            if number % every == 0:
                for _ in range(ROUNDS - 1):
                    bench.sample(case, timing)
                times["Telos"].append(timing.best_ms)
                for name, rival in rivals.items():
                    rounds = ROUNDS if name in PYTHON_RIVALS else 1
                    times[name].append(min(ask(rival, page) for _ in range(rounds)))
        page.write_text("")
        floor_ms = bench.compare([case], 20)["telos"].best_ms
    for rival in rivals.values():
        rival.communicate()
    ours = statistics.mean(times["Telos"])
    rows = [
        [
            name,
            f"{statistics.mean(ms):.1f}",
            f"{statistics.median(ms):.1f}",
            f"{statistics.mean(ms) / ours:.2f}",
        ]
        for name, ms in times.items()
    ]
    print_table([f"{len(times['Telos'])} pages", "Mean ms", "Median ms", "Times Telos's mean"], rows)
    print(f"Telos's peak over all pages: {peak_mb:.0f} MB. An empty page: {floor_ms:.1f} ms")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2])
    elif len(sys.argv) > 1:
        main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
    else:
        print(__doc__)
