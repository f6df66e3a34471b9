"""The passage of a document that best shows why it matched, and what to highlight in it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from os.path import commonprefix
from unicodedata import category

from index.analysis import fold, is_unspaced, tokens
from index.matching import Field
from index.model import Document, Hit, Span
from index.query import Phrase, Prefix, Term, Word
from index.stemming import has_stem, scope_of, stems

LENGTH = 220
_LEAD_IN = 60
_PLACES = 16
_GUESSES_A_TERM = 200
_LONGEST_MATCH = 2000
_FIRST_SCAN = 200
_SHORT_SCAN = 2 * LENGTH
_SENTENCE_ENDS = (". ", "! ", "? ", "\n", "。", "！", "？", "। ")

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

_Place = tuple[int, int, Term]


def make_snippet(hit: Hit, document: Document, weights: Mapping[Term, float]) -> Hit:
    """The hit with its snippet and highlights. `weights` says how much each term is worth showing."""
    scope = scope_of(document.language)
    title_highlights = _highlights(document.title, weights, scope) if weights else []
    terms = [term for term in weights if not term.in_title]
    places = _guess_places(document.text, terms, scope)
    if terms and not places:
        # A match in the title explains the hit, so then the text may well hold none.
        opening = document.text[:_SHORT_SCAN]
        places = (
            _all_places(opening, terms, scope) if title_highlights else _scan_for_places(document.text, terms, scope)
        )
    snippet = _passage(document.text, _best_stretch(places, weights))
    return Hit(hit.id, hit.score, snippet, _highlights(snippet, terms, scope) if places else [], title_highlights)


def _places(found: list[tuple[str, int, int]], terms: Iterable[Term], scope: str) -> list[_Place]:
    field = Field([form for form, _, _ in found], scope)
    return [(found[first][1], found[last][2], term) for term in terms for first, last in field.occurrences(term)]


def _all_places(text: str, terms: Collection[Term], scope: str) -> list[_Place]:
    """In plain English, only the words that begin like a term need analysing."""
    if scope != "en" or ".net" in (lowered := _lowered_ascii(text)) or _has_other_letters(text):
        return _places(list(tokens(text)), terms, scope)
    return [place for term in terms for place in _starting(_english_beginning(term), text, lowered, term, scope)]


def _has_other_letters(text: str) -> bool:
    """Beyond ASCII, only punctuation, symbols and spaces are sure to be no part of a word."""
    return not text.isascii() and any(category(other)[0] not in "PSZ" for other in _NOT_ASCII.findall(text))


@lru_cache(maxsize=1000)
def _english_beginning(term: Term) -> str:
    """How every match begins: the stemmer makes up no more than a stem's last two letters, as in `dying`, `die`."""
    if isinstance(term, Word):
        return commonprefix([stem[:-2] or stem[0] for stem in stems(term.form, "en")])  # noqa: RUF071 - not paths
    return _usual_beginning(term, "en")


def _highlights(text: str, terms: Collection[Term], scope: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(place[:2] for place in _all_places(text, terms, scope)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _guess_places(text: str, terms: list[Term], scope: str) -> list[_Place]:
    """Find terms by their first letters, which spares analysing the whole text. Odd spellings are missed."""
    beginnings = {term: _usual_beginning(term, scope) for term in terms}
    is_ascii = all(map(str.isascii, beginnings.values())) and "İ" not in text
    lowered = _lowered_ascii(text) if is_ascii else text.replace("İ", "i").lower()
    enough = 1 if len(terms) == 1 else max(2, _PLACES // max(len(terms), 1))
    guesses = (_starting(beginning, text, lowered, term, scope) for term, beginning in beginnings.items())
    return [place for found in guesses for place in islice(found, enough)]


def _lowered_ascii(text: str) -> str:
    """With `?` for every other character. One curly quote makes `str.lower` several times slower."""
    return text.encode("ascii", "replace").lower().decode()


def _starting(beginning: str, text: str, lowered: str, term: Term, scope: str) -> Iterator[_Place]:
    """The places of a term that start with these letters."""
    size = len(term.words) if isinstance(term, Phrase) else 1
    unspaced = is_unspaced(beginning)
    start = -1
    for _ in range(_GUESSES_A_TERM):
        if (start := lowered.find(beginning, start + 1)) < 0:
            return
        if not unspaced and text[start - 1 : start].isalnum() and not is_unspaced(text[start - 1]):
            continue
        found = list(islice(tokens(text, start, start + _LONGEST_MATCH), size))
        if not isinstance(term, Word):
            yield from _places(found, [term], scope)
        elif found and has_stem(found[0][0], stems(term.form, scope), scope):
            yield found[0][1], found[0][2], term


@lru_cache(maxsize=1000)
def _usual_beginning(term: Term, scope: str) -> str:
    match term:
        case Word(form):
            shared = commonprefix([fold(form), *stems(form, scope)])  # noqa: RUF071 - letters, not paths
            return form[: len(shared)] or form
        case Prefix(start):
            return start
        case Phrase(words):
            return words[0]


def _scan_for_places(text: str, terms: list[Term], scope: str) -> list[_Place]:
    """Analyse ever more of the text, until a term turns up."""
    stream = tokens(text)
    found: list[tuple[str, int, int]] = []
    while more := list(islice(stream, len(found) or _FIRST_SCAN)):
        found += more
        if places := _places(found, terms, scope):
            return places
    return []


def _best_stretch(places: list[_Place], weights: Mapping[Term, float]) -> Span:
    """The earliest stretch, short enough for a snippet, that holds the greatest weight of distinct terms."""
    places = sorted(places, key=lambda place: place[:2])
    best, most = (0, 0), 0.0
    for n, (start, end, term) in enumerate(places):
        held = {term: weights[term]}
        for _, later_end, later_term in places[n + 1 :]:
            if later_end - start > LENGTH - 20:
                break
            if later_term not in held:
                held[later_term], end = weights[later_term], max(end, later_end)
        if (worth := sum(held.values())) > most * 1.001:
            best, most = (start, end), worth
    return best


def _passage(text: str, stretch: Span) -> str:
    """About LENGTH characters round the stretch, from the start of a sentence if one is near."""
    first, last = stretch
    start = min(first, max(0, last - LENGTH, min(first - _LEAD_IN, len(text) - LENGTH)))
    if start and (ends := [at + len(mark) for mark in _SENTENCE_ENDS if (at := text.find(mark, start, first)) >= 0]):
        start = min(ends)
    elif start:
        start = text.find(" ", start, first) + 1 or start
    end = start + min(max(last - start, LENGTH), 3 * LENGTH)
    if end < len(text) and (space := text.rfind(" ", max(min(last, end), end - 30), end + 1)) >= 0:
        end = space
    return ("… " if start else "") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")
