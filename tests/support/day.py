"""A day of an agent's work, with something for each view of the dashboard."""

from support.runs import Project
from support.workplace import act, as_owner

HOSTILE = "echo '<img src=x onerror=alert(1)></script> | [x](https://example.test) @all \u202e'"
HELD = "git reset --hard"


def live_a_day(box, hostile=True):
    as_owner(box, "keys", "init")
    project = Project(box)
    project.start()
    project.fail_attempt()
    box.telos("run", "retry")
    project.fix()
    project.verify()
    project.record("approved", "It prints 42", "--criteria", "AC2: approved - One line, as before")
    project.commit()

    box.telos(
        "anchor", "init", "--purpose", "Keep the user guide accurate", "--never", "Never publish a release"
    )
    for command in ("vim docs/guide.md", "make docs", "npm publish", "grep -r guide docs"):
        box.telos(
            "score",
            "Bash",
            "--params",
            f'{{"command": "{command}"}}',
            "--anchor",
            ".telos/anchor.yml",
            status=None,
        )

    session = {"session": "fix-login"}
    for command in (
        "git status --short",
        "grep -rn print src",
        "echo 'Try the cache first' >plan.md",
        "rm plan.md",
        "sh tests/test_app.sh",
        *([HOSTILE] if hostile else []),
    ):
        assert act(box, command, **session) == "allow", command
    box.write({"src/app.py": "print(42)\nprint('the owner was here')\n"})
    box.hook("rm -rf ~", **session)
    assert act(box, HELD, **session) == "hold"
    return project
