"""`doctor`."""

import logging
from collections.abc import Iterator, Sequence

import click

from feedhunt.admin import doctor as checks
from feedhunt.admin.doctor import Check
from feedhunt.cli.common import Command, current_settings, json_option, open_app, print_json, say
from feedhunt.discovery.lists import address_from
from feedhunt.errors import FeedhuntError, UsageError
from feedhunt.urls import redact


@click.command(cls=Command)
@click.argument("urls", nargs=-1)
@json_option
def doctor(urls: tuple[str, ...], as_json: bool) -> None:
    """Check the set-up, and say what to do about each fault.

    The network is tried on three of your sources, or on the sites at URLS. The status is 1 if a check fails.

    \b
    feedhunt doctor
    feedhunt doctor https://example.org/
    """
    for url in urls:
        if not address_from(url):
            raise UsageError(f"{redact(url)!r} is not an http(s) URL")
    logging.getLogger("feedhunt.fetch").setLevel(logging.ERROR)  # the checks say the same
    has_failed = False
    for check in _all_checks([address_from(url) for url in urls]):
        has_failed |= check.outcome == "failed"
        if as_json:
            print_json([check])
            continue
        say(f"{check.outcome:8} {check.name:13} {check.detail}")
        if check.advice:
            say(f"{'':22} {check.advice}")
    click.get_current_context().exit(int(has_failed))


def _all_checks(sites: Sequence[str]) -> Iterator[Check]:
    settings, store = current_settings(), None
    yield from checks.check_versions(settings)
    yield checks.check_contact(settings)
    yield checks.check_disk(settings)
    try:
        app = open_app()
        yield from checks.check_crawl(app.status())
        store = app.store
    except (FeedhuntError, OSError) as error:
        advice = "Check the servers' addresses." if settings.is_cluster else "Check the folder, or restore a backup."
        yield Check("data", "failed", redact(str(error)), advice)
    yield from checks.check_network(settings, sites or checks.sites_to_probe(store))
