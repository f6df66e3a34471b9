"""Answers requests, on any engine's searcher."""

from abc import ABC, abstractmethod
from dataclasses import replace

from index import related, spelling
from index.blogs import find_blogs
from index.completion import complete
from index.model import NO_STANDING, BlogHit, Document, Hit, Loader, Probe, QueryError, Request, Results, Standing
from index.parser import parse, unknown_filters
from index.query import And, Period, Query, Word
from index.ranking import is_function_word
from index.retrieval import Retrieval
from index.searcher import Searcher
from index.snippets import make_snippet


class Searchable(ABC):
    """The methods of an Engine that only read."""

    @abstractmethod
    def searcher(self, standing: Standing, load: Loader) -> Searcher:
        """The last commit, for one request's use."""

    def search(self, request: Request, load: Loader, standing: Standing = NO_STANDING) -> Results:
        return _answer(self.searcher(standing, load), request, load)

    def similar(
        self,
        document: Document,
        load: Loader,
        standing: Standing = NO_STANDING,
        limit: int = 10,
        probe: Probe | None = None,
    ) -> Results:
        return related.similar(self.searcher(standing, load), document, load, limit, probe)

    def blogs(self, request: Request, standing: Standing = NO_STANDING) -> list[BlogHit]:
        return find_blogs(self.searcher(standing, lambda ids: {}), _parsed(request), request)

    def complete(self, request: Request, load: Loader, standing: Standing = NO_STANDING) -> list[str]:
        return complete(self.searcher(standing, load), request, load)

    def matching(self, request: Request, standing: Standing = NO_STANDING) -> list[int]:
        matches = self.searcher(standing, lambda ids: {}).select(_parsed(request), request)
        return [each.id for each in matches.top(0, matches.total)]

    def days(self, request: Request, start: int, end: int, standing: Standing = NO_STANDING) -> dict[int, int]:
        searcher = self.searcher(standing, lambda ids: {})
        return searcher.select(And((_parsed(request), Period(start, end))), request).days()

    def sample(self, request: Request, start: int, end: int, standing: Standing = NO_STANDING) -> tuple[int, list[int]]:
        from index.timeline import sample

        return sample(self.searcher(standing, lambda ids: {}), _parsed(request), request, Period(start, end))


def _parsed(request: Request) -> Query:
    if request.limit < 0 or request.offset < 0:
        raise QueryError("a search's limit and offset cannot be negative")
    return parse(request.query, request.now, request.any_word)


def _answer(searcher: Searcher, request: Request, load: Loader) -> Results:
    query = _parsed(request)
    search = Retrieval(searcher, query, request)
    results, expansion = search.results(), search.expansion
    if request.word_counts:
        alone = [replace(term, in_title=False) for term in expansion.typed_terms if term.typed]
        known = {query: results.total} if request.blog is None and request.ids is None else {}
        results.word_counts = {term.typed: known.get(term) or searcher.count(term) for term in alone}
    documents = load([hit.id for hit in results.hits]) if results.hits else {}
    results.hits = [_with_snippet(hit, documents[hit.id], search) for hit in results.hits if hit.id in documents]
    if expansion.corrections and results.near:
        results.corrected = spelling.rewrite(request.query, expansion.corrections, documents.values())
        results.suggestion = None if results.total else results.corrected
    elif not results.total and not results.near and request.ids is None:
        results.suggestion = _suggest(searcher, search, request, load)
    results.unknown_filters = unknown_filters(request.query)
    return results


def _with_snippet(hit: Hit, document: Document, search: Retrieval) -> Hit:
    weights = search.expansion.weights
    shown = {term: weight for term, weight in weights.items() if not is_function_word(term)} or weights
    if search.probe and hit.id in search.by_meaning:
        start, _ = search.probe.best_passage(document.text)
        document, shown = replace(document, text="… " * (start > 0) + document.text[start:]), {}
    return replace(make_snippet(hit, document, shown), match=hit.match)


def _suggest(searcher: Searcher, search: Retrieval, request: Request, load: Loader) -> str | None:
    """Another spelling of a query that finds nothing, if that has results."""
    terms = search.expansion.typed_terms
    corrections = spelling.correct(searcher, (Word(word) for term in terms for word in spelling.words_of(term)), terms)
    text = spelling.respace(searcher, request.query, terms)
    if not corrections and text == request.query:
        return None
    try:
        query = parse(spelling.rewrite(text, corrections), request.now, request.any_word)
    except QueryError:
        return None
    found = searcher.select(query, request).top(0, 1)
    return spelling.rewrite(text, corrections, load([found[0].id]).values()) if found else None
