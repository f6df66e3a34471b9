"""The JSON API. Each handler's docstring and types make its part of the OpenAPI description."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from feedhunt.admin.status import Status
from feedhunt.alerts.digests import Digest
from feedhunt.alerts.service import SavedSearch
from feedhunt.errors import FetchError
from feedhunt.moderation.decisions import Outcome
from feedhunt.moderation.reports import Case
from feedhunt.search.overview import Profile
from feedhunt.search.results import Answer, BlogCount, FullPost
from feedhunt.sources.feeds import FeedInfo
from feedhunt.sources.service import Added, SourceInfo
from feedhunt.stories.service import StoryList
from feedhunt.stories.trends import RisingWords, Trend
from feedhunt.web.call import Call
from feedhunt.web.routing import ById, Id, Routes
from feedhunt.web.searching import Limit, Search, like_text, post_of, similar_to
from feedhunt.web.trending import COST, WhichStories, WhichTrends, WhichWords

routes = Routes()


@dataclass(frozen=True)
class SimilarTo(ById):
    limit: Limit = 10


@dataclass(frozen=True)
class Text:
    text: str = ""
    limit: Limit = 10


@dataclass(frozen=True)
class Typed:
    q: Annotated[str, Meta(description="The query so far.")] = ""
    limit: Limit = 8


@dataclass(frozen=True)
class WhichFeeds:
    failing: bool = False


@dataclass(frozen=True)
class NewSources:
    urls: Annotated[list[str], Meta(min_length=1)]
    depth: int | None = None
    aggregator: bool = False


@dataclass(frozen=True)
class Decision:
    action: Literal["allow", "block", "undo"]
    blogs: Annotated[list[Id], Meta(min_length=1)]


@dataclass(frozen=True)
class NewSearch:
    query: str
    webhook: Annotated[str, Meta(description="An address that gets each match as JSON.")] = ""
    any_word: bool = False
    to: Annotated[str, Meta(description="In place of a webhook: Apprise's URL for e-mail, a chat or a push.")] = ""
    name: str = ""
    digest: Digest = "none"
    at: Annotated[str, Meta(description="A digest's time of day on the server, as HH:MM.")] | None = None
    private: Annotated[bool, Meta(description="Send private blogs' posts to a service too.")] = False


@dataclass(frozen=True)
class SearchChanges(ById):
    webhook: str = ""
    to: str = ""
    name: str | None = None
    digest: Digest | None = None
    at: str | None = None
    private: bool | None = None


@dataclass(frozen=True)
class TestSent:
    accepted: bool
    error: str = ""


@routes.get("/api/search")
def search(call: Call, wanted: Search) -> Answer:
    """Search the posts. `total` counts those that match in full, and `near` the other results."""
    return wanted.answer(call)


@routes.get("/api/complete", budget="completion")
def complete(call: Call, typed: Typed) -> list[str]:
    """Ways to finish a query that is being typed, best first."""
    return call.app.posts.complete(typed.q, limit=typed.limit, public=call.public)


@routes.get("/api/blogs")
def find_blogs(call: Call, wanted: Search) -> list[BlogCount]:
    """The blogs that a query names, and those that write most about it."""
    return wanted.best_blogs(call)


@routes.get("/api/blogs/{id}")
def get_blog(call: Call, blog: ById) -> Profile:
    """A blog's rhythm and verdict, how it was found, who links to it, and who it links to."""
    return call.site.overview.profile(blog.id, public=call.public)


@routes.get("/api/posts/{id}")
def get_post(call: Call, post: ById) -> FullPost:
    """A post with its whole text and its links."""
    return post_of(call, post.id)


@routes.get("/api/posts/{id}/similar")
def similar_posts(call: Call, post: SimilarTo) -> Answer:
    """The posts most like one."""
    return similar_to(call, post.id, post.limit)


@routes.get("/api/similar")
def similar_to_text(call: Call, given: Text) -> Answer:
    """The posts most like any text."""
    return like_text(call, given.text, given.limit)


@routes.get("/api/stories", cost=COST)
def stories(call: Call, wanted: WhichStories) -> StoryList:
    """What several blogs wrote about in a period, the stories with the most blogs first."""
    return wanted.answer(call)


@routes.get("/api/trends", cost=COST)
def trends(call: Call, wanted: WhichTrends) -> list[Trend]:
    """The mentions of each query by day, week or month, as counts and as a share of all posts."""
    return wanted.answer(call)


@routes.get("/api/rising", cost=COST)
def rising_words(call: Call, wanted: WhichWords) -> RisingWords:
    """The words that several blogs use much more in a period than before it."""
    return wanted.answer(call)


@routes.get("/api/status", admin=True)
def status(call: Call) -> Status:
    """The state of the crawl."""
    return call.app.status()


@routes.get("/api/feeds", admin=True)
def list_feeds(call: Call, which: WhichFeeds) -> list[FeedInfo]:
    """The feeds known."""
    return list(call.app.feeds.all(failing=which.failing))


@routes.get("/api/sources", admin=True)
def list_sources(call: Call) -> list[SourceInfo]:
    """The sources, and what each has yielded."""
    return call.app.sources.all()


@routes.post("/api/sources")
def add_sources(call: Call, new: NewSources) -> Added:
    """Add sources by their http(s) URLs, all or none."""
    return call.app.sources.add_urls(*new.urls, depth=new.depth, aggregator=new.aggregator)


@routes.delete("/api/sources/{id}")
def remove_source(call: Call, source: ById) -> dict[str, int]:
    """Stop polling a source. The blogs that it led to stay."""
    call.app.sources.remove(source.id)
    return {"removed": source.id}


@routes.get("/api/spam", admin=True)
def list_spam(call: Call) -> list[Case]:
    """The rejected and suspect blogs, with the reasons."""
    return call.app.spam.reports.report().cases


@routes.post("/api/spam")
def decide(call: Call, decision: Decision) -> Outcome:
    """Allow or block blogs, or take that back."""
    decisions = call.app.spam.decisions
    if decision.action == "undo":
        return decisions.undo(*decision.blogs)
    return decisions.decide(decision.action, *decision.blogs)


@routes.get("/api/alerts", admin=True)
def list_alerts(call: Call) -> list[SavedSearch]:
    """The saved searches."""
    return call.app.alerts.all()


@routes.post("/api/alerts")
def save_search(call: Call, new: NewSearch) -> SavedSearch:
    """Save a search, whose new matches are then sent to a webhook or a service."""
    return call.app.alerts.save(**vars(new))


@routes.post("/api/alerts/{id}")
def edit_alert(call: Call, changes: SearchChanges) -> SavedSearch:
    """Change a saved search's destination, name or digest. What is left out stays as it is."""
    return call.app.alerts.edit(changes.id, **{name: value for name, value in vars(changes).items() if name != "id"})


@routes.post("/api/alerts/{id}/test")
def test_alert(call: Call, saved: ById) -> TestSent:
    """Send a test message to a saved search's destination."""
    try:
        call.app.alerts.test(saved.id)
    except FetchError as error:
        return TestSent(False, str(error))
    return TestSent(True)


@routes.delete("/api/alerts/{id}")
def remove_alert(call: Call, saved: ById) -> SavedSearch:
    """Delete a saved search."""
    return call.app.alerts.remove(saved.id)
