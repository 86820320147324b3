"""A GTK form on a screen and a bus of its own."""

import os
import signal
import subprocess
from contextlib import contextmanager


@contextmanager
def gtk_form(box, *zenity_flags):
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    )
    env = {"PATH": box.env["PATH"], "HOME": str(box.home), "DISPLAY": ":" + screen.stdout.readline().strip()}
    env["LANG"] = "C.UTF-8"
    script = 'echo "$DBUS_SESSION_BUS_ADDRESS"; exec zenity "$@"'
    argv = ["dbus-run-session", "--", "sh", "-c", script, "sh", *zenity_flags]
    program = subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True)
    box.env["DBUS_SESSION_BUS_ADDRESS"] = program.stdout.readline().strip()
    try:
        yield program
    finally:
        if program.poll() is None:
            os.killpg(program.pid, signal.SIGTERM)
        screen.terminate()
        program.wait()
        screen.wait()
