"""Writes a batch of documents as a segment. Each table is made by one sort of packed integers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from index.arrays import Array, ranges, runs
from index.copies import fingerprints
from index.embedded.blocks import encode_leads
from index.embedded.segment import IN_TITLE, MAX_FREQUENCY, first_positions, write_documents
from index.embedded.storage import writing
from index.embedded.table import HASH, DocumentTable, WordTable, pack
from index.labels import labels_of
from index.model import UNDATED, Document
from index.ranking import leads_of, title_hashes
from index.vocabulary import Analysed, Vocabulary, hash_of, key_of, number_keys


def invert(documents: Sequence[Document], vocabulary: Vocabulary, path: Path) -> None:
    analysed = vocabulary.analyse(documents)
    with writing(path) as writer:
        write_documents(writer, _columns(documents, analysed), encode_leads(leads_of(analysed)))
        DocumentTable.write(writer, "stem", *_stems(analysed), len(documents))
        WordTable.write(writer, "word", *_words(analysed), len(documents))
        DocumentTable.write(writer, "label", *_labels(documents), len(documents))


def _columns(documents: Sequence[Document], analysed: Analysed) -> dict[str, Array]:
    return {
        "id": np.array([document.id for document in documents], "<i8"),
        "blog": np.array([document.blog for document in documents], "<i8"),
        "published": np.array([UNDATED if each.published is None else each.published for each in documents], "<i8"),
        "seen": np.array([document.seen for document in documents], "<i8"),
        "date": np.array([document.date for document in documents], "<i8"),
        "language": np.array([document.language.encode("ascii", "replace")[:8] for document in documents], "S"),
        "own_site": np.array([document.own_site for document in documents], bool),
        "is_page": np.array([document.is_page for document in documents], bool),
        "length": analysed.lengths.astype("<u4"),
        "title_length": analysed.title_lengths.astype("<u4"),
        "title_hash": title_hashes(documents),
        "fingerprints": fingerprints(documents, analysed),
    }


def _words(analysed: Analysed) -> tuple[Array, list[Array]]:
    keys, numbers = number_keys(analysed.entries["word"].copy())
    firsts = first_positions(analysed.lengths)[:-1]
    field_starts = np.column_stack((firsts, firsts + analysed.title_lengths + 1)).ravel()
    postings = pack(numbers[analysed.tokens], ranges(field_starts, _field_lengths(analysed)))
    postings.sort()
    return keys, [postings]


def _stems(analysed: Analysed) -> tuple[Array, list[Array]]:
    hashes = np.concatenate((analysed.entries["stem_hash"], analysed.extra_stems["stem_hash"]))
    keys, numbers = number_keys(hashes & HASH)
    # Twice the document's number, plus one in its text: so a title's tokens sort first among the document's.
    fields = np.arange(2 * len(analysed.lengths)).repeat(_field_lengths(analysed))
    extras = numbers[len(analysed.entries) :][analysed.extras] << 32 | analysed.extra_fields
    found = np.concatenate((numbers[analysed.tokens] << 32 | fields, extras))
    found.sort()
    starts, frequencies = runs(found >> 1)
    firsts = found[starts]
    postings = pack(firsts >> 32, (firsts & 0xFFFFFFFF) >> 1)
    postings |= np.minimum(frequencies, MAX_FREQUENCY) | (~firsts & 1) * IN_TITLE
    return keys, [postings]


def _labels(documents: Sequence[Document]) -> tuple[Array, list[Array]]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    held = [[numbers[label] for label in labels_of(document)] for document in documents]
    keys, key_numbers = number_keys(np.array([hash_of(key_of(label)) for label in numbers], np.int64) & HASH)
    owners = np.arange(len(documents)).repeat(list(map(len, held)))
    postings = pack(key_numbers[[number for labels in held for number in labels]], owners)
    postings.sort()
    return keys, [postings | 1]


def _field_lengths(analysed: Analysed) -> Array:
    """The length of each title and each text with its tags, in turn."""
    return np.column_stack((analysed.title_lengths, analysed.lengths - analysed.title_lengths)).ravel()
