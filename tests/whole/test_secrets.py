import json
import random
import re
import string

import pytest

from support.agent import Agent
from support.packs import plain_bytes
from support.postgres import Postgres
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


CHANCE = random.Random(20)
VALUES = ["".join(CHANCE.choices(string.ascii_letters + string.digits, k=39)) + "7" for _ in FORMS]
SECRETS = [form.replace("VALUE", value) for form, value in zip(FORMS, VALUES, strict=True)]
PLANTED = "".join(f"widget {secret}\n" for secret in SECRETS)


@pytest.fixture
def planted(repo):
    """A home in which the secrets went through commands, output, pages, files, a run and names."""
    repo.write({".config/telos/policy.yml": "reach: {private_hosts: [127.0.0.1]}\n"}, repo.home)
    repo.hook("telos run start --goal Widget", status=0)
    repo.telos("run", "start", "--goal", "Widget", "--criteria", "Prints [check: cat src/app.py]")
    repo.write({"src/app.py": PLANTED, "notes/a": "unsaved", "../ci.log": PLANTED + "error: failed\n"})
    for command in (f"cat <<'E'\n{PLANTED}E", f"rm -r notes; cat <<'E'\n{PLANTED}E"):
        repo.hook(command, status=0)
        repo.hook(command, event="PostToolUse", tool_response=PLANTED, status=0)
    repo.telos("hook", "codex", stdin=repo.event("Write", {"file_path": "new.txt", "content": PLANTED}))
    repo.telos("score", "reply", "--params", json.dumps({"text": PLANTED}), status=2)
    for secret in SECRETS:
        repo.telos("hook", "codex", stdin=repo.event(secret, {}), status=None)
        repo.telos("score", "--", secret, status=2)
    repo.telos("score", "reply", "--agent-id", TOKENS[0] + VALUES[0], status=2)
    repo.telos("context-pack", "--", PLANTED)
    repo.telos("verify", "--changed", status=None)
    repo.telos("run", "note", "--module", "all", "--text", PLANTED)
    repo.telos("run", "record", "--status", "blocked", "--summary", PLANTED, "--by", SECRETS[0])
    with Web() as web:
        web.routes["/"] = reply(f"<pre>{PLANTED}</pre>")
        repo.telos("reach", "fetch", f"{web.url}/?access_token={VALUES[0]}")
    return repo


def leaks(records):
    return [
        (name, form)
        for name, text in records.items()
        for form, value in zip(FORMS, VALUES, strict=True)
        if value in text
    ]


def test_twenty_kinds_of_secret_reach_no_record(planted):
    commands = ["proof run", "log", "confirm list", "context-pack widget", "ci-triage --log ../ci.log"]
    records = {command: planted.telos(*command.split(), status=None).stdout for command in commands}
    assert "REDACTED" in records["context-pack widget"]
    files = [*planted.state.rglob("*"), *(planted.project / ".telos").rglob("*")]
    # Copies for undo are the user's own files, whole, and a cached page is no record.
    files = [path for path in files if path.is_file() and not {"snapshots", "cache"} & set(path.parts)]
    records |= {str(path): plain_bytes(path).decode(errors="replace") for path in files}
    assert any("/proofs/" in name for name in records)
    assert leaks(records) == []


def test_no_report_shows_one(planted):
    planted.telos("proof", "run", "--out", "../run.json", status=2)
    planted.telos(
        "proof", "agent-action", "--input", "src/app.py", "--out", "../action.json", "--", "cat", "src/app.py"
    )
    claim = ["--claim", PLANTED, "--source", "src/app.py", "--check", "cat src/app.py", "--control", "false"]
    planted.telos("proof", "research", *claim, "--out", "../research.json")
    sessions = [ledger.stem for ledger in (planted.state / "receipts").glob("*.jsonl")]
    subjects = [[], *([f"../{lane}.json"] for lane in ("run", "action", "research"))]
    records = {}
    for subject in [*subjects, *(["--session", session] for session in sessions)]:
        for name in ("report.html", "report.md"):
            assert planted.json("report", *subject, "--out", f"../{name}", status=None)["verdict"] != "DRIFT"
            records[f"{name} of {subject}"] = (planted.home / name).read_text()
        records[f"Markdown of {subject}"] = planted.telos(
            "report", *subject, "--markdown", status=None
        ).stdout
    assert all(
        "REDACTED" in text for name, text in records.items() if "--session" not in name or "'s1'" in name
    )
    for lane in ("run", "action", "research"):
        records[f"export of {lane}"] = planted.telos("proof", "export", f"../{lane}.json", status=None).stdout
    assert leaks(records) == []


