"""Opens a TCP connection to the first of a host's addresses that answers (Happy Eyeballs, RFC 8305)."""

import errno
import os
import selectors
import socket
import time
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, NamedTuple

ATTEMPT_DELAY = 0.25
MAX_ADDRESSES = 8
# These tell only that this machine lacks one of the two families.
NO_ROUTE = {errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT}


class Address(NamedTuple):
    family: int
    sockaddr: Any


def resolve(host: str, port: int) -> list[Address]:
    """A host's addresses in the system's order of preference, with the families taking turns."""
    families: dict[int, list[Address]] = {}
    for family, *_, sockaddr in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        families.setdefault(family, []).append(Address(family, sockaddr))
    return list(filter(None, chain.from_iterable(zip_longest(*families.values()))))[:MAX_ADDRESSES]


def connect(addresses: list[Address], timeout: float) -> tuple[socket.socket, Address]:
    """Try the addresses in order. Each starts when the one before has failed, or has had a short head start."""
    untried, failures, deadline = addresses[::-1], list[OSError](), time.monotonic() + timeout
    pending: dict[Any, Address] = {}
    with selectors.DefaultSelector() as selector:
        try:
            while untried or pending:
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError("timed out")
                if untried:
                    address = untried.pop()
                    try:
                        attempt = _start(address)
                    except OSError as error:
                        failures.append(error)
                        continue
                    pending[attempt] = address
                    selector.register(attempt, selectors.EVENT_WRITE, attempt)
                for key, _ in selector.select(min(ATTEMPT_DELAY, left) if untried else left):
                    attempt = selector.unregister(key.fileobj).data
                    if not (code := attempt.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
                        attempt.settimeout(timeout)
                        return attempt, pending.pop(attempt)
                    failures.append(OSError(code, os.strerror(code)))
                    del pending[attempt]
                    attempt.close()
        finally:
            for attempt in pending:
                attempt.close()
    raise min(failures, key=lambda error: error.errno in NO_ROUTE)


def _start(address: Address) -> socket.socket:
    attempt = socket.socket(address.family)
    try:
        attempt.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        attempt.setblocking(False)
        with suppress(BlockingIOError):
            attempt.connect(address.sockaddr)
    except OSError:
        attempt.close()
        raise
    return attempt
