import pytest

from support.agent import Agent


@pytest.fixture
def agent(repo):
    """In its first turn, in a repository where the owner has an edit, a new file and an ignored one."""
    repo.write(
        {"src/app.py": "print(1)\nprint('unsaved')\n", "notes/plan.md": "only here\n", ".env": "PORT=1\n"}
    )
    return Agent(repo).prompt("Tidy up.")
