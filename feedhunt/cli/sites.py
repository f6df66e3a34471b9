"""`site` and `backfill`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import click

from feedhunt.cli import common, crawl
from feedhunt.cli.common import Command, Group, counted, json_option, open_app, print_json, print_table, say, warn
from feedhunt.store.site_rules import SiteRules
from feedhunt.times import duration, relative

HOLDERS_SHOWN = 10
PROGRESS_EVERY = 10.0

_RULE_OPTIONS = [
    click.option("--depth", type=int, metavar="N", help=f"Links to follow from URL (default: {SiteRules.depth})."),
    click.option("--max-pages", type=int, metavar="N", help=f"Addresses a crawl (default: {SiteRules.max_pages:,})."),
    click.option("--delay", type=float, metavar="SECONDS", help="Between requests (default: the setting host_delay)."),
    click.option("--include", multiple=True, metavar="PATTERN", help="Crawl only these, such as /docs/ or *.html$."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Never fetch these, such as /drafts/."),
    click.option("--sitemaps/--no-sitemaps", default=None, help="Also crawl what sitemaps list (default: yes)."),
]


def rule_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_RULE_OPTIONS):
        command = option(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def site(context: click.Context, as_json: bool) -> None:
    """Index whole sites, page by page, and check their links."""
    if not context.invoked_subcommand:
        context.invoke(list_sites, as_json=as_json)


@site.command()
@click.argument("url")
@rule_options
@click.option("--beyond", type=int, metavar="N", help="Links to follow off the site (default: 0).")
@click.option("--every", type=float, metavar="HOURS", help=f"Between crawls (default: {SiteRules.every}).")
@click.option("--once", is_flag=True, help="Crawl again only when asked.")
@json_option
def add(url: str, once: bool, as_json: bool, **options: Any) -> None:
    """Register a site: all that lies in URL's folder. Adding it again changes the options given.

    \b
    feedhunt site add https://example.org/docs/ --exclude /docs/old/
    feedhunt crawl
    """
    if once and options["every"] is not None:
        raise click.UsageError("Give --once or --every, not both.")
    sites = open_app().sites
    rules = replace(sites.rules_of(url), **_given(options))
    info = sites.add(url, replace(rules, every=None) if once else rules)
    if as_json:
        print_json([info])
    else:
        say(f"Added {info.url}. The service takes it from here; without one, run `feedhunt crawl`.")


@site.command("list")
@json_option
def list_sites(as_json: bool) -> None:
    """List the sites."""
    known, now = open_app().sites.all(), time.time()
    if as_json:
        print_json(known)
        return
    rows = (
        (
            s.id, s.status, s.pages, s.failed, f"{duration(now - s.crawled)} ago" if s.crawled else "-",
            relative(s.next_crawl, now), f"{s.url}  {s.error}",
        )
        for s in known
    )  # fmt: skip
    headings = ("id", "status", "pages", "failed", "crawled", "next crawl", "site")
    print_table(headings, rows, "No sites yet. Try `feedhunt site add URL`.")


@site.command("crawl")
@click.argument("names", nargs=-1, required=True, metavar="SITE...")
@json_option
def crawl_sites(names: Sequence[str], as_json: bool) -> int:
    """Crawl sites now, named by URL, host or id, along with whatever else is due.

    \b
    feedhunt site crawl example.org
    """
    app = open_app()
    ids = [app.sites.get(name).id for name in names]
    for key in ids:
        app.sites.crawl_now(key)
    status = crawl.report(crawl.work(app), as_json)
    return 1 if any(info.error for info in app.sites.all() if info.id in ids) else status


@site.command()
@click.argument("names", nargs=-1, required=True, metavar="SITE...")
def remove(names: Sequence[str]) -> None:
    """Forget sites, and drop their pages.

    \b
    feedhunt site remove example.org
    """
    sites = open_app().sites
    for key in dict.fromkeys([sites.get(name).id for name in names]):
        info = sites.remove(key)
        say(f"Removed {info.url}, and {counted(info.pages, 'page')} with it.")


@site.command()
@click.argument("url")
@rule_options
@click.option("--outside/--no-outside", default=True, help="Also try the links to other hosts (default: yes).")
@json_option
def links(url: str, outside: bool, as_json: bool, **options: Any) -> int:
    """Report broken links and the pages that hold them. Stores nothing.

    The exit status is 0 if every link was tried and none is broken, and 1 otherwise.

    \b
    feedhunt site links http://localhost:1313/ --delay 0 --no-outside
    """
    from feedhunt.sites.link_check import check_links

    shown_at = time.monotonic()

    def show(done: int, waiting: int) -> None:
        nonlocal shown_at
        if time.monotonic() > shown_at + PROGRESS_EVERY:
            shown_at = time.monotonic()
            warn(f"{counted(done, 'link')} tried; {waiting:,} to go")

    rules, settings = SiteRules(**_given(options)), common.current_settings()
    report = check_links(url, rules, outside=outside, settings=settings, on_progress=show)
    if as_json:
        print_json(report.broken)
    else:
        for link in report.broken:
            say(f"{link.url}  {link.error}")
            for page in link.pages[:HOLDERS_SHOWN]:
                say(f"    on {page}")
            if len(link.pages) > HOLDERS_SHOWN:
                say(f"    and {len(link.pages) - HOLDERS_SHOWN:,} more, which --json lists")
    common.warn_some([f"not checked: {link.url}: {link.error}" for link in report.unchecked])
    warn(f"{counted(report.checked, 'link')} tried, {len(report.broken):,} broken.")
    if not report.is_complete:
        warn(f"The limit of {rules.max_pages:,} left links untried; raise --max-pages.")
    return 1 if report.broken or not report.is_complete else 0


@click.command(cls=Command)
@click.argument("blog")
@json_option
def backfill(blog: str, as_json: bool) -> int:
    """Bring in a known blog's older posts. If interrupted, it goes on from where it was.

    \b
    feedhunt backfill https://example.org/
    """
    app = open_app()
    feed_id = app.feeds.get(blog).id
    app.sites.backfill(feed_id)
    summary = crawl.work(app)
    info = app.sites.backfill_info(feed_id)
    if as_json:
        print_json([info])
    elif info.added:
        say(f"Added {counted(info.added, 'older post')} of {info.feed}, by its {info.way}.")
    elif info.is_done:
        say(f"Found no older posts of {info.feed} that were not known.")
    if not info.is_done:
        warn(
            f"The backfill is unfinished: {info.error or summary.stopped_by or 'it must wait'}. Run it again to go on."
        )
    return 0 if info.is_done else 1
