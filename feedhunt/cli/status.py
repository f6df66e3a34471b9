"""`status` and `config`."""

import time
from collections.abc import Mapping

import click

from feedhunt.cli import common
from feedhunt.cli.common import Command, counted, json_option, open_app, print_fields, print_json, print_table
from feedhunt.times import duration, relative
from feedhunt.urls import redact


@click.command(cls=Command)
@json_option
def status(as_json: bool) -> None:
    """Show whether the service is alive, what it holds, what is due and what is failing."""
    state, now = open_app().status(), time.time()
    if as_json:
        print_json([state])
        return
    alive = f"running for {duration(now - state.started)}" if state.started else "stopped; `feedhunt run` starts it"
    growth = round(state.growth_bytes_a_day / 1e6)
    print_fields(
        {
            "service": alive
            + f", on {state.workers} workers" * (state.workers > 1)
            + "; a crawl is under way" * (state.crawlers > state.workers),
            "paused": state.paused_by,
            "sources": f"{state.sources:,}",
            "feeds": ", ".join(f"{count:,} {name}" for name, count in state.feeds.items()) or "none",
            "posts": f"{state.posts:,} searchable"
            + f" ({state.posts - state.copies:,} once copies are folded)" * bool(state.copies)
            + f", {state.rejected_posts:,} rejected"
            + f", {state.unindexed:,} about to be indexed" * bool(state.unindexed),
            "meaning": state.meaning.in_words,
            "to review": state.suspect_blogs
            and f"{counted(state.suspect_blogs, 'suspect blog')}; see `feedhunt spam review`",
            "due": f"{state.due:,} now, {state.frontier:,} in the frontier"
            + (f"; the next poll is {relative(state.next_poll, now)}" if state.next_poll and not state.due else ""),
            "today": ", ".join(f"{count:,} {name}" for name, count in state.today_in_words),
            "disk": f"{state.disk_bytes / 1e6:,.0f} MB in {state.data}"
            + f", growing by about {growth:,} MB a day" * bool(growth)
            + f"; {state.free_bytes / 1e9:,.1f} GB free here",
            "failing": f"{state.failing:,}" + "; see `feedhunt feeds --failing`" * bool(state.failing),
        }
    )
    for failure in state.failures:
        print_fields({"": f"{failure.url}: {failure.error}"})


@click.command(cls=Command)
@json_option
def config(as_json: bool) -> None:
    """Show each setting, its value and where that came from.

    Flags come first, then FEEDHUNT_<NAME>, then config.toml in the data directory.
    """
    from feedhunt.config import FIELDS, load_with_origins, without_secrets

    settings, origins = load_with_origins(**common.flags())
    values = {name: getattr(settings, name) for name in FIELDS}
    values = {name: redact(value) if isinstance(value, str) else value for name, value in values.items()}
    values |= {name: without_secrets(getattr(settings, name)) for name, field in FIELDS.items() if not field.repr}
    if as_json:
        print_json(
            {"name": name, "value": value, "origin": origins.get(name, "default")} for name, value in values.items()
        )
    else:
        rows = (
            (name, _shown(value), origins.get(name, "default"), FIELDS[name].metadata["meaning"])
            for name, value in values.items()
        )
        print_table(("setting", "value", "origin", "meaning"), rows, "")


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        value = tuple(f"{name}={weight}" for name, weight in value.items())
    if isinstance(value, tuple):
        value = ",".join(value)
    return "-" if value in (None, "") else str(value).lower() if isinstance(value, bool) else str(value)
