"""Reads labelled samples of blogs, for the other spam benchmarks.

The data folder holds `spam/blogs.tsv` and `more_spam/blogs.tsv`, with the columns host, label (spam or honest), kind,
name, file (a feed, relative to the folder) and operator; `spam/hosts-honest.txt`, with one host a line; and
`languages/*.txt`, with one ordinary sentence a line.
"""

import csv
import pickle
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from feedhunt.errors import ParseError
from feedhunt.feeds import ParsedFeed, parse_feed
from feedhunt.meaning import models
from feedhunt.meaning.embedder import Embedder
from spamfilter import Blog, Post, PostVector, Sample, Sighting, take_sample

# Later than every post of the sample, and fixed so that runs agree.
NOW = 1_800_000_000
SAMPLES = "spam", "more_spam"
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EMBEDDED = 5


@dataclass(frozen=True)
class Example:
    url: str
    name: str
    is_spam: bool
    kind: str
    operator: str
    sample: str
    language: str
    form: str  # a real feed, or one built from posts, if the sample says
    feed: Path
    posts: Sequence[Post]


def read_examples(data: Path) -> list[Example]:
    examples = []
    for sample in SAMPLES:
        with (data / sample / "blogs.tsv").open(encoding="utf-8", newline="") as table:
            rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
            examples += [_example(data, sample, row) for row in rows]
    return examples


def ordinary_text(data: Path) -> list[Sample]:
    """A sample of everyday sentences in each language."""
    texts = []
    for file in sorted((data / "languages").glob("*.txt")):
        lines = file.read_text(encoding="utf-8").split("\n")
        texts.append([(lines[i][:60], " ".join(lines[i + 1 : i + 6])) for i in range(0, min(120, len(lines)), 6)])
    return [take_sample([Post(title, text, "", None, (), NOW) for title, text in posts]) for posts in texts]


def post_vectors(examples: Sequence[Example], cache: Path) -> list[list[PostVector]]:
    """The vectors of each blog's newest posts. Those that the cache file lacks are computed, and added to it."""
    newest = [sorted(example.posts, key=lambda post: -(post.published or 0))[:EMBEDDED] for example in examples]
    known = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    texts = [[(post.title, post.text[:1000]) for post in posts] for posts in newest]
    if missing := [text for text in dict.fromkeys(chain.from_iterable(texts)) if text not in known]:
        known |= zip(missing, Embedder(models.find(MODEL), threads=1).embed_posts(missing), strict=True)
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(known))
    return [[PostVector.of(text[0], NOW, known[text]) for text in posts] for posts in texts]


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


def _example(data: Path, sample: str, row: dict[str, str]) -> Example:
    url, file = f"http://{row['host']}/", data / row["file"]
    feed = read_feed(file.read_bytes(), url)
    return Example(
        url=url,
        name=feed.title or row["name"],
        is_spam=row["label"] == "spam",
        kind=row["kind"],
        operator=row["operator"],
        sample=sample,
        language=feed.language,
        form=row.get("form", ""),
        feed=file,
        posts=[Post(post.title, post.text, post.url, post.published, post.links, NOW) for post in feed.posts],
    )
