"""How the pages, the API and the Atom feed find posts: from the same parameters, and as the caller may see them."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from msgspec import Meta

from feedhunt.search.posts import Match
from feedhunt.search.queries import day_named, narrowed
from feedhunt.search.results import Answer, BlogCount, FullPost, Hit
from feedhunt.search.visitors import Found, for_visitors
from feedhunt.web.call import Call
from feedhunt.web.languages import NAMES
from feedhunt.web.routing import Id

MOST_HITS = 100
DATE = "2024-03-05, 2024-03, or an age such as 7d."
MATCH = "best corrects typos and adds near matches; all needs every word; any needs one of them."

Limit = Annotated[int, Meta(ge=0, le=MOST_HITS, description="Results a page.")]
Page = Annotated[int, Meta(ge=1, le=10**7, description="Which page of results.")]


_AGE = re.compile("([0-9]{1,6})([hdwmy])", re.IGNORECASE)
_UNITS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}


@dataclass(frozen=True)
class Filter:
    label: str
    removal: dict[str, Any]  # the changes to a search that take it away


@dataclass(frozen=True)
class Search:
    q: Annotated[str, Meta(description="The query. Without one, the newest posts.")] = ""
    any: Annotated[bool, Meta(description="The same as match=any.")] = False
    lang: Annotated[str, Meta(description="Only this language, such as de.")] = ""
    site: Annotated[str, Meta(description="Only posts on this host or below it.")] = ""
    blog: Id | None = None
    after: Annotated[str, Meta(description=f"Only from this date on: {DATE}")] = ""
    before: Annotated[str, Meta(description=f"Only before this date: {DATE}")] = ""
    sort: Literal["relevance", "newest"] = "relevance"
    limit: Limit = 10
    page: Page = 1
    facets: Annotated[bool, Meta(description="Also count the results by language, blog and month.")] = False
    match: Annotated[Match, Meta(description=MATCH)] = "best"

    @property
    def query(self) -> str:
        return narrowed(self.q, lang=self.lang, site=self.site, after=self.after, before=self.before)

    @property
    def is_blank(self) -> bool:
        return not self.query and self.blog is None and self.sort == "relevance" and self.page == 1

    @property
    def exact(self) -> "Search":
        """The same search without near matches, as subscriptions take it."""
        return replace(self, any=self.any or self.match == "any", match="all")

    def filters(self, call: Call) -> list[Filter]:
        """What narrows or widens the search besides its query, in words."""
        blog = "" if self.blog is None else call.site.overview.name(self.blog, public=call.public).title
        age = _AGE.fullmatch(self.after)
        since = f"in the last {_length(age)}" if age else f"since {self.after}"
        age = _AGE.fullmatch(self.before)
        before = f"older than {'one ' * (int(age[1]) == 1)}{_length(age)}" if age else f"before {self.before}"
        every: list[tuple[object, str, dict[str, Any]]] = [
            (blog, f"from {blog}", {"blog": None}),
            (self.site, f"on {self.site}", {"site": ""}),
            (self.lang, f"in {NAMES.get(self.lang.lower(), self.lang)}", {"lang": ""}),
            (self.after, since, {"after": ""}),
            (self.before, before, {"before": ""}),
            (self.exact.any, "with any of the words", {"any": False, "match": "best"}),
            (self.match == "all" and not self.any, "exact matches", {"match": "best"}),
        ]
        return [Filter(label, removal) for is_on, label, removal in every if is_on]

    def title(self, call: Call) -> str:
        """Such as `quince, from Orchard, in English`."""
        labels = (one.label for one in self.filters(call))
        return ", ".join([self.q.strip() or "the newest posts", *labels])

    def days(self) -> tuple[str, str]:
        """The dates that `after` and `before` come to, as a form's date fields take them."""
        return day_named(self.after), day_named(self.before)

    def answer(self, call: Call) -> Answer:
        answer = call.app.posts.search(
            self.query,
            limit=self.limit,
            offset=(self.page - 1) * self.limit,
            match=self.match,
            any_word=self.any,
            sort=self.sort,
            blog=self.blog,
            facets=self.facets,
            public=call.public,
        )
        filters = self.query.removesuffix(self.q.strip())
        answer.suggestion = answer.suggestion and answer.suggestion.removeprefix(filters)
        answer.corrected = answer.corrected and answer.corrected.removeprefix(filters)
        return _shown_answer(call, answer)

    def best_blogs(self, call: Call) -> list[BlogCount]:
        posts, public = call.app.posts, call.public
        return _shown(
            call, posts.blogs(self.query, limit=self.limit, match=self.match, any_word=self.any, public=public)
        )

    def given(self, **changes: Any) -> dict[str, Any]:
        """The parameters that differ from their defaults. Any change leads back to the first page."""
        values = vars(self) | {"page": 1, "facets": False} | changes
        return {name: "1" if value is True else value for name, value in values.items() if value != _DEFAULTS[name]}

    def link(self, path: str = "/", **changes: Any) -> str:
        return f"{path}?{urlencode(self.given(**changes))}".removesuffix("?")


_DEFAULTS = asdict(Search())


def _length(age: re.Match[str]) -> str:
    count, unit = int(age[1]), _UNITS[age[2].lower()]
    return unit if count == 1 else f"{count} {unit}s"


def last_page(total: int, size: int) -> int:
    return max(1, -(-total // size))


def news(call: Call) -> list[Hit]:
    return _shown(call, call.site.overview.news(public=call.public))


def post_of(call: Call, key: int) -> FullPost:
    return _shown(call, [call.app.posts.get(key, public=call.public)])[0]


def similar_to(call: Call, key: int, limit: int = 10) -> Answer:
    return _shown_answer(call, call.app.posts.similar(key, limit=limit, public=call.public))


def like_text(call: Call, text: str, limit: int) -> Answer:
    return _shown_answer(call, call.app.posts.similar_to_text(text, limit=limit, public=call.public))


def _shown(call: Call, found: list[Found]) -> list[Found]:
    return for_visitors(call.app.store, found) if found and call.public else found


def _shown_answer(call: Call, answer: Answer) -> Answer:
    return replace(answer, hits=_shown(call, answer.hits), blogs=_shown(call, answer.blogs))
