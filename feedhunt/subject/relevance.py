"""Grades how relevant a post, a blog's name or a link is to a subject, by words alone."""

import math
import re
import string
import time
from bisect import bisect_left
from functools import lru_cache

from feedhunt.feeds.model import Post, without_boilerplate
from feedhunt.subject.model import Relevance, Subject
from feedhunt.subject.words import CHARACTERS_READ, stem_of, words_of
from index import Document
from index.analysis import words
from index.labels import labels_of
from index.links import link_key
from index.matching import Text
from index.parser import parse
from index.query import And, Label, Not, Or, Period, Prefix, Query, Term, Word
from index.stemming import scope_of, stems

BYTES_A_MENTION = 600  # One mention makes a post of this size relevant. Four times the size takes two.
MOST_MENTIONS_NEEDED = 6
FEW_TAGS = 6
NEARBY = 40  # characters
SCATTERED = 0.2  # what the words of a query count for where they do not stand together
VERB_FORM = 0.4  # what `rusting` counts for as a mention of `rust`
MENTION = 0.6  # the share of a subject's weight at which a post touches on it

_REWRITING = frozenset(
    {"ar", "el", "fa", "ga", "hr", "id", "nl", "sr", "ta", "yi"}
)  # stemmers that change more than endings
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]{1,12}")
_PUNCTUATION = string.punctuation.encode()
_parse = lru_cache(maxsize=8)(parse)


def of_post(subject: Subject, post: Post) -> Relevance:
    text, has_audio = without_boilerplate(post.text), post.enclosure_type.startswith("audio")
    may_name_a_link = subject.kind == "query" and "." in subject.text
    links = tuple(map(link_key, (*post.other_links, *post.links))) if may_name_a_link else ()
    document = Document(
        0, 0, post.url, post.title, text, post.language, post.published,
        author=post.author, tags=post.tags, has_audio=has_audio, links=links,
    )  # fmt: skip
    return of_document(subject, document)


def of_document(subject: Subject, document: Document) -> Relevance:
    if subject.kind == "query":
        score, least = _QueryScorer(document).score(_parse(subject.text, int(time.time()) // 3600 * 3600)), 0.0
    else:
        score, least = weight_of(subject, shares_of(document), document.language), MENTION
    return Relevance.ABOUT if score >= 1 else Relevance.MENTION if score > least else Relevance.NONE


def names(subject: Subject, text: str, language: str = "en") -> bool:
    """Whether a few words, such as a blog's name or a link's label, name the subject."""
    if subject.kind == "sources":  # No few words weigh as much as a post, so one of the heaviest will do.
        subject = Subject(subject.text, subject.kind, tuple((word, 1) for word, _ in subject.weights[:5]))
    return bool(text) and of_document(subject, Document(0, 0, "", text, "", language)) is Relevance.ABOUT


def weight_of(subject: Subject, shares: dict[str, float], language: str) -> float:
    weights = _by_stem(subject.weights, scope_of(language))
    return sum(weights[stem] * min(shares[stem], 1) for stem in weights.keys() & shares.keys())


def shares_of(document: Document) -> dict[str, float]:
    """How far a post dwells on each of its stems: 1 is enough to be about it."""
    scope, shares = scope_of(document.language), dict[str, float]()
    for text, worth in _fields(document):
        for word, count in words_of(text).items():
            stem = stem_of(word, scope)
            shares[stem] = shares.get(stem, 0) + count * worth
    return shares


@lru_cache(maxsize=200)
def _by_stem(weights: tuple[tuple[str, float], ...], scope: str) -> dict[str, float]:
    return {stem_of(word, scope): weight for word, weight in reversed(weights)}


def _fields(document: Document) -> list[tuple[str, float]]:
    """The title, the tags and the text, each with what one mention in it is worth."""
    text = document.text[:CHARACTERS_READ]
    needed = min(max(math.sqrt(len(text.encode(errors="replace")) / BYTES_A_MENTION), 1), MOST_MENTIONS_NEEDED)
    tags = " ; ".join(document.tags)
    return [(document.title, 1), (tags, FEW_TAGS / max(len(document.tags), FEW_TAGS)), (text, 1 / needed)]


class _QueryScorer:
    """Scores 0 where a search would not find the post, and 1 or more where the post dwells on the query."""

    def __init__(self, document: Document) -> None:
        self._document, self._scope = document, scope_of(document.language)
        self._fields = [(text, _letters(text), worth) for text, worth in _fields(document) if text]
        self._found: dict[Term, list[dict[int, float]]] = {}

    def score(self, query: Query) -> float:
        document = self._document
        match query:
            case And(parts):
                least = math.inf
                for part in parts:
                    if not (least := min(least, self.score(part))):
                        return 0
                plain = [part for part in parts if isinstance(part, Word)]
                return min(least, self._together(plain)) if plain[1:] else least
            case Or(parts):
                return sum(map(self.score, parts))
            case Not(part):
                return 0 if self.score(part) else math.inf
            case Label(name):
                return math.inf if name in labels_of(document) else 0
            case Period(start, end):
                return math.inf if document.published is not None and start <= document.published < end else 0
        return sum(sum(mentions.values()) for mentions in self._mentions(query))

    def _together(self, plain: list[Word]) -> float:
        """`machine learning` is meant where both words stand close, and hardly where each has a paragraph."""
        rarest, total = min(plain, key=self.score), 0.0
        for field, mentions in enumerate(self._mentions(rarest)):
            others = [sorted(self._mentions(word)[field]) for word in plain]
            for start, worth in mentions.items():
                is_close = all(bisect_left(at, start - NEARBY) < bisect_left(at, start + NEARBY) for at in others)
                total += worth if is_close else worth * SCATTERED
        return total

    def _mentions(self, term: Term) -> list[dict[int, float]]:
        """For each field, where the term is found, and what each place is worth."""
        if term not in self._found:
            self._found[term] = [self._find(term, *field) for field in self._fields]
        return self._found[term]

    def _find(self, term: Term, text: str, letters: bytes, worth: float) -> dict[int, float]:
        if term.in_title and text is not self._document.title:
            return {}
        if not any(start in letters for start in _beginnings(term, self._scope)):
            return {}
        found = Text(text, self._scope).find([term])
        return {start: worth * _likeness(term, text[start:end]) for start, end, _ in found}


def _letters(text: str) -> bytes:
    """Folded as words are, with no ASCII punctuation, so that one look can tell that a word is absent."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: _folded(run[0]), text)
    return text.encode(errors="replace").lower().translate(None, _PUNCTUATION)


@lru_cache(maxsize=20_000)
def _folded(run: str) -> str:
    return "".join(words(run))


@lru_cache(maxsize=1000)
def _beginnings(term: Term, scope: str) -> tuple[bytes, ...]:
    """A text that has the term has one of these."""
    if isinstance(term, Word):
        starts = ["" if scope in _REWRITING else stem[:-2] or stem[:1] for stem in stems(term.form, scope)]
    else:
        starts = [term.start if isinstance(term, Prefix) else term.words[0]]
    others = (start for variant in term.variants for start in _beginnings(variant, scope))
    return (*map(_letters, starts), *others)


def _likeness(term: Term, found: str) -> float:
    """The English stemmer joins a noun to a verb that may mean something else."""
    found = found.lower()
    if not isinstance(term, Word) or found == term.form:
        return 1
    return VERB_FORM if found.endswith(("ing", "ed")) != term.form.endswith(("ing", "ed")) else 1
