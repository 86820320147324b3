import tomllib

import pytest

from support.box import ROOT


def test_the_reference_page_is_current(box):
    page = box.telos("catalog", "--markdown", "--summary").stdout
    assert page == (ROOT / "docs/reference.md").read_text(), "run: telos catalog --markdown --summary"


def test_every_command_has_help(box):
    for row in box.json("catalog")["commands"]:
        assert row["example"] in box.telos(*row["name"].split(), "--help").stdout


COMPLETIONS = [
    ("telos recei", {"receipts"}),
    ("telos receipts ve", {"verify"}),
    ("telos log --dec", {"--decision"}),
    ("telos log --decision ", {"allow", "deny", "hold"}),
    ("telos completion ", {"bash", "fish", "zsh"}),
]

# zsh completes only in its line editor, so the script's calls of that are stood in for.
DRIVERS = {
    "bash": """source <(telos completion bash); read -ra COMP_WORDS <<<"$LINE_"; [[ $LINE_ == *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _telos; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """compdef() { :; }; compadd() { print -l -- ${(P)2}; }; source <(telos completion zsh)
        words=("${(@s: :)LINE_}"); CURRENT=$#words; _telos""",
    "fish": 'telos completion fish | source; complete -C "$LINE_"',
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_completion(box, shell):
    for line, expected in COMPLETIONS:
        done = box.run([shell, "-c", DRIVERS[shell]], env={"LINE_": line})
        assert set(done.stdout.split()) == expected, (line, done.stderr)


def test_every_command_has_a_line_in_the_benchmark(box):
    lines = tomllib.loads((ROOT / "bench/commands.toml").read_text())
    for command in box.json("catalog")["commands"]:
        assert any(f"{line} ".startswith(f"{command['name']} ") for line in lines), command["name"]
