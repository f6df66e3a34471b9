"""Child processes that run functions. One that crashes or hangs costs only the call that it was serving."""

import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from feedhunt.errors import ParseError, StoppedError
from feedhunt.fetch.watchdog import Watchdog

# Linear algebra is never used. glibc, unless told, gives each large array back to the system and faults it in anew.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "67108864"}
NICENESS = 5  # Searches come first.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Workers:
    """A pool of processes, started as they are needed. Unlike multiprocessing's, they import no main script."""

    def __init__(
        self, count: int, *, seconds: float = float("inf"), megabytes: int = 0, niceness: int = NICENESS
    ) -> None:
        self._seconds, self._limits = seconds, (str(megabytes), str(niceness))
        self._watchdog = Watchdog()
        self._started: set[subprocess.Popen[bytes]] = set()
        self._closed = False
        self._idle = queue.LifoQueue[subprocess.Popen[bytes] | None]()
        for _ in range(count):
            self._idle.put(None)

    def start(self) -> None:
        """Start a process ahead of the first call."""
        self._idle.put(self._replace(self._idle.get()))

    @property
    def is_running(self) -> bool:
        return any(process.poll() is None for process in self._started)

    def call(self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        question = pickle.dumps((function, args, kwargs))
        process = self._idle.get()
        try:
            if process is None or process.poll() is not None:
                process = self._replace(process)
            answer = self._ask(process, question)
        finally:
            self._idle.put(process)
        result: Result
        error, result = pickle.loads(answer)
        if error:
            raise error
        return result

    def _ask(self, process: subprocess.Popen[bytes], question: bytes) -> bytes:
        assert process.stdin
        assert process.stdout
        with self._watchdog.limit(self._seconds, process.kill) as deadline:
            try:
                pickle.dump(question, process.stdin)
                process.stdin.flush()
                answer: bytes = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                _end(process)
                if self._closed:
                    raise StoppedError("shutting down") from None
                why = f"took more than {self._seconds:g} s" if deadline.passed else "crashed its process"
                raise ParseError(f"reading it {why}") from None
        return answer

    def _replace(self, dead: subprocess.Popen[bytes] | None) -> subprocess.Popen[bytes]:
        if dead:
            _end(dead)
            self._started.discard(dead)
        if self._closed:
            raise StoppedError("shutting down")
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "feedhunt.crawl.worker_main", *self._limits],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT | os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,  # Ctrl-C is for the parent, which then ends its workers in good order
        )
        self._started.add(process)
        return process

    def close(self) -> None:
        self._closed = True
        for process in list(self._started):
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
