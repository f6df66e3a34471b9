"""Runs each command in a fork of one process that has done the imports, which would be most of a command's time.

A request is a line of JSON on standard input, and its answer is the command's exit status.
"""

import gc
import json
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

PATIENCE = 300  # seconds
PRELOADED = ("feedhunt.crawl.once", "feedhunt.crawl.reading", "feedhunt.search.posts", "index.embedded.engine")


def become(args, env, cwd, folder):
    from feedhunt.crawl.workers import Workers
    from tests.support.workers import LocalWorkers

    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(os.open(Path(folder, name), os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.argv[1:] = args
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    signal.alarm(PATIENCE)
    Workers.call, Workers.start = LocalWorkers().call, lambda workers: None


def serve():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Threads do not survive a fork.
    from feedhunt import cli

    for name in (*PRELOADED, *(f"{cli.__name__}.{module}" for module in cli.COMMANDS.values())):
        import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            become(**json.loads(line))
            cli.main()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
