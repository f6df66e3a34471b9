"""Where an alert goes: a webhook that takes JSON, or one of Apprise's services."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from feedhunt.errors import UsageError
from feedhunt.settings import Settings
from feedhunt.urls import MAX_LENGTH, clean_url, origin_of

_SLACK_WEBHOOK = re.compile(r"https?://hooks\.slack(-gov)?\.com/services/(\w+/\w+/\w+)/?(?:\?|$)")
_DISCORD_WEBHOOK = re.compile(
    r"https?://(?:ptb\.|canary\.)?discord(?:app)?\.com/api/(?:v\d+/)?webhooks/(\d+/[\w-]+)(?:/slack|/github)?/?(?:\?|$)"
)
_EXAMPLES = (
    "such as a Slack or Discord webhook's address, ntfys://TOPIC, or a mailtos:// URL that names your mail server"
)


@dataclass(frozen=True)
class Destination:
    address: str  # Any part of it may be a password, so it is never shown, even in an error.
    service: str = ""  # what to call it, if Apprise delivers there

    def __repr__(self) -> str:
        return f"Destination({self.shown!r})"

    @property
    def apprise_url(self) -> str:
        """'' for a webhook that takes JSON. Slack's and Discord's refuse that, so Apprise speaks to them."""
        if found := _SLACK_WEBHOOK.match(self.address):
            return f"slack://{found[2]}/" + "?mode=gov-hook" * bool(found[1])
        if found := _DISCORD_WEBHOOK.match(self.address):
            thread = parse_qs(urlsplit(self.address).query).get("thread_id")
            return f"discord://{found[1]}/" + (f"?{urlencode({'thread': thread[0]})}" if thread else "")
        return self.address if self.service else ""

    def gets_private(self, is_asked_for: bool) -> bool:
        """Whether private blogs' posts go there. A webhook is the operator's own program, but others read a chat."""
        return is_asked_for or not self.apprise_url

    @property
    def shown(self) -> str:
        if self.service:
            return self.service
        origin = origin_of(self.address)
        return origin if self.address == f"{origin}/" else f"{origin}/…"


def destination_of(settings: Settings, webhook: str, to: str) -> Destination:
    """Checks the one that is given. `to` is Apprise's URL for a service, or any webhook's address."""
    webhook, to = webhook.strip(), to.strip()
    if bool(webhook) == bool(to):
        raise UsageError(f"an alert needs one destination: a webhook, or a service's URL, {_EXAMPLES}")
    if len(webhook or to) > MAX_LENGTH:
        raise UsageError(f"the destination is longer than {MAX_LENGTH:,} characters")
    is_http = (webhook or to).lower().startswith(("http://", "https://"))
    url = clean_url(webhook or to)
    if not url and (webhook or is_http):
        raise UsageError("the webhook is not an http(s) URL; for e-mail or a chat, give Apprise's URL with --to")
    if webhook:
        return Destination(url)
    if not to.isprintable() or "://" not in to:
        raise UsageError(f"the destination must be a service's URL, {_EXAMPLES}")
    from feedhunt.alerts import apprise_services

    if is_http and not (Destination(url).apprise_url or apprise_services.knows(settings, to)):
        return Destination(url)
    return Destination(to, apprise_services.describe(settings, Destination(url).apprise_url or to))
