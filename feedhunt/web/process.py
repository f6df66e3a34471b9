"""Runs the web server in a process of its own, where no crawling thread holds the interpreter's lock."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Self

from feedhunt.errors import FeedhuntError
from feedhunt.settings import Settings

STOP_SECONDS = 3.0


class WebProcess:
    """It loads its modules as soon as it is made, and listens once it is started."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,  # Ctrl-C is for the parent
        )
        assert self._process.stdin
        assert self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.tell_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        self._process.kill()
        self._process.wait()
        self._reports.close()

    def start(self, settings: Settings) -> str:
        """Returns the site's address."""
        try:
            pickle.dump(settings, self._orders)
            self._orders.flush()
            report: str | FeedhuntError = pickle.load(self._reports)
        except (OSError, EOFError):
            raise FeedhuntError("the web server could not start") from None
        if isinstance(report, FeedhuntError):
            raise report
        return report

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def tell_to_stop(self) -> None:
        with suppress(OSError):
            self._orders.close()


def _report(outcome: str | FeedhuntError) -> None:
    with suppress(OSError):
        os.write(sys.stdout.fileno(), pickle.dumps(outcome))


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from feedhunt.logs import log_to_terminal
    from feedhunt.web.server import WebServer

    log_to_terminal(verbose=False)
    try:
        server = WebServer(pickle.load(sys.stdin.buffer))
    except EOFError:
        return
    except FeedhuntError as error:
        _report(error)
        return

    def stop_with_parent() -> None:
        sys.stdin.buffer.read()  # The pipe closes however the parent ends.
        server.stop()
        time.sleep(STOP_SECONDS)
        os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    _report(server.address)
    server.run()
    os._exit(0)  # A thread that still waits for the store must not hold up the exit.


if __name__ == "__main__":
    _main()
