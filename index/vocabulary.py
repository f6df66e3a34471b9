"""Analyses documents in bulk, into arrays of numbered forms. Each distinct chunk of text is analysed only once."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from index.analysis import BREAK, chunks, fold, forms
from index.arrays import Array, run_heads
from index.model import Document
from index.stemming import scope_of, stem
from index.variants import all_stems, compound_variants

_KEY_SIZE = 32
KEY = np.dtype(f"S{_KEY_SIZE}")
"""Words, stems and labels have keys of one width, which numpy can sort and search."""
_KEPT_BYTES = 20
SHORTENED = b"~"
_CHARACTERS_A_DOCUMENT = 500
_MOST_REMEMBERED = 400_000
_LONGEST_REMEMBERED = 60  # Longer chunks, such as a Chinese paragraph, never come again.

_ENTRY = np.dtype([("word", KEY), ("stem", KEY), ("stem_hash", "<i8"), ("word_code", "<u4"), ("stem_code", "<u2")])
_pack_entry = struct.Struct("<32s32sqIH").pack
_EXTRA_STEM = np.dtype([("stem", KEY), ("stem_hash", "<i8")])
_pack_extra_stem = struct.Struct("<32sq").pack
_ENTRY_SIZE = _ENTRY.itemsize
_EXTRA = 1 << 31  # Marks the number of an extra stem, among those of entries.
_BREAK = BREAK.encode()


def key_of(text: str) -> bytes:
    """The key for a word, stem or label. Text too long for one keeps its beginning, and a hash of the whole."""
    key = text.encode(errors="replace")
    if len(key) < _KEY_SIZE:
        return key
    return key[:_KEPT_BYTES] + SHORTENED + xxh3_64_hexdigest(key)[:10].encode()


def hash_of(key: bytes) -> int:
    return xxh3_64_intdigest(key) >> 2  # So that it, and the number after it, fit in a signed array.


def stem_hash_of(key: bytes) -> int:
    """One stem's hashes in all languages lie close together, above their lowest 16 bits, so one read finds them all."""
    scope, _, stem = key.partition(b":")
    return (xxh3_64_intdigest(stem) >> 2) + (int.from_bytes(scope[:2]) << 16)


def key_prefixes(start: str) -> list[bytes]:
    """How the keys of words that begin with `start` begin. A shortened key is judged by what it has kept."""
    prefix = start.encode()
    whole = [prefix] if len(prefix) < _KEY_SIZE else []
    return [*whole, prefix[:_KEPT_BYTES] + SHORTENED] if len(prefix) > _KEPT_BYTES else whole


def stem_key(stem: str, scope: str) -> bytes:
    return key_of(f"{scope}:{stem}")


def number_keys(keys: Array, presorted: bool = False) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's number among them. `presorted` keys lie in a few sorted runs."""
    if presorted:
        order = keys.argsort(kind="stable")
    elif keys.dtype != KEY:
        order = keys.argsort()
    else:  # Sorting strings is slow unless they are nearly in order, so their first bytes are first sorted as integers.
        order = keys.view(">u8")[::4].argsort()
        order = order.take(keys.take(order).argsort(kind="stable"))
    keys = keys.take(order)
    heads = run_heads(keys)
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = np.cumsum(heads) - 1
    return keys.compress(heads), numbers


