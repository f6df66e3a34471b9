"""Posts like a given one: a search for its most telling words."""

import math
from collections import Counter
from itertools import pairwise

from index.analysis import BREAK, fold, forms, is_unspaced
from index.copies import ACROSS_BLOGS, fingerprints
from index.model import Document, Loader, Request, Results
from index.query import Or, Phrase, Term, Word
from index.ranking import is_function_word
from index.retrieval import find
from index.searcher import Searcher
from index.snippets import make_snippet
from index.vocabulary import Vocabulary

_TERMS = 25
_CHARACTERS_READ = 20_000
_SPARE_HITS = 5


def similar(searcher: Searcher, document: Document, load: Loader, limit: int) -> Results:
    terms = _telling_terms(searcher, document)
    found = find(searcher, Or(tuple(terms)), Request("", limit=limit + _SPARE_HITS)).hits
    others = _without_copies(document, list(load([hit.id for hit in found]).values()))
    hits = [make_snippet(hit, others[hit.id], {}) for hit in found if hit.id in others][:limit]
    return Results(len(hits), hits)


def _telling_terms(searcher: Searcher, document: Document) -> list[Term]:
    """The terms that the document uses much and others little, though not never."""
    counts: Counter[Term] = Counter()
    words: dict[Term, str] = {}
    for form, following in pairwise([*forms(f"{document.title} {document.text[:_CHARACTERS_READ]}"), BREAK]):
        term = Phrase((fold(form), fold(following))) if is_unspaced(form) and is_unspaced(following) else Word(form)
        if isinstance(term, Phrase) or (len(form) > 1 and not form.isdigit() and not is_function_word(term)):
            counts[term] += 1
            words[term] = fold(form)
    frequencies = dict(zip(words, searcher.frequencies(list(words.values())), strict=True))
    ceiling = 2 * max(frequencies.values(), default=0) + 2

    def worth(term: Term) -> tuple[bool, float]:
        return frequencies[term] > counts[term], math.sqrt(counts[term]) * math.log(ceiling / (frequencies[term] + 1))

    return sorted(counts, key=worth, reverse=True)[:_TERMS]


def _without_copies(document: Document, others: list[Document]) -> dict[int, Document]:
    everything = [document, *others]
    own, *rows = fingerprints(everything, Vocabulary().analyse(everything))
    kept = {}
    for other, row in zip(others, rows, strict=True):
        kinds = ACROSS_BLOGS if other.is_page == document.is_page else slice(None)
        if other.id != document.id and not ((row == own) & (own != 0))[kinds].any():
            kept[other.id] = other
    return kept
