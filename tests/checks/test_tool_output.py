"""The reader of test output, as ci-triage shows it.

Each file of output/ is what a tool printed for a small shop project, with the project's folder renamed. Its name
gives the tool and the outcome. They are of pytest 9.2, Python 3.11, Ruff 0.17, mypy 2.5, Jest 30, Vitest 3.2, Node 20
and 24, TypeScript 7, Go 1.26, Cargo 1.95, Surefire 3.2, CTest 3.25, GCC 12 and Clang 19, among others.
"""

import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("output")
SHOP = "/home/dev/shop/"

PYTEST = [
    ("test_till", "tests/test_cart.py", 27, "RuntimeError: no till"),
    ("test_total", "tests/test_cart.py", 12, "assert 4 == 3"),
    ("test_range[a - b]", "tests/test_cart.py", 17, "AssertionError: the range was not split - at all"),
    ("TestFirst::test_empty", "tests/test_cart.py", 22, "IndexError: list index out of range"),
]
GO = [
    ("TestTotal", "cart_test.go", 10, "got 4, want 3"),
    ("TestTable/two_items", "cart_test.go", 16, "no such item"),
    ("TestEmpty", "cart_test.go", 23, "panic: runtime error: index out of range"),
]


def javascript(suite, file, message):
    return [
        (f"{suite}adds prices", file, 7, message),
        (f"{suite}takes the first", file, 10, "Cannot read properties"),
    ]


FAILURES = {
    "pytest-failed pytest-failed-colour pytest-failed-short": PYTEST,
    "pytest-failed-bare": [
        (test, file, None, message[:20]) for test, file, _, message in [*PYTEST[1:], PYTEST[0]]
    ],
    "pytest-failed-import": [(None, "tests/broken.py", 1, "No module named 'absent'")],
    "unittest-failed": [
        ("test_empty (check_cart.Cart.test_empty)", "check_cart.py", 15, "IndexError: list index"),
        ("test_total (check_cart.Cart.test_total)", "check_cart.py", 12, "AssertionError: 4 != 3"),
    ],
    "ruff-failed ruff-failed-colour ruff-failed-concise": [
        (None, "bad.py", 1, "F401"),
        (None, "bad.py", 5, "Undefined name `nope`"),
    ],
    "ruff-failed-format": [(None, "ugly.py", 1, "reformatted")],
    "mypy-failed": [(None, "bad.py", 5, "not defined"), (None, "bad.py", 6, "Incompatible return")],
    "jest-failed jest-failed-colour": javascript("cart › ", "cart.test.js", "Expected: 3 Received: 4"),  # noqa: RUF001
    "vitest-failed vitest-failed-colour": javascript("cart > ", "cart.test.js", "expected 4 to be 3"),
    "jest-failed-import vitest-failed-import": [
        (None, "broken.test.js", 1, "Cannot find module './absent.js'")
    ],
    "mocha-failed mocha-failed-colour": javascript("cart ", "cart.spec.js", "4 !== 3"),
    "node-failed node-failed-colour node-failed-20 node-failed-tap": javascript(
        "", "cart.check.js", "4 !== 3"
    ),
    "tsc-failed tsc-failed-colour": [
        (None, "cart.ts", 1, "TS2322"),
        (None, "cart.ts", 2, "Cannot find name"),
    ],
    "eslint-failed-colour": [(None, "bad.js", 1, "Unexpected var")],
    "go-failed go-failed-verbose go-failed-json": GO,
    "go-failed-build go-failed-build-json": [(None, "util/util.go", 3, "undefined: nope")],
    "cargo-failed cargo-failed-colour": [
        ("tests::parses", "", None, "no price"),
        ("tests::adds", "src/lib.rs", 12, "left: 4 right: 3"),
    ],
    "cargo-failed-build cargo-failed-build-colour": [(None, "src/lib.rs", 20, "mismatched types")],
    "maven-failed maven-failed-colour": [
        ("shop.CartTest.adds", "CartTest.java", 9, "expected: <3> but was: <4>"),
        ("shop.CartTest.empty", "CartTest.java", 13, "Index 0 out of bounds"),
    ],
    "maven-failed-build javac-failed": [(None, "src/main/java/shop/Bad.java", 1, "cannot find symbol")],
    "ctest-failed": [("total", "total.c", 5, "Assertion `1 + 2 == 4' failed")],
    "ctest-failed-colour": [("total", "", None, "Subprocess aborted")],
    "gtest-failed-colour": [("Cart.Adds", "cart.cc", 7, "Expected equality")],
    "gcc-failed gcc-failed-colour clang-failed-colour": [(None, "bad.c", 4, "undeclared")],
    "gcc-failed-link": [(None, "", None, "undefined reference to `f'")],
}


