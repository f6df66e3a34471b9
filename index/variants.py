"""Other ways to write a word, such as `wifi` for `Wi-Fi`, so that a search for one finds the other.

A document's variants are indexed as extra stems, which loose words match but quoted phrases and prefixes do not.
A typed word's variants are further terms, any of which is enough.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, product

import regex

from index.analysis import APOSTROPHES, HYPHENS, Token, fold, forms, is_unspaced, spaced_tokens
from index.query import Phrase, Term, Word
from index.stemming import stem, stem_pair

# What may stand between the parts of a compound.
_JOINERS = frozenset([*APOSTROPHES, *HYPHENS, "_", "·", "\u200b", "\u200c", "\u200c\u200c"])
_MOST_PARTS = 4  # Longer chains are slugs and identifiers, unless they are initials.
# Contractions that would read as another word if joined.
_NEVER_JOINED = frozenset(
    tuple(contraction.split("'"))
    for contraction in "he'll i'd i'll she'd she'll we'd we'll we're who're d'eux l'une l'avoir m'ont".split()  # noqa: SIM905
)
# A quick test for text that could hold a compound, a version, or a hashtag.
_MAY_HAVE_VARIANTS = re.compile(
    rf"""[{re.escape("".join(sorted(_JOINERS)))}&\#] \w | \. (?: \d | \w\w? (?![^\W_]) )""",
    re.VERBOSE,
)
_CAMEL_PART = regex.compile(r"\p{Lu}\p{Ll}[\p{Ll}\p{M}]*|(?:\p{Lu}(?!\p{Ll})\p{M}*)+|[\p{Ll}\p{M}]+|\d+")
_LETTERS_AND_DIGITS = re.compile(r"([^\W\d]+)(\d{1,4})|(\d{1,4})([^\W\d]+)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?: \d{2})*(?: \d{3})+")

_HEBREW, _ARABIC, _KANA = (
    frozenset(map(chr, block)) for block in (range(0x5D0, 0x5EB), range(0x620, 0x6D4), range(0x3041, 0x30FD))
)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
_WITHOUT_DIGRAPHS = ("et", "fi", "hu", "tr")
_V_SOUNDS = {"ゔあ": "ば", "ゔい": "び", "ゔえ": "べ", "ゔお": "ぼ", "ゔ": "ぶ"}

# The particles that Hebrew and Arabic join to the front of a word, each with the fewest letters that must follow it.
_ARTICLES = ("ה", "ال", "لل")
_PARTICLES = {
    prefix: 2 if prefix.endswith(_ARTICLES) else 3
    for parts in (
        *product(("", "ו"), ("", "ש", "כש"), ("", "ב", "כ", "ל", "מ"), ("", "ה")),
        *product(("", "و", "ف"), ("", "ب", "ك", "ل", "ال", "بال", "كال", "لل")),
    )
    if (prefix := "".join(parts))
}
_LONGEST_PARTICLES = max(map(len, _PARTICLES))
# Words of one or two letters, which are not to be joined to the next, nor taken for initials.
_SHORT_WORDS = frozenset(
    """a am an as at be by do he i if in is it me my no of on or so to up us we
    au da de di du el em en es et il im je la le lo ne o se si um un y zu""".split()  # noqa: SIM905
)


def all_stems(form: str, scope: str) -> tuple[str, ...]:
    """Every stem under which a document's form is indexed, its own first."""
    if form.isascii() and form.isalpha():
        return (stem(form, scope),)
    own = stem_pair(form, scope)
    if not (others := _other_forms(form, scope)):
        return own[:1] if own[0] == own[1] else own
    return tuple(dict.fromkeys([*own, *(each for other in others for each in stem_pair(other, scope))]))


def _other_forms(form: str, scope: str) -> list[str]:
    """`gpt` and `4` for `gpt4`, `goedel` for `gödel`, and a Hebrew or Arabic word without its particles."""
    others = []
    if not form.isalpha() and (parts := _letters_and_digits(form)):
        is_name = len(parts[1]) == 1 if form[0].isdigit() else len(parts[0]) < 3  # As are `3d` and `mp3`.
        others = parts[1:] if parts[0] == "v" else [] if is_name else parts
    if form.isascii():
        return others
    if form[0] in _HEBREW or form[0] in _ARABIC:
        word = fold(form)
        for size in range(1, _LONGEST_PARTICLES + 1):
            prefix, rest = word[:size], word[size:]
            # Persian and Urdu share Arabic's letters, and borrow only its article.
            is_used = scope == "ar" or prefix.endswith(_ARTICLES) or form[0] in _HEBREW
            if prefix in _PARTICLES and len(rest) >= _PARTICLES[prefix] and is_used:
                others.append(rest)
    elif scope not in _WITHOUT_DIGRAPHS and (spelt := form.translate(_DIGRAPHS)) != form:
        others.append(spelt)
    return others


def compound_variants(text: str, scope: str) -> list[Token]:
    """The compounds in a document's text as single forms (`wifi`), and the words of its CamelCase hashtags."""
    if not _MAY_HAVE_VARIANTS.search(text):
        return []
    found = spaced_tokens(text)
    variants = [part for _, start, end in found for part in _hashtag_parts(text, start, end)] if "#" in text else []
    chain = found[:1]
    for token in found[1:]:
        if _are_joined(chain[-1][0], text[chain[-1][2] : token[1]], token[0]):
            chain.append(token)
        else:
            variants += _joined(chain, scope)
            chain = [token]
    return variants + _joined(chain, scope)


