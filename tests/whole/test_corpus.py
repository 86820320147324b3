import pytest

from support.box import BUILD, ROOT, SANITIZED


@pytest.mark.skipif(not SANITIZED, reason="only that build has the targets")
@pytest.mark.parametrize("corpus", sorted((ROOT / "tests/fuzz/corpus").iterdir()), ids=lambda path: path.name)
def test_the_fuzzers_seeds_and_findings(repo, corpus):
    done = repo.run([BUILD / "tests/fuzz/fuzz", *corpus.iterdir()], env={"TELOS_FUZZ": corpus.name})
    assert done.returncode == 0, done.stderr
