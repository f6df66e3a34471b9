"""`crawl` and `discover`."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from feedhunt.cli import common
from feedhunt.cli.common import Command, counted, json_option, open_app, print_json, say, warn
from feedhunt.cli.sources import add_sources, depth_option, kind_option, personal_option

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.crawl.once import CrawlSummary

PLAIN_PROGRESS_EVERY = 10.0
TALLIED = (
    "posts off the subject",
    "posts edited",
    "posts withdrawn",
    "blogs rejected",
    "pages added",
    "pages edited",
    "pages unchanged",
    "pages dropped",
    "pages failed",
)


@click.command(cls=Command)
@click.argument("locations", nargs=-1, metavar="[SOURCE]...")
@depth_option
@kind_option
@personal_option
@click.option("--max-pages", type=click.IntRange(1), metavar="N", help="Stop after this many URLs; the rest wait.")
@click.option("--force", is_flag=True, help="Poll active feeds and sources now, whether due or not.")
@json_option
def crawl(
    locations: Sequence[str],
    depth: int | None,
    kind: str | None,
    personal: bool,
    max_pages: int | None,
    force: bool,
    as_json: bool,
) -> int:
    """Add any sources given, then work until nothing is due.

    \b
    feedhunt crawl https://example.org/ --depth 2 --max-pages 500
    feedhunt crawl --force
    """
    app = open_app()
    if depth is not None and not locations:
        warn("--depth applies to the sources named with it; the others keep the depth that they were added with.")
    add_sources(app, locations, depth, kind, personal)
    summary = work(app, force=force, max_pages=max_pages)
    if not (app.sources.any() or app.sites.any()):
        warn("There are no sources yet. Name one, or see `feedhunt sources packs`.")
    return report(summary, as_json)


def work(app: "Feedhunt", *, force: bool = False, max_pages: int | None = None) -> "CrawlSummary":
    """Crawl, showing progress, until nothing is due or a signal comes."""
    for number in (signal.SIGINT, signal.SIGTERM):  # a script's background job starts with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    with progress() as show:
        return app.crawl(force=force, max_pages=max_pages, on_progress=show)


def report(summary: "CrawlSummary", as_json: bool) -> int:
    """Print how a crawl went, and return the exit status."""
    most = len(summary.failures) if click.get_current_context().meta.get("verbose") else 20
    common.warn_some([f"failed: {url}: {cause}" for url, cause in summary.failures], summary.counts["failed"], most)
    if as_json:
        print_json(
            [{name.replace(" ", "_"): count for name, count in summary.counts.items()} | {"waiting": summary.waiting}]
        )
    else:
        say(f"Done in {summary.seconds:.1f} s: {_tally(summary)}.")
    if summary.stopped_by:
        warn(f"{counted(summary.waiting, 'URL')} left for later: {summary.stopped_by}.")
    return 0 if summary.worked else 1


def _tally(summary: "CrawlSummary") -> str:
    counts = summary.counts
    always = {"URL": "fetched", "new feed": "feeds found", "new post": "posts added"}
    urls, *news = (counted(counts[name], noun) for noun, name in always.items())
    others = (name.partition(" ") for name in TALLIED if counts[name])
    details = (f"{counted(counts[f'{nouns} {verb}'], nouns[:-1])} {verb}" for nouns, _, verb in others)
    return ", ".join([f"{urls} fetched", *news, *details, *[f"{counts['failed']:,} failed"] * bool(counts["failed"])])


@contextmanager
def progress() -> Iterator[Callable[["CrawlSummary"], None]]:
    """A line that is redrawn on a terminal, and printed now and then anywhere else."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Crawling") as status:
            yield lambda summary: status.update(f"{_tally(summary)}; {summary.waiting:,} to go")
        return
    shown_at = 0.0

    def show(summary: "CrawlSummary") -> None:
        nonlocal shown_at
        if summary.seconds > shown_at + PLAIN_PROGRESS_EVERY:
            shown_at = summary.seconds
            warn(f"{_tally(summary)}; {summary.waiting:,} to go")

    yield show


@click.command(cls=Command)
@click.argument("url")
@json_option
def discover(url: str, as_json: bool) -> int:
    """Show which feed a page leads to, and why. Stores nothing.

    \b
    feedhunt discover https://example.org/
    """
    from feedhunt.sources import discover as discovery

    tried = discovery.discover(url, common.current_settings())
    if as_json:
        print_json(tried)
    else:
        rows = (("chosen" if found.chosen else "no", found.how, found.url, found.why) for found in tried)
        common.print_table(("feed", "found by", "address", "why"), rows, "Nothing on the page points to a feed.")
    return 0 if any(found.chosen for found in tried) else 1
