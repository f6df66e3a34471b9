"""`run` and `demo`."""

import signal
import threading
from typing import TYPE_CHECKING

import click

from feedhunt.cli.common import Command, open_app, say, warn

if TYPE_CHECKING:
    from feedhunt.api.app import Feedhunt


@click.command(cls=Command)
def run() -> None:
    """Run the service: poll the sources and feeds, discover more, and index.

    With no sources yet, it starts from the bundled starter pack. Ctrl-C or SIGTERM stops it.

    \b
    FEEDHUNT_CONTACT=me@example.org feedhunt run
    """
    import seeds

    app = open_app()
    if not app.settings.contact:
        warn("No contact is set, so site owners cannot reach you. Set FEEDHUNT_CONTACT to your e-mail address or URL.")
    serve_until_stopped(app, starter=seeds.STARTER)


@click.command(cls=Command)
def demo() -> None:
    """Run the service against a small invented web, offline, in a throwaway directory."""
    from feedhunt.cli.common import current_settings
    from feedhunt.demo import demo_app

    current_settings()
    with demo_app() as app:
        data = f'--data "{app.settings.data}"'
        say("This crawls an invented web on this machine. In another terminal, try:")
        for command in ("search garden", "search lang:de", "search has:audio", "spam report", "feeds", "status"):
            say(f"  feedhunt {data} {command}")
        serve_until_stopped(app)


def serve_until_stopped(app: "Feedhunt", starter: str = "") -> None:
    from feedhunt.crawl.service import running_service
    from feedhunt.logs import log_to_file

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with running_service(app.settings, app.store):
        log_to_file(app.settings.data)
        if starter and not app.sources.any():
            app.sources.add_pack(starter)
            say("There were no sources, so the starter pack was added.")
        say(f"feedhunt is running on {app.settings.data}. Ctrl-C stops it.")
        while not stop.wait(1):  # an endless wait would not see Ctrl-C on Windows
            pass
