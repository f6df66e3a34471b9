"""Parses typed text into a query. Stray quotes, brackets and operators are read leniently; only the limits refuse."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from index.analysis import APOSTROPHES, BREAK, fold, forms, is_unspaced, with_gershayim
from index.filters import FILTERS
from index.labels import link_label, url_label
from index.links import link_key
from index.model import QueryError
from index.query import EVERYTHING, NOTHING, And, Label, Not, Or, Period, Phrase, Prefix, Query, Term, Word
from index.variants import joined_pair, kana_variants, typed_variants

MAX_CHARACTERS = 4000
MAX_WORDS = 300
MAX_PHRASES = 40
MAX_PREFIXES = 10
MAX_DEPTH = 20
_MAX_VARIANTS = 20

_QUOTES = '"“”„«»「」＂'
_OPERATORS = "|".join(["title", *FILTERS])
# An address may hold brackets, in pairs.
_ADDRESS = rf"(?: (?i:https?://) | [\w-]++ (?: \.[\w-]++ )++ / ) (?: [^\s(){_QUOTES}] | \( [^\s(){_QUOTES}]* \) )++"
_PIECE = re.compile(
    rf"""
      (?P<close> \) )
    | (?P<minus> -(?=[^\s-]) )? (?: (?P<operator> (?ai:{_OPERATORS}) ) : )?
      (?: (?P<open> \( ) | [{_QUOTES}] (?P<quoted> [^{_QUOTES}]* ) [{_QUOTES}]?
        | (?P<bare> {_ADDRESS} | [^\s(){_QUOTES}]+ ) )
    """,
    re.VERBOSE,
)
# What English adds after an apostrophe, and French and Italian before one, is no part of the word sought.
_CLITIC = re.compile(
    rf"(?<=\w{{2}})[{APOSTROPHES}]s\W*$|^(?:[cdjlmnst]|qu|dell|nell|all|un)[{APOSTROPHES}](?=\w{{2}})", re.IGNORECASE
)
# Without a scheme, `node.js/express` must not pass for an address.
_PASTED = re.compile(
    r"https?://|www\.[\w-]+\.\w|[\w.-]+\.(?:com|org|net|edu|gov|dev|blog|(?!js|ts|py)[a-z]{2})/.", re.I
)
_LIKE_A_FILTER = re.compile(r"([a-z]{2,20}):\w?")


def parse(text: str, now: int = 0, any_word: bool = False) -> Query:
    """Parses a query. With `any_word`, one of its words is enough; its filters and exclusions still all hold."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"a query can have at most {MAX_CHARACTERS:,} characters; this one has {len(text):,}")
    if not text.strip():
        return EVERYTHING
    return _Parser(text, now, any_word).group(depth=0, operator="") or NOTHING


def check_query(query: str) -> None:
    """Raises QueryError if a search for `query` would."""
    parse(query)


def unknown_filters(text: str) -> list[str]:
    """The names in `text` that are written like filters, as `name:value`, but are none. They are sought as words."""
    loose = (piece["bare"] for piece in _PIECE.finditer(text) if piece["bare"] and not piece["operator"])
    names = (match[1] for word in loose if (match := _LIKE_A_FILTER.fullmatch(word[: word.find(":") + 2].lower())))
    return list(dict.fromkeys(names))


class _Parser:
    def __init__(self, text: str, now: int, any_word: bool) -> None:
        pieces = list(_PIECE.finditer(with_gershayim(text)))
        self._pieces = iter(pieces)
        self._has_operands = any(piece[0] not in ("AND", "OR", "NOT", "(", ")") for piece in pieces)
        self._now = now
        self._any_word = any_word
        self._spent: Counter[str] = Counter()

    def group(self, depth: int, operator: str) -> Query | None:
        """Reads up to the closing bracket. OR binds its two neighbours: `a b OR c` is `a (b OR c)`."""
        if depth > MAX_DEPTH:
            raise QueryError(f"a query can nest brackets at most {MAX_DEPTH} deep")
        clauses: list[list[Query]] = []
        required: set[int] = set()
        joiner, negated = "", False
        for piece in self._pieces:
            if piece["close"]:
                if depth:
                    break
            elif piece[0] == "NOT" and self._has_operands:
                negated = not negated
            elif piece[0] in ("AND", "OR", "|") and self._has_operands:
                joiner = piece[0]
            elif part := self._operand(piece, depth, (piece["operator"] or operator).lower()):
                if joiner in ("", "AND") or not clauses:
                    clauses.append([])
                if joiner == "AND":
                    required.update((len(clauses) - 2, len(clauses) - 1))
                clauses[-1].append(Not(part) if negated != bool(piece["minus"]) else part)
                joiner, negated = "", False
            else:
                negated = False
        parts = self._with_joined_pairs([_join(Or, alternatives) for alternatives in clauses])
        if self._any_word:
            parts = _loosen(parts, required)
        return _join(And, parts) if parts else None

    def _operand(self, piece: re.Match[str], depth: int, operator: str) -> Query | None:
        if piece["open"]:
            return self.group(depth + 1, operator)
        text = piece["bare"] or piece["quoted"]
        if operator in FILTERS:
            self._spend(1, MAX_WORDS, "words")
            return FILTERS[operator](text, self._now) if text else None
        bare = _CLITIC.sub("", text) if piece["bare"] else text
        found = forms(bare)
        if found and found[-1] == BREAK:
            found.pop()
        if not found:
            return None
        self._spend(len(found), MAX_WORDS, "words")
        self._spend(len(found) > 1, MAX_PHRASES, "phrases")
        if piece["quoted"]:
            return Phrase(tuple(map(fold, found)), operator == "title", f'"{text}"')
        if not operator and _PASTED.match(text) and not text.endswith("*") and (key := link_key(text.rstrip(",;"))):
            # The post at a pasted address, those that link to it, and those that write it out.
            return Or((Label(url_label(key)), Label(link_label(key)), Phrase(tuple(map(fold, found)))))
        return self._unquoted(found, operator == "title", text, bare)

    def _unquoted(self, found: list[str], in_title: bool, typed: str, bare: str) -> Query:
        """`bare` is what was typed, less any clitic."""
        words = tuple(map(fold, found))
        if typed.endswith("*") and not is_unspaced(found[-1]):
            self._spend(1, MAX_PREFIXES, "words that end in *")
            prefix = Prefix(words[-1], in_title, f"{found[-1]}*" if words[:-1] else typed)
            return And((Phrase(words[:-1], in_title), prefix)) if words[:-1] else prefix
        if len(found) > 1 and any(map(is_unspaced, found)):
            parts = [part for run in _runs(found) for part in self._run(run, in_title)]
            return _join(Or if self._any_word else And, parts)
        variants = self._affordable(typed_variants(bare) + (typed_variants(typed) if bare != typed else ()))
        if len(found) == 1:
            return Word(found[0], in_title, typed.strip(",;:!?"), variants)
        return Phrase(words, in_title, typed, variants)

    def _run(self, run: list[str], in_title: bool) -> list[Query]:
        """Where words end in unspaced text is unknown, so "any word" means any two neighbouring characters."""
        if len(run) == 1:
            return [Word(run[0], in_title, run[0])]
        pieces: Iterable[Sequence[str]] = pairwise(run) if self._any_word else [run]
        folded = ((tuple(map(fold, piece)), "".join(piece)) for piece in pieces)
        return [Phrase(words, in_title, typed, self._affordable(kana_variants(words))) for words, typed in folded]

    def _with_joined_pairs(self, parts: list[Query]) -> list[Query]:
        """Lets `wi fi` find `wifi`, by making that a variant of both words."""
        for n in range(len(parts) - 1):
            first, second = parts[n : n + 2]
            if isinstance(first, Word) and isinstance(second, Word):
                joined = self._affordable(joined_pair(first.form, second.form))
                if joined:
                    parts[n : n + 2] = (replace(word, variants=word.variants + joined) for word in (first, second))
        return parts

    def _affordable(self, variants: tuple[Term, ...]) -> tuple[Term, ...]:
        """Late in a very long query, words are sought only as typed."""
        self._spent["variants"] += len(variants)
        return variants if self._spent["variants"] <= _MAX_VARIANTS else ()

    def _spend(self, amount: int, limit: int, things: str) -> None:
        self._spent[things] += amount
        if self._spent[things] > limit:
            raise QueryError(f"a query can have at most {limit} {things}")


def _runs(found: list[str]) -> list[list[str]]:
    """Splits text such as `Python教程，入门` into spaced words and runs of unspaced characters."""
    runs: list[list[str]] = [[]]
    for form in found:
        if is_unspaced(form):
            runs[-1].append(form)
        else:
            runs += [[]] if form == BREAK else [[form], []]
    return [run for run in runs if run]


def _join(kind: type[And] | type[Or], parts: list[Query]) -> Query:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def _loosen(parts: list[Query], required: set[int]) -> list[Query]:
    optional = [part for n, part in enumerate(parts) if n not in required and not _restricts(part)]
    binding = [part for n, part in enumerate(parts) if n in required or _restricts(part)]
    return [_join(Or, optional), *binding] if optional else binding


def _restricts(query: Query) -> bool:
    if isinstance(query, And | Or):
        return all(map(_restricts, query.parts))
    return isinstance(query, Label | Period | Not)
