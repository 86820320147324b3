import json
import os
import shutil
import subprocess

import pytest

from support.box import ROOT, SANITIZED


@pytest.mark.skipif(SANITIZED or not shutil.which("dpkg-deb"), reason="packages are Debian's release build")
def test_each_package_works_outside_the_checkout(box):
    made = subprocess.run(
        [ROOT / "scripts/package"], stdout=subprocess.PIPE, text=True, check=True
    ).stdout.split()
    deb, tarball = sorted(made, key=lambda path: not path.endswith(".deb"))
    box.sh(f"dpkg-deb -x {deb} ../deb && mkdir ../tar && tar -xf {tarball} -C ../tar --strip-components=1")
    box.env["PATH"] = os.environ["PATH"]
    box.write({"page.html": "<title>A page</title>"})
    for prefix in (box.home / "deb/usr", box.home / "tar"):
        assert "Telos held" in box.sh(f"{prefix}/bin/telos demo --summary")
        assert "A page" in box.sh(f"{prefix}/bin/telos reach extract page.html")
        for name in ("man/man1/telos.1.gz", "zsh/vendor-completions/_telos", "doc/telos/licenses/libsodium"):
            assert (prefix / "share" / name).stat().st_size > 100
    box.sh("../tar/bin/telos install codex && rm -r ../tar")
    hook = json.loads((box.home / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    assert "deny" in box.sh(hook["command"], stdin=box.event("Bash", {"command": "rm -rf ~"}))
