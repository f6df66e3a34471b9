"""The contenders of the search benchmark. Each builds an index of the corpus, and gives a top ten and a count."""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import corpus
import tantivy
from whoosh import fields
from whoosh.analysis import StemmingAnalyzer
from whoosh.index import create_in

from index import BlogNames, Document, Request, WhooshIndex
from index.parser import parse
from index.retrieval import Retrieval

Batches = Iterable[list[Document]]
Answer = tuple[int, list[int]]


@dataclass(frozen=True)
class Search:
    """A query that each engine spells in its own way."""

    words: tuple[str, ...]
    is_phrase: bool = False
    language: str = ""
    newest: bool = False
    is_question: bool = False
    """feedhunt adds near matches, and the others take any of the words."""

    @property
    def any_of(self) -> str:
        return " OR ".join(self.words)

    @property
    def text(self) -> str:
        return f'"{" ".join(self.words)}"' if self.is_phrase else " ".join(self.words)

    def request(self, now: int, rerank: bool) -> Request:
        query = f"{self.text} lang:{self.language}" if self.language else self.text
        request = Request(query, sort="newest" if self.newest else "relevance", now=now, rerank=rerank)
        return replace(request, match="best", any_word=self.is_question and not rerank, blog_names=blog_names())


@cache
def blog_names() -> BlogNames:
    """Each blog is named with two of the corpus's rarer words."""
    words = corpus.vocabulary()[5000:]
    return BlogNames((n, f"blog{n}.example", f"{words[2 * n]} {words[2 * n + 1]}") for n in range(corpus.BLOGS))


def build_feedhunt(path: Path, batches: Batches) -> None:
    index = WhooshIndex(path)
    for batch in batches:
        index.apply(batch, (), str(batch[-1].id))


def open_feedhunt(path: Path, now: int, rerank: bool) -> Callable[[Search], Answer]:
    index = WhooshIndex(path)

    def search(sought: Search) -> Answer:
        request = sought.request(now, rerank)
        results = Retrieval(index.searcher(), parse(request.query, now, request.any_word), request).results()
        return results.total, [hit.id for hit in results.hits]

    return search


def build_fts5(path: Path, batches: Batches) -> None:
    database = sqlite3.connect(path / "fts5.db")
    database.execute("CREATE VIRTUAL TABLE posts USING fts5(title, text, language, content='', tokenize=porter)")
    for batch in batches:
        rows = [(post.id, post.title, post.text, "lang" + post.language) for post in batch]
        database.executemany("INSERT INTO posts (rowid, title, text, language) VALUES (?, ?, ?, ?)", rows)
    database.commit()
    database.close()


def open_fts5(path: Path) -> Callable[[Search], Answer]:
    database = sqlite3.connect(path / "fts5.db")
    database.execute("PRAGMA mmap_size = 8000000000")

    def search(sought: Search) -> Answer:
        match = [f"{sought.text} lang{sought.language}" if sought.language else sought.text]
        match = [sought.any_of] if sought.is_question else match
        # Row order stands in for date order, which is the best case for FTS5.
        order = "rowid DESC" if sought.newest else "rank"
        top = database.execute(f"SELECT rowid FROM posts WHERE posts MATCH ? ORDER BY {order} LIMIT 10", match)
        count = database.execute("SELECT count(*) FROM posts WHERE posts MATCH ?", match)
        return count.fetchone()[0], [row[0] for row in top]

    return search


def build_tantivy(path: Path, batches: Batches) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("title", tokenizer_name="en_stem")
    schema.add_text_field("text", tokenizer_name="en_stem")
    schema.add_text_field("language", tokenizer_name="raw", index_option="basic")
    schema.add_unsigned_field("published", fast=True)
    writer = tantivy.Index(schema.build(), str(path)).writer(heap_size=500_000_000, num_threads=1)
    for batch in batches:
        for post in batch:
            document = tantivy.Document(title=post.title, text=post.text, language=post.language)
            document.add_unsigned("published", post.published or 0)
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def open_tantivy(path: Path) -> Callable[[Search], Answer]:
    index = tantivy.Index.open(str(path))
    searcher = index.searcher()
    parse_query = partial(index.parse_query, default_field_names=["title", "text"], conjunction_by_default=True)

    def search(sought: Search) -> Answer:
        query = parse_query(f"{sought.text} language:{sought.language}" if sought.language else sought.text)
        query = parse_query(sought.any_of) if sought.is_question else query
        results = searcher.search(query, 10, count=True, order_by_field="published" if sought.newest else None)
        return results.count, [address.doc for _, address in results.hits]

    return search


def build_stock_whoosh(path: Path, batches: Batches) -> None:
    text = fields.TEXT(StemmingAnalyzer(stoplist=None, minsize=1))
    index = create_in(str(path), fields.Schema(id=fields.ID(stored=True), title=text, text=text, language=fields.ID))
    for batch in batches:
        with index.writer() as writer:
            for post in batch:
                writer.add_document(id=str(post.id), title=post.title, text=post.text, language=post.language)
