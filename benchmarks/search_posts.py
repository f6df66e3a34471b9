"""The posts of the search benchmark, generated or real, and the searches that suit them."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import corpus

from index import BlogNames, Document

COMMIT_SIZE = 250


@dataclass(frozen=True)
class Search:
    """A query that each engine spells in its own way."""

    words: tuple[str, ...]
    is_phrase: bool = False
    language: str = ""
    newest: bool = False
    is_question: bool = False
    """feedhunt and Meilisearch add near matches, and the others take any of the words."""

    @property
    def any_of(self) -> str:
        return " OR ".join(self.words)

    @property
    def text(self) -> str:
        return f'"{" ".join(self.words)}"' if self.is_phrase else " ".join(self.words)


class Posts(ABC):
    name: str
    count: int
    now: int
    words: list[str]
    """Commonest first."""
    blog_names: BlogNames

    @abstractmethod
    def batches(self) -> Iterator[list[Document]]:
        """All the posts, a commit's worth at a time."""

    @abstractmethod
    def partner(self, word: str) -> str:
        """The word that most often follows another."""

    def searches(self) -> dict[str, list[Search]]:
        """Ten of each kind, from the commonest word of all down to the 1,200th."""
        words, ranks = self.words, (0, 10, 30, 60, 100, 150, 250, 400, 700, 1200)
        return {
            "common word": [Search((words[rank],)) for rank in ranks],
            "AND": [Search((words[rank], words[2 * rank + 5])) for rank in ranks],
            "phrase": [Search((words[rank], self.partner(words[rank])), is_phrase=True) for rank in ranks],
            "filtered": [Search((words[rank],), language=("en", "de")[n % 2]) for n, rank in enumerate(ranks)],
            "newest first": [Search((words[rank],), newest=True) for rank in ranks],
        }

    def rare_words(self) -> list[Search]:
        return [Search((self.words[len(self.words) // share],)) for share in (2, 3, 4, 6, 10, 15, 25, 40, 60, 100)]

    def questions(self) -> list[Search]:
        """Ten words each: five small ones, and five of a post's own, from common to rare."""
        ranks = {word: rank for rank, word in enumerate(self.words)}
        found = []
        for post in (post for batch in self.batches() for post in batch):
            if len(own := sorted({word for word in post.text.split() if ranks.get(word, 0) > 100}, key=ranks.get)) >= 5:
                found.append(Search(("how", "do", "i", "the", "in", *own[:: len(own) // 5][:5]), is_question=True))
            if len(found) == 10:
                break
        return found


class Generated(Posts):
    def __init__(self, count: int) -> None:
        self.name, self.count, self.now = str(count), count, corpus.FIRST_DATE + count * corpus.SECONDS_A_POST

    @property
    def words(self) -> list[str]:
        return corpus.vocabulary()

    @cached_property
    def blog_names(self) -> BlogNames:
        """Each blog is named with two of the corpus's rarer words."""
        words = self.words[5000:]
        return BlogNames((n, f"blog{n}.example", f"{words[2 * n]} {words[2 * n + 1]}") for n in range(corpus.BLOGS))

    def batches(self) -> Iterator[list[Document]]:
        return corpus.batches(self.count, COMMIT_SIZE)

    def partner(self, word: str) -> str:
        return corpus.partner(word)


class Exported(Posts):
    """The posts in a file made by `feedhunt export posts`. The searches are of its English words."""

    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8") as lines:
            rows = list(map(json.loads, lines))
        self._posts = list(map(_document, rows))
        self.name, self.count, self.now = path.stem, len(rows), max(post.published or 0 for post in self._posts)
        self.blog_names = BlogNames({(row["feed_id"], row["feed"].split("/")[2], row["blog"]) for row in rows})

    @cached_property
    def _tokens(self) -> list[str]:
        return re.findall(r"\w+", " ".join(post.text for post in self._posts if post.language == "en").lower())

    @cached_property
    def words(self) -> list[str]:
        return [word for word, _ in Counter(self._tokens).most_common() if word.isascii() and word.isalpha()]

    def batches(self) -> Iterator[list[Document]]:
        return (self._posts[start : start + COMMIT_SIZE] for start in range(0, self.count, COMMIT_SIZE))

    def partner(self, word: str) -> str:
        return Counter(second for first, second in pairwise(self._tokens) if first == word).most_common(1)[0][0]


def _document(row: dict) -> Document:
    return Document(
        **{name: row[name] for name in ("id", "url", "title", "text", "language", "author", "is_page")},
        blog=row["feed_id"],
        published=int(datetime.fromisoformat(row["published"]).timestamp()) if row["published"] else None,
        tags=tuple(row["tags"]),
    )
