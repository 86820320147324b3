"""Crawls a made-up site that nginx serves on loopback, and checks the requests in nginx's own log."""

import itertools
import shutil
import socket
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import TELOS, Bench, Case, Timing, print_table, scratch

PAGES = 4000
CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    log_format times '$msec $request_uri';
    access_log access.log times;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port}; root site; default_type text/html; }}
}}"""


def write_site(folder: Path) -> None:
    folder.mkdir()
    prose = (
        "<p>The tide comes in twice a day, and the boats go out with it when the weather allows.</p>" * 200
    )
    for number in range(PAGES):
        links = "".join(
            f'<a href="/{to % PAGES}">Page</a> ' for to in (0, *range(number * 3, number * 3 + 9))
        )
        (folder / str(number)).write_text(f"<title>{number}</title><nav>{links}</nav><main>{prose}</main>")


def crawl(bench: Bench, port: int, pages: int, delay_s: float) -> list[str]:
    log, out, timing = bench.folder / "access.log", bench.project / "pages.jsonl", Timing()
    (bench.folder / "site/robots.txt").write_text(f"User-agent: *\nCrawl-delay: {delay_s}\n")
    shutil.rmtree(bench.home / ".cache", ignore_errors=True)
    out.unlink(missing_ok=True)
    log.write_text("")
    options = f"--depth 99 --pages {pages} --delay-ms 0 --allow-private --out {out}".split()
    argv = [str(TELOS), "reach", "site", f"http://127.0.0.1:{port}/0", *options]
    bench.sample(Case("crawl", argv, expect=f'"page_count": {pages}'), timing)
    requests = [line.split() for line in log.read_text().splitlines()]
    gap_ms = (
        min(float(later[0]) - float(earlier[0]) for earlier, later in itertools.pairwise(requests)) * 1000
    )
    most = max(Counter(path for _, path in requests).values())
    figures = [
        pages,
        f"{delay_s * 1000:g}",
        len(requests),
        most,
        f"{gap_ms:.0f}",
        f"{timing.best_ms / 1000:.1f}",
    ]
    return [*map(str, figures), f"{timing.peak_mb:.1f}"]


def main(nginx: str) -> None:
    with scratch() as bench, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        write_site(bench.folder / "site")
        (bench.folder / "nginx.conf").write_text(CONFIG.format(port=port))
        with subprocess.Popen([nginx, "-p", bench.folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
            try:
                while server.poll() is None and not (bench.folder / "nginx.pid").exists():
                    time.sleep(0.05)
                rows = [crawl(bench, port, *run) for run in ((100, 0), (1000, 0), (PAGES, 0), (1000, 0.01))]
            finally:
                server.terminate()
    header = [
        "Pages",
        "Crawl-delay ms",
        "Requests",
        "Most for one page",
        "Least gap ms",
        "Seconds",
        "Peak MB",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    if found := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"):
        main(found)
    else:
        print("This benchmark needs nginx.")
