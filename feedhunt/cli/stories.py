"""`stories` and `trend`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from feedhunt.cli.common import counted, json_option, open_app, print_json, print_table, say, shortened, warn
from feedhunt.cli.search import QueryCommand
from feedhunt.plain import one_line, percent
from feedhunt.times import day_of

if TYPE_CHECKING:
    from feedhunt.stories.service import Story, StoryList
    from feedhunt.stories.trends import RisingWords, Trend

PERIODS = ("today", "week", "month")
POSTS_SHOWN = 4
ROWS_IN_FULL, MOST_BARS = 62, 120
_BARS = "▁▂▃▄▅▆▇█"


def period_options(command: Callable[..., None]) -> Callable[..., None]:
    lengths = click.Choice(PERIODS, case_sensitive=False)
    for option in (
        click.option("--before", default="", metavar="DATE", help="Only posts before this date."),
        click.option("--after", default="", metavar="DATE", help="Only posts from this date on: 2024-03-05, or 7d."),
        click.option("--period", type=lengths, help="How far back to look without --after: 24 hours, 7 or 30 days."),
    ):
        command = option(command)
    return command


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@period_options
@click.option("--limit", "-n", default=10, metavar="N", help="How many stories (default: 10).")
@click.option("--all", "in_full", is_flag=True, help="List every post of each story.")
@json_option
def stories(words: Sequence[str], period: str | None, limit: int, in_full: bool, as_json: bool, **dates: Any) -> None:
    """Show what several blogs are writing about, this week or in any period.

    \b
    feedhunt stories today
    feedhunt stories --after 2026-02-14 --before 2026-02-20
    feedhunt stories lang:de
    """
    if not period and len(words) == 1 and words[0] in PERIODS:
        period, words = words[0], ()
    found = open_app().stories.find(" ".join(words).strip(), period=period or "week", limit=limit, **dates)
    if as_json:
        print_json(found.stories)
    elif not found.stories:
        _say_none("No story is shared by several blogs", found)
    else:
        for place, story in enumerate(found.stories, 1):
            _print_story(place, story, None if in_full else POSTS_SHOWN)
        _say_basis(found)


def _print_story(place: int, story: "Story", most: int | None) -> None:
    dates = sorted({day_of(post.published) for post in story.posts if post.published is not None})
    days = " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
    click.secho(one_line(f"{place}. {story.title}"), bold=True)
    click.secho(f"   {counted(story.blogs, 'blog')} · {counted(len(story.posts), 'post')} · {days}", dim=True)
    for post in story.posts[:most]:
        say(f"   {shortened(post.blog, 30)}: {shortened(post.title or post.snippet, 110)}")
        click.secho(f"     {one_line(post.url)}", fg="blue")
    if most and len(story.posts) > most:
        click.secho(f"   and {len(story.posts) - most:,} more", dim=True)
    click.echo()


@click.command(cls=QueryCommand)
@click.argument("queries", nargs=-1, metavar="[QUERY]...")
@click.option("--by", type=click.Choice(["day", "week", "month"], case_sensitive=False), help="Default: what suits.")
@period_options
@click.option("--limit", "-n", default=20, metavar="N", help="How many rising words (default: 20).")
@json_option
def trend(queries: Sequence[str], by: Any, period: str | None, limit: int, as_json: bool, **dates: Any) -> None:
    """Count the mentions of each query over time. With no query, list the words that are rising.

    \b
    feedhunt trend rust golang --by month
    feedhunt trend '"night train"' 'sleeper OR couchette' --after 2y
    feedhunt trend --period today
    """
    trends = open_app().trends
    if not queries:
        rising = trends.rising(period=period or "week", limit=limit, **dates)
        print_json(rising.words) if as_json else _print_rising(rising)
    else:
        found = trends.mentions(queries, by=by, period=period, **dates)
        print_json(found) if as_json else _print_trends(found)


def _print_trends(trends: Sequence["Trend"]) -> None:
    rows: list[list[object]] = [
        [point.date[: 7 if trends[0].by == "month" else 10], point.posts] for point in trends[0].points
    ]
    for trend in trends:
        for row, point in zip(rows, trend.points, strict=True):
            row += [point.mentions, f"{percent(point.share):>6}"]
    if is_long := len(rows) > ROWS_IN_FULL:
        rows = [row for row in rows if any(row[2::2])]
    names = [shortened(one_line(trend.query), 24) for trend in trends]
    print_table(
        (trends[0].by, "all posts", *(cell for name in names for cell in (name, " share"))), rows, "No mentions."
    )
    say(f"From {trends[0].after[:10]}, without the {trends[0].by}s that have no mention." if is_long else "")
    peak = max(point.mentions for trend in trends for point in trend.points)
    for name, trend in zip(names, trends, strict=True):
        bars = (_BARS[(len(_BARS) * point.mentions - 1) // peak] if point.mentions else "·" for point in trend.points)
        say(f"{''.join(bars) + '  ' if len(trend.points) <= MOST_BARS else ''}{name}: {counted(trend.total, 'post')}")


def _print_rising(rising: "RisingWords") -> None:
    if not rising.words:
        _say_none("No word is rising in several blogs", rising)
        return
    rows = [(it.blogs, f"{percent(it.share):>6}", f"{percent(it.earlier_share):>6}", it.word) for it in rising.words]
    print_table(("blogs", " share", "before", "word"), rows, "")
    _say_basis(rising)


def _say_basis(found: "StoryList | RisingWords") -> None:
    say(f"Based on {'a sample of ' * found.is_sampled}the {counted(found.total, 'post')} {_span(found)}.")


def _say_none(finding: str, found: "StoryList | RisingWords") -> None:
    lack = f"{finding} in the {counted(found.total, 'post')}" if found.total else "There are no posts"
    warn(f"{lack} {_span(found)}. --after and --before choose another period.")


def _span(found: "StoryList | RisingWords") -> str:
    first, last = day_of(found.since), day_of(found.until - 1)
    return f"of {first}" if first == last else f"from {first} to {last}"
