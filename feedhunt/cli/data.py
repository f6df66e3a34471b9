"""`reindex`, `backup`, `restore` and `reset`."""

import sys
from contextlib import closing
from pathlib import Path

import click

from feedhunt.cli.common import Command, confirm, counted, current_settings, open_app, say, yes_option
from feedhunt.errors import UsageError


@click.command(cls=Command)
def reindex() -> None:
    """Build the index again from the store. Search goes on meanwhile."""
    app = open_app()
    with click.progressbar(length=app.status().posts, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        app.index.rebuild(bar.update)
    say(f"Indexed {counted(app.index.engine.count(), 'post')}.")


@click.command(cls=Command)
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Save the store and the settings in a zip file. The service may run meanwhile.

    \b
    feedhunt backup feedhunt-2027-01-01.zip
    """
    from feedhunt.admin.backup import back_up, holds_data, location_of
    from feedhunt.store.opening import open_store

    if not holds_data(settings := current_settings()):  # as when cron runs it as another user
        raise UsageError(f"{location_of(settings)} holds no data to back up; name the directory with --data")
    with closing(open_store(settings, upgrade=False)) as store:  # This may be the copy that is made before an upgrade.
        back_up(settings, store, file)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command(cls=Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@yes_option
def restore(file: Path, yes: bool) -> None:
    """Replace the data with a backup's, and index it.

    \b
    feedhunt restore feedhunt-2027-01-01.zip
    """
    from feedhunt.admin import backup

    settings = current_settings()
    is_agreed = yes or not backup.holds_data(settings)
    question = f"Replace all feeds and posts in {backup.location_of(settings)}?"
    if note := backup.restore(settings, file, lambda: confirm(question, is_agreed)):
        say(note)
    click.get_current_context().invoke(reindex)


@click.command(cls=Command)
@yes_option
def reset(yes: bool) -> None:
    """Delete all sources, feeds, posts and decisions, after asking. Settings stay."""
    from feedhunt.admin import backup

    settings = current_settings()
    confirm(f"Delete all sources, feeds, posts and decisions in {backup.location_of(settings)}?", yes)
    backup.reset(settings)
    say("Started afresh.")
