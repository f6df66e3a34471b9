"""Cuts text into words, the same way for documents, queries and snippets.

A token as written becomes a *form* (one case, one Unicode spelling, accents kept), which stemmers read,
and a *word* (accents folded too), which phrases and prefixes match.

Scripts written without spaces give one token a character, so any run of their characters is found as a phrase.
"""

import re
import unicodedata
from itertools import chain
from string import ascii_letters, digits
from typing import TypeAlias

import regex

Token: TypeAlias = tuple[str, int, int]
"""A form, with where it starts and ends in the text."""

BREAK = "|"
"""A token that no phrase crosses. It ends each run of unspaced characters, and stands before each tag."""
APOSTROPHES = "'`´‘’‛′＇ʹʻʼʽʾʿꞌ׳״՚"
"""All are punctuation here, though Unicode calls some of them letters."""
HYPHENS = "-‐‑‒–﹣－־֊"

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]&&[\p{L}\p{Nl}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--[{APOSTROPHES}]]"
_INVISIBLE = r"[\p{Cf}&&\p{Default_Ignorable_Code_Point}]"
_WITH_PUNCTUATION = r"""
      [a-zA-Z]++ (?= [0-9]++ \. [0-9] )                                             # The v of v3.12
    | [a-zA-Z] (?: \+\+ | \# (?![a-zA-Z]) )                                         # C++, C#
    | \. (?: (?<![a-zA-Z0-9.].) | (?<=(?i:asp|ado).) | (?<=(?i:vb).) ) (?i:net) (?![a-zA-Z0-9])  # .NET, not a.net
"""
_HALF_SPACE = r"\u200c (?=\p{Arabic})"
_SPACED_TOKEN_OR_RUN = regex.compile(
    rf"""
    ( {_WITH_PUNCTUATION}
    | {_LETTER} (?: [{_LETTER}\p{{M}}]++ | (?! \u200b | {_HALF_SPACE} ) {_INVISIBLE} )*+
    ) | ( {_UNSPACED} (?: [{_UNSPACED}\p{{M}}ﾞﾟ{_INVISIBLE}]++ | (?<=[\p{{Katakana}}ーｰﾞﾟ]) [・･] (?=\p{{Katakana}}) )*+ )
    """,
    regex.VERBOSE | regex.VERSION1,
)
# Shortcuts for common text. They give what the pattern above does, several times faster.
_PLAIN = "ぁ-ゖァ-ヺー一-鿿가-힣"
_ASCII_TOKEN = re.compile(rf"({_WITH_PUNCTUATION} | [a-zA-Z0-9]++)", re.VERBOSE)
_ONE_WORD = re.compile(rf"[“‘«]?([^\W\d_{APOSTROPHES}\u0e00-\U0010ffff]++)[”’»…،]?\.?")
_PLAIN_RUN = re.compile(f"[{_PLAIN}]++")
_PLAIN_TEXT = re.compile(f"[{_PLAIN}\\x00-\\x7f，。、：；！？（）「」『』《》【】“”‘’—…\u3000]++")
_PLAIN_TOKEN_OR_RUN = re.compile(f"{_ASCII_TOKEN.pattern} | ({_PLAIN_RUN.pattern})", re.VERBOSE)
_LONGEST_TOKEN = 200  # Normalising takes time that grows with the square of a pile of marks.
_CHARACTER = regex.compile(r"(?![\p{Cf}・･])\X")
_INVISIBLES = regex.compile(_INVISIBLE, regex.VERSION1)
_KEPT_IN_CHUNKS = (ascii_letters + digits + "+#.-'`_&").encode() + bytes(range(128, 256))
_BLANKS = bytes(byte if byte in _KEPT_IN_CHUNKS else ord(" ") for byte in range(256))
_BLANKS_AND_LOWER_CASE = _BLANKS.lower()
_HASHTAG_WITH_CAPITAL = re.compile(rb"#[a-z0-9\x80-\xff]*+[A-Z]")
# Any dot that cannot be part of .NET, Node.js, v3.12 or U.S.A.
_DOT_BETWEEN_WORDS = re.compile(
    rb"\.(?! \.?net | js | [\x80-\xff] | (?<=[0-9]\.)[0-9] | (?<![a-z]{3}\.)[a-z]{1,2}(?![a-z]) )",
    re.VERBOSE | re.IGNORECASE,
)
_HEBREW_ACRONYM = re.compile('"(?<=[א-ת].)(?=[א-ת](?![א-ת]{2}))')

