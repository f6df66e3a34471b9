"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(__file__).resolve().parents[2] / ".cache"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    """`files`, such as postgresql.auto.conf or a certificate, are put in its data directory."""

    def __init__(self, files=None):
        self._files = files or {}
        packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        installed = [*CACHE.glob("postgresql/bin/initdb"), *packaged, shutil.which("initdb")]
        assert installed[0], "PostgreSQL is not installed; run tests/support/install_servers.sh"
        self._programs = Path(installed[0]).resolve().parent
        self.port = free_port()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="feedhunt-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-D", "data", "-U", "feedhunt", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        for name, content in self._files.items():
            path = self._folder / "data" / name
            path.write_bytes(content)
            path.chmod(0o600)
            if self._user:
                shutil.chown(path, self._user)
        self.control("start")
        return self

    def __exit__(self, *exception):
        self.control("stop")
        shutil.rmtree(self._folder)

    def control(self, action, mode="fast"):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c max_connections=200"
        self._run("pg_ctl", action, "-D", "data", "-l", "log", "-w", "-t", "300", "-m", mode, "-o", options)

    @property
    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def sql(self, statement, database="postgres"):
        return self._run("psql", "-At", "-v", "ON_ERROR_STOP=1", "-c", statement, self.url(database))

    def url(self, database):
        return f"postgresql://feedhunt@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *args):
        command = [self._programs / program, *args]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()
