"""The subject as the operator works with it: what it has decided, changing it, and the queue of suggested blogs."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from feedhunt import config, privacy
from feedhunt.discovery.lists import address_from
from feedhunt.errors import NotFoundError, UsageError
from feedhunt.fetch.guard import PUBLIC_ONLY, is_private
from feedhunt.indexing import StoreIndex
from feedhunt.naming import find_blog
from feedhunt.plain import one_line
from feedhunt.settings import Settings
from feedhunt.store import feeds, frontier, rules, sources, suggestions, tasks
from feedhunt.store import subject as stored
from feedhunt.store.database import Store
from feedhunt.store.records import Feed, FeedState, Lead, Origin, Reason, task_id
from feedhunt.store.suggestions import Suggestion
from feedhunt.subject import admission, applying, preview
from feedhunt.subject.decisions import Blog, blog_of, limit_broken, outcome_of
from feedhunt.subject.model import Relevance
from feedhunt.urls import holds_secret, host_of, redact

MOST_SUGGESTIONS = 200
LONGEST_ADDRESS, LONGEST_NOTE = 500, 300
OUTCOMES = (*stored.OUTCOMES, "held", "suggested")


@dataclass(frozen=True)
class Summary:
    text: str
    kind: str
    words: list[str]
    blogs: dict[str, int]
    """How many have each of `OUTCOMES`."""
    posts: int
    hidden: int
    waiting: int
    """The blogs that a change of subject has yet to reach."""
    setting: str
    """The subject in the settings, which the next crawl applies if it is another."""
    earlier: int
    """The blogs that joined whole under 1.0.0, and stay so until a subject is applied."""


@dataclass(frozen=True)
class Example:
    title: str
    url: str
    relevance: str
    is_kept: bool


@dataclass(frozen=True)
class Case:
    blog: Blog
    examples: list[Example] = field(default_factory=list)


class Subjects:
    def __init__(self, settings: Settings, store: Store, index: StoreIndex, configure: Callable[..., object]) -> None:
        self._settings, self._store, self._index, self._configure = settings, store, index, configure

    def summary(self) -> Summary:
        with self._store.read() as connection:
            subject = admission.current(connection)
            blogs = {outcome: stored.count_listed(connection, outcome) for outcome in OUTCOMES}
            blogs["suggested"] += suggestions.count_waiting(connection)
            text, kind, words = (subject.text, subject.kind, subject.words) if subject else ("", "", [])
            posts, hidden = feeds.totals(connection)[1], stored.count_hidden_posts(connection)
            waiting, earlier = applying.blogs_waiting(connection), stored.count_earlier(connection)
        return Summary(text, kind, words, blogs, posts, hidden, waiting, self._settings.subject, earlier)

    def preview(self, text: str, seconds: float = math.inf) -> preview.Preview:
        """What `apply` would do. With `seconds`, for as many blogs as can be read in that time."""
        return preview.preview(self._settings, self._store, _checked(text), seconds)

    def apply(self, text: str, seconds: float = math.inf) -> Summary:
        """Save the subject, and hide or show the stored posts by it. An empty one shows them all.

        What is not done within `seconds` is left to the service, the next crawl, or another call.
        """
        text = _checked(text)
        if text != self._settings.subject and (origin := config.overridden_by(self._settings, "subject")):
            raise UsageError(f"{origin} sets the subject, so it cannot be changed here")
        self._configure(subject=text or None)
        applying.begin(self._store, text)
        applying.finish(self._settings, self._store, seconds)
        self._index.catch_up(wait=False)
        return self.summary()

    def count(self, outcome: str = "", name: str = "") -> int:
        with self._store.read() as connection:
            return stored.count_listed(connection, outcome, name)

    def blogs(
        self, outcome: str = "", name: str = "", offset: int = 0, limit: int | None = None, examples: int = 0
    ) -> list[Case]:
        """The blogs with one of `OUTCOMES`, or all, whose name or address has `name`. Spam is left out."""
        with self._store.read() as connection:
            found = stored.listed(connection, outcome, name, offset, limit)
            return [self._case(connection, feed, examples) for feed in found]

    def why(self, name: str | int, examples: int = 10) -> Case:
        with self._store.read() as connection:
            return self._case(connection, find_blog(connection, name), examples)

    def _case(self, connection: Connection, feed: Feed, examples: int) -> Case:
        decision = stored.decision_on(connection, feed.id)
        outcome, why = outcome_of(feed, decision), ""
        if feed.state is FeedState.NOINDEX:
            why = "It asks not to be indexed."
        elif outcome == "held":
            why = "It waits for your approval."
        elif feed.state is FeedState.OFF_SUBJECT and not (decision and (decision.choice or decision.was_followed)):
            why = {
                "languages": f"Its language, {feed.language}, is not in the setting languages.",
                "domains": "It is outside the setting domains.",
                "": "" if decision else "It had nothing on the subject when it was read.",
            }[limit_broken(self._settings, feed.site, feed.language)]
        if not decision:
            reason = Reason.NAMED if feed.is_site or admission.is_named(connection, feed) else Reason.NO_SUBJECT
            decision = stored.Decision(feed.id, 0, reason, feed.posts)
        rows = stored.examples(connection, feed.id, examples) if examples else []
        shown = [
            Example(title, redact(url), Relevance(grade if decision.subject else 0).name.lower(), is_kept)
            for title, url, grade, is_kept in rows
        ]
        return Case(blog_of(feed, decision, outcome, feed.posts, why), shown)

    def add(self, name: str | int) -> str:
        """Take in the whole of a blog, whatever the subject is or becomes. Returns its name, as do the next two."""
        return self._choose(name, Reason.ADDED)

    def leave(self, name: str | int) -> str:
        """Hide a blog's posts and stop polling it, whatever the subject. A visitor's suggestion is dropped."""
        return self._choose(name, Reason.REFUSED)

    def undo(self, name: str | int) -> str:
        """Let the subject decide on a blog again."""
        return self._choose(name, "")

    def _choose(self, name: str | int, choice: str) -> str:
        with self._store.write() as connection:
            if choice and (suggestion := suggestions.find(connection, address_from(str(name)))):
                suggestions.close(connection, suggestion.id)
                if choice is Reason.REFUSED:  # What is here of the blog already stays.
                    return f"the suggestion of {suggestion.url}"
                if not _known_blog(connection, suggestion.url):
                    _add_source(connection, suggestion.url)
                    return suggestion.url
            feed = find_blog(connection, name)
            if feed.is_site or feed.state is FeedState.NOINDEX:
                cause = "is a site that you named" if feed.is_site else "asks not to be indexed"
                raise UsageError(f"{feed.shown_url} {cause}, so the subject has no say in it")
            if choice is Reason.ADDED and feed.is_screened_out:
                feeds.change(connection, feed, state=FeedState.ACTIVE)
                tasks.reschedule(connection, feed.task_id, time.time(), **tasks.FORGET_CONTENT)
            for each in (feed, *feeds.merged_into(connection, feed)):
                admission.settle(connection, self._settings, each, choice=choice)
        self._index.catch_up(wait=False)
        return feed.title or feed.shown_url

    def suggestions(self) -> list[Suggestion]:
        """What visitors have suggested, oldest first."""
        with self._store.read() as connection:
            return suggestions.waiting(connection)

    def suggest(self, address: str, note: str = "") -> None:
        """Queue a visitor's suggestion. Nothing is fetched, and the visitor learns nothing of the blogs here."""
        if len(address) > LONGEST_ADDRESS or len(note) > LONGEST_NOTE:
            raise UsageError(f"an address can have at most {LONGEST_ADDRESS} characters, and a note {LONGEST_NOTE}")
        if not (url := address_from(address.strip())):
            raise UsageError("that is not a web address; one reads https://example.org/")
        if is_private(host_of(url)) or holds_secret(url, in_path=False):
            raise UsageError("only a public address, with no password in it, can be suggested")
        with self._store.write() as connection:
            if suggestions.count_waiting(connection) >= MOST_SUGGESTIONS:
                raise UsageError("too many suggestions are waiting to be read; please try again in a few days")
            feed = _known_blog(connection, url)
            decision = stored.decision_on(connection, feed.id) if feed else None
            is_decided = feed and (outcome_of(feed, decision) == stored.WHOLE or (decision and decision.choice))
            if not is_decided and rules.ruling_for(connection, url) != "block":
                suggestions.add(connection, url, one_line(note).strip(), time.time())


def _checked(text: str) -> str:
    return str(config.convert("subject", " ".join(text.split())))


def _known_blog(connection: Connection, url: str) -> Feed | None:
    with suppress(NotFoundError, UsageError):
        return find_blog(connection, url)
    return None


def _add_source(connection: Connection, url: str) -> None:
    """A stranger chose the address, so unlike the operator's own it may never lead to a private network."""
    now = time.time()
    source_id, depth = sources.add(connection, task_id(url), url, None, 0, now)
    lead = Lead(url, Origin.OPERATOR, depth, PUBLIC_ONLY, privacy=privacy.of_supplied(url))
    frontier.add(connection, [lead], frontier.Referrer(None, "", source_id), now)
