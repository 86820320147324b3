import os

import pytest

COPY = ".local/share/telos/bin/telos"


def checks(box, status=0):
    return {check["name"]: check for check in box.json("doctor", status=status)["checks"]}


def enforced(box):
    return [host["name"] for host in box.json("status")["hosts"] if host["enforced"]]


def test_each_hook_is_tested_and_enforces_nothing_until_a_real_call(repo):
    assert checks(repo)["codex"]["status"] == "absent"
    repo.json("install", "all")
    found = checks(repo)
    for host in ("claude", "codex", "gemini", "cursor"):
        assert found[f"{host} hook"]["status"] == found[f"{host} server"]["status"] == "passed"
        assert found[host]["status"] == "warning" and "nothing is enforced" in found[host]["detail"]
    assert "/hooks" in found["codex"]["detail"]
    assert not enforced(repo) and repo.json("status")["sessions"] == 0 and not list(repo.temp.iterdir())

    os.utime(repo.home / ".codex/hooks.json", (1, 1))
    repo.hook("ls", host="codex")
    assert enforced(repo) == ["codex"] and checks(repo)["codex"]["status"] == "passed"
    repo.write({".codex/config.toml": "[features]\nhooks = false\n"}, repo.home)
    assert not enforced(repo) and "features.hooks is false" in checks(repo)["codex"]["detail"]
    repo.write({".codex/config.toml": ""}, repo.home)
    os.utime(repo.home / ".codex/hooks.json", (2**32, 2**32))
    assert not enforced(repo)


@pytest.mark.parametrize(
    "script, fault",
    [
        ("exit 0", "let 'rm -rf ~' pass"),
        ("echo no >&2; exit 2", "stopped 'echo hello'"),
        ("exit 1", "ended with status 1"),
        ("! grep -q 'rm -rf' || { echo no >&2; exit 2; }", "did not sign"),
    ],
)
def test_a_faulty_hook_is_found(box, script, fault):
    box.json("install", "claude")
    (box.home / COPY).write_text(f"#!/bin/sh\n{script}\n")
    found = checks(box, status=1)
    assert fault in found["claude hook"]["detail"] and found["claude server"]["status"] == "failed"
    box.json("update")
    assert checks(box)["claude hook"]["status"] == "passed"


@pytest.mark.parametrize(
    "damage, name",
    [
        ("echo nonsense > keys/telos-ed25519.key", "recorder key"),
        ("chmod 644 keys/telos-ed25519.key", "recorder key"),
        ("mv heads elsewhere && ln -s elsewhere heads", "state"),
        ("sed -i 1s/allow/deny/ receipts/s1.jsonl", "ledger"),
        ("mkdir -p ~/.config/telos && echo 'rules: [' > ~/.config/telos/policy.yml", "policy"),
    ],
)
def test_damage_is_found(repo, damage, name):
    repo.hook("ls")
    assert checks(repo)[name]["status"] == "passed"
    repo.sh(damage, cwd=repo.state)
    assert checks(repo, status=1)[name]["status"] == "failed"
