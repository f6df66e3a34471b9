"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_idle_servers = []


def _run_forked(args, env, stdin):
    try:
        server = _idle_servers.pop()
    except IndexError:
        command, root = [sys.executable, "-m", "tests.support.fork_server"], Path(__file__).parents[2]
        server = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(stdin, "utf-8")
        request = {"args": args, "env": env, "cwd": str(Path.cwd()), "folder": folder}
        print(json.dumps(request), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        _idle_servers.append(server)
        output = (Path(folder, name).read_text("utf-8") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(args, status, *output)


class Command:
    """Without `real_workers`, a call is run by `fork_server`. `started` always starts a new interpreter."""

    def __init__(self, data, real_workers=False, **settings):
        self.data, self.real_workers = data, real_workers
        self.settings = {"data": data, **settings}

    def _popen_options(self, args):
        env = {f"FEEDHUNT_{name.upper()}": str(value) for name, value in self.settings.items()}
        return {
            "args": [sys.executable, "-m", "feedhunt", *map(str, args)],
            "env": os.environ | env,
            "encoding": "utf-8",
        }

    def __call__(self, *args, status=0, stdin=""):
        options = self._popen_options(args)
        if self.real_workers:
            done = subprocess.run(**options, input=stdin, capture_output=True, timeout=300)
        else:
            done = _run_forked(list(map(str, args)), options["env"], stdin)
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
