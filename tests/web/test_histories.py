"""Random histories of polls, edits, redirects, copies and commands, each held to three rules.

1. A post or its text goes only by the operator's command.
2. No feed changes what is stored for another.
3. Nothing private reaches a visitor.
"""

import random
from contextlib import suppress
from email.utils import formatdate

import pytest
from sqlalchemy import select

from feedhunt.errors import UsageError
from feedhunt.store import tables
from tests.support.blogs import START, link, post, prose, rss
from tests.support.web import redirect

STEPS = 30
PASSWORD, TOKEN = "opensesame", "k7Qx9ZpL2mWv"
FEEDS = {
    "ann": "http://ann.test/feed.xml",
    "bob": "http://bob.test/feed.xml",
    "cyd": "http://cyd.test/unlisted/feed.xml",
    "paid": f"http://paid.test/feed?token={PASSWORD}",
    "linked": f"http://linked.test/feed/{TOKEN}.rss",  # only `paid` leads here
}
PUBLIC = ["ann", "bob", "cyd"]
PAGES = ["/", "/?sort=newest&limit=100", "/api/search?limit=100&facets=1", "/search.atom", "/changes.xml", "/api/cited"]
PAGES += ["/api/blogs?q=the", "/api/complete?q=wordp", "/api/search?q=wordpaiid1", "/api/search?q=linked"]


class History:
    """Each step returns the blog that acted or was acted on, and the marks of the posts that may go by it."""

    def __init__(self, app, web, seed):
        self.app, self.web, self.chance = app, web, random.Random(seed)
        self.items, self.count, self.redirects = {name: [] for name in FEEDS}, 0, {}
        for name in [*FEEDS] * 3:
            self.write(name)
        app.sources.add(*(url for name, url in FEEDS.items() if name != "linked"), depth=1)

    def publish(self, name, items=None):
        self.redirects.pop(name, None)
        self.web[FEEDS[name]] = rss(f"http://{name}.test/", (items or self.items[name])[-6:], title=name)
        return name, set()

    def mark(self, name):
        self.count += 1
        return f"word{name}{self.count}"

    def write(self, name):
        tail = link(FEEDS["linked"]) if name == "paid" else ""
        self.items[name].append(
            post(f"http://{name}.test/", self.count, f"{prose(self.count)} {self.mark(name)} {tail}")
        )
        return self.publish(name)

    def edit(self, name):
        item = self.chance.choice(self.items[name][-6:])
        replaced = marks_in(item["description"])
        item["description"] = f"{prose(self.count, 120)} {self.mark(name)}"
        return self.publish(name)[0], replaced

    def cut(self, name):
        shorten = self.chance.choice([lambda text: "", lambda text: f"{text[:100]}… Read more"])
        return self.publish(name, [item | {"description": shorten(item["description"])} for item in self.items[name]])

    def copy(self, name):
        for item in self.items[self.chance.choice([other for other in PUBLIC if other != name])][-3:]:
            self.count += 1
            own = f"http://{name}.test/copies/{self.count}"
            self.items[name].append(item | {"link": own, "guid": own, "pubDate": formatdate(START - 9 * 86400)})
        return self.publish(name)

    def redirect(self, name):
        self.redirects[name] = self.chance.choice([other for other in PUBLIC if other != name])
        self.web[FEEDS[name]] = redirect(FEEDS[self.redirects[name]])
        return name, set()

    def add(self, name):
        if name != "linked":
            self.app.sources.add(FEEDS[name], aggregator=self.chance.random() < 0.3)
        return name, set()

    def resume(self, name):
        self.app.feeds.resume(FEEDS[name])
        return name, set()

    def rule(self, name):
        action = self.chance.choice(["allow", "block", "undo"])
        decisions = self.app.spam.decisions
        decisions.undo(FEEDS[name]) if action == "undo" else decisions.decide(action, FEEDS[name])
        return name, set()

    def forget(self, name):
        item = self.chance.choice(self.items[name])
        gone = {mark for row in stored(self.app).values() if row.url == item["link"] for mark in marks_in(row.text)}
        self.app.posts.forget(item["link"])
        return name, gone

    def remove(self, name):
        former = {FEEDS[name], *(feed.url for feed in self.app.feeds.all(status="merged"))}
        gone = {mark for row in stored(self.app).values() if row.feed in former for mark in marks_in(row.text)}
        self.app.feeds.remove(FEEDS[name])
        return name, gone


def marks_in(text):
    return {word for word in text.split() if word.startswith("word")}


def stored(app):
    posts, feeds = tables.posts.c, tables.feeds.c
    query = select(posts.id, posts.url, posts.state, posts.text, feeds.url.label("feed"), feeds.state.label("status"))
    with app.store.read() as connection:
        return {row.id: row for row in connection.execute(query.where(posts.feed_id == feeds.id))}


RUNS = [*(("embedded", seed) for seed in range(4)), pytest.param("cluster", 4, marks=pytest.mark.cluster)]


@pytest.mark.parametrize(("place", "seed"), RUNS, indirect=["place"])
def test_nothing_is_lost_displaced_or_leaked(app, web, serve, seed):
    visitor, history = serve(public_url="http://search.test/"), History(app, web, seed)
    steps = ["write", "edit", "cut", "copy", "redirect"] * 2 + ["add", "add", "resume", "rule", "forget", "remove"]
    app.crawl()
    done = []
    for _ in range(STEPS):
        before, redirected = stored(app), {FEEDS[name] for name in history.redirects}
        done.append((history.chance.choice(steps), history.chance.choice(list(FEEDS))))
        with suppress(UsageError):  # a command on a feed or a post that is gone
            name, may_go = done[-1][1], set()
            name, may_go = getattr(history, done[-1][0])(name)
        app.crawl(force=True)
        after = stored(app)

        kept = {mark for row in after.values() for mark in marks_in(row.text)}
        current = {mark for items in history.items.values() for item in items for mark in marks_in(item["description"])}
        lost = {mark for row in before.values() for mark in marks_in(row.text)} - kept - may_go
        assert not lost & current, done  # The others were edited away while their feed was not being polled.

        # A feed that redirects, or has been merged, has tied itself to its target.
        others = [
            row for row in before.values() if row.feed not in {FEEDS[name], *redirected} and row.status != "merged"
        ]
        assert [row for row in others if after.get(row.id, (None,))[:4] != row[:4]] == [], done

        paths = [*PAGES, *(f"/api/blogs/{key}" for key in range(1, 8))]
        shown = "".join(visitor.get(path).text for path in paths)
        assert [word for word in ("wordpaid", "wordlinked", PASSWORD, TOKEN, "unlisted") if word in shown] == [], done
