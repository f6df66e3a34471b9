"""Counts the words of a post, and tells what kind of subject a text is."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from index.analysis import BREAK, forms, is_unspaced
from index.stemming import stem

CHARACTERS_READ = 20_000
LONGEST_QUERY = 3  # plain words; more are a sentence
LONGEST_UNSPACED_QUERY = 6  # characters

_LIKE_MY_SOURCES = re.compile(r"((more )?blogs )?like (my|the|our) sources\.?", re.IGNORECASE)
_HYPHENATED = re.compile(r"(?<![\w-])[a-zA-Z]{1,20}+-[a-zA-Z]{2,20}+(?![\w-])")
_OPERATOR = re.compile(r'["“”„«»「」(|]|\b(OR|AND|NOT)\b|(^|\s)-\w|\b[a-z]+:\S|\w\*')
# What people say in asking for a subject, and which is no part of it.
_FILLERS = """
blog blogs post posts article articles writing writings written write writes anything everything things stuff topic
topics subject related including especially mainly mostly want like interested people news using use etc also
artikel beiträge beitrag thema themen rund alles billets sujet tout artículos entradas tema temas artigos articoli
artikelen блог блоги статьи посты про
"""
_BETWEEN_TOPICS = re.compile(r"[,;、，和与與]|以及|\s(?:and|or|&|und|oder|et|ou|y|e|en|och|og|és|и|или)\s")
_UNSPACED_FILLERS = re.compile(
    "关于|關於|有关|相关|博客|文章|について|に関する|ブログ|記事|에 관한|에 대한|블로그"
    "|的|(?<![ぁ-ゖ])[のとやをでは](?![ぁ-ゖ])"
)


def kind_of(text: str) -> Literal["query", "sentence", "sources"]:
    if _LIKE_MY_SOURCES.fullmatch(text):
        return "sources"
    if _OPERATOR.search(text) or not topics_of(text):
        return "query"
    found = [form for form in forms(text) if form != BREAK]
    spaced = [form for form in found if not is_unspaced(form)]
    is_long = len(spaced) > LONGEST_QUERY or len(found) - len(spaced) > LONGEST_UNSPACED_QUERY
    has_small_words = len(found) > 2 and not stop_words().isdisjoint(spaced)
    return "sentence" if is_long or has_small_words or re.search("[,;、，]", text) else "query"


def topics_of(sentence: str) -> list[list[str]]:
    """The things that a sentence lists, each as the words that name it."""
    small = max(_stop_lists(), key=lambda words: len(words.intersection(forms(sentence)))) | set(_FILLERS.split())
    sentence = _HYPHENATED.sub(lambda pair: pair[0].replace("-", ""), sentence)
    parts = (words_of(_UNSPACED_FILLERS.sub(" ", part)) for part in _BETWEEN_TOPICS.split(sentence))
    return [topic for words in parts if (topic := [word for word in words if word not in small])]


def words_of(text: str) -> Counter[str]:
    """`self-hosted` also gives `selfhosted`. Scripts without spaces give each pair of neighbouring characters."""
    found = forms(text[:CHARACTERS_READ])
    counts = Counter(found)
    if "-" in text:
        counts.update(pair.replace("-", "").lower() for pair in _HYPHENATED.findall(text[:CHARACTERS_READ]))
    if BREAK in counts:
        unspaced = set(filter(_is_unspaced, counts))
        for form in (BREAK, *unspaced):
            del counts[form]
        counts.update(one + other for one, other in pairwise(found) if one in unspaced and other in unspaced)
    return counts


@cache
def stop_words() -> frozenset[str]:
    return frozenset[str]().union(*_stop_lists())


@cache
def _stop_lists() -> list[frozenset[str]]:
    from whoosh.lang.stopwords import stoplists

    return [stoplists["en"], *stoplists.values()]


stem_of = lru_cache(maxsize=200_000)(stem)
_is_unspaced = lru_cache(maxsize=50_000)(is_unspaced)
