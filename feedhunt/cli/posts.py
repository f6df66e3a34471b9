"""`show`, `forget` and `export`."""

from collections.abc import Sequence

import click

from feedhunt.cli import common
from feedhunt.cli.common import Command, Group, confirm, counted, json_option, open_app, print_json, say, yes_option
from feedhunt.cli.search import QueryCommand, byline
from feedhunt.errors import NotFoundError
from feedhunt.plain import for_terminal, one_line
from feedhunt.urls import redact


@click.command(cls=Command)
@click.argument("post")
@json_option
def show(post: str, as_json: bool) -> None:
    """Print a post, named by its id or URL, with its links and the posts that link to it.

    \b
    feedhunt show 1234
    """
    app = open_app()
    found = app.posts.get(post.lstrip("#"))
    if as_json:
        print_json([found])
        return
    click.secho(one_line(found.title or "(untitled)"), bold=True)
    for line in (
        byline(found),
        found.author and f"by {found.author}",
        found.url,
        found.enclosure,
        ", ".join(found.tags),
    ):
        if line:
            say(line)
    click.echo("\n" + for_terminal(found.text).replace("\n", "\n\n"))
    if found.links:
        click.secho("\nLinks", bold=True)
    for link in found.links:
        say(f"  {link}")
    if found.linked_by:
        click.secho(f"\nLinked to by {counted(found.linked_by, 'other blog')}", bold=True)
        for other in app.links.responses_to(found):
            say(f"  {other.title or '(untitled)'} · {byline(other)}")


@click.command(cls=Command)
@click.argument("name", metavar="POST|BLOG")
@click.option("--blog", "is_blog", is_flag=True, help="The id or URL is a blog's.")
@yes_option
def forget(name: str, is_blog: bool, yes: bool) -> None:
    """Delete a post or a whole blog, and keep it from returning.

    A post is named by its URL or id, a blog by its feed, home page or host. Only `feedhunt add` brings a blog back.

    \b
    feedhunt forget https://example.org/2024/03/oops
    feedhunt forget example.org
    """
    app, name = open_app(), name.lstrip("#")
    if is_blog or (not name.isdigit() and app.feeds.knows(name) and not app.posts.has_own_page(name)):
        blog = app.feeds.remove(name)
        say(f"Forgot {blog.url} and its {counted(blog.posts, 'post')}.")
        return
    try:
        if name.isdigit():  # Blogs go by numbers too.
            post = app.posts.get_stored(name)
            confirm(one_line(f"Delete the post “{post.title}” ({post.url}) for good?"), yes)
        say(f"Forgot {counted(app.posts.forget(name), 'post')}.")
    except NotFoundError:
        raise NotFoundError(f"no post or blog is known as {redact(name)}") from None


@click.group(cls=Group, params=common.shared_options())
def export() -> None:
    """Print the posts as JSON Lines, or the feeds as OPML.

    \b
    feedhunt export posts > posts.jsonl
    feedhunt export feeds > feeds.opml
    """


@export.command("posts", cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def export_posts(words: Sequence[str]) -> None:
    """Print every searchable post, or all that match a query, as JSON Lines.

    \b
    feedhunt export posts link:example.org after:2024
    """
    print_json(open_app().posts.export(" ".join(words)))


@export.command("feeds")
def export_feeds() -> None:
    """Print the active feeds as OPML. Addresses are whole, passwords and tokens included."""
    click.echo(open_app().feeds.opml(), nl=False)
