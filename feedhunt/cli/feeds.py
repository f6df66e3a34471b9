"""`feeds` and what can be done to one."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, counted, json_option, open_app, print_json, print_table, say, shortened
from feedhunt.store.records import STATUSES
from feedhunt.times import iso, relative

if TYPE_CHECKING:
    from feedhunt.sources.feeds import FeedInfo, Feeds, Unreached

blogs_argument = click.argument("names", nargs=-1, required=True, metavar="BLOG...")


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), help="Only feeds with this status.")
@click.option("--failing", is_flag=True, help="Only the feeds and sources that are failing, with the cause.")
@json_option
@click.pass_context
def feeds(context: click.Context, status: str | None, failing: bool, as_json: bool) -> None:
    """List the feeds known, or act on one.

    A BLOG is named by its id, its feed's URL, its home page or its host.

    \b
    feedhunt feeds --failing
    feedhunt feeds pause example.org
    """
    if context.invoked_subcommand:
        return
    app, now = open_app(), time.time()
    known = list(app.feeds.all(status=status, failing=failing))
    unreached = app.feeds.unreached() if failing and not status else []
    if as_json:
        print_json([*known, *unreached])
    elif failing:
        everything: list[FeedInfo | Unreached] = [*known, *unreached]
        failures = ((f.status, f.failures, relative(f.next_poll, now), f.url, f.error) for f in everything)
        print_table(("status", "failures", "next try", "feed", "cause"), failures, "No feed is failing.")
    else:
        rows = (
            (f.id, _standing(f), f.posts, f.language, relative(f.next_poll, now), shortened(f.title, 36), f.url)
            for f in known
        )
        empty = f"No feed is {status}." if status else "No feeds yet. Try `feedhunt crawl URL`."
        print_table(("id", "status", "posts", "lang", "next poll", "blog", "feed"), rows, empty)


@feeds.command()
@click.argument("name", metavar="BLOG")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a feed: its state, its schedule and how it was found."""
    feed = open_app().feeds.get(name)
    if as_json:
        print_json([feed])
        return
    common.print_fields(
        {
            "blog": f"{feed.title} ({feed.home})",
            "own name": feed.original_title,
            "feed": feed.url,
            "status": _standing(feed),
            "verdict": feed.verdict,
            "posts": f"{feed.posts:,}, mostly {feed.language}",
            "linked by": counted(feed.inlinks, "blog"),
            "found": f"{iso(feed.found)} ({feed.found_by})" + (f" through {feed.found_via}" if feed.found_via else ""),
            "polled": f"{iso(feed.polled)}; next: {relative(feed.next_poll, time.time())}",
            "failing": feed.error and f"{feed.error} ({counted(feed.failures, 'time')})",
            "gaps": feed.gaps and f"{counted(feed.gaps, 'poll')} showed no known post",
        }
    )


def _standing(feed: "FeedInfo") -> str:
    return feed.status + ", muted" * feed.muted + ", private" * feed.private


def _action(name: str, done: str, act: Callable[["Feeds", int], object], description: str) -> None:
    @feeds.command(name, help=description)
    @blogs_argument
    def command(names: Sequence[str]) -> None:
        known = open_app().feeds
        for feed in [known.get(name) for name in names]:
            act(known, feed.id)
            say(f"{done} {feed.url}")


_action("pause", "Paused", lambda known, key: known.pause(key), "Stop polling feeds. Their posts stay searchable.")
_action("resume", "Resumed", lambda known, key: known.resume(key), "Poll paused, merged or retired feeds again.")
_action("approve", "Approved", lambda known, key: known.resume(key), "Take in blogs that are held or off the subject.")
_action("poll", "Due now:", lambda known, key: known.poll_now(key), "Make feeds due now, for the service or `crawl`.")
_action("mute", "Muted", lambda known, key: known.mute(key), "Hide blogs from search, without calling them spam.")
_action("unmute", "Unmuted", lambda known, key: known.mute(key, False), "Show muted blogs again.")
_action("private", "Private:", lambda known, key: known.make_private(key), "Hide blogs from the web site's visitors.")
_action("remove", "Removed", lambda known, key: known.remove(key), "Delete feeds and their posts, until added again.")


@feeds.command()
@blogs_argument
@click.option("--address", is_flag=True, help="Also show the feed's address, even if you supplied it.")
def public(names: Sequence[str], address: bool) -> None:
    """Show private blogs to the web site's visitors."""
    known = open_app().feeds
    for feed in [known.get(name) for name in names]:
        known.make_public(feed.id, address=address)
        say(f"Public: {feed.url}")


@feeds.command()
@click.argument("name", metavar="BLOG")
@click.argument("words", nargs=-1, metavar="NAME")
@click.option("--reset", is_flag=True, help="Go back to the name that its feed gives.")
def rename(name: str, words: Sequence[str], reset: bool) -> None:
    """Show a blog under another name, in search, lists and exports.

    \b
    feedhunt feeds rename example.org "Example News"
    """
    if reset == bool(title := " ".join(words).strip()):
        raise click.UsageError("Give a new name, or --reset.")
    feed = open_app().feeds.rename(name, title)
    say(f"{feed.url} is now called “{feed.title}”.")


@feeds.command()
@click.argument("name", metavar="BLOG")
@click.argument("choice", type=click.Choice(["on", "off", "default"], case_sensitive=False))
def articles(name: str, choice: str) -> None:
    """Fetch a blog's articles where its feed gives only teasers.

    `default` follows the setting fetch_articles.
    """
    open_app().feeds.fetch_articles(name, {"on": True, "off": False}.get(choice))
    say(f"Fetching of articles is now {choice} for that blog.")
