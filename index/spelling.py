"""Corrects typos, with words from the documents that the reader may see."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from heapq import nlargest
from string import ascii_lowercase
from unicodedata import category

from index.analysis import fold, is_unspaced, tokens
from index.model import Document
from index.query import EVERYTHING, And, Phrase, Term, Word
from index.ranking import is_function_word
from index.searcher import Searcher
from index.vocabulary import key_of

_MOST_TYPOS = 3
_CANDIDATES = 4
_CONTEXT_TERMS = 3
_FEW, _ONE_IN = 5, 20_000
"""So many documents may share a typo, or in a large index, one in so many."""
_COMMONER, _FAR_COMMONER = 3, 15
_LETTERS = ("Ll", "Lo", "Mn", "Mc")
_LENGTHS = range(3, 25)
_LONG_WORD = 7
"""A word of this length is seldom near another by chance."""
_LEAST_SHARED_TYPO = 5
# How likely each slip is, where that of a swapped, dropped or doubled letter is 1.
_WRONG_LETTER, _FIRST_LETTER, _TWO_SLIPS = 0.2, 0.1, 0.02


def correct(searcher: Searcher, words: Iterable[Word], context: Collection[Term]) -> dict[Word, Term]:
    """The likeliest correction of each of `words` that seems a typo. `context` is the query's terms.

    A typo is in no document, or in a few while a far commoner word is one slip away.
    """
    spelled = [word for word in dict.fromkeys(words) if _is_spelled(word.form)]
    terms = [*context, *spelled]
    documents, *found = searcher.document_counts([EVERYTHING, *terms])
    counts, few = dict(zip(terms, found, strict=True)), max(_FEW, documents // _ONE_IN)
    # The count is of stems, and some language's stemmer often makes a real stem of a typo.
    rare = sorted((word for word in spelled if counts[word] <= _FEW * few), key=counts.__getitem__)
    unknown = {word for word in rare if not counts[word]}
    if not rare or len(unknown) > _MOST_TYPOS:
        return {}
    seen = searcher.frequencies("word", [key_of(fold(word.form)) for word in rare])
    # A real word is repeated by those who use it.
    suspects = [(word, n) for word, n in zip(rare, seen, strict=True) if n <= 2 * min(few, counts[word])]
    known = sorted((term for term in context if counts[term] and not is_function_word(term)), key=counts.__getitem__)
    corrections = {}
    for word, occurrences in suspects[:_MOST_TYPOS]:
        others = {term: counts[term] / documents for term in [term for term in known if term != word][:_CONTEXT_TERMS]}
        least = searcher.count(word) * (_FAR_COMMONER if occurrences else _COMMONER)
        if best := _likeliest(searcher, fold(word.form), least, others, documents):
            corrections[word] = best
    is_nonsense = not known and unknown - corrections.keys()
    return {} if is_nonsense else corrections


def _likeliest(searcher: Searcher, word: str, least: int, context: Mapping[Term, float], documents: int) -> Term | None:
    """The likeliest of the corrections that more than `least` documents hold.

    Each is weighed by how common it is, how likely the slip is, and how often it goes with the context's terms.
    """
    likelihoods = {}
    for candidate, odds in _candidates(searcher, word, is_known=least > 0).items():
        exact = Phrase((candidate.form,)) if isinstance(candidate, Word) else candidate
        if (holders := searcher.count(exact)) <= least:
            continue
        together = searcher.document_counts([And((candidate, term)) for term in context])
        # Any short string is one slip from some word, so a short one needs more to go on.
        is_plausible = len(word) > 4 or (len(word) == 4 and odds == 1)
        is_common = is_plausible and holders > 2 * math.log10(documents / 100 + 1) / math.sqrt(odds)
        # A sentence may have a word that no post has, so there an unlikely slip needs the context's support.
        stands_alone = (is_common or len(word) >= _LONG_WORD) and (odds == 1 or len(context) < _CONTEXT_TERMS)
        if stands_alone or sum(map(bool, together)) > len(together) // 2:
            rates = ((both + 5 * rate) / (holders + 5) for both, rate in zip(together, context.values(), strict=True))
            likelihoods[candidate] = odds * holders * math.prod(rates)
    return max(likelihoods, key=likelihoods.__getitem__, default=None)


def _candidates(searcher: Searcher, word: str, is_known: bool) -> dict[Term, float]:
    """The commonest words one slip away, or failing those, two. Each has the odds of the slip."""
    odds = _slips(word)
    if is_known:  # Real words are often one wrong letter apart, so only the likeliest slips count.
        odds = {slip: 1 for slip, chance in odds.items() if chance == 1 and len(word) >= _LEAST_SHARED_TYPO}
    seen = dict(zip(odds, searcher.frequencies("word", list(map(key_of, odds))), strict=True))
    commonest = nlargest(_CANDIDATES, filter(seen.__getitem__, odds), key=lambda slip: seen[slip] * odds[slip])
    candidates: dict[Term, float] = {Word(slip): odds[slip] for slip in commonest}
    if not is_known:
        candidates |= dict.fromkeys(splits(searcher, word), 1)
    if not is_known and not candidates and len(word) > _LONG_WORD:
        close = get_close_matches(word, searcher.words_near(word) - {word}, _CANDIDATES, cutoff=0.78)
        candidates = dict.fromkeys(map(Word, close), _TWO_SLIPS)
    return candidates


def _slips(word: str) -> dict[str, float]:
    """The words that one dropped, added, wrong or swapped letter would turn into this one, with its odds."""
    alphabet = _alphabet(word)
    odds: dict[str, float] = {}
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        odds |= {head + letter + tail[1:]: _WRONG_LETTER for letter in ("", *alphabet)}
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        likely = [head + tail[1:2] + tail[:1] + tail[2:], *(head + letter + tail for letter in alphabet)]
        odds |= dict.fromkeys([*likely, head + tail[1:]] if head[-1:] == tail[:1] else likely, 1)
    return {
        slip: chance * (1 if slip[0] == word[0] else _FIRST_LETTER) for slip, chance in odds.items() if slip != word
    }


def splits(searcher: Searcher, word: str) -> list[Phrase]:
    """The ways to put a space into a word that some document has: `icecream` gives `ice cream`."""
    pairs = [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)] if _is_spelled(word) else []
    pairs = [pair for pair in pairs if not any(is_function_word(Word(half)) for half in pair)]
    seen = searcher.frequencies("word", [key_of(half) for pair in pairs for half in pair])
    ranked = sorted(zip(map(min, seen[::2], seen[1::2]), pairs, strict=True), reverse=True)
    return [Phrase(pair) for least, pair in ranked[:2] if least and searcher.count(Phrase(pair))]


def _is_spelled(word: str) -> bool:
    return len(word) in _LENGTHS and not any(map(str.isdigit, word)) and not is_unspaced(word)


def _alphabet(word: str) -> str:
    """The letters of the word's script, taken to be its neighbours in Unicode."""
    if word.isascii():
        return ascii_lowercase
    block = ord(max(word)) // 128 * 128
    return "".join(letter for letter in map(chr, range(block, block + 128)) if category(letter) in _LETTERS)


