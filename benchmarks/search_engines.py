"""The contenders of the search benchmark. Each builds an index of the corpus, and gives a top ten and a count."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import tantivy
from search_posts import Posts, Search
from whoosh import fields
from whoosh.analysis import StemmingAnalyzer
from whoosh.index import create_in

from index import Document, Request, WhooshIndex
from index.parser import parse
from index.retrieval import Retrieval

Batches = Iterable[list[Document]]
Answer = tuple[int, list[int]]
Timer = Callable[[Search], float]
"""Makes a search, and gives its CPU seconds."""


def timed(open_engine: Callable[[Path, Posts], Callable[[Search], Answer]]) -> Callable[..., AbstractContextManager]:
    """For an engine that runs in this process."""

    @contextmanager
    def opened(path: Path, posts: Posts) -> Iterator[Timer]:
        search = open_engine(path, posts)

        def seconds(sought: Search) -> float:
            start = time.process_time()
            search(sought)
            return time.process_time() - start

        yield seconds

    return opened


def build_feedhunt(path: Path, batches: Batches) -> None:
    index = WhooshIndex(path)
    for batch in batches:
        index.apply(batch, (), str(batch[-1].id))


def open_feedhunt(path: Path, posts: Posts, rerank: bool = True) -> Callable[[Search], Answer]:
    index, now, names = WhooshIndex(path), posts.now, posts.blog_names

    def search(sought: Search) -> Answer:
        request = Request(
            f"{sought.text} lang:{sought.language}" if sought.language else sought.text,
            any_word=sought.is_question and not rerank,
            sort="newest" if sought.newest else "relevance",
            now=now,
            rerank=rerank,
            match="best",
            blog_names=names,
        )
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


def open_fts5(path: Path, posts: Posts) -> Callable[[Search], Answer]:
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
            document.add_unsigned("published", max(post.published or 0, 0))
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def open_tantivy(path: Path, posts: Posts) -> Callable[[Search], Answer]:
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
