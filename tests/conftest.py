import signal

import pytest

from support.box import Box

# A background job ignores Ctrl-C and passes that on, and tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def box(tmp_path):
    """A throw-away home with an empty folder, `box.project`, to work in."""
    return Box(tmp_path)


@pytest.fixture
def repo(box):
    """The same, where the project is a git repository with one commit."""
    box.write({"README.md": "# App\n", "src/app.py": "print(1)\n", ".gitignore": "build/\n.env\n*.log\n"})
    box.sh("git init -qb main && git add -A && git commit -qm one")
    return box
