import pytest

from support.box import BUILD, ROOT, SANITIZED, TOOLS


@pytest.mark.skipif(not SANITIZED, reason="only that build has the targets")
@pytest.mark.parametrize("corpus", sorted((ROOT / "tests/fuzz/corpus").iterdir()), ids=lambda path: path.name)
def test_the_fuzzers_seeds_and_findings(repo, corpus):
    env = {"TELOS_FUZZ": corpus.name, "TELOS_MODEL_DIR": str(TOOLS / "model")}
    done = repo.run([BUILD / "tests/fuzz/fuzz", *corpus.iterdir()], env=env)
    assert done.returncode == 0, done.stderr
