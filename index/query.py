"""A parsed query: a tree that every engine evaluates in its own way.

A term is a Word, Phrase or Prefix. It also matches wherever one of its `variants` does: `wi-fi` matches `wifi`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Word:
    """Any form that shares a stem with this one, in the document's language."""

    form: str
    in_title: bool = False
    typed: str = field(default="", compare=False)
    variants: tuple["Term", ...] = ()


@dataclass(frozen=True, slots=True)
class Phrase:
    """These exact words in a row."""

    words: tuple[str, ...]
    in_title: bool = False
    typed: str = field(default="", compare=False)
    variants: tuple["Term", ...] = ()


@dataclass(frozen=True, slots=True)
class Prefix:
    """Any word with this beginning."""

    start: str
    in_title: bool = False
    typed: str = field(default="", compare=False)
    variants: tuple["Term", ...] = ()


@dataclass(frozen=True, slots=True)
class Label:
    """Documents that have this label, such as `lang:de`."""

    name: str


@dataclass(frozen=True, slots=True)
class Period:
    """Published at or after `start`, and before `end`."""

    start: int = -(2**62)
    end: int = 2**62


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"


Term: TypeAlias = Word | Phrase | Prefix
Query: TypeAlias = Term | Label | Period | And | Or | Not

EVERYTHING = And(())
NOTHING = Or(())


def wanted_terms(query: Query, negated: bool = False) -> Iterator[Term]:
    """The terms that a result is meant to hold, in the order typed, repeats included."""
    match query:
        case Word() | Phrase() | Prefix() if not negated:
            yield query
        case And(parts) | Or(parts):
            for part in parts:
                yield from wanted_terms(part, negated)
        case Not(part):
            yield from wanted_terms(part, not negated)
