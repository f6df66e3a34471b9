"""Stems, scoped to a language: a query's word is stemmed once for each language, and meets only that one's posts."""

import threading
from functools import lru_cache

import Stemmer

from index.analysis import fold

# fmt: off
_ALGORITHMS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hr": "serbian", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch",
    "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}
# fmt: on
STEMMED_LANGUAGES = frozenset(_ALGORITHMS)
STEMMER_VERSION: str = Stemmer.version()
_LONGEST_STEMMED = 60


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state while it works, so each thread has its own."""

    def __init__(self) -> None:
        self._by_language: dict[str, Stemmer.Stemmer] = {}

    def stem(self, form: str, language: str) -> str:
        if language not in self._by_language:
            self._by_language[language] = Stemmer.Stemmer(_ALGORITHMS[language], 0)
        return fold(self._by_language[language].stemWord(form) or form)


_stemmers = _Stemmers()


def scope_of(language: str) -> str:
    """The name under which a language's stems are filed. Languages without a stemmer share one."""
    return language if language in _ALGORITHMS else ""


def stem_pair(form: str, scope: str) -> tuple[str, str]:
    """The stems of a form as written and without its accents. Two forms match if they share a stem.

    Stemmers need the accents (`nações` and `nação`); people often type none (`nacoes`).
    """
    word = fold(form)
    if not scope or len(form) > _LONGEST_STEMMED:
        return word, word
    stem = _stemmers.stem(form, scope)
    return stem, stem if word == form else _stemmers.stem(word, scope)


stems = lru_cache(maxsize=50_000)(stem_pair)


def has_stem(form: str, wanted: tuple[str, str], scope: str) -> bool:
    stem, plain = stems(form, scope)
    return stem in wanted or plain in wanted
