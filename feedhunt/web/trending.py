"""How the pages and the API ask for stories, trends and rising words: from the same parameters."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import parse_qsl

from msgspec import Meta

from feedhunt.stories.service import MOST_STORIES, StoryList
from feedhunt.stories.trends import MOST_WORDS, RisingWords, Trend
from feedhunt.web.call import Call
from feedhunt.web.searching import DATE

COST = 5  # in searches
PERIOD = "How far back to look without `after`: 24 hours, 7 days or 30 days."
_BETWEEN_COMMAS = re.compile(r'(?:"[^"]*"?|[^,，、"])+')

After = Annotated[str, Meta(description=f"Only from this date on: {DATE}")]
Before = Annotated[str, Meta(description=f"Only before this date: {DATE}")]
Period = Annotated[Literal["today", "week", "month"], Meta(description=PERIOD)]


@dataclass(frozen=True)
class WhichStories:
    q: Annotated[str, Meta(description="Only among the posts that match this query.")] = ""
    period: Period = "week"
    after: After = ""
    before: Before = ""
    limit: Annotated[int, Meta(ge=0, le=MOST_STORIES)] = 20

    def answer(self, call: Call) -> StoryList:
        return call.app.stories.find(
            self.q, period=self.period, after=self.after, before=self.before, limit=self.limit, public=call.public
        )


@dataclass(frozen=True)
class WhichWords:
    period: Period = "week"
    after: After = ""
    before: Before = ""
    limit: Annotated[int, Meta(ge=0, le=MOST_WORDS)] = 20

    def answer(self, call: Call) -> RisingWords:
        return call.app.trends.rising(
            period=self.period, after=self.after, before=self.before, limit=self.limit, public=call.public
        )


@dataclass(frozen=True)
class WhichTrends:
    q: Annotated[
        str, Meta(description="The queries, with commas between them. It may also be given several times.")
    ] = ""
    by: Annotated[Literal["", "day", "week", "month"], Meta(description="By default, what suits the period.")] = ""
    period: Annotated[Literal["", "today", "week", "month"], Meta(description=PERIOD)] = ""
    after: After = ""
    before: Before = ""

    def answer(self, call: Call) -> list[Trend]:
        if not (queries := queries_in(call)):
            return []
        return call.app.trends.mentions(
            queries,
            by=self.by or None,
            period=self.period,
            after=self.after,
            before=self.before,
            public=call.public,
        )


def queries_in(call: Call) -> list[str]:
    """Each `q` of the address, split at the commas that are outside quotes."""
    given = (
        value for name, value in parse_qsl(call.request.scope["query_string"].decode(errors="replace")) if name == "q"
    )
    return list(
        dict.fromkeys(filter(None, (part.strip() for value in given for part in _BETWEEN_COMMAS.findall(value))))
    )
