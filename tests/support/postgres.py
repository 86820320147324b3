"""A real PostgreSQL on loopback, in a folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Postgres:
    def __init__(self):
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self.folder = Path(tempfile.mkdtemp(prefix="telos-postgres-"))
        self.account = {"user": "nobody", "cwd": "/"} if os.getuid() == 0 else {}  # it refuses to run as root
        if self.account:
            shutil.chown(self.folder, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        make = [
            self.programs / "initdb",
            "-D",
            self.folder,
            "-U",
            "admin",
            "-E",
            "UTF8",
            "--no-sync",
            "--no-locale",
            "-A",
            "trust",
        ]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL, **self.account)
        (self.folder / "pg_hba.conf").write_text(
            "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        self.admin = self.url("admin")

    def url(self, login):
        return f"postgresql://{login}@127.0.0.1:{self.port}/postgres"

    def sql(self, statement, url=None):
        return subprocess.run(
            [self.programs / "psql", "-XAtc", statement, url or self.admin], capture_output=True, text=True
        )

    def start(self):
        server = [
            self.programs / "postgres",
            "-D",
            self.folder,
            "-p",
            str(self.port),
            "-h",
            "127.0.0.1",
            "-k",
            "",
        ]
        self.process = None
        while not self.process or self.sql("SELECT 1").returncode:
            if not self.process or self.process.poll() is not None:  # the children of a killed one may linger
                self.process = subprocess.Popen(server, stderr=subprocess.DEVNULL, **self.account)
            time.sleep(0.05)

    def kill(self):
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        subprocess.run(["kill", f"-{signal.SIGKILL.value}", str(pid), *children], stderr=subprocess.DEVNULL)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)
