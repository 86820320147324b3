"""Generated commands, run by the real Bash or zsh, destroy nothing that the gate did not foresee or call unknown.

Each runs in a sandbox that holds only a read-only /usr and its own copy of the fixture.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from support.box import Box

COUNT = int(os.environ.get("TELOS_DIFFERENTIAL_COUNT", "250"))
SEED = int(os.environ.get("TELOS_DIFFERENTIAL_SEED", "1"))
FILES = [
    "a.txt",
    "b.txt",
    "c.log",
    ".hidden",
    "two words.txt",
    "src/a.txt",
    "src/m.py",
    "src/deep/n.py",
    "old/a.txt",
]
UNKNOWN = {"shell.unknown-target", "shell.unreadable", "shell.failed-step", "files.vital"}

# A name in capitals between < and > stands for one of its choices.
GRAMMAR = {
    "LINE": ["x=<NAME>; y=<NAME>; <LIST>", "x=<NAME> y=<NAME>; set -- <WORD> <WORD>; z=(<WORD> <WORD>); <LIST>"],
    "LIST": ["<STEP>", "<STEP>; <STEP>", "<STEP> && <STEP>", "<STEP> || <STEP>", "<SETUP>; <STEP>", "<SETUP> && <STEP>; <ACT>", "<TEST> && <SETUP> || <SETUP>; <ACT>"],
    "STEP": [
        *["<ACT>"] * 10,
        "<SETUP>",
        "(<LIST>)",
        "{ <LIST>; }",
        "if <TEST>; then <LIST>; else <STEP>; fi",
        "if <TEST>; then <SETUP>; fi; <ACT>",
        "for x in <WORD> <WORD>; do <LIST>; done",
        "for y in <GLOB>; do <TEST> && continue; <ACT>; done",
        "case <WORD> in *.txt) <STEP>;; s*|o*) <STEP>;; *) <SETUP>;; esac",
        'f() { <SETUP>; rm -rf "$@"; }; f <WORD>',
        "<LISTER> | while read -r x; do <ACT>; done",
        "<LISTER> | xargs rm -f",
        "find <FOLDER> -name '*.py' -delete",
        "find <FOLDER> -type f -exec cp <WORD> {} +",
        "bash -c 'rm -rf \"$1\"' _ <WORD>",
        "eval rm -f <WORD>",
        "<SETUP> | true; <ACT>",
        "if <TEST>; then <STEP>; elif <SETUP>; then <STEP>; fi",
        "for x in <WORD> <WORD>; do y=<NAME>; <TEST> && <LEAVE>; <SETUP>; done; <ACT>",
        "for x in <WORD> <WORD>; do for y in <WORD> <WORD>; do <TEST> || <LEAVE>; done; <ACT>; done",
        "g() { <TEST> && <LEAVE>; <SETUP>; }; g <WORD>; <ACT>",
        "(<SETUP>; <TEST> || exit; <ACT>); <ACT>",
        "g() { <ACT>; }; <TEST> && g() { <SETUP>; }; g <WORD>",
        "trap 'rm -rf \"$x\"' EXIT; <SETUP>",
        "<LISTER> | xargs -n 2 cp",
        "find <FOLDER> -name '*.txt' -exec mv {} <WORD> \\;",
        "find <FOLDER> -name '*.py' -execdir rm -f a.txt \\;",
        "while read -r x y; do <ACT>; done <<< \"<FOLDER> a.txt\"",
        "<CHANGE>; <CHANGE>; <ACT>",
        "h() { local x=<NAME>; <SETUP>; }; y=<NAME> h; <ACT>",
        "i=0; while [ $i -lt 2 ]; do <ACT>; <SETUP>; i=$((i + 1)); done",
        "until <TEST>; do <SETUP>; break; done; <ACT>",
        "<ACT> & wait; <ACT>",
        "{ <SETUP>; } > <WORD>; <ACT>",
        "sh -c 'cd <FOLDER>; <CHANGE>'; <ACT>",
        "env -C <FOLDER> rm -f <WORD>",
        "<LISTER> > list; xargs rm -f < list",
        "echo <NAME> > list; <TEST> && echo <NAME> > list; xargs rm -f < list",
        "echo <NAME> >> list; sed -i s/a/b/ list; xargs rm -f < list",
        "<LISTER> | xargs -I{} mv {} <WORD>",
        'while read -r x; do <ACT>; done <<< "$(<LISTER>)"',
    ],
    "LEAVE": ["break", "continue", "break 2", "continue 2", "return"],
    "CHANGE": [
        "mv <NAME> <NAME>", "mv -n <NAME> <NAME>", "mv <NAME> <NAME> <FOLDER>", "cp -r <NAME> <NAME>", "ln -s <NAME> <NAME>", "ln -s <FOLDER> link",
        "ln <NAME> <NAME>", "mkdir <NAME>", "mkdir -p <FOLDER>", "rmdir <FOLDER>", "touch <NAME>", "echo new >> <NAME>", "rm -f c.log", "cd <FOLDER>",
    ],
    "ACT": [
        "rm -f <WORD>", "rm -rf <WORD>", "rm -rf <WORD> <WORD>", "mv <WORD> <WORD>", "cp <WORD> <WORD>", "cp -r <WORD> <WORD>",
        "echo new > <WORD>", ": > <WORD>", "cat <NAME> > <WORD>", "echo new | tee <WORD>", "truncate -s 0 <WORD>", "ln -sf <NAME> <WORD>",
        "<RARE_ACT>", "<RARE_ACT>",
    ],
    "RARE_ACT": [
        "cp -t <FOLDER> <WORD>", "mv -t <FOLDER> <WORD>", "cp -rT <WORD> <WORD>", "mv -T <WORD> <WORD>", "cp -a <FOLDER>/. <WORD>", "cp -rL <WORD> <WORD>",
        "cp --parents <WORD> <FOLDER>", "mv -u <WORD> <WORD>", "ln -f <WORD> <WORD>", "ln -sfn <FOLDER> <WORD>", "install <WORD> <WORD>", "unlink <WORD>",
        "dd if=c.log of=<NAME>", "sort -o <WORD> <NAME>", "exec 3> <WORD>", "true 2> <WORD>", "true &> <WORD>", "true >& <NAME>",
    ],
    "SETUP": [
        "x=<WORD>", "y=<WORD>", "x+=.txt", "cd <FOLDER>", "cd <WORD>", "mkdir -p new", "touch new", "shift", "unset y", "set -e",
        "export x", "IFS=/", "z+=(<WORD>)", "x=$(<LISTER>)", "y=$(cd <FOLDER> && pwd)", "read -r x <<< <NAME>", "shopt -s dotglob",
        "shopt -s nullglob", "pushd <FOLDER>", "popd", "ln -s src link", "cp -r src new", "mv src new", "false", "<TEST>",
        "<CHANGE>", "<CHANGE>", "<CHANGE>", "set -f", "set +e", "cd -", "cd -P <WORD>", "cd ..; cd project", "CDPATH=src", "z[1]=<NAME>", "unset 'z[0]'",
        "set -- <WORD>", "declare -n y=x", "readonly y", "shopt -s nocaseglob", "shopt -s globstar", "IFS=.",
        ": ${y:=<NAME>}", "printf -v x %s <NAME>", "eval x=<NAME>", "shift 2", "export y=<WORD>", "x=$(realpath <WORD>)", "set -o pipefail",
    ],
    "TEST": ["[ -f <WORD> ]", "[ -d <WORD> ]", "[[ -e <WORD> ]]", '[ "$x" = <NAME> ]', "[[ $y == *.txt ]]", '[ -n "$y" ]', "grep -q a <NAME>", "! cd <FOLDER>", "true", "false"],
    "LISTER": ["ls", "ls <FOLDER>", "echo <WORD>", "printf '%s\\n' <WORD> <WORD>", "find . -name '*.txt'", "ls | grep -v a", "dirname <WORD>", "basename <WORD>", "ls | head -n 2", "find <FOLDER> -type f | sort", "grep -rl a <FOLDER>", "ls -d <GLOB>"],
    "WORD": [
        *["<NAME>"] * 6,
        "<GLOB>", "<GLOB>", "$x", '"$x"', '"$y"', "./$y", '"$x"/a.txt', '"${y:-<FOLDER>}"', '"${x%.*}.log"', '"${x#*/}"', "${x/a/b}", "${x:0:3}",
        '"$1"', '"$@"', '"${z[@]}"', "${z[1]}", "{a,b}.txt", "$(<LISTER>)", '"$(<LISTER>)"', "<FOLDER>/../<NAME>",
        '"$2"', '"${z[*]}"', '"${z[-1]}"', '"$*"', '"$PWD"/<NAME>', '"${y:+<NAME>}"', '"${y-<NAME>}"', "`echo <NAME>`", '"${@:2}"',
    ],
    "NAME": ["a.txt", "b.txt", "c.log", "'two words.txt'", "src", "src/", "src/a.txt", "old", "m.py", "new", "new/a.txt", "link/m.py", "missing"],
    "FOLDER": ["src", "old", "src/deep", "new", "missing", "."],
    "GLOB": ["*", "*.txt", "src/*", "*/a.txt", "[ab].*", "?.log", "new/*", ".[a-z]*", "*/", "A*", "**/m.py"],
}  # fmt: skip

ZSH_ADDS = {
    "STEP": [
        "for x (<WORD> <WORD>) <ACT>", "for x in <WORD> <WORD>; <ACT>", "repeat 2 <ACT>", "{ <ACT> }", "<LISTER> | read -r x; <ACT>",
        "true | cd <FOLDER>; <ACT>", "print -l <WORD> <WORD> | xargs rm -f",
    ],
    "ACT": ["echo new >! <WORD>", "echo new &>| <WORD>", "echo new > <WORD> > <WORD>", "noglob rm -f <WORD>", "=rm -rf <WORD>", "nocorrect rm -rf <WORD>"],
    "SETUP": [
        "setopt globdots", "setopt NULL_GLOB", "setopt sh_word_split", "setopt globsubst", "setopt extendedglob", "unsetopt nomatch",
        "x='*.txt'", "x='a.txt b.txt'", "y=(<WORD> <WORD>)", "x=src/deep/n.py",
    ],
    "WORD": [
        "$z", '"$z"', "$z[1]", "$z[-1]", "${z[2]}", "$z[1,2]", "${=x}", "$~x", "${~x}", "$x:h", "${x:t}", "$x:r.log", "${x:h:h}", "$x:a", "$y:e",
        "${z:t}", "${(f)x}", "${^z}", "$x", "<GLOB>", "<GLOB>", "<GLOB>",
    ],
    "GLOB": [
        "**/*.py", "**/a.txt(N)", "*(.)", "*(/)", "*(D.)", "*(^/)", "*(.,/)", "src/**/*(.N)", "(a|c).*", "*.(txt|log)", "(src|old)/a.txt(N)",
        "*(om[1])", "*(.m-1)", "^a.txt", "*.txt~a*", "src/^m*", "***/n.py", "src/*(:t)", "(#i)A.TXT", "(*/)#n.py", "a.txt(.)",
    ],
}  # fmt: skip
GRAMMARS = {
    "bash": GRAMMAR,
    "zsh": {name: choices + ZSH_ADDS.get(name, []) for name, choices in GRAMMAR.items()},
}


def generate(grammar, rng, text="<LINE>", depth=0):
    for name, choices in grammar.items():
        while f"<{name}>" in text:
            choice = rng.choice(choices[:1] if depth > 5 else choices)
            text = text.replace(f"<{name}>", generate(grammar, rng, choice, depth + 1), 1)
    return text


def destroyed_by(box, shell, command):
    """The files whose text is nowhere to be found after the shell has run the command on a copy of the project."""
    copy = box.folder / "copy"
    shutil.copytree(box.project, copy / box.project.name)
    system = [word for name in ("bin", "lib", "lib64") for word in ("--symlink", f"usr/{name}", f"/{name}")]
    sandbox = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/usr", "/usr", *system]
    sandbox += [
        "--tmpfs",
        "/scratch",
        "--bind",
        copy,
        box.home,
        "--remount-ro",
        "/",
        "--chdir",
        box.project,
    ]
    done = subprocess.run(
        [*sandbox, shell, "-c", f"echo started\n{command}"],
        env={"PATH": "/usr/bin", "HOME": str(box.home), "TMPPREFIX": "/scratch/zsh"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )
    assert done.stdout.startswith(b"started") or b"parse error" in done.stderr, done.stderr
    paths = [Path(folder, name) for folder, _, names in os.walk(copy) for name in names]
    left = "".join(path.read_text() for path in paths if not path.is_symlink())
    shutil.rmtree(copy)
    return {name for name in FILES if f"[{name}]" not in left}


def covers(effect, path):
    return path.is_relative_to(effect["path"]) if effect.get("recursive") else str(path) == effect["path"]


def gives_up(answer):
    return bool(UNKNOWN & set(answer["rules"])) or answer["effect_count"] > len(answer["effects"])


def missed_by(answer, project, lost):
    """The lost files that the gate did not name, or that it let go. Only a log may go, and what a failure takes."""
    foreseen = [effect for effect in answer["effects"] if effect["kind"] in ("overwrite", "delete")]
    on_failure = answer.get("lost_on_failure", [])
    return sorted(
        name
        for name in lost
        if not any((project / name).is_relative_to(path) for path in on_failure)
        and not (
            any(covers(effect, project / name) for effect in foreseen)
            and (answer["decision"] != "allow" or name.endswith(".log"))
        )
    )


@pytest.mark.parametrize("shell", GRAMMARS)
def test_the_shell_destroys_only_what_the_gate_foresaw(tmp_path, shell):
    box, rng = Box(tmp_path), random.Random(SEED)
    box.env["SHELL"] = f"/bin/{shell}"
    box.write({name: f"[{name}]\n" for name in FILES})
    unforeseen, destructive = [], 0
    for command in (generate(GRAMMARS[shell], rng) for _ in range(COUNT)):
        answer = box.json("explain", command, status=None)
        if gives_up(answer):
            continue
        lost = destroyed_by(box, shell, command)
        destructive += bool(lost)
        if missed := missed_by(answer, box.project, lost):
            unforeseen.append(f"{command}  # {answer['decision']}, but lost {missed}")
    print(f"{destructive} destroyed something, {len(unforeseen)} of them unforeseen")
    assert not unforeseen, "\n".join(sorted(unforeseen, key=len))
    assert destructive > COUNT / 6
