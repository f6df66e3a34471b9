"""Walks every route that visitors can read, whatever is added later, for what they must not be shown."""

import re
import time
from contextlib import suppress
from email.utils import formatdate
from html import escape, unescape

import pytest

from feedhunt.assistants.tools import Tools
from feedhunt.errors import NotFoundError
from feedhunt.times import HOUR
from tests.support.blogs import link, post, publish, rss
from tests.web.test_safety import ENDPOINTS, MARKUP

OPEN = ["http://north.test/", "http://south.test/", "http://east.test/"]
ESSAY = "http://essay.test/time"
# Each is in the names, authors, tags, titles, text and links of two blogs and the host of one, and nowhere else.
WAYS_TO_HIDE = {
    "xprivate": lambda app, feed: app.feeds.make_private(feed),
    "xblocked": lambda app, feed: app.spam.decisions.decide("block", feed),
    "xmuted": lambda app, feed: app.feeds.mute(feed),
    "xleftout": lambda app, feed: app.subject.leave(feed),
}
OFF_SUBJECT = "xoffsubject"  # in the posts that a subject hides, of a blog that was discovered
WITHHELD = "xwithheld"  # in the address of a feed whose posts are public
QUERIES = [
    "quince",
    "medlar",
    "medlra",
    "xpriv",
    "xbloc",
    "xmut",
    "xleft",
    "xoff",
    f"link:{ESSAY}",
    "link:north.test",
    ESSAY,
]
QUERIES += ["site:plain0.test", "http://plain1.test/posts/1"]
TEXT_PARAMETERS = ("q", "text", "url")
MOST_FOLLOWED = 150


def entry(home, number, title, text, **fields):
    return post(home, number, text, title=title, pubDate=formatdate(time.time() - number * HOUR), **fields)


@pytest.fixture
def hideable(app, web):
    """Open blogs and blogs to hide, which write about the same news and cite the same pages. Gives the latter."""
    shared, markup = link(ESSAY) + link(f"{OPEN[0]}posts/1"), escape(MARKUP)
    # An open post may show its own link to a hidden one, but nothing that we know of it.
    plain = {word: f"http://plain{n}.test/" for n, word in enumerate(WAYS_TO_HIDE)}
    outward = shared + "".join(link(f"{home}posts/1") for home in plain.values())
    title = f"Quince harvest fails in Kent {markup}"
    sources = [
        publish(web, home, posts=[entry(home, 1, title, f"{markup} {outward}", author=markup)], title=f"Open {markup}")
        for home in OPEN
    ]
    home = "http://west.test/"
    web[f"{home}{WITHHELD}.xml"] = rss(
        home, [entry(home, 1, title, shared, link="#top"), entry(home, 2, title, shared)]
    )
    feeds = {}
    for word in WAYS_TO_HIDE:
        for home in (f"http://{word}.test/", plain[word]):
            text, title = f"medlar {word} {shared} {link(f'http://cited.test/{word}')}", f"Quince harvest fails {word}"
            posts = [entry(home, 1, title, text, author=word, category=word)]
            feeds[publish(web, home, posts=posts, title=f"Quince {word}")] = word
    app.sources.add(*sources, f"http://west.test/{WITHHELD}.xml", *feeds, depth=0)
    home, text = "http://mixed.test/", f"medlar {OFF_SUBJECT} {shared} {link(f'http://cited.test/{OFF_SUBJECT}')}"
    others = [entry(home, n, f"Harvest fails in Kent {OFF_SUBJECT} {n}", text) for n in range(2, 9)]
    publish(web, home, posts=[entry(home, 1, "Quince jelly", "Quince, and more quince."), *others])
    app.sources.add(publish(web, "http://finder.test/", link(home)))
    app.crawl()
    return feeds


def addresses(ids):
    for endpoint in ENDPOINTS:
        if endpoint.method != "GET" or endpoint.admin or endpoint.budget in ("ping", "sign-in"):
            continue
        names = getattr(endpoint.parameters, "__dataclass_fields__", ())
        if "{id}" in endpoint.path:
            yield from (endpoint.path.replace("{id}", str(key)) for key in ids)
        elif "{" not in endpoint.path:
            yield endpoint.path
            for name in set(TEXT_PARAMETERS).intersection(names):
                yield from (f"{endpoint.path}?{name}={query}&facets=1" for query in QUERIES)
            yield from (f"{endpoint.path}?blog={key}" for key in ids if "blog" in names)


def walk(client, ids):
    """Each route's answers, and those of the first links that they offer."""
    answers = {address: client.get(address, headers={"Accept": "text/html"}) for address in addresses(ids)}
    offered = {unescape(path) for one in answers.values() for path in re.findall(r'href="(/[^"#]*)', one.text)}
    kinds = {re.sub(r"=[^&]*|\d+", "", path): path for path in sorted(offered - set(answers))}
    return answers | {path: client.get(path) for path in list(kinds.values())[:MOST_FOLLOWED]}


def told_to_assistants(app, ids):
    tools = Tools(app, public=True)
    told = [tools.stories(), *map(tools.who_links, (ESSAY, "north.test"))]
    told += (ask(query) for ask in (tools.search, tools.blogs) for query in QUERIES)
    for key in ids:
        with suppress(NotFoundError):
            told += tools.read_post(str(key)), tools.similar(str(key))
    return repr(told).lower()


def test_no_route_shows_a_hidden_blog_or_lets_markup_through(app, serve, hideable):
    visitor = serve(public_url="http://search.test/")
    ids = {key for one in app.posts.export() for key in (one.id, one.feed_id)}
    # They are asked for first, so that whatever is cached holds them.
    before = "".join(visitor.get(address).text for address in addresses([]) if re.search("^[^?]*$|=quince", address))
    assert all(word in before for word in (*WAYS_TO_HIDE, OFF_SUBJECT))
    app.subject.apply("quince")
    for feed, word in hideable.items():
        WAYS_TO_HIDE[word](app, feed)

    secrets, faults = "|".join([*WAYS_TO_HIDE, OFF_SUBJECT, WITHHELD]), {}
    answers = walk(visitor, ids)
    for address, answer in answers.items():
        is_markup = re.search("html|xml", answer.headers["content-type"])
        if found := re.search(
            f".{{0,60}}({secrets}{'|<img src=x' if is_markup else ''}).{{0,30}}", answer.text.lower()
        ):
            faults[address] = found[0]
        elif answer.status_code >= 500:
            faults[address] = answer.status_code
    assert faults == {}
    assert not re.search(secrets, told_to_assistants(app, ids))
    assert sum("Kent" in answer.text for answer in answers.values()) > 40
