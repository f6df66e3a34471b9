"""A worker process. It answers the calls that come down standard input, and ends when that closes."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress

from feedhunt.errors import FeedhuntError, ParseError


def listen(questions: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, so no worker outlives it."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            questions.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def answer(question: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(question)
        return pickle.dumps((None, function(*args, **kwargs)))
    except MemoryError:
        error: Exception = ParseError("reading it takes more memory than a worker may use")
    except Exception as raised:
        error = raised if isinstance(raised, FeedhuntError) else RuntimeError(traceback.format_exc())
    return pickle.dumps((error, None))


def main(megabytes: int, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        os.nice(niceness)
        with suppress(ValueError, OSError):
            if megabytes:
                resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    gc.set_threshold(100_000)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    questions = queue.SimpleQueue[bytes]()
    threading.Thread(target=listen, args=(questions,), daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(answer(questions.get()), answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
