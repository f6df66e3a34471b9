"""A period's posts, from the index and the store, as one viewer may see them."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Connection

import index
from feedhunt.indexing import StoreIndex
from feedhunt.search.standings import Standings
from feedhunt.stories import posts
from feedhunt.stories.periods import FOREVER
from feedhunt.times import DAY

Value = TypeVar("Value")


@dataclass(frozen=True)
class View:
    """Serves one answer."""

    connection: Connection
    engine: index.Engine
    standing: index.Standing
    public: bool

    def days(self, query: str, start: int, end: int) -> dict[int, int]:
        """How many posts match on each day that has any. Days are counted from 1970."""
        return self.engine.days(index.Request(query, now=int(time.time())), start, end, self.standing)

    def start_of_last(self, count: int, end: int) -> int:
        """The latest midnight from which there are so many posts up to `end`, or all that there are."""
        start, days = end, self.days("", -FOREVER, end)
        for day in sorted(days, reverse=True):
            if count > 0:
                start, count = day * DAY, count - days[day]
        return start

    def sample(self, query: str, start: int, end: int, most: int) -> tuple[int, list[int]]:
        """How many posts match, and the ids of some from across the period."""
        return self.engine.sample(index.Request(query, most, now=int(time.time())), start, end, self.standing)

    def among(self, ids: Collection[int], query: str, start: int, end: int) -> list[int]:
        """Those of these posts that match."""
        request = index.Request(query, len(ids), now=int(time.time()), ids=ids)
        return self.engine.sample(request, start, end, self.standing)[1]

    def load(self, ids: Sequence[int]) -> list[posts.Post]:
        return posts.load(self.connection, ids, public=self.public)


def ask(store_index: StoreIndex, standings: Standings, public: bool, question: Callable[[View], Value]) -> Value:
    return store_index.query(
        lambda connection: question(View(connection, store_index.engine, standings.current(connection, public), public))
    )
