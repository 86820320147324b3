"""`telos team push`, `verify` and `audit` against a PostgreSQL on this machine, with its default settings."""

import importlib
import json
import sys
import time

from core import grow
from harness import ROOT, TELOS, print_table, scratch

RECEIPTS = 200_000

if __name__ == "__main__":
    sys.path.append(str(ROOT / "tests"))
    with scratch() as bench, importlib.import_module("support.postgres").Postgres() as store:
        grow(bench, "s", RECEIPTS)
        (bench.project / "key.json").write_text(bench.run([TELOS, "keys", "show"]))
        bench.run([TELOS, "team", "init", "--url", store.admin])
        made = json.loads(
            bench.run([TELOS, "team", "enrol", "m", "--pubkey", "key.json", "--url", store.admin])
        )
        rows = []
        for command, url in (
            ("push", store.url(f"m:{made['password']}")),
            ("verify", store.admin),
            ("audit", store.admin),
        ):
            start = time.perf_counter()
            bench.run([TELOS, "team", command, "--url", url])
            seconds = time.perf_counter() - start
            rows.append([command, f"{seconds:.2f}", f"{RECEIPTS / seconds:,.0f}"])
        print_table(["", "Seconds", "Receipts a second"], rows)
        print(
            int(store.sql("SELECT pg_total_relation_size('telos.segments')").stdout) // RECEIPTS,
            "bytes a receipt",
        )
