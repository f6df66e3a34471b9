"""`status`."""

import time

import click

from feedhunt.cli.common import Command, counted, json_option, open_app, print_fields, print_json
from feedhunt.times import duration, relative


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
    for alert in state.failing_alerts:
        print_fields({"alert": f"{alert.label} is {alert.state}: {alert.to}: {alert.error}; see `feedhunt alerts`"})
