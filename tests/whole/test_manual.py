import re

from support.box import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def test_the_readme_shows_the_demos_real_output(box):
    printed = box.telos("demo", "--summary").stdout
    for line in blocks(ROOT / "README.md", "text")[0].splitlines():
        assert line in printed


def test_the_start_page_runs_and_prints_what_it_shows(box):
    page = ROOT / "docs/start.md"
    printed = box.run(["bash", "-c", "exec 2>&1\n" + "".join(blocks(page, "sh"))]).stdout
    for line in "".join(blocks(page, "text")).splitlines():
        assert line in printed, printed
