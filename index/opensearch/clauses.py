"""Translates a parsed query for OpenSearch. Which documents match and what they score are separate clauses."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from heapq import nlargest

from index import ranking
from index.model import Standing
from index.opensearch.schema import STAMP_ID, term
from index.opensearch.server import Json
from index.query import And, Label, Not, Or, Period, Phrase, Prefix, Query, Term, Word
from index.stemming import STEMMED_LANGUAGES, stems
from index.vocabulary import key_of, key_prefixes, stem_key

IS_POST: Json = {"bool": {"must_not": {"ids": {"values": [STAMP_ID]}}}}

_SCOPES = ["", *sorted(STEMMED_LANGUAGES)]
_MOST_VALUES = 65_536
# OpenSearch refuses a query of more than 1,024 clauses, and the longest that the parser takes needs 300 to match.
_MOST_SCORED_TERMS = 100
_MOST_SCORED_STEMS = 400
_PREFIX_SHARE = 0.5
_MOST_PRIORS = 10_000
_FRESHNESS = """
    long published = doc['published'].value;
    return published > params.now + 86400L ? 1 : 1 + params.lift * params.span / (params.now + params.span - published);
"""


def all_of(*wanted: Json, but: Sequence[Json] = ()) -> Json:
    return {"bool": {"filter": list(wanted) or [{"match_all": {}}], "must_not": list(but)}}


def any_of(parts: Iterable[Json]) -> Json:
    options = list(parts)
    return {"bool": {"should": options}} if options else {"match_none": {}}


def among(field: str, values: Collection[int]) -> Json:
    listed = sorted(values)
    return any_of({"terms": {field: listed[at : at + _MOST_VALUES]}} for at in range(0, len(listed), _MOST_VALUES))


def matching(query: Query) -> Json:
    match query:
        case And(parts):
            return all_of(*map(matching, parts))
        case Or(parts):
            return any_of(map(matching, parts))
        case Not(part):
            return all_of(but=[matching(part)])
        case Label(name):
            return {"term": {"labels": term(key_of(name))}}
        case Period(start, end):
            return {"range": {"published": {"gte": start, "lt": end}}}
    return _holding(query, "title_" if query.in_title else "")


def _holding(sought: Term, part: str) -> Json:
    if sought.variants:
        return any_of(_holding(each, part) for each in _spellings(sought))
    match sought:
        case Word(form):
            return {"terms": {f"{part}stems": _stem_terms(form, _SCOPES)}}
        case Phrase(words):
            return {"match_phrase": {f"{part}words": "\n".join(term(key_of(word)) for word in words)}}
        case Prefix(start):
            return any_of({"prefix": {f"{part}words": term(prefix)}} for prefix in key_prefixes(start))


def _spellings(sought: Term) -> list[Term]:
    return [replace(sought, variants=()), *sought.variants]


def _stem_terms(form: str, scopes: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(term(stem_key(stem, scope)) for scope in scopes for stem in stems(form, scope)))


def bm25(weights: Mapping[Term, float], scopes: Sequence[str]) -> Json:
    """`scopes` are those of the index's languages, commonest first. A very long query is scored in the first few."""
    scored = nlargest(_MOST_SCORED_TERMS, weights, key=weights.__getitem__)
    most_stems = _MOST_SCORED_STEMS // max(sum(1 + len(each.variants) for each in scored), 1)
    shares: list[Json] = []
    for sought in scored:
        weight = weights[sought] * (ranking.K1 + 1)
        shares.append({"constant_score": {"filter": _holding(sought, "title_"), "boost": weight * ranking.TITLE}})
        if options := [each for one in _spellings(sought) for each in _scorers(one, scopes, most_stems)]:
            shares.append({"dis_max": {"queries": options, "boost": weight}})
    return any_of(shares)


def _scorers(sought: Term, scopes: Sequence[str], most_stems: int) -> list[Json]:
    """Clauses of which the best gives a term's score in a document."""
    match sought:
        case Word(form):
            return [{"term": {"stems": key}} for key in _stem_terms(form, scopes)[:most_stems]]
        case Phrase(words):  # Each of its words is given the phrase's score.
            return [{"bool": {"must": _holding(sought, ""), "boost": 1 / len(words)}}]
        case Prefix():
            return [{"constant_score": {"filter": _holding(sought, ""), "boost": _PREFIX_SHARE}}]


def blog_priors(standing: Standing) -> list[Json]:
    """Blogs are grouped by their factor, to two decimals. Of very many, those farthest from 1 are kept."""
    priors, groups = ranking.blog_priors(standing), defaultdict(list)
    for blog in nlargest(_MOST_PRIORS, priors, key=lambda blog: abs(priors[blog] - 1)):
        groups[round(priors[blog], 2)].append(blog)
    return [{"filter": among("blog", blogs), "weight": factor} for factor, blogs in groups.items()]


def with_priors(scoring: Json, priors: Sequence[Json], now: int) -> Json:
    params = {"now": float(now), "lift": ranking.FRESH, "span": float(ranking.FRESH_SECONDS)}
    freshness = {"script_score": {"script": {"source": _FRESHNESS, "params": params}}}
    return {"function_score": {"query": scoring, "functions": [freshness, *priors]}}
