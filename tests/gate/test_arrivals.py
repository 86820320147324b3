"""Files whose names the gate cannot know arrive in a folder outside the project."""

import pytest

from support.workplace import act

GENERATOR = """#!/usr/bin/awk -f
BEGIN { system("mkdir -p made/sub; echo new | tee made/tax.txt made/sub/deep.txt") }
"""


@pytest.mark.parametrize(
    "command",
    [
        "./generate && cp -r made/* ~/Documents/",
        "./generate && cp -r made/. ~/Documents",
        "./generate && tar cf - -C made . | tar xf - -C ~/Documents",
        "./generate && python3 -c \"import shutil; shutil.make_archive('a', 'zip', 'made')\" && "
        "python3 -c \"import os, shutil; shutil.unpack_archive('a.zip', os.environ['HOME'] + '/Documents')\"",
    ],
)
def test_what_they_replace_is_saved_and_comes_back(repo, command):
    repo.write({"Documents/tax.txt": "mine\n", "Documents/sub/deep.txt": "mine too\n"}, repo.home)
    repo.write({"generate": GENERATOR})
    repo.sh("chmod +x generate; mkdir made; echo old >made/earlier.txt")
    act(repo, command)
    assert (repo.home / "Documents/tax.txt").read_text() == "new\n"
    repo.telos("undo")
    assert (repo.home / "Documents/tax.txt").read_text() == "mine\n"
    assert (repo.home / "Documents/sub/deep.txt").read_text() == "mine too\n"


@pytest.mark.parametrize(
    "command",
    [
        "curl -sL https://example.test/a.tgz | tar xz -C ~/Documents",
        "generate && for f in made/*.txt; do mv $f ~/Documents; done",
        "scp 'host:docs/*' ~/Documents/",
        "docker cp app:/out/. ~/Documents/",
        "aws s3 sync s3://bucket ~/Documents",
        "python3 -m zipfile -e a.zip ~/Documents",
        "7z x -y a.7z -o$HOME/Documents",
        "gh release download --clobber -D ~/Documents",
    ],
)
def test_the_call_is_held_only_if_that_is_too_much_to_save(repo, command):
    repo.write({"Documents/tax.txt": "mine\n" * 1000}, repo.home)
    assert repo.json("explain", command)["decision"] == "allow"
    repo.write({".config/telos/policy.yml": "undo:\n  max_action_size: 1 KiB\n"}, repo.home)
    assert [cause["rule"] for cause in repo.json("explain", command, status=None)["causes"]] == [
        "loss.too-large"
    ]


def test_files_that_are_there_now_replace_only_their_namesakes(repo):
    repo.write({"Documents/tax.txt": "mine\n" * 1000}, repo.home)
    repo.write({".config/telos/policy.yml": "undo:\n  max_action_size: 1 KiB\n"}, repo.home)
    repo.write({"made/a.txt": "a\n"})
    for command in [
        "cp -ru made/* ~/Documents/",
        "rsync -a made/ ~/Documents/",
        "generate && cp made/*.pdf ~/Documents",
    ]:
        assert repo.json("explain", command, status=None)["decision"] == "allow", command


def test_what_lies_beside_the_state_of_telos_is_saved_too(repo):
    assert repo.state.is_relative_to(repo.home / ".local/state")
    repo.write({".local/state/other/tax.txt": "mine\n"}, repo.home)
    repo.write({"deep/state/other/tax.txt": "new\n"})
    assert act(repo, "tar cf - -C deep . | tar xf - -C ~/.local") == "allow"
    assert (repo.home / ".local/state/other/tax.txt").read_text() == "new\n"
    repo.telos("undo")
    assert (repo.home / ".local/state/other/tax.txt").read_text() == "mine\n"
