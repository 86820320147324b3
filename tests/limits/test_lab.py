import json
import struct
import time

import pytest

from support.limits import GIB, MIB, both_sides, capped, release_only, write_sparse
from support.web import Web, reply

pytestmark = release_only
slow = pytest.mark.slow
CAUSAL = "causal --exposure a --outcome b"
LIGHT = {"x": 0, "y": 0, "radius": 0.05}


def names(prefix, count):
    return "{" + " ".join(f"{prefix}{n}" for n in range(count)) + "}"


def identity(size):
    return {"A": [[int(i == j) for j in range(size)] for i in range(size)], "b": [1] * size}


def lights(count):
    return {"grid": {"columns": 50, "rows": 50, "slices": 40}, "lights": [LIGHT] * count}


def case(name, limit, command, content, refusal):
    return pytest.param(limit, command, content, refusal, id=name)


@pytest.mark.parametrize(
    ("limit", "command", "content", "refusal"),
    [
        case("json", 32 * MIB, "measure frame-budget", lambda size: "[1]".ljust(size), "more than 32 MiB"),
        case("rows", 4_000_000, "measure frame-budget", lambda n: "frame_ms\n" + "1\n" * n, "4000000 rows"),
        case("graph file", 16 * MIB, CAUSAL, lambda size: "a -> b".ljust(size), "16 MiB"),
        case("nodes", 5000, CAUSAL, lambda n: f"a -> b {names('n', n - 2)}", "5000 nodes"),
        case("hidden nodes", 5000, CAUSAL, lambda n: "a <-> b " * (n - 2), "5000 nodes"),
        case(
            "edges",
            200_000,
            CAUSAL,
            lambda n: f"{names('p', 400)} -> {names('q', 499)} " + "a -> b " * (n - 400 * 499),
            "200000 edges",
        ),
        case("braces", 16, CAUSAL, lambda depth: "{" * depth + "a -> b" + "}" * depth, "16 levels"),
        case("qubits", 64, "quantum", lambda n: "Z" * n, "up to 64"),
        case("stabilizers", 256, "quantum", lambda n: "ZZ\n" * n, "at most 256 lines"),
        case("unknowns", 200, "sample --steps 100", identity, "at most 200 rows"),
        case("samples", 1_000_000, "render harmonograph", lambda n: {"samples": n}, "2 to 1000000"),
        case("grid", 64, "render lights", lambda n: {"grid": {"rows": n}, "lights": [LIGHT]}, "1 to 64"),
        case("lights", 10_000, "render lights", lights, "a billion"),
        case(
            "clusters",
            50_000,
            "measure clusters --bins 200",
            lambda n: "x,y,radius\n" + "0,0,0.05\n" * n,
            "two billion",
        ),
        case(
            "models",
            10_000,
            "foundry route",
            lambda count: (
                "name,where,price,context,quality\n" + "".join(f"m{n},local,1,1,1\n" for n in range(count))
            ),
            "10000 models",
        ),
    ],
)
def test_an_input(box, limit, command, content, refusal):
    def attempt(size):
        made = content(size)
        box.write({"input": made if isinstance(made, str) else json.dumps(made)})
        return capped(box, "lab", *command.split(), "input")

    both_sides(limit, attempt, refusal)


@pytest.mark.parametrize(
    ("limit", "options", "refusal"), [(GIB, [], "1 GiB"), (128 * MIB, ["--out", "p.json"], "128 MiB")]
)
def test_the_size_of_a_file(box, limit, options, refusal):
    sound = b"RIFF....WAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 16000, 2, 16) + b"data\x40\0\0\0"

    def attempt(size):
        wave = write_sparse(box.project / "a.wav", size, sound)
        return capped(box, "lab", "measure", "audio", wave, *options, memory=2 * GIB)

    both_sides(limit, attempt, refusal)


@slow
def test_the_work_of_a_chain(box):
    box.write({"s.json": json.dumps(identity(200))})
    both_sides(
        100_000, lambda steps: capped(box, "lab", "sample", "s.json", "--steps", steps), "four billion"
    )


def shor_code(side):
    """Its distance is its side."""
    size = side * side
    pairs = ["I" * at + "ZZ" for at in range(size) if at % side < side - 1]
    blocks = ["I" * side * block + "X" * 2 * side for block in range(side - 1)]
    return "\n".join(line.ljust(size, "I") for line in pairs + blocks)


def test_a_distance_past_the_errors_that_are_tried_is_a_lower_bound(box):
    box.write({"7": shor_code(7), "8": shor_code(8)})
    assert capped(box, "lab", "quantum", "7")["distance"] == 7
    past = capped(box, "lab", "quantum", "8")
    assert (past["distance"], past["distance_at_least"]) == (None, 8)


@pytest.fixture
def model(box):
    """Asks a mock, which takes `seconds` over each answer."""

    def ask(command, tasks=2, candidates=0, seconds=0):
        def answer(_):
            time.sleep(seconds)
            return reply({"choices": [{"message": {"content": "yes"}}]})

        web.routes["/chat/completions"] = answer
        given = {
            "tasks": [{"prompt": "?", "expect": "yes"}] * tasks,
            "candidates": ["Be brief."] * candidates,
        }
        box.write({"t.json": json.dumps(given)})
        return capped(box, "lab", "foundry", command, "t.json", "--endpoint", web.url, timeout=400)

    with Web() as web:
        yield ask


def test_candidates(model):
    both_sides(16, lambda count: model("improve", candidates=count), "at most 16 candidates")


@slow
def test_requests(model):
    both_sides(10_000, lambda count: model("eval", tasks=count), "10000 requests")


@slow
@pytest.mark.timeout(500)
def test_the_time_for_an_answer(model):
    assert model("eval", tasks=1, seconds=40)["accuracy"] == 1
    assert "did not finish in time" in model("eval", tasks=1, seconds=305)
