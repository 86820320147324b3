import pytest

from support.runs import Project


@pytest.fixture
def project(repo):
    return Project(repo)
