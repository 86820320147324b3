"""A small project with a frozen spec, and the steps of a run in it."""

CONFIG = """\
modules:
  - name: app
    paths: ["src/**", "tests/**"]
    verify: ["sh tests/test_app.sh"]
  - name: docs
    paths: ["docs/**"]
    verify: []
risks:
  - id: no-debugger
    when: ["**"]
    check: "grep -rl debugger src notes.txt"
    fail_when: found
scopes: [ios, web]
"""
SPEC_PATH = ".telos/specs/answer/SPEC.md"
SPEC = """\
# Spec: The answer

Status: `frozen`

## 1. Goal

The app gives the answer.

## 4. Test Strategy

Test strategy: TDD

## 5. Expected Change Surface

- allowed:
  - `src/**`
  - `tests/` and `docs/`, as needed
- excluded: `src/vendor/**`
- dependency/API/schema changes: none

## 7. Acceptance Criteria

- [ ] AC1: It prints 42. [check: `grep -q 42 src/app.py`]
- [ ] AC2: It stays readable.

## 9. Open Questions

None.
"""
REJECTION = "AC1 | prints 41 | its check | Stage1: yes"


class Project:
    def __init__(self, box):
        self.box = box
        self.write = box.write
        box.write(
            {
                ".telos/project.yml": CONFIG,
                SPEC_PATH: SPEC,
                "tests/test_app.sh": "grep print src/app.py\n",
                "notes.txt": "",
            }
        )
        self.commit()

    def commit(self):
        self.box.sh(
            "git add -A -- . ':!.telos/runs' ':!.telos/evals' ':!.telos/active' && git commit -qm work"
        )

    def read(self, path):
        return (self.box.project / path).read_text()

    def start(self, *args, **options):
        return self.box.json("run", "start", "--spec", "answer", *args, **options)

    def fix(self):
        self.write({"src/app.py": "print(42)\n"})

    def verify(self, *args, **options):
        return self.box.json("verify", "--changed", *args, **options)

    def record(self, verdict, summary="Done", *args, **options):
        return self.box.json("run", "record", "--status", verdict, "--summary", summary, *args, **options)

    def status(self):
        return self.box.json("run", "status", "--spec", "answer")

    def refused(self, *args, **options):
        return self.box.telos(*args, status=1, **options).stderr

    def approval_refused(self, *args):
        return self.refused("run", "record", "--status", "approved", "--summary", "Done", *args)

    def fail_attempt(self):
        self.verify(status=1)
        return self.record("rejected", REJECTION)
