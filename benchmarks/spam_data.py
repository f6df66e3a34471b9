"""Reads a labelled sample of blogs, for the other spam benchmarks.

The data folder holds `spam/blogs.tsv`, with the columns host, label (spam or honest), kind, name, file (a feed,
relative to the folder) and operator, and `spam/hosts-honest.txt`, with one host a line.
"""

import csv
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from feedhunt.errors import ParseError
from feedhunt.feeds import ParsedFeed, parse_feed
from spamfilter import Blog, Post, Sighting, take_sample

# Later than every post of the sample, and fixed so that runs agree.
NOW = 1_800_000_000


@dataclass(frozen=True)
class Example:
    url: str
    name: str
    is_spam: bool
    kind: str
    operator: str
    feed: Path
    posts: Sequence[Post]


def read_examples(data: Path) -> list[Example]:
    with (data / "spam/blogs.tsv").open(encoding="utf-8", newline="") as table:
        return [_example(data, row) for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)]


def as_blogs(examples: Sequence[Example]) -> list[Blog]:
    """The examples after a first poll of each, with the text that they share but nobody to vouch for them."""
    blogs = [Blog(example.url, example.name, take_sample(example.posts)) for example in examples]
    seen = defaultdict(list)
    for blog in blogs:
        for fingerprint, published in blog.sample.fingerprints.items():
            seen[fingerprint].append(Sighting(fingerprint, blog.url, published, rejected=False))
    return [
        replace(blog, sightings=[s for mark in blog.sample.fingerprints for s in seen[mark] if s.site != blog.url])
        for blog in blogs
    ]


def read_feed(body: bytes, home: str) -> ParsedFeed:
    """Parse as the crawler does. A feed that it cannot read counts as a blog without posts."""
    try:
        return parse_feed(body, f"{home}feed.xml", "application/xml", NOW)
    except ParseError as error:
        warnings.warn(f"{home}: {error}", stacklevel=1)
        return ParsedFeed()


def _example(data: Path, row: dict[str, str]) -> Example:
    url, file = f"http://{row['host']}/", data / row["file"]
    feed = read_feed(file.read_bytes(), url)
    posts = [Post(post.title, post.text, post.url, post.published, post.links, NOW) for post in feed.posts]
    return Example(url, feed.title or row["name"], row["label"] == "spam", row["kind"], row["operator"], file, posts)
