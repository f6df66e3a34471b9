"""Chooses the passage of a document that best shows why it matched, and what to highlight in it."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from os.path import commonprefix

from index.analysis import fold, forms, is_unspaced
from index.matching import Match, Text, first_span
from index.model import Document, Hit, Span
from index.query import Phrase, Prefix, Term, Word
from index.stemming import scope_of, stems

LENGTH = 220
_LEAD_IN = 60
_ENOUGH_MATCHES = 16
_GUESSES_A_TERM = 200
_OPENING = 2 * LENGTH
_SENTENCE_ENDS = (". ", "! ", "? ", "\n", "。", "！", "？", "। ")


def make_snippet(hit: Hit, document: Document, weights: Mapping[Term, float]) -> Hit:
    """The hit with its snippet and highlights. `weights` says how much each term is worth showing."""
    text, scope = document.text, scope_of(document.language)
    title_highlights = _highlights(document.title, weights, scope)
    terms = [term for term in weights if not term.in_title]
    matches = _likely_matches(text, terms, scope)
    if terms and not matches:
        # A match in the title or a tag explains the hit, so then the text may well hold none.
        is_explained = title_highlights or Text(" ".join(document.tags), scope).find(terms)
        matches = _first_matches(text[:_OPENING] if is_explained else text, terms, scope)
    snippet = _passage(text, _best_span(matches, weights))
    return Hit(hit.id, hit.score, snippet, _highlights(snippet, terms, scope) if matches else [], title_highlights)


def _highlights(text: str, terms: Collection[Term], scope: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted([match[:2] for match in Text(text, scope).find(terms)] if terms else ()):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _likely_matches(text: str, terms: list[Term], scope: str) -> list[Match]:
    """Looks for each term only where its first letters stand, which spares analysing the whole text."""
    if not terms:
        return []
    beginnings = {term: _usual_beginning(term, scope) for term in terms}
    if all(map(str.isascii, beginnings.values())):  # One curly quote makes `str.lower` several times slower.
        lowered = text.encode("ascii", "replace").lower().decode()
    else:
        lowered = text.replace("İ", "i").lower()

    def matches_of(term: Term) -> Iterator[Match]:
        beginning, at = beginnings[term], -1
        reach = sum(len(word) + 2 for word in term.words) if isinstance(term, Phrase) else len(beginning)
        for _ in range(_GUESSES_A_TERM):
            if (at := lowered.find(beginning, at + 1)) < 0:
                return
            if not text[at - 1 : at].isalnum() or is_unspaced(beginning) or is_unspaced(text[at - 1]):
                stop = text.find(" ", at + reach, at + reach + 30)
                if span := first_span(term, text[at : at + reach + 30 if stop < 0 else stop], scope):
                    yield at + span[0], at + span[1], term

    enough = 1 if len(terms) == 1 else max(2, _ENOUGH_MATCHES // len(terms))
    return [match for term in terms for match in islice(matches_of(term), enough)]


@lru_cache(maxsize=1000)
def _usual_beginning(term: Term, scope: str) -> str:
    match term:
        case Word(form):
            shared = commonprefix([fold(form), *stems(form, scope)])  # noqa: RUF071 - letters, not paths
            return form[: len(shared)] or form
        case Prefix(start):
            return start
        case Phrase(words):
            typed = forms(term.typed)[: len(words)] or words
            return "".join(typed[:2]) if all(map(is_unspaced, typed[:2])) else typed[0]


def _first_matches(text: str, terms: list[Term], scope: str) -> list[Match]:
    """Analyses ever more of the text, until a term turns up."""
    size = _OPENING
    while True:
        stop = text.find(" ", size, size + 100)
        if (matches := Text(text[: size if stop < 0 else stop], scope).find(terms)) or size >= len(text):
            return matches
        size *= 4


def _best_span(matches: list[Match], weights: Mapping[Term, float]) -> Span:
    """The earliest span, short enough for a snippet, that holds the greatest weight of distinct terms."""
    matches = sorted(matches, key=lambda match: match[:2])
    best, most = (0, 0), 0.0
    for n, (start, end, term) in enumerate(matches):
        held = {term: weights[term]}
        for _, later_end, later_term in matches[n + 1 : n + LENGTH]:
            if later_end - start > LENGTH - 20:
                break
            if later_term not in held:
                held[later_term], end = weights[later_term], max(end, later_end)
        if (worth := sum(held.values())) > most * 1.001:
            best, most = (start, end), worth
    return best


def _passage(text: str, span: Span) -> str:
    """About LENGTH characters round the span, from the start of a sentence if one is near."""
    first, last = span
    start = min(first, max(0, last - LENGTH, min(first - _LEAD_IN, len(text) - LENGTH)))
    if start and (ends := [at + len(mark) for mark in _SENTENCE_ENDS if (at := text.find(mark, start, first)) >= 0]):
        start = min(ends)
    elif start:
        start = text.find(" ", start, first) + 1 or start
    end = start + min(max(last - start, LENGTH), 3 * LENGTH)
    if end < len(text) and (space := text.rfind(" ", max(min(last, end), end - 30), end + 1)) >= 0:
        end = space
    return ("… " if start else "") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")
