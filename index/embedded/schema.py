"""The index's Whoosh schema. With it, a stock `QueryParser` reads words, phrases and `lang:` as feedhunt does.

Whoosh pickles the schema into the index, so these classes must keep their names and module.
"""

from collections.abc import Iterator
from typing import Any

from whoosh import fields
from whoosh.analysis import Token, Tokenizer

from index.analysis import BREAK, fold, tokens, with_gershayim
from index.filters import language_code
from index.parser import parse
from index.query import NOTHING
from index.vocabulary import key_of

LOOSE = "~"
"""Starts the term for an unquoted word. Its postings are those of all its stems, in each language, and variants."""


class WordAnalyzer(Tokenizer):  # type: ignore[misc]
    """Gives the exact words of a text, as the `word` field has them."""

    def __call__(self, value: str, positions: bool = False, chars: bool = False, **_: Any) -> Iterator[Token]:
        found = tokens(with_gershayim(value))
        if found and found[-1][0] == BREAK:
            found.pop()
        for position, (form, start, end) in enumerate(found):
            text = key_of(fold(form)).decode(errors="surrogateescape")
            yield Token(positions, chars, text=text, pos=position, startchar=start, endchar=end)


class WordField(fields.TEXT):  # type: ignore[misc]
    def process_text(self, qstring: str, tokenize: bool = True, **_: Any) -> list[str]:
        """The parser calls this for an unquoted word, and with `tokenize` off for a prefix, wildcard or range."""
        if not tokenize:
            return [fold(qstring.casefold())]
        return [] if parse(qstring) == NOTHING else [LOOSE + qstring]

    def to_bytes(self, value: str | bytes) -> bytes:
        """A long word's key may be cut within a character."""
        return value.encode(errors="surrogateescape") if isinstance(value, str) else value

    def from_bytes(self, key: bytes) -> str:
        return key.decode(errors="surrogateescape")


class LanguageField(fields.ID):  # type: ignore[misc]
    def process_text(self, qstring: str, **_: Any) -> list[str]:
        return [language_code(qstring)]


SCHEMA = fields.Schema(
    id=fields.STORED,
    word=WordField(WordAnalyzer()),
    lang=LanguageField,
    stem=fields.KEYWORD(scorable=True),
    label=fields.ID,
)
