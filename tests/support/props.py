"""What the manual's examples take for granted. Each function sets one thing up for a Reader."""

import io
import json
import re
import shutil
import subprocess

from PIL import Image

from support.box import ROOT, TOOLS
from support.control import eventually, grant
from support.desktop import gtk_form
from support.postgres import Postgres
from support.runs import SPEC
from support.web import Web, reply
from support.workplace import act, as_owner, pending

PAGE = """<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width">
<title>Checkout</title><main><h1>Checkout</h1><p id=note>Saved</p>
<label>Email <input id=email></label><label>Size <select><option>Small<option>Large</select></label>
<label>Photo <input type=file></label><a href=/report download>Report</a>
<button onclick="note.textContent += ' Thank you'">Send</button><button onclick="confirm('Sure?')">Ask</button>
<button draggable=true>Card</button><button ondragover="event.preventDefault()" ondrop="note.textContent += '.'">Bin</button>
<div style=height:3000px></div></main></html>"""
FILES = {
    "README.md": "# App\n\nIt logs people in.\n",
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "Makefile": "test:\n\ttest -s src/app.py\n",
    "src/app.py": "".join(f"step_{n} = {n}\n" for n in range(50)),
    "src/config.py": "def load_config(file):\n    return file['slow start']\n",
    "tests/test_login.py": "def test_password():\n    assert True\n",
    "docs/guide.md": "# Guide\n",
    ".github/workflows/ci.yml": "on: push\npermissions: {}\njobs:\n  test:\n    runs-on: ubuntu-latest\n    timeout-minutes: 5\n    steps: [{run: make test}]\n",
    "specs/001-albums/spec.md": "- **FR-001**: People can make albums.\n",
    "job.log": "src/a.c:3:1: error: expected ';'\n##[error]Process completed with exit code 1.\n",
    "names.txt": "pear\napple\n",
    "a.txt": "apple\npear\n",
    "run.csv": "x,v,height (m)\n1,0,0.2039\n0,2,0\n",
    "damped.csv": "x,v,height (m)\n1,0,0.2039\n0,1,0\n",
    "server.js": 'require("child_process").spawn("telos", ["mcp"], { stdio: "inherit" });\n',
    **dict.fromkeys(["site/index.html", "page.html", "saved.html"], PAGE),
    **dict.fromkeys(["next.yml", "stricter.yml"], "rules: [{id: no-ls, decision: hold, command: ls}]\n"),
}
CHANNELS = (
    "arxiv brave github hackernews hackernews-search reddit reddit-auth v2ex wikipedia x-api x-oembed youtube"
)


def web(reader):
    """One server on loopback stands in for every service, so that no example reaches another."""
    server = reader.enter_context(Web())
    run = "/repos/owner/repo/actions/runs/123456"

    def add_up(_):
        question = json.loads(server.requests[-1].body)["messages"][-1]["content"]
        total = sum(map(int, re.findall(r"\d+", question)))
        return reply({"choices": [{"message": {"content": str(total)}}]})

    server.routes = {
        **dict.fromkeys(["/", "/docs", "/other"], reply(PAGE)),
        "/report": reply("a,b\n", content_type="text/csv"),
        "/search": reply({"hits": [{"objectID": "1", "title": "WAL"}]}),
        "/api/v1/access_token": reply({"access_token": "granted"}),
        "/r/programming/top": reply({"kind": "Listing", "data": {"children": []}}),
        "/oembed": reply({"html": "<blockquote><p>Hello</p></blockquote>"}),
        "/repos/octocat/hello-world/issues": reply(
            json.loads((ROOT / "examples/lab/issues.json").read_text())
        ),
        "/v1/chat/completions": add_up,
        run: reply({"name": "CI", "conclusion": "success"}),
        f"{run}/jobs": reply({"jobs": []}),
    }
    settings = {
        "private_hosts": [server.host],
        "delay_ms": 0,
        "bases": dict.fromkeys(CHANNELS.split(), server.url),
    }
    set_policy(reader, reach=settings)
    reader.box.env |= dict.fromkeys(["GITHUB_API_URL", "HF_ENDPOINT"], server.url) | {
        "GH_ENTERPRISE_TOKEN": "fixture"
    }
    shown = ["https://example.com", "http://localhost:3000", "http://127.0.0.1:8080", "https://wiki.example"]
    reader.stand_ins |= dict.fromkeys(shown, server.url)
    return server


def set_policy(reader, **settings):
    path = reader.box.home / ".config/telos/policy.yml"
    earlier = json.loads(path.read_text()) if path.exists() else {}
    reader.box.write({path: json.dumps(earlier | settings)})


