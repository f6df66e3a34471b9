"""Completes a query that is being typed.

Completions are read from the best results for what has been typed so far. So they suit its other words, each has
results, and none comes from a document that the reader may not see.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from index.analysis import BREAK, fold, forms, is_unspaced, words
from index.model import Document, Loader, QueryError, Request
from index.parser import parse
from index.retrieval import Retrieval
from index.searcher import Searcher

_DOCUMENTS_READ = 20
_CHARACTERS_READ = 4000
_LEAST_LETTERS = 3
_IN_TITLE = 3
_AFTER_PREVIOUS = 4
_TITLES = 3
_LONGEST_TITLE = 80
_LAST_WORD = re.compile(r'(?<![^\s("])[^\s:()"*-]+$')


def complete(searcher: Searcher, request: Request, load: Loader) -> list[str]:
    """The query with its last word finished in the likeliest ways, and then a few titles."""
    if not (last := _LAST_WORD.search(request.query)) or not (found := forms(last[0])):
        return []
    is_spaced = not is_unspaced(found[0])
    if is_spaced and (len(found) > 1 or len(found[0]) < _LEAST_LETTERS):
        return []
    before = request.query[: last.start()]
    is_quoted = before.count('"') % 2 == 1
    try:
        query = parse(" ".join(before.rsplit('"', is_quoted)) + f"{last[0]}*", request.now)
    except QueryError:
        return []
    hits = Retrieval(searcher, query, replace(request, limit=_DOCUMENTS_READ, offset=0, match="all")).results().hits
    loaded = load([hit.id for hit in hits])
    documents = [loaded[hit.id] for hit in hits if hit.id in loaded]
    previous = "" if before.endswith('"') else "".join(words(before)[-1:])
    endings = _likeliest_words(fold(found[0]), previous, documents, only_after=is_quoted) if is_spaced else []
    # A title would drop the query's own filters and phrases.
    titles = [] if re.search(r'[:"(]|(^|\s)-', before) else _titles(last[0], documents)
    distinct: dict[str, str] = {}
    for text in [before + word for word in endings[: max(request.limit - len(titles), 1)]] + titles:
        distinct.setdefault(text.casefold(), text)
    return [text for key, text in distinct.items() if key != request.query.casefold()][: request.limit]


def _likeliest_words(start: str, previous: str, documents: list[Document], only_after: bool) -> list[str]:
    """The words that begin with `start`. One counts more in a title, and after the word `previous`."""
    counts: Counter[str] = Counter()
    for document in documents:
        for text, worth in ((document.title, _IN_TITLE), (document.text[:_CHARACTERS_READ], 1)):
            found = forms(text)[: -1 if len(text) == _CHARACTERS_READ else None]  # The cut may fall within a word.
            pairs = [(fold(one), form) for one, form in pairwise([BREAK, *found]) if fold(form).startswith(start)]
            counts.update({form: worth for _, form in pairs if not (only_after and previous)})
            counts.update({form: worth * _AFTER_PREVIOUS for one, form in pairs if one == previous})
    return [form for form, _ in counts.most_common()]


def _titles(typed: str, documents: list[Document]) -> list[str]:
    short = (each.title for each in documents if len(each.title) <= _LONGEST_TITLE)
    return [_as_query(title) for title in short if fold(typed.casefold()) in fold(title.casefold())][:_TITLES]


def _as_query(title: str) -> str:
    """A title without the punctuation that would be read as operators."""
    return " ".join(re.sub(r'["“”„«»「」()*|]|(?<!\S)-+|:', " ", title).replace(" NOT ", " not ").split())
