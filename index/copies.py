"""Finds the posts that are copies of others, so that a post shows once however many blogs carry it.

Each document has four fingerprints. Documents in different blogs are duplicates if they share one of the first three:

- the title and text;
- the URL and title, as when an aggregator carries a teaser;
- the URL and first words, as when it changes the title.

The fourth is the URL alone. It pairs a crawled page with a post, when both come from that URL's own site.

Of the duplicates that match a query, the likeliest original is shown, with any others from its own blog.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest as _hash

from index.arrays import Array, run_heads, runs, starts_of
from index.model import Document
from index.vocabulary import Analysed

ACROSS_BLOGS, ADDRESS = [0, 1, 2], 3
"""Columns of `fingerprints`."""
COLUMNS = ("id", "blog", "seen", "own_site", "is_page", "fingerprints")
"""What `Duplicates` needs to know of each document."""
_TEXT = 0
_KINDS = 4
_LEAST_WORDS = 20  # Shorter texts are alike by chance.
_OPENING_WORDS = 10


def fingerprints(documents: Sequence[Document], analysed: Analysed) -> Array:
    """A row of four hashes for each document. A fingerprint of 0 matches nothing."""
    codes = analysed.entries["word_code"][analysed.tokens]
    starts = starts_of(analysed.lengths)
    bounds = np.column_stack((starts[:-1], starts[:-1] + analysed.title_lengths, starts[1:] - analysed.tag_lengths))
    rows = [
        _fingerprints(document, codes[title:text].tobytes(), codes[text:end])
        for document, (title, text, end) in zip(documents, bounds.tolist(), strict=True)
    ]
    return np.array(rows, np.uint64)


def _fingerprints(document: Document, title: bytes, text: Array) -> tuple[int, ...]:
    address = (document.address or document.url).encode(errors="replace")
    return (
        _hash(title + text.tobytes(), seed=document.is_page) if len(text) >= _LEAST_WORDS else 0,
        _hash(address + title, seed=2) if address and title else 0,
        _hash(address + text[:_OPENING_WORDS].tobytes(), seed=3) if address and len(text) else 0,
        _hash(address, seed=4) if address and document.own_site else 0,
    )


class Duplicates:
    """Groups of documents that share a fingerprint, each with its likeliest original first."""

    def __init__(self, docs: Array, columns: Mapping[str, Array], suspect: Array) -> None:
        """`docs` number the documents as the caller likes; `columns` has an array for each of COLUMNS."""
        hashes = columns["fingerprints"].ravel().view(np.uint64)
        cells = hashes.argsort()[np.count_nonzero(hashes == 0) :]
        groups = np.cumsum(run_heads(hashes[cells]))
        rows, kinds = np.divmod(cells, _KINDS)
        has_url = kinds != _TEXT
        ranks = _originality(columns, suspect, rows[has_url], groups[has_url])
        order = (groups << 32 | ranks[rows]).argsort()
        rows, kinds = rows[order], kinds[order]
        # A post hides only posts of other blogs. By the URL alone, a post hides only pages, and a page only posts.
        origins = np.where(kinds == ADDRESS, columns["is_page"][rows], columns["blog"][rows])
        mixed = np.isin(groups, groups[run_heads(origins) & ~run_heads(groups)])
        docs, groups, origins = docs[rows[mixed]], groups[mixed], origins[mixed]
        # Most groups are pairs, often the same pair by several fingerprints. Those are far quicker to judge.
        starts, sizes = runs(groups)
        firsts, larger = starts[sizes == 2], (sizes > 2).repeat(sizes)
        pairs = np.sort(docs[firsts].astype(np.int64) << 32 | docs[firsts + 1])
        self._originals, self._copies = np.divmod(pairs[run_heads(pairs)], 1 << 32)
        self._docs: Array = docs[larger]
        self._groups, self._origins = groups[larger], origins[larger]

    def copies(self, matched: Array) -> Array:
        """The documents marked in `matched` whose original is marked too. Some may repeat."""
        of_pairs: Array = self._copies.compress(matched.take(self._originals) & matched.take(self._copies))
        rows = matched.take(self._docs).nonzero()[0]
        if len(rows) < 2:
            return of_pairs
        heads, origins = run_heads(self._groups.take(rows)), self._origins.take(rows)
        leaders = origins.compress(heads).take(heads.cumsum() - 1)
        return np.concatenate((of_pairs, self._docs.take(rows.compress(origins != leaders))))


def _originality(columns: Mapping[str, Array], suspect: Array, rows: Array, groups: Array) -> Array:
    """Ranks the documents, with 0 for the likeliest original. `rows` and `groups` list those that share a URL.

    The one seen first wins: a copier can forge a date, and can rewrite links to its own site. But a duplicate that
    links to a document on that document's own site credits it as the source, so the source goes just before it.
    """
    ranks = np.lexsort((columns["id"], columns["seen"], suspect, columns["is_page"])).argsort()
    starts, sizes = runs(groups)
    earliest, is_source = np.minimum.reduceat(ranks[rows], starts).repeat(sizes), columns["own_site"][rows]
    credited = ranks.copy()
    np.minimum.at(credited, rows[is_source], earliest[is_source])
    return np.lexsort((ranks, ~columns["own_site"], credited)).argsort()
