import pytest

from support.control import eventually, grant
from support.desktop import gtk_form
from support.workplace import as_owner

FORM = ["--forms", "--title=Sign up", "--add-entry=Name", "--add-password=Key", "--add-entry=Card number"]


def control(box, *words, reason=None):
    answer = box.json("native-control", *words, status=None)
    assert answer.get("reason") == reason, answer
    return answer


def approved(box, *words):
    as_owner(box, "confirm", "approve", control(box, *words, reason="AWAITING_HUMAN")["hold_id"])
    return control(box, *words)


def await_window(box):
    assert eventually(
        lambda: box.json("native-control", "app", "windows", status=None)["result"].get("windows")
    )


@pytest.fixture
def zenity(box, request):
    with gtk_form(
        box, *FORM, "--add-combo=Size", "--combo-values=S|L", *getattr(request, "param", [])
    ) as program:
        yield program


def test_a_gtk_form_is_read_filled_and_sent(box, zenity):
    control(box, "app", "tree", "Sign up", reason="NO_GRANT")
    verbs = "app.windows,app.tree,app.value,app.setvalue,app.select,app.focus,app.invoke"
    grant(box, "T3", verbs, "--windows", "~Sign", "--batch", 10)
    await_window(box)
    tree = control(box, "app", "tree", "Sign")["result"]["text"]
    assert 'text "Name"' in tree and 'password text "Key" secret' in tree, tree
    control(box, "app", "tree", "Other", reason="OUT_OF_SCOPE")
    assert approved(box, "app", "setvalue", "Sign up", "Name", "Zoë")["focus_effect"] == "none_requested"
    assert control(box, "app", "value", "Sign up", "Name")["result"]["text"] == "Zoë"
    for field in ("Key", "Card number"):
        control(box, "app", "setvalue", "Sign up", field, "x", reason="SECRET_FIELD")
    control(box, "app", "select", "Sign up", "L")
    control(box, "app", "focus", "Sign up", "Name")
    assert box.receipts("cli")[-1]["focus_effect"] == "focus_requested"
    control(box, "app", "invoke", "Sign up", "OK")
    assert "Zoë|||L" in zenity.stdout.read().splitlines()


@pytest.mark.parametrize(
    "zenity", [["--name=gnome-terminal"], ["--title=Sign up - Telos dashboard"]], indirect=True
)
def test_terminals_and_the_approval_page_are_no_targets(box, zenity):
    grant(box, "T3", "app.windows,app.tree,app.invoke", "--windows", "~Sign")
    await_window(box)
    control(box, "app", "tree", "Sign up", reason="PROTECTED_TARGET")
    control(box, "app", "invoke", "Sign up", "OK", reason="PROTECTED_TARGET")


def test_without_a_desktop_it_says_so(box):
    grant(box, "T1", "*", "--windows", "x")
    assert "unavailable" in control(box, "app", "windows", reason="UNAVAILABLE")["message"]


def test_files_keep_to_the_grant_and_writes_can_be_undone(box):
    data, out = box.home / "data", box.home / "out"
    box.write({"data/a.txt": "one", "data/.env": "A=1", "out/b.txt": "old", "private.txt": "no"}, box.home)
    (data / "link").symlink_to(box.home / "private.txt")
    control(box, "device", "read", data / "a.txt", reason="NO_GRANT")
    grant(box, "T2", "device.read,device.ls,device.write", "--paths", data, "--sandbox", out)
    assert control(box, "device", "read", data / "a.txt")["result"]["text"] == "one"
    assert "a.txt\n" in control(box, "device", "ls", data)["result"]["text"]
    control(box, "device", "read", data / "link", reason="OUT_OF_SCOPE")
    control(box, "device", "read", data / ".env", reason="PROTECTED_TARGET")
    control(box, "device", "write", data / "a.txt", "two", reason="OUT_OF_SCOPE")
    control(box, "device", "write", out / "b.txt", "dry", "--dry-run", reason="DRY_RUN")
    undo = control(box, "device", "write", out / "b.txt", "new")["result"]["undo"]
    assert (out / "b.txt").read_text() == "new"
    box.sh(undo)
    assert (out / "b.txt").read_text() == "old"


def test_only_the_exact_command_runs_and_in_the_sandbox(box):
    outside = box.home / "outside"
    grant(box, "T4", "device.exec", "--exec", "echo hello *;touch **")
    control(box, "device", "exec", "--", "echo", "hello", "a", "b", reason="OUT_OF_SCOPE")
    assert (
        approved(box, "device", "exec", "--", "echo", "hello", "$HOME")["result"]["text"] == "hello $HOME\n"
    )
    words = ("device", "exec", "--", "touch", outside)
    as_owner(box, "confirm", "approve", control(box, *words, reason="AWAITING_HUMAN")["hold_id"])
    control(box, *words, reason="COMMAND_FAILED")
    assert not outside.exists()


def test_a_marker_in_a_shared_folder_does_not_move_the_project(box):
    box.folder.chmod(0o1777)
    grant(box, "T4", "device.exec", "--exec", "pwd")
    as_owner(
        box, "confirm", "approve", control(box, "device", "exec", "pwd", reason="AWAITING_HUMAN")["hold_id"]
    )
    (box.folder / ".telos").mkdir()
    assert control(box, "device", "exec", "pwd")["result"]["text"] == f"{box.project}\n"
