"""`search`, `similar` and `blogs`."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from feedhunt.cli.common import Command, counted, json_option, open_app, print_json, print_table, say, shortened, warn
from feedhunt.errors import UsageError
from feedhunt.plain import one_line
from feedhunt.search.queries import filter_names, narrowed
from feedhunt.times import day_of

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.search.results import Answer, PostInfo

_POST_NAME = re.compile(r"#?\d+|\S+://\S*|[\w.-]+\.\w+/\S*")
_MOST_BYTES_READ = 100_000
_BLOGS_NAMED, _MONTHS_NAMED = 10, 12

limit_option = click.option("--limit", "-n", default=10, metavar="N", help="Results a page (default: 10).")
any_option = click.option("--any", "any_word", is_flag=True, help="Some of the words must match, not all.")
match_option = click.option(
    "--match",
    type=click.Choice(["best", "all", "any"], case_sensitive=False),
    default="best",
    help="best (the default) corrects typos and adds near matches; all needs every word; any needs one.",
)


class QueryCommand(Command):
    """Takes `-word` as part of the query, where click would see a run of short options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        def is_exclusion(word: str) -> bool:
            return len(word) > 2 and word[0] == "-" and word[1] != "-" and not (word[1] == "n" and word[2:].isdigit())

        return super().parse_args(ctx, [f" {word}" if is_exclusion(word) else word for word in args])


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="QUERY")
@limit_option
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Which page of results.")
@match_option
@any_option
@click.option("--sort", type=click.Choice(["relevance", "newest"], case_sensitive=False), default="relevance")
@click.option("--lang", metavar="CODE", help="Only posts in this language.")
@click.option("--site", metavar="HOST", help="Only posts on this host or below it.")
@click.option("--author", metavar="NAME", help="Only posts by this author.")
@click.option("--tag", metavar="TAG", help="Only posts with this tag.")
@click.option("--after", metavar="DATE", help="Only posts from this date on: 2024-03-05, or 7d.")
@click.option("--before", metavar="DATE", help="Only posts before this date.")
@click.option("--counts", is_flag=True, help="Also count the results by language, blog and month.")
@click.option("--follow", "-f", is_flag=True, help="Print new matches as they arrive, until Ctrl-C.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
def search(
    words: Sequence[str],
    limit: int,
    page: int,
    match: Any,
    any_word: bool,
    sort: Any,
    counts: bool,
    follow: bool,
    as_csv: bool,
    as_json: bool,
    **filters: str,
) -> int:
    """Search the posts. With `-`, read one query a line from standard input.

    \b
    feedhunt search how do I feed a sourdough starter
    feedhunt search '"night train" -sleeper (berlin OR vienna) after:30d'
    feedhunt search lang:de --sort newest

    Also: prefix*, title:, author:, tag:, site:, link:, before:, has:audio.
    """
    app, is_batch, status = open_app(), tuple(words) == ("-",), 0
    if as_csv and (as_json or counts):
        raise click.UsageError("--csv cannot be combined with --json or --counts.")
    print_data = _csv_printer() if as_csv else (lambda answer: print_json([answer])) if as_json else None
    if follow:
        if is_batch:
            raise click.UsageError("--follow takes one query, not `-`.")
        return _follow(app, narrowed(" ".join(words), **filters), any_word or match == "any", print_data or print_hits)
    for query in _lines() if is_batch else [" ".join(words).strip()]:
        whole = narrowed(query, **filters)
        try:
            answer = app.posts.search(
                whole, limit=limit, offset=(page - 1) * limit, match=match, any_word=any_word, sort=sort, facets=counts
            )
        except UsageError as error:
            if not is_batch:
                raise
            # Each line gets its answer, so that a program can keep them in step.
            warn(f"feedhunt: {error}")
            print_json(
                [{"query": query, "total": 0, "near": 0, "took_ms": 0, "hits": [], "error": str(error)}] * as_json
            )
            status = 2
            continue
        if print_data:
            print_data(answer)
            if as_csv and page == 1 and limit < answer.results:
                warn(f"These are {len(answer.hits):,} of {answer.results:,} results; --limit gives more.")
        else:
            _print_notes(answer)
            print_hits(answer)
            _print_counts(answer, first=(page - 1) * limit)
            if limit and answer.results and page > (last := -(-answer.results // limit)):
                warn(f"There is no page {page:,}; the last is {last:,}.")
            if not answer.results and not app.posts.search("", limit=0).total:
                where = app.store.location
                warn(f"There are no posts in {where} yet. `feedhunt crawl URL` or `feedhunt run` finds some.")
    return status


def _follow(app: "Feedhunt", query: str, any_word: bool, show: Callable[["Answer"], None]) -> int:
    arriving = app.alerts.follow(query, any_word=any_word)
    warn("Waiting for new matches, which `feedhunt run` or `feedhunt crawl` brings in. Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        for answer in arriving:
            show(answer)
    return 0


def _csv_printer() -> Callable[["Answer"], None]:
    from feedhunt.cli.hits_csv import HitsCsv

    return HitsCsv().print


def _lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)


def byline(post: "PostInfo") -> str:
    date = "undated" if post.published is None else day_of(post.published)
    audio = post.enclosure and (f"{post.duration // 60} min" if post.duration else "media")
    parts = (post.blog, post.via and f"via {post.via}", date, post.language, audio, f"#{post.id}")
    return one_line(" · ".join(filter(None, parts)))


def print_hits(answer: "Answer") -> None:
    for hit in answer.hits:
        click.echo(_highlighted(hit.title or "(untitled)", hit.title_highlights, bold=True))
        linked = hit.linked_by and f"linked to by {counted(hit.linked_by, 'other blog')}"
        notes = (byline(hit), linked, hit.match == "near" and "near match")
        click.secho(f"  {' · '.join(note for note in notes if note)}", dim=True)
        click.secho(f"  {one_line(hit.url)}", fg="blue")
        if hit.snippet:
            click.echo(f"  {_highlighted(hit.snippet, hit.highlights, bold=False)}")
        click.echo()


def _highlighted(text: str, spans: Iterable[tuple[int, int]], *, bold: bool) -> str:
    text, pieces, done = one_line(text), [], 0
    for start, end in spans:
        pieces += [click.style(text[done:start], bold=bold), click.style(text[start:end], bold=True, fg="yellow")]
        done = end
    return "".join([*pieces, click.style(text[done:], bold=bold)])


def _print_notes(answer: "Answer") -> None:
    for name in answer.unknown_filters:
        warn(f"{name}: is not a filter, so it was searched for as a word. The filters are {' '.join(filter_names())}")
    if answer.corrected:
        say(f"{'Including' if answer.total else 'Showing'} results for: {answer.corrected}")
        say("Add --match all to search only for what you typed.")
        click.echo()


def _print_counts(answer: "Answer", first: int) -> None:
    shown = f", showing {first + 1}-{first + len(answer.hits)}" if 0 < len(answer.hits) < answer.results else ""
    near = f" ({answer.total:,} with every word, {answer.near:,} near)" if answer.near else ""
    say(f"{counted(answer.results, 'result')}{near} in {answer.took_ms:.0f} ms{shown}")
    for label, numbers in (
        ("words", answer.word_counts.items() if len(answer.word_counts) > 1 else ()),
        ("languages", answer.languages.items()),
        ("blogs", _blog_counts(answer)),
        *_date_counts(answer.months),
    ):
        if numbers:
            say(f"  {label}: " + ", ".join(f"{name} {count:,}" for name, count in numbers))
    if answer.suggestion and not answer.corrected:
        say(f"Did you mean: {answer.suggestion}")


def _blog_counts(answer: "Answer") -> list[tuple[str, int]]:
    named = [(shortened(blog.title, 30), blog.matches) for blog in answer.blogs[:_BLOGS_NAMED]]
    others = sum(answer.languages.values()) - sum(count for _, count in named)
    return [*named, ("others", others)] if answer.blogs[_BLOGS_NAMED:] else named


def _date_counts(months: Mapping[str, int]) -> list[tuple[str, list[tuple[str, int]]]]:
    """Every month's count, or if they are many every year's, and the latest months'."""
    counts = sorted(months.items())
    earlier, latest = counts[:-_MONTHS_NAMED], counts[-_MONTHS_NAMED:]
    if not earlier:
        return [("months", latest)]
    years = Counter[str]()
    for month, count in counts:
        years[month[:-3]] += count
    return [("years", list(years.items())), ("months", [("earlier", sum(count for _, count in earlier)), *latest])]


@click.command(cls=Command)
@click.argument("words", nargs=-1, required=True, metavar="POST|TEXT")
@limit_option
@json_option
def similar(words: Sequence[str], limit: int, as_json: bool) -> None:
    """Find posts like one that is named by its id or URL, or like any text. `-` reads the text from standard input.

    \b
    feedhunt similar 1234
    feedhunt similar - < draft.md
    """
    posts, given = open_app().posts, " ".join(words)
    if _POST_NAME.fullmatch(given):
        answer = posts.similar(given.lstrip("#"), limit=limit)
    else:
        text = sys.stdin.buffer.read(_MOST_BYTES_READ).decode("utf-8-sig", "replace") if given == "-" else given
        answer = posts.similar_to_text(text, limit=limit)
    if as_json:
        print_json([answer])
    elif answer.hits:
        print_hits(answer)
    else:
        warn("No post is like it.")


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@limit_option
@match_option
@any_option
@click.option("--opml", is_flag=True, help="Print OPML, for a feed reader.")
@json_option
def blogs(words: Sequence[str], limit: int, match: Any, any_word: bool, opml: bool, as_json: bool) -> None:
    """Find blogs by name, or those that write most about a subject.

    \b
    feedhunt blogs beekeeping --opml > bees.opml
    """
    app, query = open_app(), " ".join(words).strip()
    found = app.posts.blogs(query, limit=limit, match=match, any_word=any_word)
    if opml:
        click.echo(app.feeds.opml([blog.id for blog in found], f"Blogs about {query}"), nl=False)
    elif as_json:
        print_json(found)
    else:
        rows = ((blog.matches, blog.posts, shortened(blog.title, 40), blog.feed) for blog in found)
        print_table(("matches", "posts", "blog", "feed"), rows, "No blog writes about that.")
