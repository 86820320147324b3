"""Mercurial, Subversion and Jujutsu."""

from support.workplace import act, decision, reason

FILES = {"src/app.py": "print(1)\n", "src/util.py": "X = 1\n"}
UNSAVED = {"src/app.py": "print('unsaved')\n", "notes.md": "mine\n"}


def check(box, cases):
    """Each command is held for the file that it maps to, or allowed."""
    for command, lost in cases.items():
        done = box.hook(command)
        assert lost in reason(done) if lost else decision(done) == "allow", (command, done.stdout)


def test_mercurial_is_asked_what_would_go(box):
    box.write(FILES)
    box.sh("hg init && hg commit -qAm one -u fixture")
    box.write(UNSAVED)
    assert act(box, "echo own >>src/util.py") == "allow"
    check(
        box,
        {
            "hg up -C": "src/app.py",
            "cd src && hg revert --no-b app.py": "src/app.py",
            "hg purge": "notes.md",
            "hg purge -X notes.md": None,
            "hg revert -C src/util.py": None,
        },
    )


def test_subversion_is_asked_what_would_go(box):
    box.write(FILES)
    box.sh("svnadmin create ../origin && svn co -q file://$HOME/origin . && svn add -q src && svn ci -qm one")
    box.write(UNSAVED)
    assert act(box, "echo own >>src/util.py") == "allow"
    check(
        box,
        {
            "svn revert -R .": "src/app.py",
            "svn rm --force src": "src/app.py",
            "svn cleanup --remove-unversioned": "notes.md",
            "svn revert . src/util.py; svn cleanup; svn rm src": None,
        },
    )


def test_beside_git_the_working_copy_of_jujutsu_is_what_git_lacks(repo):
    repo.write(UNSAVED | {".jj/.gitignore": "/*\n"})
    check(
        repo,
        {
            "jj restore src": "src/app.py",
            "jj abandon": "notes.md",
            "jj new && jj abandon @-": "notes.md",
            "jj restore README.md; jj abandon -r xyz; jj describe -m x; jj new": None,
        },
    )