# Marks that writers may leave out: accents, Hebrew points, Arabic vowels and elongation, the Hindi nukta, variation
# selectors. Other Indic and Thai marks are letters of the word, and stay.
_OPTIONAL_MARKS = dict.fromkeys(
    chain(
        *(range(0x300, 0x370), range(0x591, 0x5C8), range(0x610, 0x61B), range(0x64B, 0x660), range(0x6D6, 0x6EE)),
        *((0x640, 0x670, 0x93C), range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0)),
    )
)
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "װ": "וו", "ױ": "וי", "ײ": "יי", "ँ": "ं"}
    | dict(zip("øłđðħıŧ", "olddhit", strict=True))
    | dict(zip("ٱیىکةھہە", "اييكهههه", strict=True))
    | dict(zip("ぁぃぅぇぉゕゖ", "あいうえおかけ", strict=True))
)
_TO_HIRAGANA = {code: code - 0x60 for code in [*range(0x30A1, 0x30F7), 0x30FD, 0x30FE]}
_OWN_LETTERS = "йїўѓќ"  # Unicode takes these for accented letters; their readers do not.


def tokens(text: str) -> list[Token]:
    if text.isascii():
        return spaced_tokens(text)
    found = []
    for match in _SPACED_TOKEN_OR_RUN.finditer(text):
        start, end = match.span()
        if match.lastindex == 1:
            found.append((_form(match[0]), start, end))
            continue
        if _PLAIN_RUN.fullmatch(text, start, end):
            found += zip(match[0], range(start, end), range(start + 1, end + 1), strict=True)
        else:
            found += [(_form(each[0]), each.start(), each.end()) for each in _CHARACTER.finditer(text, start, end)]
        found.append((BREAK, end, end))
    return found


def spaced_tokens(text: str) -> list[Token]:
    """Only the tokens of scripts that put spaces between words."""
    if text.isascii():
        return [(match[0], match.start(), match.end()) for match in _ASCII_TOKEN.finditer(text.lower())]
    found = _PLAIN_TOKEN_OR_RUN.finditer(text) if _PLAIN_TEXT.fullmatch(text) else _SPACED_TOKEN_OR_RUN.finditer(text)
    return [(_form(match[0]), match.start(), match.end()) for match in found if match.lastindex == 1]


def forms(text: str) -> list[str]:
    """The forms that `tokens` gives, faster."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    if word := _ONE_WORD.fullmatch(text):
        return [_form(word[1])]
    found = []
    is_plain = _PLAIN_TEXT.fullmatch(text)
    for token, run in _PLAIN_TOKEN_OR_RUN.findall(text) if is_plain else _SPACED_TOKEN_OR_RUN.findall(text):
        if token:
            found.append(_form(token))
        else:
            found += run if is_plain or _PLAIN_RUN.fullmatch(run) else map(_form, _CHARACTER.findall(run))
            found.append(BREAK)
    return found


def words(text: str) -> list[str]:
    """The words of a short text, such as a tag or a name, without breaks."""
    return [fold(form) for form in forms(text) if form != BREAK]


def chunks(text: str) -> list[bytes]:
    """Cuts text at ASCII spaces and punctuation, some twenty times faster than `tokens`.

    No token or compound crosses a cut, and chunks repeat, so a bulk reader analyses each distinct chunk only once.
    """
    data = with_gershayim(text).encode(errors="replace")
    # Case matters only in a hashtag, and without it far more chunks repeat.
    blanked = data.translate(_BLANKS if _HASHTAG_WITH_CAPITAL.search(data) else _BLANKS_AND_LOWER_CASE)
    return _DOT_BETWEEN_WORDS.sub(b" ", blanked).split()


def with_gershayim(text: str) -> str:
    """Replaces the quotation mark that keyboards put in a Hebrew acronym by the proper sign."""
    return text if text.isascii() or '"' not in text else _HEBREW_ACRONYM.sub("״", text)


def is_unspaced(form: str) -> bool:
    return not form.isascii() and bool((match := _SPACED_TOKEN_OR_RUN.match(form)) and match.lastindex == 2)


def fold(form: str) -> str:
    """The word for a form: `crème` gives `creme`."""
    return form if form.isascii() else form.translate(_FOLDED) or form


def _form(token: str) -> str:
    if token.isascii():
        return token.lower()
    token = token[:_LONGEST_TOKEN]
    visible = (token if token.isprintable() else _INVISIBLES.sub("", token)).replace("İ", "i")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


class _FoldedLetters(dict[int, str]):
    """A table for `str.translate`, filled as letters are met."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if letter.isdecimal():
            letter = str(int(letter))
        elif letter not in _OWN_LETTERS:
            bare = unicodedata.normalize("NFD", letter).translate(_OPTIONAL_MARKS)
            letter = unicodedata.normalize("NFC", bare).translate(_TO_HIRAGANA).translate(_PLAIN_LETTERS)
        return self.setdefault(code, letter)


_FOLDED = _FoldedLetters()
