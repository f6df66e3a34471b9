"""From a request to results, on any engine's searcher."""

from dataclasses import replace

from index.model import BlogHit, Loader, QueryError, Request, Results, Standing
from index.parser import parse
from index.query import EVERYTHING
from index.ranking import is_function_word, rank_blogs, term_weights
from index.searcher import Searcher
from index.snippets import make_snippet
from index.spelling import suggest


def answer(searcher: Searcher, request: Request, load: Loader) -> Results:
    if request.limit < 0 or request.offset < 0:
        raise QueryError("a search's limit and offset cannot be negative")
    query = parse(request.query, request.now, request.any_word)
    results = searcher.find(query, request)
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


def best_blogs(searcher: Searcher, request: Request, standing: Standing) -> list[BlogHit]:
    counting = replace(request, limit=0, facets=True)
    matches = searcher.find(parse(request.query, request.now, request.any_word), counting).blogs
    posts = searcher.find(EVERYTHING, counting).blogs
    return rank_blogs(matches, posts, standing)[request.offset : request.offset + request.limit]
