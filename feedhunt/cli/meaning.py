"""`meaning download`, `meaning update` and `meaning status`."""

import sys

import click

from feedhunt.cli.common import Group, current_settings, json_option, open_app, print_fields, print_json, say, warn


@click.group(cls=Group)
def meaning() -> None:
    """Set up search by meaning, which `feedhunt run` does by itself.

    \b
    feedhunt meaning download
    feedhunt meaning update
    """


@meaning.command()
def download() -> None:
    """Fetch the embedding model into your cache."""
    from feedhunt.meaning import models

    model = models.download(current_settings().meaning_model, warn)
    say(f"The model {model.name} is ready, in {model.folder}.")


@meaning.command()
def update() -> None:
    """Bring every searchable post's vector up to date, on all cores. It can be stopped, and goes on from there."""
    app = open_app()
    if app.settings.meaning_download:
        app.meaning.download(warn)
    before = app.meaning.status()
    with click.progressbar(
        length=before.posts - before.embedded, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        app.meaning.update(bar.update)
    app.index.catch_up()  # Verdicts may have changed.
    after = app.meaning.status()
    say(f"{after.embedded:,} of {after.posts:,} posts have their vectors.")
    if after.problem:
        warn(f"feedhunt: {after.problem}")


@meaning.command()
@json_option
def status(as_json: bool) -> None:
    """Show how many posts have their vectors, or why search by meaning is not in use."""
    state = open_app().meaning.status()
    if as_json:
        print_json([state])
    else:
        print_fields({"model": state.model, "meaning": state.in_words})
