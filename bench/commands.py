"""Every command through the CLI and MCP, at a usual size and at ten times that, beside its rival."""

import argparse
import json
import shlex
import string
import subprocess
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import TELOS, Bench, Case, Timing, print_table, scratch
from workload import PASSPHRASE, rivals, shell, support, workload

ROWS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


@dataclass
class Client:
    """The command line or, with `mcp`, a server that is already running."""

    bench: Bench
    catalog: dict[str, Any]
    mcp: Any = None
    tools: Any = None
    out: str = ""

    def words(self, line: str) -> list[str]:
        return [string.Template(word).substitute(self.bench.env, OUT=self.out) for word in shlex.split(line)]

    def command(self, line: str) -> Any:
        return self.catalog[
            max((name for name in self.catalog if f"{line} ".startswith(f"{name} ")), key=len)
        ]

    def arguments(self, line: str) -> dict[str, Any]:
        command = self.command(line)
        properties = self.tools[command["tool"]]["inputSchema"]["properties"]
        arguments: dict[str, Any] = {}
        for flag in self.words(line.removeprefix(command["name"])):
            name, text = flag.removeprefix("--").split("=", 1)
            name = name.replace("-", "_")
            if name not in properties:
                continue  # only the command line has it
            kind = properties[name]["type"]
            if kind == "array":
                arguments.setdefault(name, []).append(text)
            else:
                arguments[name] = text if kind == "string" else json.loads(text)
        return arguments

    def call(self, line: str) -> Any:
        if self.mcp:
            return self.mcp.call(self.command(line)["tool"], **self.arguments(line))["structuredContent"]
        argv = [str(TELOS), *self.words(line)]
        return json.loads(
            subprocess.run(argv, cwd=self.bench.project, env=self.bench.env, stdout=subprocess.PIPE).stdout
        )

    def prepare(self, line: str, row: dict[str, Any]) -> None:
        self.out = shell(self.bench, row.get("before", ""))
        if "after" in row:
            self.call(row["after"])
        # An approval of a batch may already cover it.
        if row.get("held") and (hold := self.call(line).get("hold_id")):
            shell(self.bench, f"owner confirm approve {hold}")

    def time_ms(self, line: str, row: dict[str, Any]) -> float:
        self.prepare(line, row)
        start = time.perf_counter()
        if self.mcp:
            result = self.call(line)
            if result["schema"] == "telos.error/v1" or result.get("ok") is False:
                raise SystemExit(f"{line} over MCP: {result}")
            return (time.perf_counter() - start) * 1000
        argv = [str(TELOS), *self.words(line)]
        if row.get("serves"):
            with subprocess.Popen(
                argv, cwd=self.bench.project, env=self.bench.env, stdout=subprocess.PIPE
            ) as server:
                assert server.stdout and server.stdout.readline()
                elapsed_ms = (time.perf_counter() - start) * 1000
                server.terminate()
            return elapsed_ms
        case = Case(line, argv, status=None, expect=row.get("expect", '"schema"'))
        if row.get("terminal"):
            case.argv, case.stdin, case.terminal = [*argv, "--json"], f"{PASSPHRASE}\n" * 2, True
        elif "stdin" in row:
            case.stdin, case.status = (self.bench.project / row["stdin"]).read_text(), 0
        if self.command(line)["result_schema"] == "telos.control/v1":
            case.status = 0
        return self.sample(case)

    def sample(self, case: Case) -> float:
        timing = Timing()
        self.bench.sample(case, timing)
        return timing.best_ms


@dataclass
class Times:
    cli: list[float] = field(default_factory=list)
    mcp: list[float] = field(default_factory=list)
    rival: list[float] = field(default_factory=list)

    def cells(self) -> list[str]:
        return [f"{min(times):.1f}" if times else "" for times in (self.cli, self.mcp, self.rival)]


def measure(scale: int, rounds: int, wanted: list[str]) -> dict[str, list[str]]:
    programs, table = rivals(), {}
    with scratch() as bench, workload(bench, scale), support("mcp").Mcp(bench, "--toolsets", "all") as mcp:
        catalog = {
            command["name"]: command for command in json.loads(bench.run([TELOS, "catalog"]))["commands"]
        }
        cli, server = Client(bench, catalog), Client(bench, catalog, mcp, mcp.tools())
        if missing := catalog.keys() - {cli.command(line)["name"] for line in ROWS}:
            raise SystemExit(f"bench/commands.toml lacks {missing}")
        for line, row in ROWS.items():
            if wanted and not any(word in line for word in wanted):
                continue
            times, command = Times(), cli.command(line)
            for _ in range(rounds):
                times.cli.append(cli.time_ms(line, row))
                if command["tool"]:
                    times.mcp.append(server.time_ms(line, row))
                if "rival" in row:
                    name, *words = cli.words(row["rival"])
                    times.rival.append(cli.sample(Case(name, [programs[name], *words])))
            table[f"`{command['name']}`"] = [row.get("rival", " ").split(" ")[0], *times.cells()]
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the commands that have one of these words")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    usual, large = (measure(scale, options.rounds, options.only) for scale in (1, 10))
    print_table(
        ["Best ms", "Rival", "CLI", "MCP", "Rival", "Ten times: CLI", "MCP", "Rival"],
        [[name, *cells, *large[name][1:]] for name, cells in usual.items()],
    )
