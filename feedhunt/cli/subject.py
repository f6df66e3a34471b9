"""`subject`: what the engine is about, and why each blog was taken or left."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from feedhunt.cli import common
from feedhunt.cli.common import Group, counted, json_option, open_app, print_json, print_table, say, shortened
from feedhunt.cli.search import QueryCommand

if TYPE_CHECKING:
    from feedhunt.subject.service import Case, Subjects, Summary

CHANGES_SHOWN = 20
EXAMPLES_SHOWN = 10
WORDS_SHOWN = 20

words_argument = click.argument("words", nargs=-1, metavar="[SUBJECT]")


@click.group(cls=Group, params=common.shared_options(), invoke_without_command=True)
@json_option
@click.pass_context
def subject(context: click.Context, as_json: bool) -> None:
    """Show the subject that discovered blogs must be on, or change it.

    It is a query, a sentence, or "blogs like my sources".

    \b
    feedhunt subject preview sourdough OR levain
    feedhunt subject apply "baking bread at home"
    feedhunt subject why example.org
    """
    if not context.invoked_subcommand:
        summary = open_app().subject.summary()
        _print_summary(summary, as_json)
        if summary.setting != summary.text:
            common.warn("The settings have another subject; `feedhunt subject apply` or the next crawl applies it.")


def _print_summary(summary: "Summary", as_json: bool) -> None:
    if as_json:
        print_json([summary])
        return
    common.print_fields(
        {
            "subject": summary.text or "none, so every blog joins whole",
            "words": " ".join(summary.words[:WORDS_SHOWN]),
            "blogs": _outcomes(summary.blogs),
            "posts": f"{summary.posts:,} in search, {summary.hidden:,} hidden",
            "suggested": summary.blogs["suggested"] and f"{summary.blogs['suggested']:,}; see `feedhunt subject queue`",
            "waiting": summary.waiting and f"{counted(summary.waiting, 'blog')}; `feedhunt subject apply` goes on",
            "earlier": summary.earlier
            and f"{counted(summary.earlier, 'blog')} from before the upgrade, whole until `feedhunt subject apply`",
        }
    )


def _outcomes(blogs: dict[str, int]) -> str:
    held = f", {blogs['held']:,} held" if blogs.get("held") else ""
    return f"{blogs['whole']:,} whole, {blogs['part']:,} in part, {blogs['left']:,} left out{held}"


@subject.command(cls=QueryCommand)
@words_argument
@json_option
def preview(words: Sequence[str], as_json: bool) -> None:
    """Show what a subject would hide and bring back. Nothing is changed."""
    app = open_app()
    result = app.subject.preview(" ".join(words) if words else app.settings.subject)
    if as_json:
        print_json([result])
        return
    common.print_fields(
        {
            "subject": result.text or "none",
            "words": " ".join(result.words[:WORDS_SHOWN]),
            "blogs": _outcomes(result.outcomes),
            "posts": f"{result.posts:,} in search: {result.shown:,} would come back, {result.hidden:,} would be hidden",
        }
    )
    for blog, title in result.examples[:EXAMPLES_SHOWN]:
        say(f"{'keeps':10} {shortened(title, 70)} ({shortened(blog, 30)})")
    say()
    rows = (
        (one.blog.id, one.before, one.blog.outcome, one.shown, one.hidden, shortened(one.blog.title, 36), one.blog.why)
        for one in result.changes[:CHANGES_SHOWN]
    )
    print_table(("id", "now", "then", "back", "hidden", "blog", "why"), rows, "No stored post would change.")
    if result.changes[CHANGES_SHOWN:]:
        say(f"... and {len(result.changes) - CHANGES_SHOWN:,} more, which --json lists")


@subject.command(cls=QueryCommand)
@words_argument
@json_option
def apply(words: Sequence[str], as_json: bool) -> None:
    """Save a subject, and hide the stored posts that are off it. Nothing is deleted.

    With no SUBJECT it applies the one in the settings; "" clears it.
    """
    app = open_app()
    _print_summary(app.subject.apply(" ".join(words) if words else app.settings.subject), as_json)


@subject.command()
@click.option("--only", type=click.Choice(["whole", "part", "left", "held"]), help="Only blogs with this outcome.")
@json_option
def blogs(only: str | None, as_json: bool) -> None:
    """List the blogs, with why each was taken or left."""
    cases = open_app().subject.blogs(only or "")
    if as_json:
        print_json(case.blog for case in cases)
    else:
        _print_blogs(cases, "There is no such blog.")


def _print_blogs(cases: Sequence["Case"], empty: str) -> None:
    rows = ((b.id, b.outcome, b.kept, shortened(b.title, 30), b.home, b.why) for b in (case.blog for case in cases))
    print_table(("id", "taken", "posts", "blog", "home", "why"), rows, empty)


@subject.command()
@click.argument("name", metavar="BLOG")
@json_option
def why(name: str, as_json: bool) -> None:
    """Say why a blog was taken or left, with its most relevant posts."""
    case = open_app().subject.why(name, EXAMPLES_SHOWN)
    if as_json:
        print_json([case])
        return
    blog = case.blog
    taken = f"{blog.outcome}, with {counted(blog.kept, 'post')} in search"
    common.print_fields({"blog": f"{blog.title} ({blog.home})", "taken": taken, "why": blog.why})
    say()
    rows = (("kept" if post.is_kept else "hidden", post.relevance, post.title or post.url) for post in case.examples)
    print_table(("post", "relevance", "title"), rows, "None of its posts is stored.")


@subject.command()
@json_option
def queue(as_json: bool) -> None:
    """List the suggested blogs: from visitors, held for approval, or often on the subject."""
    subjects = open_app().subject
    from_visitors, cases = subjects.suggestions(), subjects.blogs("suggested")
    if as_json:
        print_json([*(one._asdict() for one in from_visitors), *(case.blog for case in cases)])
        return
    if from_visitors:
        print_table(("suggested by a visitor", "note"), ((one.url, one.note) for one in from_visitors), "")
        say()
    if cases or not from_visitors:
        _print_blogs(cases, "No blog is suggested.")


def _action(name: str, done: str, act: Callable[["Subjects", str], str], description: str) -> None:
    @subject.command(name, help=description)
    @click.argument("names", nargs=-1, required=True, metavar="BLOG...")
    def command(names: Sequence[str]) -> None:
        subjects = open_app().subject
        for each in names:
            say(f"{done} {act(subjects, each)}")


_action("add", "Added", lambda subjects, name: subjects.add(name), "Take in blogs whole, whatever the subject.")
_action("leave", "Left out", lambda subjects, name: subjects.leave(name), "Hide blogs, or drop visitors' suggestions.")
_action("undo", "The subject decides on", lambda subjects, name: subjects.undo(name), "Take back `add` or `leave`.")
