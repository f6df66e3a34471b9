"""`run`, `serve`, `demo` and `login`."""

import logging
import os
import shlex
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedhunt.cli import common
from feedhunt.cli.common import Command, keep_flag, open_app, say, warn
from feedhunt.errors import FeedhuntError

if TYPE_CHECKING:
    from feedhunt.app import Feedhunt
    from feedhunt.settings import Settings

log = logging.getLogger(__name__)

NOT_FOR_THE_CRAWLER = {"name", "tagline", "about", "host", "rate_limit", "api_origins"}
CRAWLER_NICENESS = 10
LAST_JOBS_SECONDS = 2.0

host_option = click.option(
    "--host", metavar="ADDRESS", expose_value=False, callback=keep_flag, help="Listen here (default: 127.0.0.1)."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", expose_value=False, callback=keep_flag,
    help="Listen on this port (default: 8470; 0 for any free one).",
)  # fmt: skip


@click.command(cls=Command)
@host_option
@port_option
def run() -> None:
    """Run the service: crawl, index, send alerts, and serve the search site.

    A first run with no sources starts from the bundled starter pack, and prints a link to a page that leads through
    the set-up. Ctrl-C or SIGTERM stops it.

    \b
    FEEDHUNT_CONTACT=me@example.org feedhunt run
    """
    from feedhunt.admin.access import Access

    app = open_app()
    with _running(app, crawling=True) as address:
        _advise_login(app)
        is_first = app.sources.is_first_run()
        if not app.settings.contact:
            warn("No contact is set, so site owners cannot reach you. Use the settings page or FEEDHUNT_CONTACT.")
        if app.sources.start_off():
            say("There were no sources, so the starter pack was added.")
        if is_first:
            say(f"To set it up, open this within the hour: {Access(app.store).link(address)}&to=/admin/start")
        elif sys.stdout.isatty():  # Later runs keep it out of logs.
            say(f"To sign in, open this within the hour: {Access(app.store).link(address)}")


@click.command(cls=Command)
@host_option
@port_option
def serve() -> None:
    """Serve the search site, without crawling.

    \b
    feedhunt serve --host 0.0.0.0 --port 8080
    """
    app = open_app()
    with _running(app, crawling=False):
        _advise_login(app)


@click.command(cls=Command)
@port_option
def demo() -> None:
    """Run the service against a small invented web, offline, in a throwaway directory."""
    from feedhunt.admin.access import Access
    from feedhunt.demo import demo_app

    common.current_settings()
    with demo_app(common.flags().get("port", 0)) as app, _running(app, crawling=True) as address:
        access = Access(app.store)
        say(f"It crawls an invented web on this machine. To review its spam, sign in: {access.link(address)}")
        say("In another terminal, try:")
        for command in ("search garden", "search lang:de", "search has:audio", "spam report", "feeds", "status"):
            say(f"  {_command_for(app)} {command}")
        has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
        if has_screen and sys.stdout.isatty():
            click.launch(access.link(address))


@click.command(cls=Command)
@click.option("--secret", is_flag=True, help="Print the admin secret itself, for programs.")
@click.option("--reset", is_flag=True, help="First replace the secret, and sign every browser out.")
def login(secret: bool, reset: bool) -> None:
    """Print a link that signs a browser in as the admin. It works once, within an hour."""
    from feedhunt.admin.access import Access
    from feedhunt.web.addresses import address_of

    app = open_app()
    access, settings = Access(app.store), app.settings
    if reset:
        access.reset()
    address = settings.public_url or access.address() or address_of(settings.host, settings.port)
    say(access.secret() if secret else access.link(address))


@contextmanager
def _running(app: "Feedhunt", *, crawling: bool) -> Iterator[str]:
    """Starts everything, yields the site's address, and then waits for a signal to stop."""
    from feedhunt.web.process import WebProcess

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with WebProcess() as web, ExitStack() as stack:
        follow = _start_crawling(app, stack) if crawling else lambda: None
        stack.callback(web.tell_to_stop)  # so that the two wind down side by side
        address = web.start(app.settings)
        public = f", and for others at {app.settings.public_url}" if app.settings.public_url else ""
        say(f"feedhunt is running at {address}{public}")
        say(f"Its data is in {app.store.location}. Ctrl-C stops it.")
        yield address
        _wait(stop, web.is_alive, follow)
    # Python waits for a job that is still running, which may be stuck on a webhook. The store loses nothing by this.
    watchdog = threading.Timer(LAST_JOBS_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()


def _advise_login(app: "Feedhunt") -> None:
    from feedhunt.config import ENV_PREFIX

    # A cluster's addresses may hold passwords, so the variables are only named.
    needed = [name for name in (f"{ENV_PREFIX}DATABASE_URL", f"{ENV_PREFIX}SEARCH_URL") if os.environ.get(name)]
    condition = f", with the same {' and '.join(needed)}" if needed else ""
    say(f"For an admin's sign-in link{condition}: {_command_for(app)} login")


def _command_for(app: "Feedhunt") -> str:
    """What to type in another terminal, which may have neither our PATH nor our variables."""
    from feedhunt.config import default_data

    installed = shutil.which("feedhunt", path=Path(sys.executable).parent)
    words = [installed] if installed else [sys.executable, "-m", "feedhunt"]
    if app.settings.data != default_data():
        words += ["--data", str(app.settings.data)]
    return shlex.join(words)


def _start_crawling(app: "Feedhunt", stack: ExitStack) -> Callable[[], None]:
    """Returns a function to be called often, which has the crawler follow the clock and the saved settings."""
    from feedhunt.admin.configuration import Watcher, differing
    from feedhunt.logs import log_to_file

    if sys.platform != "win32":
        os.nice(CRAWLER_NICENESS)  # The web process has begun, and keeps its priority.
    watcher, service = Watcher(app.settings, app.store), stack.enter_context(ExitStack())
    follow_clock = service.enter_context(app.service())
    log_to_file(app.settings.data)

    def restart(settings: "Settings") -> None:
        nonlocal follow_clock
        changed = differing(settings, watcher.settings)
        log.info("settings changed: %s", ", ".join(sorted(changed)))
        if changed - NOT_FOR_THE_CRAWLER:
            service.close()
            try:
                follow_clock = service.enter_context(app.with_settings(settings).service())
            except FeedhuntError:
                follow_clock = service.enter_context(app.with_settings(watcher.settings).service())
                raise

    def follow() -> None:
        follow_clock()
        before = watcher.trouble
        watcher.follow(restart)
        if watcher.trouble not in ("", before):
            log.warning("the settings stay as they were: %s", watcher.trouble)

    return follow


def _wait(stop: threading.Event, is_serving: Callable[[], bool], follow: Callable[[], None]) -> None:
    while not stop.wait(0.5):  # an endless wait would not see Ctrl-C on Windows
        follow()
        if not is_serving() and not stop.wait(0.5):
            raise FeedhuntError("the web server ended unexpectedly")
