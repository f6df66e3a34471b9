"""A rolling window on a blog's newest posts, small enough to store beside the blog."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from msgspec import DecodeError, msgpack

from spamfilter.trace import Post, Trace, trace_of

Dated = TypeVar("Dated", Post, Trace)
WINDOW = 20
# Raise this whenever a trace's fields, or the way that one is measured, change.
_VERSION = b"\x04"
_DECODER = msgpack.Decoder(tuple[Trace, ...])


@dataclass(frozen=True)
class Sample:
    """The traces of a blog's newest posts, newest first."""

    traces: tuple[Trace, ...] = ()

    def __len__(self) -> int:
        return len(self.traces)

    @cached_property
    def fingerprints(self) -> Mapping[int, int | None]:
        """Signed 64-bit hashes of passages, each with the date of the oldest post that holds it."""
        return {fingerprint: trace.published for trace in self.traces for fingerprint in trace.fingerprints}

    def extended(self, newer: "Sample") -> "Sample":
        """The window after more posts have come.

        A post that comes again with its date unchanged, as when a blog moves to new software, is not news.
        """
        dates = {trace.published for trace in newer.traces} - {None}
        known = {_identity(trace) for trace in self.traces if trace.published in dates}
        fresh = [trace for trace in newer.traces if _identity(trace) not in known]
        return Sample(tuple(_newest([*fresh, *self.traces])))

    def __reduce__(self) -> tuple[object, ...]:
        return Sample.from_bytes, (self.to_bytes(),)

    def to_bytes(self) -> bytes:
        return _VERSION + msgpack.encode(self.traces)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sample":
        """Read what `to_bytes` wrote. Anything else gives an empty sample, which later posts fill again."""
        if data[:1] != _VERSION:
            return cls()
        try:
            return cls(_DECODER.decode(data[1:]))
        except (DecodeError, UnicodeError):
            return cls()


def take_sample(posts: Sequence[Post]) -> Sample:
    """Measure the newest of these posts. This is where the filter spends its time."""
    return Sample(tuple(map(trace_of, _newest(posts))))


def _newest(posts: Sequence[Dated]) -> list[Dated]:
    return sorted(posts, key=_recency, reverse=True)[:WINDOW]


def _recency(post: Post | Trace) -> tuple[int, int]:
    """A false date can neither hide a post that we saw appear, nor keep one in the window for ever."""
    date = min(post.published or 0, post.arrived)
    return post.arrived if post.live else date, date


def _identity(trace: Trace) -> tuple[object, ...]:
    return trace.published, trace.title_words, trace.phrases
