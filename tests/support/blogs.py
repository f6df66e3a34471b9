"""Invented blogs to put on a test web."""

import random
import time
from email.utils import formatdate
from html import escape

from tests.support.web import Reply

WORDS = """
the a of and to in with after before under over harbour ferry cormorant loaf vinegar shed wren ladder telescope choir
roof pen holiday allotment leek chisel stone train soup cardigan wool river bridge morning evening winter summer walked
painted mended found carried borrowed planted watched counted repaired opened quiet narrow bright heavy early late
kitchen window neighbour bicycle library market orchard meadow lantern basket kettle letter island valley thunder
""".split()  # noqa: SIM905
START = 1_700_000_000


def prose(seed, words=60):
    chance = random.Random(seed)
    return " ".join(chance.choices(WORDS, k=words)).capitalize() + "."


def post(home, number, text="", **fields):
    date = START + number * 400_000 + random.Random(f"{home}{number}").randrange(200_000)
    return {
        "title": prose(f"title {home} {number}", 4),
        "link": f"{home}posts/{number}",
        "guid": f"{home}posts/{number}",
        "pubDate": formatdate(date),
        "description": f"{prose(f'{home} {number}')} {text}",
    } | fields


def spam_posts(home, count=15, start=0):
    now = time.time()
    return [
        {
            "title": f"Buy cheap pills online, best price {n}",
            "link": f"{home}pills/{n}",
            "pubDate": formatdate(now - (n - start) * 120),
            "description": f"Buy cheap pills online. Cheap pills, best cheap pills online, offer {n}. " * 6
            + f'<a href="http://pillshop.test/?aff={n}">cheap pills</a>',
        }
        for n in range(start, start + count)
    ]


def rss(home, posts, extra="", title="Notebook", **reply):
    items = "".join(
        "<item>" + "".join(f"<{name}>{escape(value)}</{name}>" for name, value in item.items() if value) + "</item>"
        for item in posts
    )
    channel = f"<title>{escape(title)}</title><link>{home}</link>{extra}{items}"
    return Reply(f'<rss version="2.0"><channel>{channel}</channel></rss>', "application/rss+xml", **reply)


def page(body="", feed="", head="", **reply):
    link = f'<link rel="alternate" type="application/rss+xml" href="{feed}">' if feed else ""
    return Reply(
        f"<!doctype html><html><head><title>Home</title>{link}{head}</head><body>{body}</body></html>", **reply
    )


def link(url, rel=""):
    return f'<a href="{url}" rel="{rel}">see this</a>'


def ping_list(*blogs, updated=START):
    rows = "".join(
        "<weblog " + " ".join(f'{k}="{v}"' for k, v in ({"when": 5} | blog).items()) + "/>" for blog in blogs
    )
    return Reply(f'<weblogUpdates version="2" updated="{formatdate(updated)}">{rows}</weblogUpdates>', "text/xml")


def publish(web, home, text="", count=2, posts=None, **feed):
    """A home page and its feed, whose first post ends with `text`. Returns the feed's URL."""
    posts = posts or [post(home, n, text if n == 1 else "") for n in range(1, count + 1)]
    web[home] = page(feed=f"{home}feed.xml")
    web[f"{home}feed.xml"] = rss(home, posts, **feed)
    return f"{home}feed.xml"