def portions(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """Cuts the documents into lists small enough to analyse in memory."""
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
    """A batch of documents, as one array of tokens: each document's title, then its text, then its tags."""

    entries: Array
    """One row for each distinct form: its keys, and hashes of its word and its stem."""
    tokens: Array
    """Row numbers in `entries`."""
    lengths: Array
    title_lengths: Array
    tag_lengths: Array
    extra_stems: Array
    """A row for each stem that tokens have besides their own: without accents, or of a variant. Some may repeat."""
    extras: Array
    """For each occurrence of such a stem, its number in `extra_stems`."""
    extra_fields: Array
    """For each occurrence, twice its document's number, plus one unless it is in the title."""


class Vocabulary:
    """Analyses documents, and remembers a bounded number of the chunks that it has met. For one thread at a time."""

    def __init__(self) -> None:
        self._forget()

    def analyse(self, documents: Sequence[Document]) -> Analysed:
        remembered = len(self._entries) // _ENTRY_SIZE + len(self._extra_stems) // _EXTRA_STEM.itemsize
        if max(sum(map(len, self._by_scope.values())), remembered) > _MOST_REMEMBERED:
            self._forget()
        fields = []
        for document in documents:
            scope = scope_of(document.language)
            if scope not in self._by_scope:
                self._by_scope[scope] = _Chunks(_Forms(scope, self._entries, self._extra_stems))
            numbers = self._by_scope[scope].__getitem__
            tags = [chunk for tag in document.tags for chunk in (_BREAK, *chunks(tag))]
            fields += ["".join(map(numbers, each)) for each in (chunks(document.title), chunks(document.text), tags)]
        sizes = np.array([len(field) // 4 for field in fields], np.int64)
        found = np.frombuffer("".join(fields).encode("latin-1"), "<u4")
        is_token = found < _EXTRA
        extra_at = (~is_token).nonzero()[0]
        extra_fields = sizes.cumsum().searchsorted(extra_at, "right")
        titles, texts, tag_sizes = (sizes - np.bincount(extra_fields, minlength=len(sizes))).reshape(-1, 3).T
        owners, kinds = np.divmod(extra_fields, 3)
        return Analysed(
            *_used(np.frombuffer(self._entries, _ENTRY), found[is_token]),
            titles + texts + tag_sizes,
            titles,
            tag_sizes,
            *_used(np.frombuffer(self._extra_stems, _EXTRA_STEM), found.take(extra_at) - _EXTRA),
            2 * owners + (kinds > 0),
        )

    def _forget(self) -> None:
        self._entries, self._extra_stems = bytearray(), bytearray()
        self._by_scope: dict[str, _Chunks] = {}


def _used(rows: Array, numbers: Array) -> tuple[Array, Array]:
    """Only the rows that `numbers` refer to, and their new numbers."""
    numbers = numbers.astype(np.intp)
    used = np.zeros(len(rows), bool)
    used[numbers] = True
    kept = used.nonzero()[0]
    renumbered = np.empty(len(rows), np.intp)
    renumbered[kept] = np.arange(len(kept))
    return rows.take(kept), renumbered.take(numbers)


class _Forms(dict[str, str]):
    """For the forms of one language: each one's entry number, followed by the numbers of its extra stems.

    The numbers are packed four characters each, because strings join faster than anything else.
    """

    def __init__(self, scope: str, entries: bytearray, extra_stems: bytearray) -> None:
        self.scope, self._entries, self._extra_stems = scope, entries, extra_stems

    def __missing__(self, form: str) -> str:
        numbers = (len(self._entries) // _ENTRY_SIZE).to_bytes(4, "little").decode("latin-1")
        if form.isascii() and form.isalpha() and len(form) < _KEPT_BYTES:  # Most forms, with one short stem.
            word, key = form.encode(), f"{self.scope}:{stem(form, self.scope)}".encode()
        else:
            own, *others = all_stems(form, self.scope)
            word, key = key_of(fold(form)), stem_key(own, self.scope)
            numbers += "".join(map(self.enter_extra, others))
        self._entries += _pack_entry(word, key, stem_hash_of(key), crc32(word), hash_of(key) & 0xFFFF or 1)
        self[form] = numbers
        return numbers

    def enter_extra(self, stem: str) -> str:
        number, key = _EXTRA + len(self._extra_stems) // _EXTRA_STEM.itemsize, stem_key(stem, self.scope)
        self._extra_stems += _pack_extra_stem(key, stem_hash_of(key))
        return number.to_bytes(4, "little").decode("latin-1")


class _Chunks(dict[bytes, str]):
    """For the chunks of one language: the numbers of each one's forms and variants."""

    def __init__(self, forms: _Forms) -> None:
        self._forms = forms
        self[_BREAK] = forms[BREAK]

    def __missing__(self, chunk: bytes) -> str:
        if (word := chunk.strip(b"-'`_&")).isalnum():
            numbers = self._forms[word.lower().decode()]
        else:
            text, scope = chunk.decode(), self._forms.scope
            numbers = "".join(map(self._forms.__getitem__, forms(text)))
            for form, _, _ in compound_variants(text, scope):
                numbers += "".join(map(self._forms.enter_extra, all_stems(form, scope)))
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = numbers
        return numbers
