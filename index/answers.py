"""Answers requests, on any engine's searcher."""

from abc import ABC, abstractmethod
from dataclasses import replace

from index import related
from index.model import NO_STANDING, BlogHit, Document, Loader, QueryError, Request, Results, Standing
from index.parser import parse
from index.ranking import is_function_word, rank_blogs, term_weights
from index.retrieval import find
from index.searcher import Searcher
from index.snippets import make_snippet
from index.spelling import suggest


class Searchable(ABC):
    """The methods of an Engine that only read."""

    @abstractmethod
    def searcher(self, standing: Standing, load: Loader) -> Searcher:
        """The last commit, for one request's use."""

    def search(self, request: Request, load: Loader, standing: Standing = NO_STANDING) -> Results:
        return _answer(self.searcher(standing, load), request, load)

    def similar(self, document: Document, load: Loader, standing: Standing = NO_STANDING, limit: int = 10) -> Results:
        return related.similar(self.searcher(standing, load), document, load, limit)

    def blogs(self, request: Request, standing: Standing = NO_STANDING) -> list[BlogHit]:
        searcher = self.searcher(standing, lambda ids: {})
        matches = searcher.select(parse(request.query, request.now, request.any_word), request).facets().blogs
        ranked = rank_blogs(matches, searcher.blog_sizes(matches, request), standing)
        return ranked[request.offset : request.offset + request.limit]


def _answer(searcher: Searcher, request: Request, load: Loader) -> Results:
    if request.limit < 0 or request.offset < 0:
        raise QueryError("a search's limit and offset cannot be negative")
    query = parse(request.query, request.now, request.any_word)
    results = find(searcher, query, request)
    weights = term_weights(query)
    if request.word_counts:
        alone = [replace(term, in_title=False) for term in weights if term.typed]
        known = {query: results.total} if request.blog is None and request.ids is None else {}
        results.word_counts = {term.typed: known.get(term) or searcher.count(term) for term in alone}
    if results.hits:
        documents = load([hit.id for hit in results.hits])
        shown = {term: weight for term, weight in weights.items() if not is_function_word(term)} or weights
        results.hits = [make_snippet(hit, documents[hit.id], shown) for hit in results.hits if hit.id in documents]
    elif not results.total and request.ids is None:
        results.suggestion = suggest(searcher, request, list(weights), load)
    return results