def test_the_team_store_holds_none(planted):
    with Postgres() as store:
        planted.write({"../key.json": planted.telos("keys", "show").stdout})
        planted.telos("team", "init", "--url", store.admin)
        made = planted.json("team", "enrol", "laptop", "--pubkey", "../key.json", "--url", store.admin)
        url = store.url(f"laptop:{made['password']}")
        assert planted.json("team", "push", "--url", url)["receipts"] > 2 * len(SECRETS)
        records = {"audit": planted.telos("team", "audit", "--url", url, "--limit", 1000).stdout}
        for table in ("machines", "segments", "divergences", "receipts"):
            records[table] = store.sql(f"SELECT * FROM telos.{table}").stdout
    assert "REDACTED" in records["segments"] and leaks(records) == []


PLACES = [
    "STRIPE_KEY=VALUE npm start",
    "aws configure set aws_secret_access_key VALUE",
    "sudo sshpass -p VALUE ssh host uptime",
    'P=VALUE; sshpass -p "$P" ssh host uptime',
    "redis-cli -a VALUE ping",
    "sqlplus app/VALUE@db",
    "mc alias set store https://s3.example.test me VALUE",
    "bundle config gems.example.test me:VALUE",
    "dotnet user-secrets set Mail:Relay VALUE",
    "mysql -e \"SET PASSWORD FOR 'me'@'%' = 'VALUE'\"",
    "echo VALUE | docker login -u me --password-stdin",
    "printf '%s' 'VALUE' | sudo -S true",
    "echo me:VALUE | sudo chpasswd",
    "curl 'https://files.example.test/a?sv=1&sig=VALUE'",
    "echo MAILER=VALUE >> .env",
    "printf 'A=1\\nMAILER=VALUE\\n' | tee -a .env.local",
    "cat >> .env <<E\nMAILER=VALUE\nE",
    "rm -r notes; htpasswd -b users me VALUE",
]
FIELDS = {
    "mcp__playwright__browser_type": {"element": "Password field", "ref": "e5", "text": "VALUE"},
    "mcp__playwright__browser_fill_form": {"fields": [{"name": "Passcode", "ref": "e5", "value": "VALUE"}]},
    "mcp__chrome-devtools__fill": {"uid": "1_4", "value": "VALUE"},
    "mcp__puppeteer__puppeteer_fill": {"selector": "#pwd", "value": "VALUE"},
    "Write": {"file_path": ".env.local", "content": "MAILER=VALUE"},
}


def recorded(box):
    files = [path for path in box.state.rglob("*") if path.is_file() and "snapshots" not in path.parts]
    return b"".join(map(plain_bytes, files)).decode(errors="replace")


def test_a_plain_word_is_hidden_by_what_its_place_is_for(repo):
    repo.write({"notes/a": "unsaved"})
    for number, command in enumerate(PLACES):
        repo.hook(command.replace("VALUE", f"plum{number}tree"), status=0)
    for number, (tool, arguments) in enumerate(FIELDS.items(), len(PLACES)):
        repo.telos("hook", "codex", stdin=repo.event(tool, arguments).replace("VALUE", f"plum{number}tree"))
    repo.telos("hook", "codex", stdin=repo.event("mcp__web__fill", {"selector": "#city", "value": "Lisbon"}))
    assert re.findall(r"plum\d+tree", recorded(repo)) == []
    assert "Lisbon" in recorded(repo) and "MAILER=[REDACTED]" in recorded(repo)


def test_the_projects_and_the_environments_values_are_hidden_wherever_they_turn_up(repo):
    values = ["pear&7tree", "Quince4tree", "fig9tree", "Zq81mXv0Lp3TkR7wYb52", "lime5tree"]
    repo.write(
        {
            ".env": f"\ufeffexport DB_PASSWORD='{values[0]}'\r\nPORT=3000\r\nPG_PASSWORD=postgres\r\n"
            f"DATABASE_URL=mysql://app:{values[1]}@db/app # local\r\n",
            "apps/web/secrets.yml": f"mail:\n  token: {values[2]}\n  sender: {values[3]}\n",
        }
    )
    repo.env["DEPLOY_TOKEN"] = values[4]
    agent = Agent(repo).prompt(f"Look for {values[2]}.")
    agent.shell(f"grep -c -e pear%267tree -e '{' '.join(values)}' -e postgres:3000 README.md")
    agent.write("notes.txt", " ".join(values))
    text = recorded(repo) + repo.telos("report", "--session", "s1", "--markdown", status=None).stdout
    assert [value for value in [*values, "pear%267tree"] if value in text] == []
    assert "postgres:3000" in text