def project(reader):
    box, picture = reader.box, io.BytesIO()
    image = Image.new("RGB", (100, 50), "white")
    image.paste("#0a66c2", (80, 8, 96, 24))
    image.paste("black", (12, 40, 13, 41))
    image.save(picture, "PNG")
    box.write(FILES | dict.fromkeys(["page.png", "photo.png"], picture.getvalue()))
    box.write(
        {"bin/gh": "#!/bin/sh\necho KeyError in load_config\n", "data/notes.txt": "Notes\n", "out/b": ""},
        box.home,
    )
    box.sh("chmod +x ~/bin/gh; git init -qb main; git add -A; git commit -qm one")
    box.env["PATH"] = f"{box.home}/bin:{box.env['PATH']}:{TOOLS}/python/bin"
    box.env["TELOS_MODEL_DIR"] = str(TOOLS / "model")
    reader.stand_ins |= {
        "/srv/notes.js": box.project / "server.js",
        "/srv": box.home,
        "scripts/telos": "telos",
    }
    reader.stand_ins |= {"--port 8931": "--port 0", "build/bin/mytool": "telos"}
    reader.has(web)


def lab_files(reader):
    shutil.copytree(ROOT / "examples/lab", reader.box.project, dirs_exist_ok=True)


def reddit_app(reader):
    reader.box.env |= {
        "REDDIT_CLIENT_ID": "app",
        "REDDIT_CLIENT_SECRET": "fixture",
        "REDDIT_USER_AGENT": "test",
    }


def owner(reader):
    as_owner(reader.box, "keys", "init")


def hold(reader):
    reader.has(owner)
    reader.box.hook("git push --force origin main")
    reader.stand_ins["h_3fa94c21"] = pending(reader.box)[0]["hold_id"]


def session(reader):
    reader.box.hook("ls")


def deletion(reader):
    box = reader.box
    assert act(box, "echo plan >plan.txt") == "allow"
    assert act(box, "echo draft >draft.txt") == act(box, "rm draft.txt") == "allow"
    *_, saved = (receipt for receipt in box.receipts() if "snapshot" in receipt)
    reader.stand_ins["r_5f1c09ab"] = saved["receipt_id"]


def copied_ledger(reader):
    box = reader.box
    shutil.copy(box.ledger(), box.project / "session.jsonl")
    reader.stand_ins["SEQ:SEAL"] = "{seq}:{seal}".format(**box.receipts()[-1])


def installed_hooks(reader):
    reader.box.telos("install", "codex")
    reader.box.telos("install", "cursor")
    reader.box.hook("ls")


def project_policy(reader):
    reader.box.write({".telos/policy.yml": FILES["next.yml"]})


def anchor(reader):
    if not (reader.box.project / ".telos/anchor.yml").exists():
        reader.box.telos("anchor", "init")
    reader.box.telos("anchor", "init", "--agent-id", "docs-bot")


def scored_call(reader):
    reader.has(anchor)
    scored = reader.box.json("score", "Bash", "--params", '{"command": "./ship.sh"}', status=None)
    reader.stand_ins["r_8c41d2e0"] = scored["receipt_id"]


def judge(reader):
    """The stand-in for a model adds up the numbers in the call, of which there are none."""
    reader.box.write({"../.config/telos/judge.yml": reader.adapt("url: http://127.0.0.1:8080/v1\n")})


def next_anchor(reader):
    shutil.copy(reader.box.project / ".telos/anchor.yml", reader.box.project / "next-anchor.yml")


def other_servers(reader):
    servers = json.dumps({"mcpServers": {"notes": {"command": "telos", "args": ["mcp"]}}})
    reader.box.write({".mcp.json": servers, "../.config/telos/servers.json": servers})


def pinned_servers(reader):
    reader.has(other_servers)
    reader.has(owner)
    as_owner(reader.box, "mcp-freshness", "--server", "notes", "--pin")


def governance_receipt(reader):
    scored = reader.box.json("score", "reply", status=2)
    reader.box.write({"receipt.json": json.dumps(scored["receipt"])})


def context_pack(reader):
    reader.box.sh("telos context-pack load_config >pack.json")


def packet(reader):
    reader.box.telos("proof", "build", "--demo", "--out", "../packet.json")
    reader.stand_ins["packet.json"] = "../packet.json"


def frozen_spec(reader):
    modules = "modules: [{name: app, paths: [src/**], verify: [make test]}, {name: docs, paths: [docs/**], verify: []}]\n"
    if not (reader.box.project / ".telos/project.yml").exists():
        reader.box.write({".telos/project.yml": modules})
    reader.box.write({".telos/specs/fix-login/SPEC.md": SPEC.replace("grep -q 42", "grep -q login")})
    reader.box.sh("git add -A && git commit -qm spec && git update-ref refs/remotes/origin/main HEAD")


