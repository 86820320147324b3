"""How much of a manual's main content `reach extract` keeps: scripts/bench manuals [SHARE].

SHARE is /usr/share, or that folder of Debian's -doc packages unpacked elsewhere. Packages that are not there are
passed over.
"""

import importlib
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

from harness import TELOS, Bench, print_table, scratch

PAGES, SEED, LEAST_BYTES = 25, 4, 3000
# Each package's pages, and where their main content is.
PACKAGES = {
    "postgresql-doc-15": ("doc/postgresql-doc-15/html/*.html", "//body/div[not(contains(@class, 'nav'))]"),
    "openjdk-17-doc": ("doc/openjdk*/api/java.base/java/*/[A-Z]*.html", "//main"),
    "rust-doc": ("doc/rust-doc/html/std/*/*.*.html", "//section[@id='main-content']"),
    "python3.11-doc": ("doc/python3.11/html/library/*.html", "//div[@role='main']"),
    "git-doc": ("doc/git-doc/git-*.html", "//div[@id='content']"),
    "libglib2.0-doc": ("gtk-doc/html/glib/glib-*.html", "//div[@class='refentry']"),
    "apache2-doc": ("doc/apache2-doc/manual/en/mod/mod_*.html", "//div[contains(@class, 'section')]"),
    "libeigen3-doc": ("doc/libeigen3-dev/html/class*[!s].html", "//div[@class='contents']"),
    "sqlite3-doc": ("doc/sqlite3/*.html", "//body/*[not(@class='nosearch')]"),
}


def words(bench: Bench, page: bytes, *flags: str) -> Counter[str]:
    (bench.project / "page.html").write_bytes(page)
    result = bench.run([TELOS, "reach", "extract", "page.html", "--format=text", "--max-chars=0", *flags])
    return Counter(re.findall(r"\w+", json.loads(result)["text"]))


def share_kept(bench: Bench, page: bytes, main: str) -> float | None:
    html: Any = importlib.import_module("lxml.html")
    tree = html.fromstring(page)
    for menu in tree.xpath("//nav | //footer"):
        menu.drop_tree()
    wanted = words(bench, b"<body>" + b"".join(map(html.tostring, tree.xpath(main))), "--whole")
    return (wanted & words(bench, page)).total() / wanted.total() if wanted else None


def main(share: Path) -> None:
    rows = []
    with scratch() as bench:
        for package, (pattern, content) in PACKAGES.items():
            paths = sorted(
                path for path in share.glob(pattern) if path.is_file() and path.stat().st_size > LEAST_BYTES
            )
            paths = random.Random(SEED).sample(paths, min(PAGES, len(paths)))
            shares = [
                kept for path in paths if (kept := share_kept(bench, path.read_bytes(), content)) is not None
            ]
            if shares:
                rows.append([package, f"{mean(shares):.3f}", f"{shares.count(1)} of {len(shares)}"])
    print_table(["Package", "Words kept", "Whole pages"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share"))
