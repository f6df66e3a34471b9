"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager


class Command:
    def __init__(self, data, **settings):
        self.data = data
        self.settings = {"data": data, **settings}

    def _popen_options(self, args):
        env = {f"FEEDHUNT_{name.upper()}": str(value) for name, value in self.settings.items()}
        return {
            "args": [sys.executable, "-m", "feedhunt", *map(str, args)],
            "env": os.environ | env,
            "encoding": "utf-8",
        }

    def __call__(self, *args, status=0, stdin=""):
        done = subprocess.run(**self._popen_options(args), input=stdin, capture_output=True, timeout=300)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def rows(self, *args, **options):
        return [json.loads(line) for line in self(*args, "--json", **options).stdout.split("\n") if line]

    @contextmanager
    def started(self, *args, stderr=subprocess.PIPE):
        """A command that may complain at length needs a file for `stderr`, as a full pipe would stop it."""
        with subprocess.Popen(**self._popen_options(args), stdout=subprocess.PIPE, stderr=stderr) as process:
            try:
                yield process
            finally:
                process.kill()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome
