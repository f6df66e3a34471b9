"""Every error that feedhunt raises on purpose. Each message is one line, fit to show to a person."""


class FeedhuntError(Exception):
    """The root of the tree."""


class UsageError(FeedhuntError):
    """An argument, a setting or a file given by the operator is wrong."""


class NotFoundError(UsageError):
    """No source, feed or post goes by that name."""


class BusyError(FeedhuntError):
    """Another process holds the data directory."""


class ParseError(FeedhuntError):
    """A document is not what it should be, or is past a limit."""
