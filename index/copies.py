"""Showing a post once, however many blogs carry it.

Each document has four fingerprints, and two documents are twins if they share one. In different blogs:

- the same title and text;
- the same URL and title, as when an aggregator carries a teaser;
- the same URL and first words, as when it changes the title.

And, the address: a page and a post at the same URL, both from that URL's own site.

Among the twins that match a query, the one with the best claim stays, with any others of its own blog.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from xxhash import xxh3_64_intdigest as _hash

from index.arrays import Array, run_heads, starts_of
from index.labels import split_url
from index.model import UNDATED, Document
from index.vocabulary import Analysed

ACROSS_BLOGS, ADDRESS = [0, 1, 2], 3
"""Columns of `fingerprints`."""
COLUMNS = ("id", "blog", "published", "seen", "own_site", "is_page", "fingerprints")
"""What deciding between twins needs to know of each."""
_KINDS = 4
_LEAST_WORDS = 20  # Shorter texts are alike by chance.
_OPENING_WORDS = 10
_DAY = 86_400


def fingerprints(documents: Sequence[Document], analysed: Analysed) -> Array:
    """A row of four for each document. A fingerprint of 0 is shared with nothing."""
    codes = analysed.entries["word_code"][analysed.tokens]
    starts = starts_of(analysed.lengths).tolist()
    title_lengths = analysed.title_lengths.tolist()
    rows = [
        _fingerprints(document, codes[start : start + title], codes[start + title : end])
        for document, (start, end), title in zip(documents, pairwise(starts), title_lengths, strict=True)
    ]
    return np.array(rows, np.uint64)


def _fingerprints(document: Document, title: Array, text: Array) -> tuple[int, ...]:
    address = _address(document.url)
    return (
        _hash(title.tobytes() + text.tobytes(), seed=document.is_page) if len(text) >= _LEAST_WORDS else 0,
        _hash(address + title.tobytes(), seed=2) if address and len(title) else 0,
        _hash(address + text[:_OPENING_WORDS].tobytes(), seed=3) if address and len(text) else 0,
        _hash(address, seed=4) if address and document.own_site else 0,
    )


def _address(url: str) -> bytes:
    """A URL without what differs between links to one page."""
    parts = split_url(url)
    query = "&".join(pair for pair in parts.query.split("&") if not pair.startswith("utm_"))
    path = parts.path.removesuffix("/index.html").rstrip("/")
    address = f"{parts.netloc.lower().removeprefix('www.')}{path}?{query}#{parts.fragment}"
    return address.encode(errors="replace") if parts.netloc else b""


class Duplicates:
    """Documents that share a fingerprint, in groups, each group in order of claim."""

    def __init__(self, places: Array, columns: Mapping[str, Array], suspect: Array) -> None:
        """`places` number the documents as the caller likes; `columns` has a column for each of COLUMNS."""
        # The day on which a post was first seen counts before its own date, which a copier can set at will.
        seniority = (
            columns["id"],
            np.where(columns["published"] == UNDATED, columns["seen"], columns["published"]),
            columns["seen"] // _DAY,
        )
        by_claim = np.lexsort((*seniority, suspect, columns["is_page"], ~columns["own_site"]))
        prints = columns["fingerprints"][by_claim].ravel()
        order = prints.argsort()[np.count_nonzero(prints == 0) :]
        groups = np.cumsum(run_heads(prints[order]))
        # Back into order of claim within each group: two quick sorts beat one stable sort.
        order = np.sort(groups << 32 | order) & 0xFFFFFFFF
        rows, kinds = by_claim[order // _KINDS], order % _KINDS
        # Duplicates of one party never stand for each other.
        parties = np.where(kinds == ADDRESS, columns["is_page"][rows], columns["blog"][rows])
        contested = np.isin(groups, groups[run_heads(parties) & ~run_heads(groups)])
        self._places: Array = places[rows[contested]]
        self._groups, self._parties = groups[contested], parties[contested]

    def copies(self, matched: Array) -> Array:
        """The places that `matched` marks, but that a better twin, also marked, stands for. Some may repeat."""
        rows = matched.take(self._places).nonzero()[0]
        if len(rows) < 2:
            return self._places[:0]
        heads, parties = run_heads(self._groups.take(rows)), self._parties.take(rows)
        leaders = parties.compress(heads).take(heads.cumsum() - 1)
        return self._places.take(rows.compress(parties != leaders))
