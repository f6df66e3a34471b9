"""Stems words. A post is stemmed in its own language; a query is stemmed in each, to match that language's posts."""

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
        self.by_language: dict[str, Stemmer.Stemmer] = {}


_stemmers = _Stemmers()


def scope_of(language: str) -> str:
    """The prefix of a language's stems in the index. Languages without a stemmer share one."""
    return language if language in _ALGORITHMS else ""


def stem(form: str, scope: str) -> str:
    """A form's stem, with its accents folded."""
    if not scope or len(form) > _LONGEST_STEMMED:
        return fold(form)
    if (stemmer := _stemmers.by_language.get(scope)) is None:
        stemmer = _stemmers.by_language[scope] = Stemmer.Stemmer(_ALGORITHMS[scope], 0)
    return fold(stemmer.stemWord(form) or form)


def stem_pair(form: str, scope: str) -> tuple[str, str]:
    """The stems of a form as written and without its accents. Two forms match if they share a stem.

    Stemmers need the accents (`nações` and `nação`); people often type none (`nacoes`).
    """
    word = fold(form)
    if not scope:
        return word, word
    own = stem(form, scope)
    return own, own if word == form else stem(word, scope)


stems = lru_cache(maxsize=50_000)(stem_pair)