def rewrite(text: str, corrections: Mapping[Word, Term], documents: Iterable[Document] = ()) -> str:
    """The query's text with its typos replaced, spelled as in `documents`: the index has `creme` for `crème`."""
    texts = [text[:20_000] for document in documents for text in (document.text, document.title) if not text.isascii()]
    spellings = {fold(form): text[start:end].lower() for text in texts for form, start, end in tokens(text)}
    fixes = {
        typo.form: " ".join(spellings.get(each, each) for each in words_of(fix)) for typo, fix in corrections.items()
    }
    for form, start, end in reversed(list(tokens(text))):
        if form in fixes and ":" not in (text[start - 1 : start], text[end : end + 1]):
            text = text[:start] + fixes[form] + text[end:]
    return text


def respace(searcher: Searcher, text: str, terms: Sequence[Term]) -> str:
    """The query's text with each unspaced phrase that no document holds cut into the longest pieces that some do."""
    phrases = [term for term in terms if isinstance(term, Phrase) and len(term.words) in _LENGTHS]
    for phrase in [phrase for phrase in phrases if is_unspaced(phrase.typed)][:_MOST_TYPOS]:
        pieces: list[tuple[str, ...]] = [()]
        for character in phrase.words:
            if searcher.count(Phrase((*pieces[-1], character))):
                pieces[-1] += (character,)
            else:
                pieces.append((character,))
        if 1 < len(pieces) <= (len(phrase.words) + 1) // 2:
            text = text.replace(phrase.typed, " ".join(map("".join, pieces)))
    return text


def words_of(term: Term) -> tuple[str, ...]:
    return (term.form,) if isinstance(term, Word) else term.words if isinstance(term, Phrase) else ()
