"""Did you mean: a query with its unknown words replaced by real ones, offered only if it has results."""

from dataclasses import replace
from difflib import get_close_matches
from itertools import islice, product
from string import ascii_lowercase
from unicodedata import category

from index.analysis import fold, is_unspaced, tokens
from index.model import Document, Loader, QueryError, Request
from index.parser import parse
from index.query import Phrase, Term, Word
from index.retrieval import find
from index.searcher import Searcher

_MOST_UNKNOWN = 3
_CANDIDATES = 3
_TRIALS = 8
_RARE = 3  # Posts have typos too, so a word in so few may be one, if it is near a far commoner word.
_FAR_COMMONER = 20
_LETTERS = ("Ll", "Lo", "Mn", "Mc")
_LENGTHS = range(3, 25)


def suggest(searcher: Searcher, request: Request, terms: list[Term], load: Loader) -> str | None:
    return _respell(searcher, request, terms, load) or _respace(searcher, request, terms)


def _respell(searcher: Searcher, request: Request, terms: list[Term], load: Loader) -> str | None:
    typed = dict.fromkeys(word for term in terms for word in _words(term) if _is_spelled(word))
    counts = {fold(word): count for word in typed if (count := searcher.count(Word(word))) <= _RARE}
    if not 0 < len(counts) <= _MOST_UNKNOWN:
        return None
    options = [[word] * bool(count) + _candidates(searcher, word, count) for word, count in counts.items()]
    for choice in islice(product(*options), _TRIALS):
        corrections = {typo: word for typo, word in zip(counts, choice, strict=True) if typo != word}
        if corrections and (ids := _try(searcher, request, _rewrite(request.query, corrections))):
            spellings = _spellings(list(load(ids).values()), set(choice))
            return _rewrite(request.query, {typo: spellings.get(word, word) for typo, word in corrections.items()})
    return None


def _respace(searcher: Searcher, request: Request, terms: list[Term]) -> str | None:
    """Unspaced text is sought whole. Where nothing holds it, offer its longest pieces that something does hold."""
    text = request.query
    phrases = [term for term in terms if isinstance(term, Phrase) and len(term.words) in _LENGTHS]
    for phrase in [phrase for phrase in phrases if is_unspaced(phrase.typed)][:_MOST_UNKNOWN]:
        pieces: list[tuple[str, ...]] = [()]
        for character in phrase.words:
            if searcher.count(Phrase((*pieces[-1], character))):
                pieces[-1] += (character,)
            else:
                pieces.append((character,))
        if 1 < len(pieces) <= (len(phrase.words) + 1) // 2:
            text = text.replace(phrase.typed, " ".join(map("".join, pieces)))
    return text if text != request.query and _try(searcher, request, text) else None


def _try(searcher: Searcher, request: Request, text: str) -> list[int]:
    """A result for the text, if it has one. Only that proves that its words are in a post that this reader may see."""
    try:
        query = parse(text, request.now, request.any_word)
    except QueryError:
        return []
    return [hit.id for hit in find(searcher, query, replace(request, limit=1, offset=0, rerank=False)).hits]


def _words(term: Term) -> tuple[str, ...]:
    return (term.form,) if isinstance(term, Word) else term.words if isinstance(term, Phrase) else ()


def _is_spelled(word: str) -> bool:
    return len(word) in _LENGTHS and not any(map(str.isdigit, word)) and not is_unspaced(word)


def _candidates(searcher: Searcher, word: str, count: int) -> list[str]:
    """The commonest words one slip away, or failing those, the likest that begin the same way."""
    slips = sorted(_slips(word))
    ranked = sorted(zip(searcher.frequencies(slips), slips, strict=True), reverse=True)
    known = [slip for frequency, slip in ranked[: 3 * _CANDIDATES] if frequency]
    if not known and not count:
        known = get_close_matches(word, searcher.words_near(word) - {word}, 3 * _CANDIDATES, cutoff=0.75)
    likelier = (other for other in known if searcher.count(Phrase((other,))) > _FAR_COMMONER * count)
    return list(islice(likelier, _CANDIDATES))


def _slips(word: str) -> set[str]:
    """What one dropped, added, wrong or swapped letter makes of a word."""
    alphabet = _alphabet(word)
    slips: set[str] = set()
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        slips.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        slips.update(head + letter + rest for letter in alphabet for rest in (tail, tail[1:]))
    return slips - {word}


def _alphabet(word: str) -> str:
    """The letters of the word's script, taken to be its neighbours in Unicode."""
    if word.isascii():
        return ascii_lowercase
    block = ord(max(word)) // 128 * 128
    return "".join(letter for letter in map(chr, range(block, block + 128)) if category(letter) in _LETTERS)


def _rewrite(text: str, corrections: dict[str, str]) -> str:
    for form, start, end in reversed(list(tokens(text))):
        if fold(form) in corrections and text[end : end + 1] != ":":
            text = text[:start] + corrections[fold(form)] + text[end:]
    return text


def _spellings(documents: list[Document], words: set[str]) -> dict[str, str]:
    """How the documents write these words: the index knows `creme`, but the word is `crème`."""
    texts = [text[:20_000] for document in documents for text in (document.text, document.title) if not text.isascii()]
    written = ((fold(form), text[start:end]) for text in texts for form, start, end in tokens(text))
    return {word: spelling.lower() for word, spelling in written if word in words}
