"""Times every command and page on a large installation, and a cold search beside one on a small installation.

    python benchmarks/commands.py FOLDER [--posts 1000000]

FOLDER keeps the data for later runs. A million posts take about 4.3 GB and a quarter of an hour to make.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import corpus
from contenders import free_port, listening
from sqlalchemy import update

from feedhunt import Feedhunt
from feedhunt.feeds.identity import identity_of
from feedhunt.feeds.model import Post
from feedhunt.store import feeds, posts, tables
from feedhunt.store.records import Feed, PostState, task_id

LISTED_FEEDS = 36_000
PAGES = ("/", "/?q=garden", "/?q=the", "/blogs?q=garden", "/blog/1", "/similar/5", "/search.atom?q=garden", "/metrics")
PAGES += ("/stories", "/stories?period=today", "/stories?after=5y", "/trends", "/trends?q=garden,history")
PAGES += ("/post/5", "/cited", "/cited?q=garden", "/?q=link:reference.example/wiki/1")
ADMIN_PAGES = ("/admin", "/admin/spam", "/admin/sources", "/admin/blogs", "/admin/subject", "/admin/settings")


def fill(data: Path, count: int) -> None:
    """Generated posts go straight into the store, as their crawl is not what is timed here."""
    with Feedhunt.open(data) as app:
        ids: dict[int, int] = {}
        now = int(time.time())
        shift = now - corpus.post(count - 1).seen  # so that the last post is today's
        for batch in corpus.batches(count, 20_000):
            by_blog = defaultdict(list)
            for item in batch:
                post = Post(
                    url=item.url,
                    title=item.title,
                    text=item.text,
                    published=item.published + shift,
                    language=item.language,
                    links=corpus.links_of(item.id),
                )
                by_blog[item.blog].append(posts.row_of(post, identity_of(post)))
            with app.store.write() as connection:
                for blog, rows in by_blog.items():
                    if blog not in ids:
                        host = rows[0]["url"].split("/")[2]
                        home, url = f"https://{host}/", f"https://{host}/feed{blog}.xml"
                        feed = Feed(
                            0, task_id(url), url, home, home, host, "", 1, "list", "", None, title=f"Blog {blog}"
                        )
                        feed.updated_at, feed.inlinks = 1, blog % 3
                        feeds.add(connection, feed)
                        ids[blog] = feed.id
                    posts.add(connection, ids[blog], rows, state=PostState.SEARCHABLE.value, seen=now, live=False)
                    own = update(tables.feeds).where(tables.feeds.c.id == ids[blog])
                    connection.execute(own.values(posts=tables.feeds.c.posts + len(rows)))
            app.index.catch_up()
        app.spam.tuning.rescore()


def seconds(*command: object, runs: int = 1) -> float:
    """The best of some runs."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
        times.append(time.perf_counter() - started)
    return min(times)


def time_cold_search(small: Path, large: Path) -> None:
    search = ("-m", "feedhunt", "search", "garden", "history", "--data")
    commands = (("-c", "import whoosh.index, numpy, sqlalchemy"), (*search, small), (*search, large))
    rounds = [[seconds(*command) for command in commands] for _ in range(20)]
    imports, at_small, at_large = map(min, zip(*rounds, strict=True))
    print(f"imports {imports:.3f} s; cold search {at_small:.3f} s when small, {at_large:.3f} s when large:", end=" ")
    print(f"{at_large / at_small:.2f}x the small one, {at_large / imports:.2f}x the imports")


def time_commands(large: Path, scratch: Path) -> None:
    listed = scratch / "listed.txt"
    listed.write_text("\n".join(f"https://listed{n}.example/feed.xml" for n in range(LISTED_FEEDS)))
    for line in (
        f"add {listed}", "status", "sources", "feeds", "feeds --json", "feeds show 1", "show 5", "similar 5",
        "search garden --counts", "search gardne", "blogs garden", "spam report", "spam report --all --html",
        "stories", "stories today", "stories --after 5y", "trend garden history", "trend",
        "cited", "cited garden", "search link:reference.example/wiki/1", "search garden --csv",
        "spam why 1", "spam block 2", "spam undo", "spam rescore", "export feeds", "export posts",
        f"sources remove {listed} --purge",
    ):  # fmt: skip
        print(
            f"{seconds('-m', 'feedhunt', '--data', large, *line.split()):7.2f} s  {line.replace(str(scratch), '')}",
            flush=True,
        )


def time_pages(large: Path) -> None:
    command, port = [sys.executable, "-m", "feedhunt", "--data", str(large)], free_port()
    secret = subprocess.check_output([*command, "login", "--secret"], text=True).strip()
    with listening([*command, "serve", "--port", str(port)], dict(os.environ), port) as connection:
        for path in (*PAGES, *ADMIN_PAGES):
            times = []
            for _ in range(3):
                started = time.perf_counter()
                connection.request("GET", path, headers={"Authorization": f"Bearer {secret}"})
                (response := connection.getresponse()).read()
                assert response.status == 200, (path, response.status)
                times.append(1000 * (time.perf_counter() - started))
            print(f"{times[0]:7.0f} ms at first, then {min(times):.0f} ms  {path}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    args = parser.parse_args()
    small, large = args.folder / "1000", args.folder / str(args.posts)
    for data in (small, large):
        if not data.exists():
            fill(data, int(data.name))
    time_cold_search(small, large)
    time_commands(large, args.folder)
    time_pages(large)


if __name__ == "__main__":
    main()
