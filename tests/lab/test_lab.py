import json
import re

import pytest

from support.box import ROOT
from support.web import Web, reply

EXAMPLES = ROOT / "examples"
DEMOS = [
    *(f"render {name}" for name in ("dither", "pixel-sort", "harmonograph", "lights")),
    *(f"measure {name}" for name in ("histogram", "dither", "flicker", "audio", "splats", "clusters")),
    *(f"measure {name}" for name in ("curvature", "trace", "uncertainty", "frame-budget", "calibration")),
    *(f"cube {name}" for name in ("cube", "simplex", "orthoplex", "24cell")),
    *(f"foundry {name}" for name in ("route", "eval", "improve", "monitor")),
    *("causal", "embodied", "quantum", "sample", "scout"),
    *(f"forge {path.stem}" for path in sorted(EXAMPLES.glob("forge/*-*.sh"))),
]


@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_passes_its_control_and_its_packet_recomputes(box, demo):
    result = box.json("lab", *demo.split(), "--demo", "--out", "p.json")
    assert (
        any(check["check"].startswith("control") for check in result["checks"]) and result["does_not_prove"]
    )
    assert box.json("proof", "verify", "p.json")["verdict"] == "MATCH"
    packet = json.loads((box.project / "p.json").read_text())
    packet["results"][next(iter(packet["results"]))] = "edited"
    box.write({"p.json": json.dumps(packet)})
    assert "results_not_derived" in box.telos("proof", "verify", "p.json", status=1).stdout


def test_a_small_render_and_a_meter_without_criteria_prove_nothing(box):
    assert box.json("lab", "cube", "--size", "8", status=2)["verdict"] == "UNVERIFIABLE"
    result = box.json(
        "lab", "measure", "frame-budget", EXAMPLES / "lab/frames.csv", "--picture", "p.svg", status=2
    )
    assert box.json("proof", "verify", result["packet"], status=2)["verdict"] == "UNVERIFIABLE"
    assert (box.project / "p.svg").read_text().startswith("<svg")


def test_an_obstacle_between_two_samples_and_a_late_command_are_caught(box):
    log = ["lab", "embodied", EXAMPLES / "lab/drive.csv"]
    assert box.json(*log, "--radius", "0", "--obstacle", "0.2,0,0.01", status=1)["clearance"] < 0
    box.telos(*log, "--max-latency", "0.045", status=1)


def test_an_ambiguous_number_needs_its_decimal_mark(box):
    box.write({"f.csv": 'Frame ms\n"1,500"\n'})
    measure = ["lab", "measure", "frame-budget", "f.csv"]
    assert "--decimal" in box.telos(*measure, status=2).stderr
    assert box.json(*measure, "--decimal", "comma", status=2)["max_frame_ms"] == 1.5


def test_private_work_stays_local_or_goes_nowhere(box):
    route = ["lab", "foundry", "route", EXAMPLES / "lab/models.csv"]
    assert box.json(*route)["model"] == "large" and box.json(*route, "--private")["model"] == "laptop"
    assert box.json(*route, "--private", "--tokens", "9000", status=1)["model"] is None


def test_eval_waits_out_a_rate_limit_and_noise_promotes_nothing(box):
    with Web() as web:

        def answer(_):
            messages = json.loads(web.requests[-1].body)["messages"]
            number = int(re.search(r"\d+", messages[-1]["content"])[0])
            text = f"It is {2 * number}." if number > 2 or len(messages) > 1 else "No idea"
            return reply({"choices": [{"message": {"content": text}}]})

        options = [EXAMPLES / "lab/tasks.json", "--endpoint", f"{web.url}/v1"]
        web.routes["/v1/chat/completions"] = [reply("", 429, retry_after=0), answer]
        result = box.json("lab", "foundry", "eval", *options, env={"TELOS_EVAL_KEY": "hunter-two"})
        assert result["accuracy"] == pytest.approx(10 / 12) and len(web.requests) == 13
        assert web.requests[0].headers["authorization"] == "Bearer hunter-two"
        assert box.json("lab", "foundry", "improve", *options, status=1)["promoted"] is None
        web.routes["/v1/chat/completions"] = reply("", 500, retry_after=0)
        assert "nothing is graded" in box.telos("lab", "foundry", "eval", *options, status=2).stderr


def test_an_issue_is_ready_only_with_a_verified_run(repo):
    with Web() as web:
        web.routes["/repos/o/r/issues"] = reply(json.loads((EXAMPLES / "lab/issues.json").read_text()))
        repo.write({".config/telos/policy.yml": f"reach: {{bases: {{github: '{web.url}'}}}}\n"}, repo.home)
        assert [issue["score"] for issue in repo.json("lab", "scout", "--repo", "o/r")["issues"]] == [75, 0]
    repo.telos("run", "start", "--goal", "Fix #7", "--criteria", "Done [check: test -e fix]")
    ready = []
    for step in (
        "true",
        "touch fix; telos verify --changed || true; telos run note --module all --text Read; telos run record --status approved --summary Done",
    ):
        repo.sh(f"{step}; telos proof run --out ../run.json || true")
        issues = repo.json("lab", "scout", "--demo", "--proof", "../run.json")["issues"]
        ready.append([issue["number"] for issue in issues if issue["ready"]])
    assert ready == [[], [7]]


@pytest.mark.parametrize(
    ("command", "content", "said"),
    [
        ("causal --exposure a --outcome b", "a -> b -> a", "cycle"),
        ("causal --exposure a --outcome b", "graph { a -- b }", "expected a name"),
        ("causal --exposure a --outcome b", " ".join(f"n{n}" for n in range(5001)), "5000 nodes"),
        ("quantum", "X" * 65, "up to 64"),
        ("sample", '{"A": [[1, 2], [2, 4]], "b": [1, 2]}', "singular"),
        ("measure audio", "RIFF", "not a WAV"),
    ],
    ids=range(6),
)
def test_bad_input_is_named(box, command, content, said):
    box.write({"input": content})
    assert said in box.telos("lab", *command.split(), "input", status=2).stderr


@pytest.mark.parametrize(
    ("mark", "sets"),
    [
        ("latent", []),
        ("latent=true", []),
        ("latent = false", [["z"]]),
        ('latent="False", label=latent', [["z"]]),
    ],
)
def test_a_denied_mark_does_not_count(box, mark, sets):
    box.write({"g.dot": f"digraph {{ z [{mark}]; x [exposure]; y [outcome]; z -> x -> y; z -> y }}"})
    assert box.json("lab", "causal", "g.dot", status=None)["minimal_sets"] == sets


def test_a_picture_of_nothing_replaces_no_file(box):
    box.write({"t.csv": "timestamp_ms,actor,kind\n1,a,b\n", "p.svg": "mine"})
    assert (
        "too little" in box.telos("lab", "measure", "trace", "t.csv", "--picture", "p.svg", status=2).stderr
    )
    assert (box.project / "p.svg").read_text() == "mine"


def test_events_of_one_moment_keep_their_order(box):
    box.write({"t.csv": "timestamp_ms,actor,kind\n" + "1,a,x\n" * 40 + "1,b,x\n" * 40})
    assert box.json("lab", "measure", "trace", "t.csv", status=2)["handoff_count"] == 1


def test_a_no_break_space_is_not_part_of_a_nodes_name(box):
    box.write({"g.dag": "x [exposure]; y [outcome]; z -> x -> y; z\u00a0-> y"})
    assert box.json("lab", "causal", "g.dag", status=None)["minimal_sets"] == [["z"]]
