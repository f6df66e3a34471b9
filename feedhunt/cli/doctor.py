"""`doctor`."""

import logging

import click

from feedhunt.admin.doctor import check_all
from feedhunt.admin.status import Status
from feedhunt.cli.common import Command, current_settings, json_option, open_app, print_json, say
from feedhunt.discovery.lists import address_from
from feedhunt.errors import UsageError
from feedhunt.store.database import Store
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
    for check in check_all(current_settings(), [address_from(url) for url in urls], _open_data):
        has_failed |= check.outcome == "failed"
        if as_json:
            print_json([check])
            continue
        say(f"{check.outcome:8} {check.name:13} {check.detail}")
        if check.advice:
            say(f"{'':22} {check.advice}")
    click.get_current_context().exit(int(has_failed))


def _open_data() -> tuple[Status, Store]:
    app = open_app()
    return app.status(), app.store