def _joined(chain: list[Token], scope: str) -> list[Token]:
    """A compound as one form, and each two neighbouring parts of it as one: `Wi-Fi-enabled` holds `wifi`."""
    if scope == "en" and len(chain) > 1 and chain[-1][0] == "s" and chain[-2][0][1:].isalpha():
        chain = chain[:-1]  # The stemmer would take it off again.
    if len(chain) < 2:
        return []
    whole = "".join([form for form, _, _ in chain])
    if len(chain) > _MOST_PARTS and len(whole) > len(chain):
        return []
    joined = [(whole, chain[0][1], chain[-1][2])]
    if len(chain) > 2:
        joined += [(a + b, start, end) for (a, start, _), (b, _, end) in pairwise(chain) if len(a + b) > 2]
    return joined


def _are_joined(left: str, gap: str, right: str) -> bool:
    if gap in (".", "&"):  # U.S.A., Ph.D., AT&T and Node.js, but not a host's name.
        is_short = right == "js" or (len(left) < 3 and len(right) < 3)
        return is_short and (left + right).isalpha()
    if not gap:  # v3.12
        return left.isalpha() and right.isdigit()
    return gap in _JOINERS and not (left[-1].isdigit() and right[0].isdigit()) and (left, right) not in _NEVER_JOINED


def _hashtag_parts(text: str, start: int, end: int) -> list[Token]:
    """The words of a token, if it is a CamelCase hashtag. Elsewhere such a name stays whole: `GitHub` is not `git`."""
    is_hashtag = text[start - 1 : start] == "#" and not text[max(start - 2, 0) : start - 1].isalnum()
    if not is_hashtag or text[start:end].islower() or end - start > 60:
        return []
    parts = list(_CAMEL_PART.finditer(text, start, end))
    return [(form, part.start(), part.end()) for part in parts for form in forms(part[0])] if len(parts) > 1 else []


def _letters_and_digits(form: str) -> list[str]:
    match = _LETTERS_AND_DIGITS.fullmatch(form)
    return list(filter(None, match.groups())) if match else []


def typed_variants(typed: str) -> tuple[Term, ...]:
    """What else to search for when a word or compound is typed without quotes."""
    if typed.isascii() and typed.isalpha() and typed[1:].islower():
        return ()
    found = spaced_tokens(typed)
    parts = tuple(form for form, _, _ in found)
    variants: list[Term] = []
    if len(parts) > 1:
        spaced, joined = " ".join(map(fold, parts)), "".join(parts)
        fuses_numbers = any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(parts))
        is_other_word = parts in _NEVER_JOINED or joined in _SHORT_WORDS  # U.S. is not `us`.
        if not is_other_word and (not fuses_numbers or _THOUSANDS.fullmatch(spaced) or len(joined) > 7):
            is_initials = len(joined) <= 3 and joined.isascii()  # Stemmed, I/O would find iOS.
            variants.append(Phrase((joined,)) if is_initials else Word(joined))
        if parts[0] == "v" and len(parts) > 2 and parts[1].isdigit():
            variants.append(Phrase(tuple(map(fold, parts[1:]))))
    elif parts:
        word = fold(parts[0])
        pieces = [form for form, _, _ in _hashtag_parts(typed, *found[0][1:])] or _letters_and_digits(word)
        if re.fullmatch("[1-9][0-9]{3,14}", word):
            pieces = f"{int(word):,}".split(",")
        if pieces:
            variants.append(Phrase(tuple(map(fold, pieces))))
        if (spelt := parts[0].translate(_DIGRAPHS)) != parts[0]:
            variants.append(Phrase((fold(spelt),)))
        if word.startswith(("ה", "ال")) and len(bare := word.removeprefix("ה").removeprefix("ال")) > 2:
            # A Hebrew word may just begin with that letter, so only the bare word will do, with no other particle.
            variants.append(Phrase((bare,)) if word[0] == "ה" else Word(bare))
    return tuple(variants)


def joined_pair(first: str, second: str) -> tuple[Term, ...]:
    """Two typed words as one, if they look like halves of one: `wi fi`, or Persian with a space for a half space."""
    is_half = len(first) <= 2 and first.isascii() and first.isalpha() and first not in _SHORT_WORDS
    is_persian = first[0] in _ARABIC and second[0] in _ARABIC
    return (Word(first + second),) if (is_half and not is_unspaced(second)) or is_persian else ()


def kana_variants(words: Sequence[str]) -> tuple[Term, ...]:
    """Other spellings of a Japanese loanword: with no final long vowel, and with `v` for `b` or the reverse."""
    text = with_b = with_v = "".join(words)
    if not all(word in _KANA for word in words):
        return ()
    for v, b in _V_SOUNDS.items():
        with_b, with_v = with_b.replace(v, b), with_v.replace(b, v)
    spellings = (each.removesuffix("ー") if len(words) > 3 else each for each in (text, with_b, with_v))
    return tuple(Phrase(tuple(each)) for each in dict.fromkeys(spellings) if each != text)
