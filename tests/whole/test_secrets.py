import json
import random
import string

from support.web import Web, reply

TOKENS = [
    "ghp_",
    "github_pat_",
    "glpat-",
    "sk-ant-api03-",
    "sk-proj-",
    "sk_live_",
    "xoxb-",
    "AIza",
    "npm_",
    "hf_",
]
FORMS = [
    *(f"use {prefix}VALUE" for prefix in TOKENS),
    "AWS_SECRET_ACCESS_KEY=VALUE",
    "export DB_PASSWORD='VALUE'",
    '{"client_secret": "VALUE"}',
    "api_key: VALUE",
    "Authorization: Bearer VALUE",
    "postgres://app:VALUE@db.example.test/app",
    "https://example.test/cb?access_token=VALUE",
    "deploy --password VALUE",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.VALUE",
    "-----BEGIN OPENSSH PRIVATE KEY-----\nVALUE\n-----END OPENSSH PRIVATE KEY-----",
]


def test_twenty_kinds_of_secret_reach_no_record(repo):
    chance = random.Random(20)
    values = ["".join(chance.choices(string.ascii_letters + string.digits, k=39)) + "7" for _ in FORMS]
    planted = "".join(
        f"widget {form.replace('VALUE', value)}\n" for form, value in zip(FORMS, values, strict=True)
    )
    repo.write({".config/telos/policy.yml": "reach: {private_hosts: [127.0.0.1]}\n"}, repo.home)
    repo.telos("run", "start", "--goal", "Widget", "--criteria", "Prints [check: cat src/app.py]")
    repo.write({"src/app.py": planted, "notes/a": "unsaved", "../ci.log": planted + "error: failed\n"})
    for command in (f"cat <<'E'\n{planted}E", f"rm -r notes; cat <<'E'\n{planted}E"):
        repo.hook(command, status=0)
        repo.hook(command, event="PostToolUse", tool_response=planted, status=0)
    repo.telos("hook", "codex", stdin=repo.event("Write", {"file_path": "new.txt", "content": planted}))
    repo.telos("score", "reply", "--params", json.dumps({"text": planted}), status=2)
    repo.telos("verify", "--changed", status=None)
    repo.telos("run", "note", "--module", "all", "--text", planted, status=None)
    repo.telos("run", "record", "--status", "blocked", "--summary", planted, status=None)
    with Web() as web:
        web.routes["/"] = reply(f"<pre>{planted}</pre>")
        repo.telos("reach", "fetch", f"{web.url}/?access_token={values[0]}")
    commands = [
        ["proof", "run"],
        ["log"],
        ["confirm", "list"],
        ["context-pack", "widget"],
        ["ci-triage", "--log", "../ci.log"],
    ]
    records = {str(args): repo.telos(*args, status=None).stdout for args in commands}
    assert "REDACTED" in records[str(commands[3])]
    files = [*repo.state.rglob("*"), *(repo.project / ".telos").rglob("*")]
    # Copies for undo are the user's own files, whole, and a cached page is no record.
    files = [path for path in files if path.is_file() and not {"saved", "cache"} & set(path.parts)]
    records |= {str(path): path.read_text(errors="replace") for path in files}
    assert any("/proofs/" in name for name in records)
    leaks = [
        (name, form)
        for name, text in records.items()
        for form, value in zip(FORMS, values, strict=True)
        if value in text
    ]
    assert leaks == []
