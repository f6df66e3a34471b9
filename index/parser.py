"""Typed text to a query. Stray quotes, brackets and operators are read leniently; only the limits refuse."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from index.analysis import BREAK, fold, forms, is_unspaced
from index.filters import FILTERS
from index.model import QueryError
from index.query import EVERYTHING, NOTHING, And, Label, Not, Or, Period, Phrase, Prefix, Query, Word

MAX_CHARACTERS = 4000
MAX_WORDS = 300
MAX_PHRASES = 40
MAX_PREFIXES = 10
MAX_DEPTH = 20

_QUOTES = '"“”„«»「」＂'
_OPERATORS = "|".join(["title", *FILTERS])
_PIECE = re.compile(
    rf"""
      (?P<close> \) )
    | (?P<minus> -(?=[^\s-]) )? (?: (?P<operator> (?ai:{_OPERATORS}) ) : )?
      (?: (?P<open> \( ) | [{_QUOTES}] (?P<quoted> [^{_QUOTES}]* ) [{_QUOTES}]? | (?P<bare> [^\s(){_QUOTES}]+ ) )
    """,
    re.VERBOSE,
)
# What English adds after an apostrophe, and French and Italian before one, is no part of the word sought.
_CLITIC = re.compile(r"(?<=\w{2})['’]s\W*$|^(?:[cdjlmnst]|qu|dell|nell|all|un)['’](?=\w{2})", re.IGNORECASE)


def parse(text: str, now: int = 0, any_word: bool = False) -> Query:
    """Read a query. With `any_word`, one of its words is enough; its filters and exclusions still all hold."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"a query can have at most {MAX_CHARACTERS:,} characters; this one has {len(text):,}")
    if not text.strip():
        return EVERYTHING
    return _Parser(text, now, any_word).group(depth=0, operator="") or NOTHING


def check_query(query: str) -> None:
    """Raise QueryError if a search for `query` would."""
    parse(query)


class _Parser:
    def __init__(self, text: str, now: int, any_word: bool) -> None:
        pieces = list(_PIECE.finditer(text))
        self._pieces = iter(pieces)
        self._has_operands = any(piece[0] not in ("AND", "OR", "NOT", "(", ")") for piece in pieces)
        self._now = now
        self._any_word = any_word
        self._spent: Counter[str] = Counter()

    def group(self, depth: int, operator: str) -> Query | None:
        """Read up to the closing bracket. OR binds its two neighbours: `a b OR c` is `a (b OR c)`."""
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
        parts = [_join(Or, alternatives) for alternatives in clauses]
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
        found = forms(_CLITIC.sub("", text) if piece["bare"] else text)
        if found and found[-1] == BREAK:
            found.pop()
        if not found:
            return None
        self._spend(len(found), MAX_WORDS, "words")
        self._spend(len(found) > 1, MAX_PHRASES, "phrases")
        if piece["quoted"]:
            return Phrase(tuple(map(fold, found)), operator == "title", f'"{text}"')
        return self._unquoted(found, operator == "title", text)

    def _unquoted(self, found: list[str], in_title: bool, typed: str) -> Query:
        words = tuple(map(fold, found))
        if typed.endswith("*") and not is_unspaced(found[-1]):
            self._spend(1, MAX_PREFIXES, "words that end in *")
            prefix = Prefix(words[-1], in_title, f"{found[-1]}*" if words[:-1] else typed)
            return And((Phrase(words[:-1], in_title), prefix)) if words[:-1] else prefix
        if len(found) == 1:
            return Word(found[0], in_title, typed.strip(",;:!?"))
        if not any(map(is_unspaced, found)):
            return Phrase(words, in_title, typed)
        parts = [part for run in _runs(found) for part in self._run(run, in_title)]
        return _join(Or if self._any_word else And, parts)

    def _run(self, run: list[str], in_title: bool) -> list[Query]:
        """Where words end in unspaced text is unknown, so "any word" means any two neighbouring characters."""
        if len(run) == 1:
            return [Word(run[0], in_title, run[0])]
        stretches: Iterable[Iterable[str]] = pairwise(run) if self._any_word else [run]
        return [Phrase(tuple(map(fold, stretch)), in_title, "".join(stretch)) for stretch in stretches]

    def _spend(self, amount: int, limit: int, things: str) -> None:
        self._spent[things] += amount
        if self._spent[things] > limit:
            raise QueryError(f"a query can have at most {limit} {things}")


def _runs(found: list[str]) -> list[list[str]]:
    """Part text such as `Python教程，入门` into spaced words and runs of unspaced characters."""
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
