"""`add` and `sources`."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import seeds
from feedhunt.cli import common
from feedhunt.cli.common import Command, Group, counted, json_option, open_app, print_json, print_table, say
from feedhunt.times import relative
from feedhunt.urls import redact

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.sources.service import SourceInfo

depth_option = click.option("--depth", type=int, metavar="N", help="Links to follow from these sources (default: 1).")
kind_option = click.option(
    "--kind",
    type=click.Choice(["aggregator"], case_sensitive=False),
    help="Take a feed's links as pings, not as posts.",
)
personal_option = click.option(
    "--personal", is_flag=True, help="Take a feed as your own subscription: robots.txt is not asked, and it is private."
)


def add_sources(
    app: "Feedhunt", locations: Sequence[str], depth: int | None, kind: str | None, personal: bool
) -> list[str]:
    added = app.sources.add(*locations, depth=depth, aggregator=bool(kind), personal=personal)
    common.warn_some([f"no URL, skipped: {entry}" for entry in added.skipped])
    common.warn_some(added.warnings)
    return added.urls


@click.command(cls=Command)
@click.argument("locations", nargs=-1, metavar="SOURCE...")
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="A bundled pack; see `feedhunt sources packs`.")
@depth_option
@kind_option
@personal_option
@json_option
def add(
    locations: Sequence[str], packs: Sequence[str], depth: int | None, kind: str | None, personal: bool, as_json: bool
) -> None:
    """Record sources, without fetching them.

    A source is a URL or a file: a page, a feed, OPML, a list of URLs or a ping list.

    \b
    feedhunt add https://example.org/ subscriptions.opml
    feedhunt add --pack hacker-news --depth 0
    feedhunt add --kind aggregator https://planet.example.org/atom.xml
    """
    if not locations and not packs:
        raise click.UsageError("Name a source or a --pack.")
    app = open_app()
    urls = [url for pack in packs for url in app.sources.add_pack(pack, depth).urls]
    urls += add_sources(app, locations, depth, kind, personal)
    if as_json:
        print_json({"url": url} for url in urls)
    else:
        taken = redact(urls[0]) if len(urls) == 1 else counted(len(urls), "URL")
        say(f"Added {taken}. The service takes it from here; without one, run `feedhunt crawl`.")


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def sources(context: click.Context, as_json: bool) -> None:
    """List the sources and what each has yielded, or remove one."""
    if context.invoked_subcommand:
        return
    known, now = open_app().sources.all(), time.time()
    if as_json:
        print_json(known)
        return
    rows = (
        (s.id, s.kind, s.depth, s.feeds, s.rejected, s.posts, relative(s.next_poll, now), f"{s.url}  {_note(s)}")
        for s in known
    )
    headings = ("id", "kind", "depth", "feeds", "rejected", "posts", "next poll", "source")
    print_table(headings, rows, "No sources yet. Try `feedhunt add URL`, or `feedhunt sources packs`.")


def _note(source: "SourceInfo") -> str:
    notes = {"no feed": "has no feed; `feedhunt site add` indexes its pages", "paused": f"paused; {source.error}"}
    return notes.get(source.state, source.error)


@sources.command()
@click.argument("names", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--batch", is_flag=True, help="The names or ids are those of uploads or packs.")
@click.option("--purge", is_flag=True, help="Also delete the feeds and posts that were found only through it.")
def remove(names: Sequence[str], batch: bool, purge: bool) -> None:
    """Stop polling sources, named by URL, file or id.

    \b
    feedhunt sources remove 3 --purge
    feedhunt sources remove --batch starter --purge
    """
    app = open_app()
    for name in names:
        erased = app.sources.remove(name, purge=purge, batch=batch)
        outcome = f", and {counted(erased, 'feed')} with it." if purge else ". What it found is kept."
        say(f"Removed {redact(name)}{outcome}")


@sources.command()
@click.argument("names", nargs=-1, required=True, metavar="SOURCE...")
def retry(names: Sequence[str]) -> None:
    """Make due again sources, or members of lists, that have never given a feed."""
    app = open_app()
    for name in names:
        app.sources.retry(name)
        say(f"Due now: {redact(name)}")


@sources.command()
@click.argument("names", nargs=-1, required=True, metavar="SOURCE...")
def pause(names: Sequence[str]) -> None:
    """Stop trying failing sources, or members of lists, that have never given a feed."""
    app = open_app()
    for name in names:
        app.sources.pause(name)
        say(f"Paused {redact(name)}")


@sources.command()
@json_option
def batches(as_json: bool) -> None:
    """List the packs and uploads that were added, for `feedhunt sources remove --batch`."""
    known = open_app().sources.batches()
    if as_json:
        print_json(known)
    else:
        rows = ((b.id, b.sources, b.feeds, b.posts, b.name) for b in known)
        print_table(("id", "sources", "feeds", "posts", "name"), rows, "No pack or upload has been added.")


@sources.command()
def packs() -> None:
    """List the bundled packs, for `feedhunt add --pack NAME`."""
    print_table(("pack", "holds"), ((name, pack.about) for name, pack in seeds.packs().items()), "")
