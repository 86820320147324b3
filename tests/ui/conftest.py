import json
import subprocess

import pytest

from support.box import TELOS


@pytest.fixture
def serve(box):
    """Starts one of Telos's servers on a free port, and gives what it printed."""
    started = []

    def start(*args, env=None, program=TELOS):
        errors = box.folder / f"server-{len(started)}.err"
        with errors.open("w") as stderr:
            server = subprocess.Popen(
                [program, *args],
                cwd=box.project,
                env=box.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        started.append((server, errors))
        line = server.stdout.readline()
        assert line, errors.read_text()
        return json.loads(line)

    yield start
    for server, errors in started:
        assert server.poll() is None, errors.read_text()
        server.terminate()
        server.communicate(timeout=30)  # its output ends only once the worker is gone too
        assert "Sanitizer" not in errors.read_text() and "runtime error" not in errors.read_text()
