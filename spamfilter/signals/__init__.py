"""The signals. To add one, write a function under `@signal` in one of these modules."""

from spamfilter.signals import classic, content, copies, links, reputation, teasers, text, timing  # noqa: F401
from spamfilter.signals.base import SIGNALS, Case, Finding

__all__ = ["SIGNALS", "examine"]


def examine(case: Case, skip: str = "") -> dict[str, Finding]:
    """The signals that show in a case, by name."""
    return {name: found for name, signal in SIGNALS.items() if name != skip and (found := case.finding(signal.find))}
