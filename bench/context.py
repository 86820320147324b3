"""`telos context-pack` against ripgrep and repomix. Give it source trees; repomix runs on the small ones."""

import sys
from pathlib import Path

from harness import ROOT, TELOS, Case, npm_rival, print_timings, scratch

REPOMIX_MAX_FILES = 10_000
QUERY = """Timeout is ignored when a blocked client reconnects during a flush

After the connection drops while a write is waiting for memory, the retry never expires and the queue
keeps growing. The log repeats `failed to allocate buffer` every second. It looks as if the timer is
cancelled in the error path before the lock is released, so free_pending_list() is never called.
"""

if __name__ == "__main__":
    repomix = npm_rival("repomix", "1.14.0") / "repomix"
    for tree in [Path(name).resolve() for name in sys.argv[1:]] or [ROOT / "src"]:
        small = sum(1 for _ in tree.rglob("*")) < REPOMIX_MAX_FILES
        cases = [
            Case("ripgrep", ["rg", "-ic", "time.?out", tree]),
            Case("telos context-pack", [TELOS, "context-pack", "--project-root", tree, QUERY]),
            *([Case("repomix", [repomix, "--quiet", "-o", "packed.xml", tree], every=15)] if small else []),
        ]
        print(f"{tree.name}\n")
        with scratch() as bench:
            print_timings(bench.compare(cases, 30 if small else 6), "ripgrep")
