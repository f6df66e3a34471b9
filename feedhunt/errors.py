"""Every error that feedhunt raises on purpose. Each message is one line, fit to show to a person."""


class FeedhuntError(Exception):
    """The base class of all the others."""


class UsageError(FeedhuntError):
    """An argument, a setting or a file given by the operator is wrong."""


class NotFoundError(UsageError):
    """No source, feed or post goes by that name."""


class BusyError(FeedhuntError):
    """Another process holds the data directory."""


class ParseError(FeedhuntError):
    """A document is not what it should be, or is past a limit."""


class StoreError(FeedhuntError):
    """The database cannot be opened, read or written."""


class FetchError(FeedhuntError):
    """A request failed. `lasting` says that asking again soon would not help; `retry_at`, when to ask."""

    def __init__(
        self, message: str, *, status: int | None = None, lasting: bool = False, retry_at: float | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.lasting = lasting
        self.retry_at = retry_at


class RefusedError(FetchError):
    """We did not ask: the address is private or blocked, or robots.txt forbids it."""

    def __init__(self, message: str) -> None:
        super().__init__(message, lasting=True)


class RobotsError(RefusedError):
    """robots.txt forbids the address."""


class CertificateError(FetchError):
    """The server's TLS certificate did not pass the check."""


class TooLargeError(FetchError):
    """The file is there, but past the limit on size."""


class PostponedError(FetchError):
    """The host has asked us to stay away for a while."""

    def __init__(self, message: str, until: float) -> None:
        super().__init__(message)
        self.until = until


class NetworkDownError(FeedhuntError):
    """Our own network is down, so the failure is nobody else's fault."""


class StoppedError(FeedhuntError):
    """The work was called off, by a shutdown or a lost lease, and will be taken up again."""
