"""A Whoosh codec over the array segments, so that `whoosh.index.open_dir` and a stock searcher can read the index.

It only reads. The engine's own searches go to the arrays directly, without an object for each posting.
"""

import time
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.codec.base import Codec, FieldCursor, PerDocumentReader, TermsReader
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo

from index.arrays import Array
from index.embedded.matcher import Matcher
from index.embedded.part import Part
from index.embedded.schema import LOOSE
from index.embedded.segment import MAX_FREQUENCY, Segment
from index.embedded.snapshot import Snapshot
from index.embedded.table import DocumentTable, bounds_of
from index.parser import parse
from index.query import wanted_terms

_FIELDS = ("label", "lang", "stem", "word")


class ArrayCodec(Codec):  # type: ignore[misc]
    def __init__(self, file_name: str, live: Array) -> None:
        self._file_name = file_name
        self._live = live

    def terms_reader(self, storage: Any, segment: Any) -> "_Terms":
        return _Terms(Segment(Path(storage.folder, self._file_name)), self._live)

    def per_document_reader(self, storage: Any, segment: Any) -> "_Documents":
        return _Documents(Segment(Path(storage.folder, self._file_name)), self._live)


class _Terms(TermsReader):  # type: ignore[misc]
    def __init__(self, segment: Segment, live: Array) -> None:
        self._segment = segment
        self._snapshot = Snapshot([Part("", segment, 0, live, np.zeros_like(live))], "")

    @cached_property
    def _keys(self) -> dict[str, Array]:
        """The terms that can be listed. Stems and labels are hashed, and can only be looked up."""
        return {"lang": np.array(sorted(self._segment.languages), "S"), "word": self._segment.words.entries()[0]}

    def indexed_field_names(self) -> list[str]:
        return list(_FIELDS)

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] in _FIELDS and len(self._postings(*term)[0]) > 0

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for name in sorted(name for name in self._keys if name >= fieldname):
            keys = self._keys[name]
            yield from ((name, bytes(key)) for key in keys[bisect_left(keys, prefix) if name == fieldname else 0 :])

    def items(self) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return self.items_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def cursor(self, fieldname: str, fieldobj: Any) -> "_Cursor":
        return _Cursor(self._keys.get(fieldname, np.zeros(0, "S")))

    def term_info(self, fieldname: str, text: bytes) -> TermInfo:
        numbers, frequencies, _ = self._postings(fieldname, text)
        if not len(numbers):
            raise KeyError(text)
        lengths = self._segment.columns["length"][numbers]
        extremes = lengths.min(), lengths.max(), frequencies.max(), numbers[0], numbers[-1]
        return TermInfo(int(frequencies.sum()), len(numbers), *map(int, extremes))

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> ListMatcher:
        info = self.term_info(fieldname, text)
        numbers, frequencies, positions = self._postings(fieldname, text)
        values = [format_.encode(each.tolist()) for each in positions]
        term = (fieldname, text)
        return ListMatcher(numbers.tolist(), frequencies.tolist(), values, format_, scorer, term=term, terminfo=info)

    def _postings(self, fieldname: str, text: bytes) -> tuple[Array, Array, list[Array]]:
        """Document numbers, frequencies, and for a word its positions in each document."""
        if fieldname == "lang":
            return self._postings("label", b"lang:" + text)
        if fieldname == "word" and text.startswith(LOOSE.encode()):
            return self._loose_postings(text.decode().removeprefix(LOOSE))
        segment, bounds = self._segment, bounds_of(fieldname, [text])
        if fieldname == "word":
            positions = segment.words.positions(segment.words.spans(bounds)[0])
            numbers, starts, frequencies = segment.by_document(positions)
            positions = positions - segment.first_positions[numbers].repeat(frequencies)
            return numbers, frequencies, np.split(positions, starts[1:])
        counts = np.zeros(segment.size, np.uint8)
        DocumentTable.fill([(segment.stems if fieldname == "stem" else segment.labels, counts)], bounds)
        numbers = counts.nonzero()[0]
        return numbers, counts[numbers] & MAX_FREQUENCY, []

    def _loose_postings(self, typed: str) -> tuple[Array, Array, list[Array]]:
        query, matcher = parse(typed, int(time.time())), Matcher(self._snapshot)
        numbers = matcher.matched(query).nonzero()[0]
        frequencies = np.ones(len(numbers), np.uint8)
        for term in wanted_terms(query):
            np.maximum(frequencies, matcher.counts(term)[numbers] & MAX_FREQUENCY, out=frequencies)
        return numbers, frequencies, []


class _Cursor(FieldCursor):  # type: ignore[misc]
    """Walks one field's keys, for fuzzy terms."""

    def __init__(self, keys: Array) -> None:
        self._keys = keys
        self._at = 0

    def first(self) -> None:
        self._at = 0

    def find(self, string: str) -> None:
        self._at = bisect_left(self._keys, string.encode())

    def next(self) -> None:
        self._at += 1

    def text(self) -> str | None:
        return self._keys[self._at].decode(errors="replace") if self._at < len(self._keys) else None


class _Documents(PerDocumentReader):  # type: ignore[misc]
    def __init__(self, segment: Segment, live: Array) -> None:
        self._ids, self._lengths, self._live = segment.columns["id"], segment.columns["length"], live

    def doc_count(self) -> int:
        return int(self._live.sum())

    def doc_count_all(self) -> int:
        return len(self._live)

    def has_deletions(self) -> bool:
        return not self._live.all()

    def is_deleted(self, docnum: int) -> bool:
        return docnum < len(self._live) and not self._live[docnum]  # Whoosh also asks about one past the last.

    def deleted_docs(self) -> list[int]:
        return list(np.flatnonzero(~self._live).tolist())

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self._lengths[docnum])

    def field_length(self, fieldname: str) -> int:
        return int(self._lengths.sum())

    def min_field_length(self, fieldname: str) -> int:
        return int(self._lengths.min())

    def max_field_length(self, fieldname: str) -> int:
        return int(self._lengths.max())

    def stored_fields(self, docnum: int) -> dict[str, int]:
        return {"id": int(self._ids[docnum])}
