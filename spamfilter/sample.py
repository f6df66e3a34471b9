"""A rolling window on a blog's newest posts, small enough to store beside the blog."""

import heapq
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spamfilter.trace import Post, Trace, trace_of

WINDOW = 30
# Raise this whenever a trace's fields, or the way that one is measured, change.
_VERSION = b"\x03"


@dataclass(frozen=True)
class Sample:
    """The traces of a blog's newest posts, newest first."""

    traces: tuple[Trace, ...] = ()

    def __len__(self) -> int:
        return len(self.traces)

    @property
    def fingerprints(self) -> Mapping[int, int | None]:
        """Signed 64-bit hashes of passages, each with the date of the oldest post that holds it."""
        return {fingerprint: trace.published for trace in self.traces for fingerprint in trace.fingerprints}

    def extended(self, newer: "Sample") -> "Sample":
        """The window after more posts have come.

        A post that comes again with its date unchanged, as when a blog moves to new software, is not news.
        """
        known = {_identity(trace) for trace in self.traces if trace.published is not None}
        fresh = [trace for trace in newer.traces if _identity(trace) not in known]
        return Sample(tuple(heapq.nlargest(WINDOW, [*fresh, *self.traces], key=_recency)))

    def to_bytes(self) -> bytes:
        return _VERSION + zlib.compress(json.dumps(self.traces, separators=(",", ":")).encode(), level=1)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sample":
        """Read what `to_bytes` wrote. Anything else gives an empty sample, which later posts fill again."""
        if data[:1] != _VERSION:
            return cls()
        try:
            rows = json.loads(zlib.decompress(data[1:]))
            return cls(tuple(Trace._make([tuple(v) if type(v) is list else v for v in row]) for row in rows))
        except (zlib.error, ValueError, TypeError):
            return cls()


def take_sample(posts: Sequence[Post]) -> Sample:
    """Measure the newest of these posts. This is where the filter spends its time."""
    return Sample(tuple(map(trace_of, heapq.nlargest(WINDOW, posts, key=_recency))))


def _recency(post: Post | Trace) -> tuple[int, int]:
    """A false date can neither hide a post that we saw appear, nor keep one in the window for ever."""
    date = min(post.published or 0, post.arrived)
    return post.arrived if post.live else date, date


def _identity(trace: Trace) -> tuple[object, ...]:
    return trace.published, trace.title_words, trace.phrases