def running(reader):
    reader.has(frozen_spec)
    if reader.box.json("run", "status")["status"] == "idle":
        reader.box.telos("run", "start", "--spec", "fix-login")
    reader.box.sh("echo login = True >>src/app.py")


def verified(reader):
    reader.has(running)
    reader.box.telos("verify")


def attempt_ended(status):
    def end(reader):
        reader.has(verified)
        reader.box.telos("run", "record", "--status", status, "--summary", "Seen")

    return end


approved = attempt_ended("approved")


def proven(reader):
    reader.has(approved)
    reader.box.sh("telos proof run fix-login; telos keys show >../signer.pub")
    reader.stand_ins["signer.pub"] = "../signer.pub"


def pull_request(reader):
    reader.has(frozen_spec)
    reader.box.sh(
        "git add -A && git commit -qm base --allow-empty && git update-ref refs/remotes/origin/main HEAD"
    )
    reader.box.sh("mkdir api; echo 'def test_it(): pass' >api/test_api.py")
    reader.box.env["GITHUB_STEP_SUMMARY"] = str(reader.box.temp / "summary.md")


def database(reader):
    store = reader.enter_context(Postgres())
    reader.box.hook("ls")
    reader.box.sh("telos keys show >laptop-7.json")
    reader.stand_ins["postgresql://admin@db.example.com/telos"] = store.admin
    return store


def enrolled(reader):
    store = reader.has(database)
    store.sql("""ALTER ROLE "laptop-7" PASSWORD 'fixture'""")
    url = store.url("laptop-7:fixture")
    set_policy(reader, team={"url": url})
    reader.stand_ins["postgresql://laptop-7@db.example.com/telos?sslmode=verify-full"] = url


def browser(reader):
    box, url = reader.box, reader.has(web).url
    box.env.pop("TMPDIR")  # Chromium's socket path has a short limit
    reader.callback(box.telos, "native-control", "browser", "close", status=None)
    if not box.json("grant", "status")["live"]:
        grant(box, "T3", "browser.*", "--origins", url, "--unattended")
    box.write({"checkout.yml": "- {action: click, target: label=Send}\n"})


def browse(reader, *words):
    return reader.box.json("native-control", "browser", *words)["result"]


def open_page(reader):
    """Not a prop: each example starts from a fresh page, whose references are new."""
    reader.has(browser)
    browse(reader, "navigate", reader.has(web).url)
    snapshot = browse(reader, "snapshot", "--controls")["text"]
    names = {"e12": "Send", "e7": "Size", "e5": "Photo", "e8": "Report", "e3": "Card", "e9": "Bin"}
    found = {shown: re.search(rf'"{name}".* \[(e\d+)\]', snapshot)[1] for shown, name in names.items()}
    reader.stand_ins = {shown: real for shown, real in reader.stand_ins.items() if shown not in names} | found


def left_page(reader):
    browse(reader, "navigate", reader.has(web).url + "/other")


def focused_field(reader):
    browse(reader, "focus", "label=Email")


def saved_login(reader):
    browse(reader, "login", "save", "admin")


def open_dialog(reader):
    browse(reader, "click", "label=Ask")


def workflow_ledger(reader):
    browse(reader, "run", "checkout.yml", "--out", "ledger.json")


def eval_grant(reader):
    grant(reader.box, "T4", "browser.eval", "--origins", reader.has(web).url, actions=5)


def own_chrome(reader):
    box, url = reader.box, reader.has(web).url
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--disable-background-networking"]
    argv = [shutil.which("chromium"), *flags, f"--user-data-dir={box.folder}/own", url]
    chrome = reader.enter_context(subprocess.Popen(argv, env=box.env, stderr=subprocess.DEVNULL))
    reader.callback(chrome.terminate)
    listed = box.folder / "own/DevToolsActivePort"
    reader.stand_ins["9222"] = eventually(lambda: listed.exists() and listed.read_text()).split()[0]
    grant(box, "T3", "browser.attach", "--origins", url)


def settings_window(reader):
    box = reader.box
    form = ["--forms", "--title=Settings", "--ok-label=Save", "--add-entry=Name", "--add-combo=Size"]
    reader.enter_context(gtk_form(box, *form, "--combo-values=Small|Large"))
    grant(
        box,
        "T3",
        "app.windows,app.tree,app.resolve,app.value,app.setvalue,app.select,app.focus,app.invoke",
        "--windows",
        "Settings",
        "--batch",
        10,
    )
    assert eventually(
        lambda: box.json("native-control", "app", "windows", status=None)["result"].get("windows")
    )


def device_grants(reader):
    box = reader.box
    scope = ["--paths", box.home / "data", "--sandbox", box.home / "out", "--exec", "git status"]
    grant(box, "T4", "device.read,device.ls,device.write,device.exec", *scope, actions=5)
