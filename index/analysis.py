"""Text to words, the same way for documents, queries and snippets.

A token as written becomes a *form* (one case, one Unicode spelling, accents kept), which stemmers read,
and a *word* (accents folded too), which phrases and prefixes match.

Scripts written without spaces give one token a character, so any stretch of them is found as a phrase.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, digits

import regex

BREAK = "|"
"""The token that ends a run of unspaced characters, so that no word is found across a space or a comma."""

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]&&[\p{L}\p{Nl}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
_SPACED_TOKEN_OR_RUN = regex.compile(
    rf"""
    ( [a-zA-Z0-9]++ (?= [ ,.] )                                                     # A shortcut for most words
    | [a-zA-Z] (?: \+\+ | \# (?![a-zA-Z]) )                                         # C++, C#
    | {_LETTER} [{_LETTER}\p{{M}}{_INVISIBLE}]*
    | \. (?: (?<![a-zA-Z0-9.].) | (?<=(?i:asp|vb|ado).) ) (?i:net) (?![a-zA-Z0-9])  # .NET, but not example.net
    ) | ( {_UNSPACED} [{_UNSPACED}\p{{M}}ﾞﾟ]* )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_LONGEST_TOKEN = 200  # Normalising takes time that grows with the square of a pile of marks.
_CHARACTER = regex.compile(r"\X")
_KEPT_IN_CHUNKS = (ascii_letters + digits + "+#.").encode() + bytes(range(128, 256))
_BLANKS = bytes(byte if byte in _KEPT_IN_CHUNKS else ord(" ") for byte in range(256)).lower()

# Marks that writers may leave out: accents, Hebrew points, Arabic vowels and stretching, variation selectors.
# Indic and Thai marks are letters of the word, and stay.
_OPTIONAL_MARKS = dict.fromkeys(
    [*range(0x300, 0x370), *range(0x591, 0x5C8), 0x640, *range(0x64B, 0x660), 0x670, *range(0xFE00, 0xFE10)]
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ي": "ی", "ك": "ک"}
)
_OWN_LETTERS = "йїўѓќ"  # Unicode takes these for accented letters; their readers do not.
_NO_INVISIBLES = str.maketrans("", "", _INVISIBLE)


def tokens(text: str, start: int = 0, stop: int | None = None) -> Iterator[tuple[str, int, int]]:
    """Each token's form, with where it starts and ends in `text`."""
    for match in _SPACED_TOKEN_OR_RUN.finditer(text, start, stop):
        begin, end = match.span()
        if (token := text[begin:end]).isascii():
            yield token.lower(), begin, end
            continue
        if match.lastindex == 1:
            yield _form(token), begin, end
            continue
        for character in _CHARACTER.finditer(text, begin, end):
            yield _form(character[0]), character.start(), character.end()
        yield BREAK, end, end


def forms(text: str) -> list[str]:
    """The forms that `tokens` gives, faster."""
    found = []
    for token, run in _SPACED_TOKEN_OR_RUN.findall(text):
        found += [_form(token)] if token else [*map(_form, _CHARACTER.findall(run)), BREAK]
    return found


def words(text: str) -> list[str]:
    """The words of a short text, such as a tag or a name, without breaks."""
    return [fold(form) for form in forms(text) if form != BREAK]


def chunks(text: str) -> list[bytes]:
    """Cut text at ASCII spaces and punctuation, some twenty times faster than `tokens`.

    No token crosses a cut, and chunks repeat, so whoever reads much text analyses each distinct chunk once.
    """
    blanked = text.encode(errors="replace").translate(_BLANKS)
    return (blanked if b".net" in blanked else blanked.replace(b".", b" ")).split()


def is_unspaced(form: str) -> bool:
    return not form.isascii() and bool((match := _SPACED_TOKEN_OR_RUN.match(form)) and match.lastindex == 2)


def fold(form: str) -> str:
    """The word for a form: `crème` gives `creme`."""
    return form if form.isascii() else _fold(form)


def _form(token: str) -> str:
    return token.lower() if token.isascii() else _normalise(token[:_LONGEST_TOKEN])


@lru_cache(maxsize=20_000)
def _normalise(token: str) -> str:
    visible = token.translate(_NO_INVISIBLES).replace("İ", "i")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


@lru_cache(maxsize=20_000)
def _fold(form: str) -> str:
    return "".join(map(_fold_letter, form)) or form


@lru_cache(maxsize=20_000)
def _fold_letter(letter: str) -> str:
    if letter in _OWN_LETTERS:
        return letter
    if letter.isdecimal():
        return str(int(letter))
    bare = unicodedata.normalize("NFD", letter).translate(_OPTIONAL_MARKS)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
