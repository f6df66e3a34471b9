"""What a crawl with a small budget finds on a subject, with links ordered by their promise and by their looks alone.

    python benchmarks/subject.py FOLDER SUBJECT...

The web is replayed on loopback. Its posts are those of the real feeds in FOLDER. Captured blogs hardly link to one
another, so its links are drawn: a post has as many as it had, up to ten. Some share of them lead to one of the ten
blogs whose words are most like the post's, and the rest to any. The drawing knows nothing of the subject, and addresses
and labels give no hint. A crawl starts from the three blogs with most posts on the subject, which are not
counted.
"""

import argparse
import logging
import math
import random
import threading
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec.structs import replace

from feedhunt import Feedhunt
from feedhunt.crawl import crawler
from feedhunt.errors import ParseError
from feedhunt.feeds import Post, parse_feed
from feedhunt.store import frontier
from feedhunt.subject import relevance
from feedhunt.subject.model import Relevance, Subject
from feedhunt.subject.words import words_of

POSTS, CHARACTERS, LINKS, NEIGHBOURS, SEEDS = 15, 3000, 10, 10, 3


def read_blogs(folder: Path) -> list[list[Post]]:
    blogs = []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with suppress(ParseError):
            posts = parse_feed(path.read_bytes(), "http://blog.test/feed.xml", "", 2_000_000_000).posts[:POSTS]
            blogs.append(
                [replace(post, text=post.text[:CHARACTERS], tags=(), links=post.links[:LINKS]) for post in posts]
            )
    return [posts for posts in blogs if posts]


def nearest_blogs(blogs: list[list[Post]]) -> list[list[list[int]]]:
    """For each post, the other blogs with the most similar words, by tf-idf."""
    words = [[words_of(f"{post.title} {post.text}") for post in posts] for posts in blogs]
    holders = defaultdict(dict)
    for blog, posts in enumerate(words):
        counts = Counter(word for post in posts for word in post)
        for word, count in counts.items():
            holders[word][blog] = count / len(posts) / len(counts) ** 0.25

    def nearest(blog: int, post: Counter[str]) -> list[int]:
        scores = Counter()
        for word in (word for word in post if len(holders[word]) < len(blogs) / 10):
            for other, weight in holders[word].items():
                scores[other] += post[word] * weight * math.log(len(blogs) / len(holders[word]))
        return [other for other, _ in scores.most_common(NEIGHBOURS + 1) if other != blog]

    return [[nearest(blog, post) for post in posts] for blog, posts in enumerate(words)]


def address(blog: int) -> str:
    return f"http://b{blog}.test/feed.xml"


def draw_web(blogs: list[list[Post]], nearest: list[list[list[int]]], alike: float, seed: int) -> dict[str, bytes]:
    chance, web = random.Random(seed), {}
    for blog, posts in enumerate(blogs):
        items = []
        for number, (post, near) in enumerate(zip(posts, nearest[blog], strict=True)):
            targets = (
                chance.choice(near if near and chance.random() < alike else range(len(blogs))) for _ in post.links
            )
            body = escape(escape(post.text) + "".join(f' <a href="{address(each)}">more</a>' for each in targets))
            link = f"<link>http://b{blog}.test/{number}</link>"
            items.append(f"<item><title>{escape(post.title)}</title>{link}<description>{body}</description></item>")
        web[address(blog)] = f'<rss version="2.0"><channel><title>Blog</title>{"".join(items)}</channel></rss>'.encode()
    return web


class Proxy(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = self.server.web.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args: object) -> None:
        pass


def crawl(proxy: str, subject: str, seeds: list[str], budget: int, *, by_promise: bool) -> set[str]:
    """The feeds that are read within the budget."""
    with ExitStack() as stack:
        if not by_promise:
            stack.enter_context(patch.object(frontier, "promoted", lambda rank, promise: rank))
            stack.enter_context(patch.object(crawler, "ROUNDS", 1))
        settings = {"proxy": proxy, "host_delay": 0, "workers": 1, "spam_filter": False, "meaning_model": "none"}
        app = stack.enter_context(Feedhunt.open(stack.enter_context(TemporaryDirectory()), subject=subject, **settings))
        app.sources.add(*seeds, depth=10)
        app.crawl(max_pages=budget + len(seeds))
        return {feed.url for feed in app.feeds.all()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("subjects", nargs="+", help="queries")
    parser.add_argument("--budget", type=int, default=60, help="addresses tried")
    parser.add_argument("--alike", type=float, nargs="+", default=[0.5, 0], help="shares of links to similar blogs")
    parser.add_argument("--webs", type=int, default=2, help="how many are drawn for each share")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    blogs = read_blogs(options.folder)
    nearest = nearest_blogs(blogs)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"{len(blogs)} blogs, {options.budget} tried. Posts on the subject that are found, over {options.webs} webs:")
    print(f"{'subject':24} {'alike':>6} {'exist':>6} {'by looks':>9} {'by promise':>11}")
    for subject in options.subjects:
        about = Counter({
            address(blog): sum(relevance.of_post(Subject(subject), post) is Relevance.ABOUT for post in posts)
            for blog, posts in enumerate(blogs)
        })  # fmt: skip
        seeds = [url for url, _ in about.most_common(SEEDS)]
        for url in seeds:
            del about[url]
        for alike in options.alike:
            found = Counter()
            for seed in range(options.webs):
                server.web = draw_web(blogs, nearest, alike, seed)
                for by_promise in (False, True):
                    proxy = f"http://127.0.0.1:{server.server_port}"
                    read = crawl(proxy, subject, seeds, options.budget, by_promise=by_promise)
                    found[by_promise] += sum(about[url] for url in read)
            exist = about.total() * options.webs
            print(f"{subject:24} {alike:6.0%} {exist:6} {found[False]:9} {found[True]:11}", flush=True)


if __name__ == "__main__":
    main()
