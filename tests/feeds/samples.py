"""Builds small feeds and reads them."""

import json
from datetime import datetime

from feedhunt.feeds import parse_feed

URL = "http://blog.test/notes/feed.xml"
HOME = "http://blog.test/notes/"
DECLARATION = '<?xml version="1.0" encoding="utf-8"?>'


def at(moment):
    return int(datetime.fromisoformat(moment + "+00:00").timestamp())


NOW = at("2025-06-01 12:00")


def item(more="", **fields):
    """An RSS item. Values go in unescaped, and "dc_date" stands for "dc:date"."""
    tags = {name.replace("_", ":"): value for name, value in fields.items()}
    return "<item>" + "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items()) + more + "</item>"


def rss(*parts, root="", home=HOME):
    return f'<rss version="2.0" {root}><channel><title>Notes</title><link>{home}</link>{"".join(parts)}</channel></rss>'


def atom(*parts, root='xmlns="http://www.w3.org/2005/Atom"'):
    return f'<feed {root}><title>Notes</title><link href="{HOME}"/>{"".join(parts)}</feed>'


def json_feed(*items, **head):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Notes", **head, "items": items})


def cdata(text):
    return f"<![CDATA[{text}]]>"


def read(document, content_type="", **options):
    body = document if isinstance(document, bytes) else document.encode()
    return parse_feed(body, URL, content_type, NOW, **options)


def only_post(document, content_type=""):
    (post,) = read(document, content_type).posts
    return post


def rss_post(more="", **fields):
    return only_post(rss(item(more, **fields)))


def atom_post(fields):
    return only_post(atom(f"<entry>{fields}</entry>"))


def titles(document, **options):
    return [post.title for post in read(document, **options).posts]
