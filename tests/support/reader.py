"""Someone who types the manual's examples at a terminal, in a throw-away home."""

import re
from contextlib import ExitStack
from dataclasses import dataclass

import pexpect

from support.workplace import PASSPHRASE


@dataclass
class Block:
    language: str
    text: str

    @property
    def lines(self):
        """Its commands, with continued lines joined and comment lines left out."""
        joined = self.text.replace("\\\n", "").splitlines()
        return [line for line in joined if line.strip() and not line.startswith("#")]


def blocks(page):
    found = re.findall(r"^( *)```(\w*)\n(.*?)^\1```", page.read_text(), re.M | re.S)
    return [Block(language, re.sub(f"(?m)^{indent}", "", text)) for indent, language, text in found]


class Reader(ExitStack):
    def __init__(self, box):
        super().__init__()
        self.box, self.folder, self.had = box, box.project, {}
        self.stand_ins = {}  # for the addresses, ids and paths that an example makes up
        box.env |= {"NO_COLOR": "1", "PAGER": "cat"}

    def has(self, prop):
        """What `prop(reader)` sets up, which it does once."""
        if prop not in self.had:
            self.had[prop] = prop(self)
        return self.had[prop]

    def adapt(self, text):
        for shown, real in self.stand_ins.items():
            text = re.sub(rf"(?<!\w){re.escape(shown)}(?!\w)", str(real), text)
        return text

    def type(self, line, until=None):
        """Gives the exit status and what was shown. A command that goes on is interrupted at `until`."""
        note = self.box.temp / "folder"
        script = f"trap 'pwd >{note}' EXIT; set -o pipefail; {self.adapt(line)}"
        options = {"cwd": self.folder, "env": self.box.env, "encoding": "utf-8", "codec_errors": "replace"}
        child, shown = pexpect.spawn("bash", ["-c", script], timeout=60, **options), ""
        child.delaybeforesend = child.ptyproc.delayafterclose = 0
        answers = {"passphrase: ": PASSPHRASE, r"\[Y/n\] ": "y", r"\[y/N\] ": "y"}
        expected = [*answers, pexpect.EOF, *([until] if until else [])]
        while (found := child.expect(expected)) < len(answers):
            shown += child.before + child.after
            child.sendline(answers[expected[found]])
        shown += child.before
        interrupted = expected[found] is not pexpect.EOF
        if interrupted:
            child.sendintr()
            child.expect(pexpect.EOF)
        child.wait()
        child.close()
        assert "Sanitizer:" not in shown and "runtime error:" not in shown, shown
        assert interrupted == bool(until), shown
        self.folder = self.folder if interrupted else note.read_text().strip()
        return 0 if interrupted else child.exitstatus, shown.replace("\r\n", "\n")
