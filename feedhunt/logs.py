"""Logging that stays bounded and holds no credentials."""

import logging
import sys
from pathlib import Path

from feedhunt.plain import for_terminal, one_line
from feedhunt.times import iso
from feedhunt.urls import redact

FILE_NAME = "feedhunt.log"
FILE_BYTES = 5 * 2**20
OLD_FILES = 3


class SafeFormatter(logging.Formatter):
    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return str(iso(record.created))

    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return for_terminal(redact(super().format(record)))


class _StandardError(logging.Handler):
    """Looks the stream up each time, as a progress display puts its own in its place."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def log_to_terminal(*, verbose: bool) -> None:
    handler = _StandardError(logging.INFO if verbose else logging.WARNING)
    handler.setFormatter(SafeFormatter("%(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("feedhunt").setLevel(logging.INFO)


def log_to_file(data: Path) -> None:
    from logging.handlers import RotatingFileHandler

    handler = RotatingFileHandler(data / FILE_NAME, "a", FILE_BYTES, OLD_FILES, "utf-8", delay=True)
    handler.setFormatter(SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger().addHandler(handler)
