"""How spam reports are printed: as tables, as CSV and as a page."""

import csv
import re
import sys
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from feedhunt.cli.common import counted, print_table, say, shortened, warn
from feedhunt.plain import for_spreadsheet, one_line
from feedhunt.times import DAY, HOUR, day_of, iso

if TYPE_CHECKING:
    from feedhunt.moderation.reports import Case, Report, SamplePost
    from feedhunt.moderation.tuning import Change

UNITS = {"h": HOUR, "d": DAY, "w": 7 * DAY}
DAYS_SHOWN = 14
GROUP_SHOWN = 15


def moment(text: str) -> float:
    """A date, or a time ago such as `7d`."""
    if ago := re.fullmatch(r"(\d{1,5})([hdw])", text.strip().lower()):
        return time.time() - int(ago[1]) * UNITS[ago[2]]
    try:
        date = datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a date such as 2024-03-05 nor an age such as 7d.") from None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def print_report(report: "Report", limit: int) -> None:
    judged = sum(report.totals.values())
    say(f"{counted(judged, 'blog')} judged: " + ", ".join(f"{count:,} {name}" for name, count in report.totals.items()))
    for case in report.cases[:limit]:
        click.echo()
        _print_heading(case)
        for reason in [reason for reason in case.reasons if reason.weight >= 0][:4]:
            say(f"  {reason.signal}: {reason.detail}")
    if len(report.cases) > limit:
        warn(f"... and {len(report.cases) - limit:,} more; --limit shows them")
    worst_first = sorted(report.by_source.items(), key=lambda item: -item[1]["rejected"])
    sources = ((*counts.values(), source or "(no source)") for source, counts in worst_first[:limit])
    days = ((*counts.values(), day) for day, counts in list(report.by_day.items())[-DAYS_SHOWN:])
    if report.cases:
        for headings, rows in (
            (("blogs", "signal"), [(count, name) for name, count in report.by_signal.items()]),
            ((*report.totals, "source"), list(sources)),
            ((*report.totals, "day"), list(days)),
        ):
            if rows:
                click.echo()
                print_table(headings, rows, "")


def _print_heading(case: "Case") -> None:
    colour = {"accepted": "green", "suspect": "yellow", "rejected": "red"}[case.verdict]
    verdict = click.style(f"{case.verdict} {case.score:.2f}", fg=colour)
    click.echo(
        f"{verdict}  {click.style(one_line(shortened(case.title, 60)), bold=True)}  {one_line(case.feed)}  #{case.id}"
    )


def print_case(case: "Case", samples: Sequence["SamplePost"]) -> None:
    _print_heading(case)
    say(f"{counted(case.posts, 'post')} kept and {case.rejected_posts:,} rejected; judged {day_of(case.judged)}")
    click.echo()
    rows = ((f"{reason.weight:+.2f}", reason.signal, reason.detail) for reason in case.reasons)
    print_table(("weight", "signal", "evidence"), rows, "No signal speaks for or against it.")
    for post in samples:
        click.echo()
        click.secho(one_line(post.title or "(untitled)") + " (rejected)" * post.rejected, bold=True)
        say(f"  {'undated' if post.published is None else iso(post.published)}  {post.url}")
        say(f"  {post.excerpt}")


def print_group(group: Sequence["Case"], samples: Sequence["SamplePost"]) -> None:
    click.echo()
    print_case(group[0], samples[:3])
    if len(group) > 1:
        click.echo()
        say(f"It shares text or a domain with {counted(len(group) - 1, 'other doubtful blog')}:")
        for case in group[1 : GROUP_SHOWN + 1]:
            _print_heading(case)
    click.echo()


def print_alike(cases: Sequence["Case"]) -> None:
    if cases:
        say("These accepted blogs are like it:")
        for case in cases:
            _print_heading(case)
        say(f"To block them too: feedhunt spam block {' '.join(str(case.id) for case in cases)}")


def print_changes(changes: Sequence["Change"], *, dry_run: bool) -> None:
    rows = ((change.before, change.after, round(change.score, 2), change.feed) for change in changes)
    print_table(("was", "would be" if dry_run else "is now", "score", "feed"), rows, "No verdict changes.")


def print_csv(cases: Sequence["Case"]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(("feed", "title", "verdict", "score", "judged", "source", "signals", "evidence"))
    for case in cases:
        evidence = "; ".join(reason.detail for reason in case.reasons)
        row = (
            case.feed,
            case.title,
            case.verdict,
            case.score,
            iso(case.judged),
            case.source,
            " ".join(case.signals),
            evidence,
        )
        writer.writerow(map(for_spreadsheet, row))


def print_page(report: "Report", limit: int | None) -> None:
    from jinja2 import Environment, PackageLoader

    pages = Environment(loader=PackageLoader("feedhunt.cli"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.filters |= {"day": day_of, "plain": one_line}
    click.echo(
        pages.get_template("spam_report.html").render(report=report, cases=report.cases[:limit], now=time.time())
    )
