"""Rewrites a channel or an item as short, well-formed XML for feedparser.

feedparser is slow for each element and character that it sees, loses text once a document is malformed, and
lets nested elements overwrite an item's own. So it is given only the fields that are wanted, and the bodies
are read apart from it.
"""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from html import escape

from feedhunt.feeds.document import Body
from feedhunt.feeds.limits import MAX_CATEGORIES, MAX_FIELD_CHARS, MAX_NAME_CHARS, MAX_PREFIXES
from feedhunt.feeds.markup import Element, elements
from feedhunt.feeds.urls import join_url

# Namespaces by their address, less the parts that feeds get wrong: scheme, letter case and last character.
_PREFIXES = {
    "www.w3.org/2005/atom": "",
    "purl.org/atom/ns": "",
    "purl.org/rss/1.0": "",
    "purl.org/rss/1.0/modules/content": "content:",
    "purl.org/rss/1.0/modules/syndication": "sy:",
    "purl.org/dc/elements/1.1": "dc:",
    "purl.org/dc/terms": "dcterms:",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes:",
    "search.yahoo.com/mrss": "media:",
    "rssnamespace.org/feedburner/ext/1.0": "feedburner:",
    "source.scripting.com": "source:",
    "www.google.com/schemas/play-podcasts/1.0": "googleplay:",
    "podcastindex.org/namespace/1.0": "podcast:",
    "purl.org/atompub/tombstones/1.0": "at:",
}
_UNDECLARED_PREFIXES = {"atom": "", "atom10": "", "a10": "", "rss": ""}


def _renamed(**sources: str) -> dict[str, str]:
    return {source: name for name, names in sources.items() for source in names.split()}


# The wanted elements, each with the name under which it is read.
ITEM_FIELDS = _renamed(
    title="title",
    othertitle="dc:title itunes:title media:title",
    link="link",
    origlink="feedburner:origlink",
    guid="guid id",
    posted="pubdate published issued dcterms:issued",
    dated="dc:date created dcterms:created date prism:publicationdate",
    changed="updated modified dcterms:modified",
    author="author dc:creator dc:author itunes:author",
    category="category dc:subject",
    tags="itunes:keywords media:keywords",
    itemlanguage="language dc:language",
    enclosure="enclosure",
    media="media:content",
    duration="itunes:duration",
)
CHANNEL_FIELDS = _renamed(
    title="title",
    othertitle="dc:title itunes:title",
    link="link",
    about="description subtitle tagline dc:description",
    otherabout="itunes:summary itunes:subtitle",
    changed="lastbuilddate pubdate updated modified dc:date",
    feedlanguage="language dc:language",
    author="author dc:creator itunes:author",
    generator="generator admin:generatoragent",
    ttl="ttl",
    period="sy:updateperiod",
    frequency="sy:updatefrequency",
    skiphours="skiphours",
    skipdays="skipdays",
    blogroll="source:blogroll blogchannel:blogroll",
    selfurl="source:self",
    newurl="itunes:new-feed-url",
)
# What feedparser reads, with the attributes that it needs. The rest is plain text, or dates, which it would misread.
_PARSED = {
    "title": ("type",),
    "tags": (),
    "link": ("rel", "type", "href"),
    "guid": ("ispermalink",),
    "category": ("term", "label"),
    "enclosure": ("url", "href", "type"),
    "media": ("url", "type", "medium", "duration"),
    "generator": ("uri", "url"),
}
_OWN_TEXTS = frozenset(
    {"content", "content:encoded", "description", "dc:description", "summary", "body", "xhtml:body", "fullitem"}
)
BODIES = _OWN_TEXTS | {
    *("itunes:summary", "itunes:subtitle", "googleplay:description", "media:description", "media:text"),
    *("subtitle", "abstract", "dcterms:abstract", "fulltext", "full-text", "yandex:full-text", "turbo:content"),
}
# How many are kept of the fields that may repeat.
_MOST_KEPT = {"link": 30, "enclosure": 10, "media": 5, "category": MAX_CATEGORIES}
_MOST_AUTHORS = 5
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEEDS_PARSING = re.compile(r"[<\x80-\xbf]")
_EMAIL = re.compile(r"(?<![^\s(<])[(<]?[\w.+:-]++@[\w-]++\.[\w.-]++[)>]?")
_TAG_PREFIX = re.compile(r"(</?)\w{1,20}:")
_HTML = re.compile(r"\A\s*<(?:p|div|h\d|ul|img)[\s>]|</p>|<br\s?/?>|<a href=|<img src=|&#?\w{2,8};", re.IGNORECASE)


def prefixes_of(element: Element, inherited: dict[str, str] = _UNDECLARED_PREFIXES) -> dict[str, str]:
    """For each prefix of a known namespace that is in force inside `element`, the usual one."""
    if "xmlns:" not in element.raw_attributes or len(inherited) > MAX_PREFIXES:
        return inherited
    declared = {
        name.removeprefix("xmlns:"): _PREFIXES.get(address.lower().partition("//")[2].rstrip("/# "))
        for name, address in element.attributes.items()
        if name.startswith("xmlns:")
    }
    return inherited | {prefix: usual for prefix, usual in declared.items() if usual is not None}


