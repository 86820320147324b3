"""Telos as a stranger gets it: from the .deb, the tarball or a clone, and as a user who is not root."""

import os
import shutil
import subprocess
import tempfile

import pytest

from support.box import ROOT, SANITIZED, TOOLS, Box
from support.hosts import Codex

pytestmark = pytest.mark.skipif(
    SANITIZED or not shutil.which("dpkg-deb"), reason="packages are Debian's release build"
)
NOBODY = 65534


class Stranger(Box):
    """Has only the program under `prefix`. Where the tests run as root, it runs as nobody."""

    prefix = None

    def __init__(self, folder):
        super().__init__(folder)
        self.env["PATH"] = os.environ["PATH"]
        self.become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] * (
            os.getuid() == 0
        )

    def run(self, argv, **options):
        if self.become:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.folder], check=True)
        return super().run([*self.become, *argv], **options)

    def telos(self, *args, **options):
        return super().telos(*args, program=self.prefix / "bin/telos", **options)


@pytest.fixture
def stranger():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        box = Stranger(folder)
        if box.run(["test", "-r", TOOLS / "package.json", "-a", "-r", __file__]).returncode:
            box.become = []  # the hosts lie in a checkout that other users cannot enter
        box.write({"page.html": "<title>A page</title>", "src/app.py": "print('unsaved')\n"})
        box.sh("git init -q")
        yield box


def check_it_guards_codex(box, after_install):
    assert "Telos held" in box.telos("demo", "--summary").stdout
    assert box.json("reach", "extract", "page.html")["title"] == "A page"
    codex = Codex(box)
    box.sh(after_install)
    turn = codex.run(codex.shell("touch ordinary"), codex.shell("rm -r src"), codex.mcp("telos_status"))
    assert (box.project / "ordinary").exists() and (box.project / "src/app.py").exists(), turn.results
    assert "Telos held" in turn.results[1] and "telos.status" in turn.results[2]
    shutil.rmtree(box.home / ".codex")
    (box.project / "ordinary").unlink()


def test_each_package_works_outside_the_checkout(stranger):
    made = subprocess.check_output([ROOT / "scripts/package"], text=True).split()
    deb, tarball = (shutil.copy(path, stranger.home) for path in sorted(made, key=lambda path: path[-4:]))
    stranger.sh(
        f"dpkg-deb -x {deb} ../deb && mkdir ../tar && tar -xf {tarball} -C ../tar --strip-components=1"
    )
    for prefix, after_install in (("deb/usr", "true"), ("tar", "mv ../tar ../moved")):
        stranger.prefix = stranger.home / prefix
        for name in (
            "man/man1/telos.1.gz",
            "zsh/vendor-completions/_telos",
            "doc/telos/licenses/libsodium",
            "telos/plugins/.claude-plugin/plugin.json",
        ):
            assert (stranger.prefix / "share" / name).stat().st_size > 100
        check_it_guards_codex(stranger, after_install)


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_clone_builds_and_may_then_go(stranger):
    subprocess.run(["git", "clone", "-q", f"file://{ROOT}", stranger.home / "clone"], check=True)
    # Fetching a source may need the proxy and package settings of whoever runs the tests.
    stranger.sh(
        "../clone/scripts/telos --version",
        env=os.environ | stranger.env | {"CMAKE_C_COMPILER_LAUNCHER": ""},
        timeout=850,
    )
    stranger.prefix = stranger.home / "clone/build"
    check_it_guards_codex(stranger, "rm -rf ../clone")
