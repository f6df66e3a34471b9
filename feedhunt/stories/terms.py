"""Cuts a post's title and opening into the terms that tell its subject, in any language."""

import runpy
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex
import stopwordsiso

from index.analysis import fold, forms, is_unspaced
from index.stemming import scope_of, stem

_LONGEST_WORD = 40
_UNSPACED_LETTERS = 4  # stand for a word in Thai and its neighbours
_STOPWORDS_OF = {"nb": "no", "nn": "no", "bs": "hr", "sr": "hr"}
# The English list holds these, for the sake of the web pages of its day.
_NOT_STOPWORDS = frozenset({"bill", "computer", "fire", "microsoft", "netscape", "web"})
_NO_ACRONYMS = frozenset(
    """
    all am an and are as at be but by can do for get how in is it my new no not now of ok on or our out pm the to we
    why you
    """.split()  # noqa: SIM905
)
# A pair of characters with one of these is mostly grammar, or straddles two words.
_PARTICLES = regex.compile(
    "[的了是在這这那們们個个嗎吗呢吧也就都很把被或及與与並并我你他她它怎麼么為为於于將将從从來来]"
)
_ADDRESS = regex.compile(r"://|@|^www\.|&#?\w+;|\w\.(?:com|org|net|html?|php|jpe?g|png|gif)\b")
_CLITIC = regex.compile(r"['’](?:s|d|t|m|ll|re|ve)\b|\b(?:[cdjlmnst]|qu|dell|nell|all|un)['’]", regex.IGNORECASE)
_PIECE = regex.compile(
    r"""(?P<syllables> [\p{Han}]++ ) | (?P<kana> [\p{Katakana}ー]++ ) | \p{Hiragana}++
      | (?P<letters> [\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]++ ) | (?P<hangul> \p{Hangul}++ )
      | (?P<word> (?:\p{Lu}\.){2,} | [[\p{L}\p{N}\p{M}]--[\p{Han}\p{Kana}\p{Hira}\p{Hang}\p{Thai}ー]]++ [+\#]*+ )
      | [^-]""",
    regex.VERBOSE | regex.VERSION1,
)
_KOREAN_PARTICLE = regex.compile("(?<=..)(?:에서|으로|에게|[은는이가을를의에도로와과])$")


class Term(NamedTuple):
    key: str  # its stem, which for a name is the same in every language
    written: str
    is_capitalised: bool


Piece = Term | None
"""None stands for a function word, a date or punctuation, and so parts the terms around it."""


def pieces(text: str, language: str) -> list[Piece]:
    known = _chunks(language)
    return [piece for chunk in text.split() for piece in known[chunk]]


def is_dense(written: str) -> bool:
    """Whether a term is part of a run of characters, with no spaces to show where its word ends."""
    return is_unspaced(written[0]) and not "가" <= written[0] <= "힣" and not "ァ" <= written[0] <= "ヿ"


class _Chunks(dict[str, tuple[Piece, ...]]):
    """The pieces of each run of text between spaces. Most runs repeat, so each is analysed once."""

    _MOST_KEPT, _MOST_PIECES_KEPT = 30_000, 4

    def __init__(self, language: str) -> None:
        self._scope = scope_of(language)
        self._date_stems = {
            stem(word, self._scope) for word in _date_words(language) if len(word) > 4 and not word.isascii()
        }
        self._is_chinese = language == "zh"
        # Where there is no list of function words, the short words are taken for them.
        self._shortest = 2 if _stopwords(language) or language == "und" else 4
        self._dates = _date_words(language)
        # Posts in any language quote English, and a post whose language is unknown is most often in it.
        self._stopwords = _stopwords(language) | _stopwords("en")

    def __missing__(self, chunk: str) -> tuple[Piece, ...]:
        if len(self) >= self._MOST_KEPT:
            self.clear()
        found = (self._word(chunk),) if chunk.isascii() and chunk.isalpha() else self._split(chunk)
        if len(found) <= self._MOST_PIECES_KEPT:
            self[chunk] = found
        return found

    def _split(self, chunk: str) -> tuple[Piece, ...]:
        if chunk[-1] in ",.:;!?" and chunk[:-1].isalpha():
            return (*self[chunk[:-1]], None)
        if chunk.isascii() and _ADDRESS.search(chunk):
            return (None,)
        found: list[Piece] = []
        for match in _PIECE.finditer(_CLITIC.sub(",", chunk)):
            text, kind = match[0], match.lastgroup
            if kind == "word":
                found.append(self._word(text.replace(".", "")))
            elif kind == "syllables":
                found += [*(self._whole(first + second) for first, second in pairwise(text)), None]
            elif kind == "letters":
                starts = range(len(text) - _UNSPACED_LETTERS + 1)
                found += [*(self._whole(text[start : start + _UNSPACED_LETTERS]) for start in starts), None]
            else:
                found.append(self._whole(_KOREAN_PARTICLE.sub("", text)) if kind else None)
        return tuple(found)

    def _whole(self, text: str) -> Piece:
        is_empty = len(text) < 2 or text in self._stopwords or text in self._dates
        is_empty |= self._is_chinese and bool(_PARTICLES.search(text))
        return None if is_empty or all(map(self._stopwords.__contains__, text)) else Term(text, text, False)

    def _word(self, written: str) -> Piece:
        form = written.lower() if written.isascii() else "".join(forms(written))
        is_acronym = written.isupper() and len(written) <= 3 and form not in _NO_ACRONYMS
        if not 1 < len(form) <= _LONGEST_WORD or form[0].isdigit() or form in self._dates:
            return None
        if is_acronym:
            return Term(written, written, True)
        if form in self._stopwords or len(form) < self._shortest or (len(form) == 2 and form.isascii()):
            return None
        if written[0].isupper() and (word := fold(form)).isascii():
            return Term(stem(word, "en"), written, True)
        key = stem(form, self._scope)
        return None if key in self._date_stems else Term(key, written, written[0].isupper())


_chunks = cache(_Chunks)


@cache
def _stopwords(language: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(_STOPWORDS_OF.get(language, language))) - _NOT_STOPWORDS


@cache
def _date_words(language: str) -> frozenset[str]:
    """The names of months, weekdays and lengths of time, in a language and in English.

    They are read from dateparser's tables without importing it, which takes longer than all else here.
    """
    words = set() if language == "en" else set(_date_words("en"))
    package = find_spec("dateparser")
    folder = Path(package.origin or "" if package else "").parent / "data" / "date_translation_data"
    if language.isalpha() and (table := folder / f"{language}.py").is_file():
        for name, spellings in runpy.run_path(str(table))["info"].items():
            if name == "relative-type":
                words.update(spelling for each in spellings.values() for spelling in each)
            elif isinstance(spellings, list) and name not in ("simplifications", "skip", "pertain"):
                words.update(spelling.casefold() for spelling in spellings)
    return frozenset(words - {"sun"})
