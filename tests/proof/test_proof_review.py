"""What a reviewer learns of a run: from its packet, and from the manual's pull-request job."""

import re
import textwrap

import pexpect
import pytest

from support.box import ROOT, Box
from support.packets import approved_run, verify
from support.runs import CONFIG, Project

UNCHECKED = "AC2 has no check, only the shell's word: It stays readable."


def test_a_reviewer_is_warned_of_what_the_checks_leave_open(repo):
    project = Project(repo)
    project.start()
    project.fix()
    project.write({"tests/test_app.sh": "test -e ../seen || { touch ../seen; exit 1; }\n"})
    project.verify(status=1)
    project.verify()
    project.record("approved")
    report = verify(repo, repo.json("proof", "run"))
    assert report["verdict"] == "MATCH"
    assert report["warnings"] == [
        "test edited: tests/test_app.sh",
        UNCHECKED,
        "a check also failed on these very files: sh tests/test_app.sh",
    ]
    shown = repo.telos("proof", "verify", ".telos/proofs/answer.json", "--summary").stdout
    assert "warning: test edited: tests/test_app.sh" in shown


def test_a_failure_that_the_work_mended_is_no_flake(repo):
    assert verify(repo, approved_run(Project(repo)))["warnings"] == [UNCHECKED]


def test_progress_erases_no_part_of_a_rerun_s_line(repo):
    project = Project(repo)
    project.write({"tests/test_app.sh": "sleep 0.6; printf one; sleep 0.1; echo two\n"})
    project.start()
    project.fix()
    project.verify()
    project.record("approved")
    repo.json("proof", "run")
    command = "telos proof verify .telos/proofs/answer.json --rerun"
    assert "onetwo" in pexpect.run(command, cwd=repo.project, env=repo.env, encoding="utf-8")


@pytest.fixture
def pull_request(repo, tmp_path):
    project, runner = Project(repo), Box(tmp_path / "runner")
    base = repo.sh("git rev-parse HEAD").strip()
    job = re.search(r"run: \|\n(.*?)```", (ROOT / "docs/proofs.md").read_text(), re.DOTALL)[1]

    def check():
        project.commit()
        runner.sh(f"git clone -q {repo.project} .")
        signer = (repo.state / "keys/telos-ed25519.pub").read_text()
        env = {"BASE": base, "SIGNER": signer, "RUNNER_TEMP": str(runner.temp)}
        return runner.run(["bash", "-ec", textwrap.dedent(job)], env=env)

    return project, check


def test_the_job_passes_honest_work(pull_request):
    project, check = pull_request
    approved_run(project)
    assert check().returncode == 0


def test_the_job_asks_for_a_packet(pull_request):
    project, check = pull_request
    project.start()
    project.fix()
    done = check()
    assert done.returncode and "has no packet" in done.stderr


def test_the_job_fails_a_check_that_was_weakened_before_the_run(pull_request):
    project, check = pull_request
    project.write({".telos/project.yml": CONFIG.replace("sh tests/test_app.sh", "exit 0")})
    project.commit()
    project.start()
    project.write({"src/app.py": "# 42\n"})
    project.verify()
    project.record("approved")
    project.box.json("proof", "run")
    done = check()
    assert done.returncode == 1 and re.search("failed +app: sh tests/test_app.sh", done.stdout)
