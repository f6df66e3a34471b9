"""A rolling window on a blog's newest posts, small enough to store beside the blog."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from msgspec import DecodeError, msgpack
from msgspec.structs import replace

from spamfilter.trace import Post, Trace, trace_of
from spamfilter.words import keywords

Dated = TypeVar("Dated", Post, Trace)
WINDOW = 20
# Raise this whenever a trace's fields, or the way that one is measured, change.
_VERSION = b"\x06"
# The share of an opening's keywords that a revision keeps, and a rewrite does not.
_REVISION_KEEPS = 0.4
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
        """The sample after posts have been added or edited.

        An edited post replaces its earlier version. A post that comes again unchanged but for its address, as when a
        blog moves to new software, is ignored.
        """
        kept, fresh = list(self.traces), []
        addresses = Counter([trace.address for trace in kept])
        for trace in newer.traces:
            # Posts without links of their own all have their blog's address.
            is_unique = addresses[trace.address] == 1
            if is_unique and (old := next((old for old in kept if _is_same_post(old, trace)), None)):
                kept.remove(old)
                fresh.append(_edited(old, trace))
            elif not any(_is_repeat(old, trace) for old in self.traces):
                fresh.append(trace)
        return Sample(tuple(_newest([*fresh, *kept])))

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
    """A sort key. A false date can neither hide a post that we saw appear, nor keep one in the window for ever."""
    date = min(post.published or 0, post.arrived)
    was_watched = post.was_watched if isinstance(post, Trace) else post.live
    return post.arrived if was_watched else date, date


def _is_same_post(old: Trace, new: Trace) -> bool:
    return old.address == new.address and (old.title == new.title or old.published == new.published)


def _is_repeat(old: Trace, new: Trace) -> bool:
    is_same_date = new.published is not None and old.published == new.published
    return is_same_date and (old.title_words, old.phrases) == (new.title_words, new.phrases)


def _edited(old: Trace, new: Trace) -> Trace:
    """An edited post's measures. A revision keeps its time of arrival, and a rewrite arrives anew."""
    before, after = set(keywords(old.opening)), set(keywords(new.opening))
    if len(before & after) >= _REVISION_KEEPS * min(len(before), len(after)):
        return replace(new, arrived=old.arrived, live=old.live, rewritten=old.rewritten)
    # New text under an old title may be a feed's change from summaries to whole posts, which is no burst of posting.
    return replace(new, live=new.live and old.title != new.title, rewritten=True)
