"""Finds blogs: by name, or by how much they write on a subject."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from index import ranking
from index.analysis import fold
from index.labels import author_labels, blog_label
from index.model import BlogHit, Request
from index.query import And, Label, Or, Phrase, Query, Word, wanted_terms
from index.retrieval import Retrieval
from index.searcher import Searcher

_OTHER_FORM = 0.02
"""What a post counts for if its blog never has the words in the form typed: `Cook` says little about `cooking`."""
_NAMED = 10.0
"""More than any number of posts on a subject scores."""
_WELL_ANSWERED = 1.2
"""If a blog scores this by words, as with 8 posts of 20 on the subject, meaning is not asked."""
_NEAR_BLOGS, _LEAST_NEARNESS = 50, 0.3


def find_blogs(searcher: Searcher, query: Query, request: Request) -> list[BlogHit]:
    def count(*parts: Query) -> Mapping[int, int]:
        return searcher.select(And(parts), request).facets().blogs

    if request.match == "best" and isinstance(query, And):
        # A question's small words would leave only the longest posts.
        kept = tuple(part for part in query.parts if not (isinstance(part, Word) and ranking.is_function_word(part)))
        query = And(kept) if any(wanted_terms(And(kept))) else query
    search = Retrieval(searcher, query, replace(request, limit=0, offset=0, facets=True, meaning=None))
    matches: Mapping[int, int] = search.results().blogs
    expansion = search.expansion
    worth: dict[int, float] = dict(matches)
    words = [term for term in wanted_terms(query) if isinstance(term, Word) and not ranking.is_function_word(term)]
    if words and not request.any_word and not expansion.corrections:
        exact = count(query, *(Phrase((fold(word.form),)) for word in words))
        titled = count(query, *(replace(word, in_title=True) for word in words))
        for blog, posts in matches.items() if exact else ():
            worth[blog] = min(posts + titled.get(blog, 0), 3 * exact.get(blog, 0)) or _OTHER_FORM * posts**0.5
    named = _named(searcher, search, request)
    sizes = dict(searcher.blog_sizes({*matches, *named}, request))
    scores = defaultdict[int, float](float)
    for blog, found in worth.items():
        # A copy counts as a match when its original does not match, but never as one of the blog's own posts.
        written = sizes[blog] = max(matches[blog], sizes.get(blog, 0))
        scores[blog] = math.log1p(found) * math.sqrt(min(found, written) / (written + 5))  # One of one proves little.
    for blog, earned in named.items():
        scores[blog] += earned
    if max(scores.values(), default=0) < _WELL_ANSWERED and (near := _by_meaning(searcher, search, request)):
        for blog, earned in near.items():
            scores[blog] += earned
        sizes = {**searcher.blog_sizes(near, request), **sizes}
    priors = ranking.blog_priors(searcher.standing)
    hits = [
        BlogHit(blog, matches.get(blog, 0), sizes.get(blog, 0), priors.get(blog, 1) * score)
        for blog, score in scores.items()
    ]
    return sorted(hits, key=lambda hit: (-hit.score, hit.blog))[request.offset : request.offset + request.limit]


def _by_meaning(searcher: Searcher, search: Retrieval, request: Request) -> dict[int, float]:
    """What each blog earns by posts that are near in meaning. It must have some that pass the query's filters."""
    expansion = search.expansion
    if not (search.forgives and expansion.loose and request.meaning and (probe := request.meaning(expansion.text))):
        return {}
    found = probe.blogs(_NEAR_BLOGS, searcher.standing.hidden)
    near = {blog: score for blog, (score, _) in found.items() if score >= _LEAST_NEARNESS}
    theirs = And((expansion.binding, Or(tuple(Label(blog_label(blog)) for blog in near))))
    return {blog: near[blog] for blog in searcher.select(theirs, request).facets().blogs}


def _named(searcher: Searcher, search: Retrieval, request: Request) -> dict[int, float]:
    """What each blog earns by having all of the query's terms in its name, its host or its authors' names."""
    expansion = search.expansion
    terms = list(expansion.typed_terms)
    subject = {term for term in terms if not ranking.is_function_word(term)} or set(terms)
    filters = [part for part in expansion.parts if part not in terms]
    if not terms or any(next(wanted_terms(part), None) for part in filters):
        return {}
    earned = {}
    authors = [Label(label) for term in subject for label in author_labels(term.typed)]
    if authors and (posts := searcher.select(And((*filters, *authors)), request).facets().blogs):
        sizes = searcher.blog_sizes(posts, request)
        earned = {blog: min(count / max(sizes.get(blog, 0), 1), 1) * len(authors) for blog, count in posts.items()}
    for blog, found, share in request.blog_names.find(terms) if request.blog_names else ():
        if subject <= set(found) and searcher.select(And((*filters, Label(blog_label(blog)))), request).total:
            earned[blog] = earned.get(blog, 0) + (_NAMED if share == 1 else share)
    return earned
