"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        installed = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True), shutil.which("pg_ctl")]
        assert installed[0], "PostgreSQL is not installed"
        self._programs = Path(installed[0]).parent
        self.port = free_port()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="feedhunt-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-D", "data", "-U", "feedhunt", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        self.control("start")
        return self

    def __exit__(self, *exception):
        self.control("stop")
        shutil.rmtree(self._folder)

    def control(self, action):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c max_connections=200"
        self._run("pg_ctl", action, "-D", "data", "-l", "log", "-w", "-m", "fast", "-o", options)

    def sql(self, statement, database="postgres"):
        return self._run("psql", "-At", "-v", "ON_ERROR_STOP=1", "-c", statement, self.url(database))

    def url(self, database):
        return f"postgresql://feedhunt@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *args):
        command = [self._programs / program, *args]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()