def fields_of(xml: str, prefixes: dict[str, str], depth: int = 0) -> Iterator[Element]:
    """The elements of `xml` under their usual prefixes, and after each Media RSS group its members."""
    for element in elements(xml):
        prefix, colon, name = element.name.partition(":")
        if colon and (usual := prefixes_of(element, prefixes).get(prefix)) is not None:
            element = Element(usual + name, element.raw_attributes, element.inner)
        yield element
        if element.name in ("media:group", "media:content") and element.inner and depth < 2:
            yield from fields_of(element.inner, prefixes, depth + 1)


def split_fields(fields: Iterable[Element], wanted: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The XML for feedparser, and the plain texts. Of a field that occurs once, the first that is not empty is kept."""
    allowed = _MOST_KEPT.copy()
    written, texts, authors = [], {}, list[str]()
    for field in fields:
        if (name := wanted.get(field.name)) is None:
            continue
        if name == "author":
            authors += [_author_name(field)] if len(authors) < _MOST_AUTHORS else []
        elif name not in _PARSED:
            if name not in texts and (text := _NOT_XML.sub("", _text(field, field.text))):
                texts[name] = text
        elif name == "title" and allowed.get(name, 1) and (text := _plain_title(field)):
            allowed[name], texts[name] = 0, text
        elif allowed.get(name, 1) and (xml := _write(field, name)):
            allowed[name] = allowed.get(name, 1) - 1
            written.append(xml)
    if any(authors):
        texts["author"] = ", ".join(dict.fromkeys(filter(None, authors)))
    return _NOT_XML.sub("", "".join(written)), texts


def _text(field: Element, content: str) -> str:
    return (content.strip() or field.attributes.get("rdf:resource", ""))[:MAX_FIELD_CHARS]


def _plain_title(field: Element) -> str:
    """A title's text, if it has no markup or damaged characters and so can skip feedparser; else ''."""
    if "mode" in field.raw_attributes or "/" in field.raw_attributes or _NEEDS_PARSING.search(text := field.text):
        return ""
    return _NOT_XML.sub("", text.strip()[:MAX_FIELD_CHARS])


def _write(field: Element, name: str) -> str:
    attributes = field.attributes
    kept = {key: attributes[key] for key in _PARSED[name] if attributes.get(key)}
    if "href" in kept and "xml:base" in attributes:
        kept["href"] = join_url(attributes["xml:base"], kept["href"])
    if name == "title":
        body = body_of(field)
        text, kept = body.content, {"type": "html" if body.is_html and "type" in kept else "text"}
    else:
        text = "" if name == "media" else field.text
    if name == "tags":
        text = ",".join(text.split(",", MAX_CATEGORIES)[:MAX_CATEGORIES])
    text = _text(field, text)
    if not text and (not kept or name in ("title", "guid")):
        return ""
    tag = "media:content" if name == "media" else name
    written = "".join([f' {key}="{escape(value[:MAX_FIELD_CHARS])}"' for key, value in kept.items()])
    return f"<{tag}{written}>{escape(text, quote=False)}</{tag}>"


def _author_name(field: Element) -> str:
    """The name alone, whether it is in Atom's form or beside an email address."""
    parts = {part.name.rpartition(":")[2]: part for part in elements(field.inner)}
    text = parts["name"].text if "name" in parts else "" if parts.keys() & {"email", "uri"} else field.text
    name, addresses = _EMAIL.subn("", text.strip()[: 2 * MAX_NAME_CHARS])
    if addresses:
        name = name.strip(" ()")
        name += ")" * (name.count("(") > name.count(")"))  # a bracket of its own, as in "Ann (editor)"
    return _NOT_XML.sub("", name).strip()


def body_of(field: Element) -> Body:
    """The content of a text element, by Atom's rules where it has a type."""
    attributes = field.attributes
    kind = attributes.get("type", "").lower()
    if attributes.get("mode") == "base64":
        content = _from_base64(field.inner) if not kind or "text" in kind or "html" in kind else ""
    elif "/" in kind and not kind.startswith("text/") and "xml" not in kind and "html" not in kind:
        content = ""
    elif _is_inline_markup(field.inner):
        content, kind = _TAG_PREFIX.sub(r"\1", field.inner), "xhtml"
    else:
        content = field.text
    # Atom's default is plain text, but feeds put HTML there all the same.
    is_plain = kind in ("text", "plain", "text/plain") or (not kind and field.name in ("content", "summary"))
    return Body(
        content,
        is_html=not is_plain or bool(_HTML.search(content)),
        is_summary=field.name.endswith(("subtitle", "abstract")) or field.name == "summary",
        is_extra=field.name not in _OWN_TEXTS,
        base=attributes.get("xml:base", ""),
        language=attributes.get("xml:lang", ""),
    )


def _is_inline_markup(inner: str) -> bool:
    """Whether the content is elements, whose entities are then HTML's to resolve, rather than escaped text."""
    return "<" in inner and not inner.lstrip().startswith("<![") and "</" in inner.rpartition("]]>")[2]


def _from_base64(encoded: str) -> str:
    try:
        return base64.b64decode(encoded).decode("utf-8", "replace")
    except (binascii.Error, ValueError):
        return ""