def sample(name):
    return (SAMPLES / f"{name}.txt").read_bytes().decode()


def triage(box, logs):
    box.write(
        {"in.json": json.dumps({"cases": [{"id": name, "log_text": text} for name, text in logs.items()]})}
    )
    return {case["id"]: case for case in box.json("ci-triage", "--input", "in.json", status=None)["cases"]}


def test_each_failure_has_its_test_place_and_message(box):
    wanted = {name: failures for names, failures in FAILURES.items() for name in names.split()}
    assert set(wanted) == {path.stem for path in SAMPLES.glob("*-failed*")}
    for name, case in triage(box, {name: sample(name) for name in wanted}).items():
        found = [
            (f.get("test"), f.get("file", "").removeprefix(SHOP), f.get("line")) for f in case["failures"]
        ]
        assert (name, case["verdict"], found) == (name, "DRIFT", [failure[:3] for failure in wanted[name]])
        for failure, (*_, message) in zip(case["failures"], wanted[name], strict=True):
            assert message in failure["message"], name


@pytest.mark.parametrize(
    ("name", "ending"), [("passed", ("MATCH", "passed")), ("none", ("UNVERIFIABLE", "none_ran"))]
)
def test_a_log_without_a_failure(box, name, ending):
    logs = {path.stem: sample(path.stem) for path in SAMPLES.glob(f"*-{name}*")}
    found = {name: (case["verdict"], case["kind"]) for name, case in triage(box, logs).items()}
    assert len(logs) > 15 and found == dict.fromkeys(logs, ending)


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ("Done in 2.1s with 0 errors\nWrote build/errors.html\n", "MATCH"),
        ("make: *** [Makefile:2: check] Error 2\n", "DRIFT"),
        ("Segmentation fault (core dumped)\n", "DRIFT"),
        ("Coverage failure: total of 70 is less than fail-under=90\n", "UNVERIFIABLE"),
        ("Traceback (most recent call last):\nKeyError: 'a'\n", "UNVERIFIABLE"),
        ("\nrunning 4 tests\n", "UNVERIFIABLE"),
    ],
)
def test_what_follows_a_pass_can_undo_it(box, after, verdict):
    assert triage(box, {"log": sample("pytest-passed") + after})["log"]["verdict"] == verdict


def test_errors_that_passing_tests_print_are_no_failures(box):
    printed = "\nerror: no such user\nbad.c:1:1: error: as the test expects\nPermission denied\n"
    assert (
        triage(box, {"log": sample("pytest-passed").replace("\n\n", printed, 1)})["log"]["verdict"] == "MATCH"
    )


def test_parallel_go_tests_keep_their_own_lines(box):
    lines = [
        "=== RUN   TestA",
        "=== RUN   TestB",
        "=== CONT  TestA",
        "    a_test.go:5: mine",
        "=== NAME  TestB",
    ]
    lines += ["    a_test.go:9: of another", "--- FAIL: TestA (0.00s)", "--- PASS: TestB (0.00s)"]
    (failure,) = triage(box, {"log": "\n".join(lines)})["log"]["failures"]
    assert (failure["line"], failure["message"]) == (5, "mine")
