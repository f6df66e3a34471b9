"""Writes feeds as OPML 2.0."""

from collections.abc import Iterable
from xml.etree import ElementTree

from feedhunt.store.records import Feed


def write_opml(title: str, feeds: Iterable[Feed], *, public: bool = False) -> str:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = _printable(title)
    body = ElementTree.SubElement(root, "body")
    for feed in feeds:
        name = _printable(feed.title or feed.host)
        home = feed.shown_home if public else feed.home
        if public and feed.withheld:
            ElementTree.SubElement(body, "outline", type="link", text=name, title=name, url=home)
        else:
            ElementTree.SubElement(body, "outline", type="rss", text=name, title=name, xmlUrl=feed.url, htmlUrl=home)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
