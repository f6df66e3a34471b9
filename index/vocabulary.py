"""Analysis in bulk: documents to arrays of numbered forms, each distinct chunk of text analysed only once."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_hexdigest

from index.analysis import chunks, fold, forms
from index.arrays import Array, run_heads
from index.model import Document
from index.stemming import scope_of, stem_pair

KEY = np.dtype("S32")
"""Words, stems and labels are filed under keys of one width, which numpy can sort and search."""
_KEPT_BYTES = 20
SHORTENED = b"~"
_CHARACTERS_A_DOCUMENT = 500
_MOST_REMEMBERED = 300_000
_LONGEST_REMEMBERED = 60  # Longer chunks, such as a Chinese paragraph, never come again.

_ENTRY = np.dtype([("word", KEY), ("stem", KEY), ("plain_stem", KEY), ("word_code", "<u4"), ("stem_code", "<u2")])
_pack_entry = struct.Struct("<32s32s32sIH").pack


def key_of(text: str) -> bytes:
    """Text too long for a key keeps its beginning, and a hash of the whole."""
    key = text.encode(errors="replace")
    if len(key) < KEY.itemsize:
        return key
    return key[:_KEPT_BYTES] + SHORTENED + xxh3_64_hexdigest(key)[:10].encode()


def key_prefixes(start: str) -> list[bytes]:
    """How the keys of words that begin with `start` begin. A shortened key is judged by what it has kept."""
    prefix = start.encode()
    whole = [prefix] if len(prefix) < KEY.itemsize else []
    return [*whole, prefix[:_KEPT_BYTES] + SHORTENED] if len(prefix) > _KEPT_BYTES else whole


def stem_key(stem: str, scope: str) -> bytes:
    return key_of(f"{scope}:{stem}")


def number_keys(keys: Array, presorted: bool = False) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's number among them. `presorted` keys lie in a few sorted runs."""
    # Sorting strings is slow, unless they are nearly in order, which sorting their first bytes as integers sees to.
    order = np.arange(len(keys)) if presorted else keys.view(">u8")[::4].argsort()
    order = order.take(keys.take(order).argsort(kind="stable"))
    keys = keys.take(order)
    heads = run_heads(keys)
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = np.cumsum(heads) - 1
    return keys.compress(heads), numbers


def portions(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """Lists small enough to analyse in memory."""
    portion: list[Document] = []
    size = 0
    for document in documents:
        portion.append(document)
        size += len(document.title) + len(document.text) + _CHARACTERS_A_DOCUMENT
        if size >= characters:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


@dataclass(frozen=True)
class Analysed:
    """A batch of documents, as one array of tokens: each document's title, then its text."""

    entries: Array
    """One row for each distinct form: its keys, and hashes of its word and its stem."""
    tokens: Array
    """Row numbers in `entries`."""
    lengths: Array
    title_lengths: Array


class Vocabulary:
    """Remembers the chunks that it has met, up to a bound. For one thread at a time."""

    def __init__(self) -> None:
        self._entries = bytearray()
        self._by_scope: dict[str, _Chunks] = {}

    def analyse(self, documents: Sequence[Document]) -> Analysed:
        if max(sum(map(len, self._by_scope.values())), len(self._entries) // _ENTRY.itemsize) > _MOST_REMEMBERED:
            self._entries, self._by_scope = bytearray(), {}
        fields = []
        for document in documents:
            scope = scope_of(document.language)
            if scope not in self._by_scope:
                self._by_scope[scope] = _Chunks(scope, self._entries)
            numbers = self._by_scope[scope].__getitem__
            fields += ["".join(map(numbers, chunks(text))) for text in (document.title, document.text)]
        sizes = np.array([len(field) // 4 for field in fields], np.int64)
        tokens = np.frombuffer("".join(fields).encode("latin-1"), "<u4").astype(np.intp)
        entries = np.frombuffer(self._entries, _ENTRY)
        used = np.zeros(len(entries), bool)
        used[tokens] = True
        renumbered = np.cumsum(used) - 1
        return Analysed(entries.compress(used), renumbered[tokens], sizes[::2] + sizes[1::2], sizes[::2])


class _Chunks(dict[bytes, str]):
    """For the chunks of one language, the entry numbers of their forms.

    The numbers are packed four characters each, because strings join faster than anything else.
    """

    def __init__(self, scope: str, entries: bytearray) -> None:
        self._scope = scope
        self._entries = entries
        self._other_forms: dict[str, str] = {}

    def __missing__(self, chunk: bytes) -> str:
        if chunk.isalnum():
            numbers = self._enter(chunk.decode())
        else:
            numbers = "".join([self._other_forms.get(form) or self._meet(form) for form in forms(chunk.decode())])
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = numbers
        return numbers

    def _meet(self, form: str) -> str:
        number = self[form.encode()] if form.isascii() and form.isalnum() else self._enter(form)
        self._other_forms[form] = number
        return number

    def _enter(self, form: str) -> str:
        stem, plain_stem = stem_pair(form, self._scope)
        word, key = key_of(fold(form)), stem_key(stem, self._scope)
        plain_key = b"" if plain_stem == stem else stem_key(plain_stem, self._scope)
        number = len(self._entries) // _ENTRY.itemsize
        self._entries += _pack_entry(word, key, plain_key, crc32(word), crc32(key) & 0xFFFF or 1)
        return number.to_bytes(4, "little").decode("latin-1")
