"""Runs as an agent has them, over MCP."""

import json
import os

from support.mcp import Mcp
from support.runs import REJECTION


def use(mcp, tool, **arguments):
    result = mcp.call(f"telos_{tool}", **arguments)
    assert not result.get("isError"), result
    return result["structuredContent"]


def refusal(mcp, tool, **arguments):
    result = mcp.call(f"telos_{tool}", **arguments)
    assert result["isError"], result
    return result["content"][0]["text"]


def test_the_default_tools_carry_a_whole_run(project, box):
    with Mcp(box) as mcp:
        ours = [
            tool
            for name, tool in mcp.tools().items()
            if name.startswith(("telos_run_", "telos_verify_changes"))
        ]
        assert len(ours) <= 8 and len(json.dumps(ours, separators=(",", ":"))) <= 4800
        use(mcp, "run_start", spec="answer")
        assert use(mcp, "verify_changes")["verdict"] == "DRIFT"
        assert "check-failed" in refusal(mcp, "run_record", status="approved", summary="Done")
        use(mcp, "run_record", status="rejected", summary=REJECTION)
        use(mcp, "run_retry")
        project.fix()
        seen = use(mcp, "verify_changes")["evidence"]
        use(mcp, "run_note", text="Read it", evidence=[seen])
        assert use(mcp, "run_status")["objections"] == []
        state = use(
            mcp, "run_record", status="approved", summary="Done", criteria=["AC2: approved - one line"]
        )
    assert (state["criteria"][1]["by"], state["criteria"][1]["evidence"]) == ("agent", "one line")


def test_a_models_arguments_only_narrow(project, box):
    with Mcp(box, "--toolsets", "all") as mcp, Mcp(box) as neighbour:
        assert "telos_run_extend" not in mcp.tools()
        assert "needs the owner" in refusal(mcp, "run_start", spec="answer", max_iterations=50)
        assert "fresh" in refusal(mcp, "run_start", spec="answer", fresh=True)
        use(mcp, "run_start", goal="Look", criteria=["Seen"], mode="analyze_only")
        assert "analyze_only run" in refusal(mcp, "run_start", spec="answer")
        assert "needs the owner" in refusal(mcp, "run_supersede", summary="out")
        assert "outside the project" in refusal(mcp, "spec_check", spec="../../elsewhere.md")
        use(neighbour, "run_start", spec="answer")
        assert use(mcp, "run_status")["mode"] == "analyze_only"


def test_the_workflow_prompt_holds_the_request_and_names_real_tools(box):
    with Mcp(box) as mcp:
        prompt = mcp.result(
            "prompts/get", name="telos_workflow", arguments={"original_request": "Fix it", "mode": "fix_only"}
        )
        text = prompt["messages"][0]["content"]["text"]
        named = {word for word in text.split("`") if word.startswith("telos_") and word != "telos_"}
        assert text.endswith("Fix it\n") and len(named) >= 6 and named <= set(mcp.tools())


def checked(box, command, **options):
    with Mcp(box, **options) as mcp:
        use(mcp, "run_start", goal="Try", criteria=[f"It works [check: `{command}`]"], mode="plan_only")
        result = mcp.call("telos_verify_changes")["structuredContent"]
        return result["verdict"], result["checks"][0]


def test_a_check_passes_the_gate(project, box):
    project.write({"README.md": "unsaved\n"})
    verdict, check = checked(box, "git reset --hard")
    assert verdict == "UNVERIFIABLE" and "loss.unsaved" in check["detail"]
    assert project.read("README.md") == "unsaved\n"


def test_a_check_that_the_sandbox_stopped_is_unverifiable(project, box):
    project.write({"tests/out.sh": "touch ~/outside\n"})
    verdict, check = checked(box, "sh tests/out.sh")
    assert verdict == "UNVERIFIABLE" and "sandbox stopped" in check["detail"]
    assert not (box.home / "outside").exists()


def test_a_check_has_its_own_network_and_no_secret_variables(project, box):
    network = os.readlink("/proc/self/ns/net")
    command = f'test -z "$API_TOKEN" && readlink /proc/self/ns/net | grep -vF "{network}"'
    verdict, check = checked(box, command, env={"API_TOKEN": "fixture"})
    assert (verdict, check["sandboxed"]) == ("MATCH", True)
