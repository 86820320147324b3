"""The fetcher of training data, against repositories on disk that stand in for GitHub's."""

import gzip
import importlib.util
import json

import pytest

from support.box import ROOT


@pytest.fixture
def fetcher(box, monkeypatch):
    spec = importlib.util.spec_from_file_location("training_data", ROOT / "bench/training_data.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    only_disk = '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n'
    box.write({"git.cfg": f'{only_disk}[url "file://{box.project}/"]\ninsteadOf = https://github.com/\n'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(box.project / "git.cfg"))
    return module


def commit(box, repository, files, message="Add"):
    box.write({f"{repository}/{name}": text for name, text in files.items()})
    git = "git -c user.name=a -c user.email=a@a.test"
    box.sh(f"cd {repository} && {git} init -q -b main && {git} add -A && {git} commit -qm '{message}'")
    return repository, "main"


def test_the_lists_name_what_the_docs_count(fetcher):
    counts = {"wcxb": 410, "logdx": 18, "logchunks": 411, "mypy": 120, "redis": 94}
    assert {name: len(set(fetcher.listed(name))) for name in counts} == counts


def test_pages_and_their_references(box, fetcher):
    truth = {
        "url": "u",
        "ground_truth": {"main_content": "text"},
        "_internal": {"page_type": {"primary": "forum"}},
    }
    (box.project / "o/wcxb/dev/html").mkdir(parents=True)
    (box.project / "o/wcxb/dev/html/7.html.gz").write_bytes(gzip.compress(b"<p>text"))
    fetcher.WCXB = commit(box, "o/wcxb", {"dev/ground-truth/7.json": json.dumps(truth)})
    fetcher.listed = lambda _: ["7"]
    fetcher.extraction(box.project / "out")
    written = json.loads(gzip.decompress((box.project / "out/ground-truth.json.gz").read_bytes()))
    assert written == {"7": {"url": "u", "page_type": "forum", "main_content": "text"}}


def test_logs_and_the_lines_of_their_marked_text(box, fetcher):
    case = dict.fromkeys(
        ["cases/dev/7/raw.log", "cases/dev/7/case.json", "cases/dev/7/ground_truth.json"], "{}"
    )
    marked = "<InputPath>C/o@r/failed/7.log</InputPath>\n<Output>a &lt; b\x1b[0m\nfails</Output>"
    logs = {
        "tool/samples/C/o@r/failed/7.log": "start\n\x1b[31ma < b\r\n\n  fails\nend\n",
        "tool/example-sets/BuildFailureReason/C/o@r.xml": marked,
    }
    fetcher.LOGDX, fetcher.LOGCHUNKS = commit(box, "o/dx", case), commit(box, "o/chunks", logs)
    fetcher.listed = lambda _: ["7"]
    fetcher.triage(box.project / "out")
    label = json.loads(gzip.decompress((box.project / "out/logchunks/labels.jsonl.gz").read_bytes()))
    assert (label["repo"], label["line_ranges"]) == ("o/r", [[2, 4]])
    assert (box.project / "out/logdx/7/raw.log.gz").exists()


def test_fixes_and_the_released_tree(box, fetcher):
    commit(box, "o/r", {"a.c": "old", "notes": "old"})
    box.sh("git -C o/r tag v1")
    commit(box, "o/r", {"a.c": "new", "notes": "new"}, "Fix a leak (#12)\n\nCo-authored-by: a")
    fetcher.PROJECTS = {"r": ("o/r", "v1", r".*\.c")}
    fetcher.listed = lambda _: [fetcher.fix_id("Fix a leak")]
    fetcher.context(box.project / "out")
    assert json.loads((box.project / "out/r.jsonl").read_text()) == {"query": "Fix a leak", "files": ["a.c"]}
    assert (box.project / "out/r/a.c").read_text() == "old"
