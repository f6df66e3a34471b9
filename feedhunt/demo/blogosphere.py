"""Builds the demo's pages and feeds from blogs.toml."""

import tomllib
from email.utils import formatdate
from html import escape
from importlib.resources import files
from itertools import product
from typing import Any

from feedhunt.times import DAY, MINUTE

PING_LIST = "http://pings.example/changes.xml"
FREE_HOST = "freeblogs.example"

Pages = dict[str, tuple[str, str]]  # URL -> content type and text


def build(now: float) -> Pages:
    blogs = tomllib.loads(files(__package__).joinpath("blogs.toml").read_text("utf-8"))["blog"]
    pages: Pages = {}
    for number, blog in enumerate(blogs):
        home = f"http://{blog['host']}/"
        link = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
        pages[home] = "text/html", f"<!doctype html><title>{escape(blog['name'])}</title>{link}"
        pages[f"{home}feed.xml"] = "application/rss+xml", _feed(blog, home, now - number * 0.4 * DAY)
    pinged = (blog for blog in blogs if blog.get("pings", True))
    pings = "".join(f'<weblog name="{escape(b["name"])}" url="http://{b["host"]}/" when="60"/>' for b in pinged)
    pages[PING_LIST] = "text/xml", f'<weblogUpdates version="2" updated="{formatdate(now)}">{pings}</weblogUpdates>'
    return pages


def _feed(blog: dict[str, Any], home: str, latest: float) -> str:
    if "template" in blog:
        words = product(blog["goods"], blog["towns"])
        posts = [[part.format(goods=goods, town=town) for part in blog["template"]] for goods, town in words]
    else:
        posts = blog["posts"]
    items = []
    for age, (title, text) in enumerate(posts):
        date = latest - age * (4 * MINUTE if "template" in blog else (9 + age) * 1.3 * DAY)
        audio = f'<enclosure url="{home}{age}.mp3" type="audio/mpeg"/><itunes:duration>{25 + age}:00</itunes:duration>'
        items.append(
            f"<item><title>{escape(title)}</title><link>{home}posts/{age}</link><pubDate>{formatdate(date)}</pubDate>"
            f"<description>{escape(text)}</description>{audio if blog.get('podcast') else ''}</item>"
        )
    root = '<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">'
    return f"{root}<channel><title>{escape(blog['name'])}</title><link>{home}</link>{''.join(items)}</channel></rss>"
