"""Sends matches to e-mail, chats and the rest of Apprise's services, within what each one takes."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.conversion import convert_between
from apprise.manager_plugins import NotificationManager
from apprise.plugins import url_to_dict
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email import NotifyEmail
from apprise.plugins.matrix import NotifyMatrix
from apprise.plugins.ntfy import NotifyNtfy
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram

from feedhunt.alerts import markup
from feedhunt.alerts.apprise_attempt import Attempt, watching
from feedhunt.alerts.messages import Message, Post, Style, compose
from feedhunt.errors import FetchError, UsageError
from feedhunt.settings import Settings
from feedhunt.urls import host_of

STATE_FOLDER = "apprise"  # where a Matrix sign-in and the like outlast a restart
SEND_SECONDS = 25
LONGEST_CHAT_MESSAGE = 4000  # Slack cuts a longer one, and nobody reads it anywhere
LONGEST_MAIL = 60_000  # Gmail clips at about 100 kB, which includes the encoding
POSTS_A_MAIL = 100
SUPPRESS_EMBEDS = 4
# The least seconds between two messages to one address, by each service's documented rate.
SPACING = {NotifySlack: 1.0, NotifyTelegram: 1.0, NotifyDiscord: 0.5}
# These options would undo the escaping, hide a failure, or retry without regard to Retry-After.
_IGNORED_OPTIONS = ("format", "emojis", "optional", "retry", "wait", "store")

_last_sent: dict[str, float] = {}


class Service:
    def __init__(self, settings: Settings, url: str) -> None:
        self._settings, self._url = settings, url
        self._plugin = _load(settings, url)

    def compose(self, name: str, posts: Sequence[Post], digest: str) -> Message:
        return compose(_style_of(self._plugin), name, posts, digest)

    def send(self, message: Message) -> FetchError | None:
        """Raises FetchError on failure. If only some recipients are refused for good, it returns that refusal."""
        plugin, reached = self._plugin, []
        mark_delivered = plugin.mark_delivered

        def note(key: Any, per_message: bool = False) -> None:
            reached.append(not per_message)
            mark_delivered(key, per_message)

        plugin.mark_delivered = note  # type: ignore[method-assign]
        time.sleep(max(_last_sent.get(self._url, 0) + SPACING.get(type(plugin), 0) - time.monotonic(), 0))
        with watching(Attempt(self._settings, self._url, partial(_amend, plugin))) as attempt:
            sent = Apprise(plugin).notify(
                message.body, message.title, body_format=_format_of(plugin), timeout=SEND_SECONDS
            )
            plugin.flush_store()
        _last_sent[self._url] = time.monotonic()
        if sent:
            return None
        error = attempt.failure()
        is_partial = any(reached) and len(plugin) > 1
        is_copy_refused = any("SMTP recipient" in record.getMessage() for record in attempt.logged)
        if error.lasting and (is_partial or is_copy_refused):  # Trying again would send the others copy after copy.
            return FetchError(f"a recipient was refused: {error}", lasting=True)
        raise error


def knows(settings: Settings, url: str) -> bool:
    with watching(Attempt(settings, url, _leave)):
        return bool(url_to_dict(url))


def describe(settings: Settings, url: str) -> str:
    """What to call a destination, which tells nothing secret. Raises UsageError if Apprise cannot use it."""
    plugin = _load(settings, url)
    if isinstance(plugin, NotifyEmail):
        if not plugin.targets:
            raise UsageError("the e-mail URL names no recipient; add ?to=ADDRESS")
        return f"e-mail to {', '.join(address for _, address in plugin.targets)}"
    return str(plugin.service_name)


def _load(settings: Settings, url: str) -> NotifyBase:
    scheme = url.partition("://")[0].lower()
    with watching(Attempt(settings, url, _leave)) as attempt:
        options = url_to_dict(url)
        if not options:
            if scheme not in NotificationManager():
                raise UsageError("Apprise has no service with that URL's scheme; https://appriseit.com lists them")
            raise UsageError(f"Apprise cannot read that {scheme}:// URL; https://appriseit.com gives each one's form")
        if options.get("template"):
            raise UsageError("a template cannot be used, as feedhunt could not keep posts' text from being formatted")
        options = {name: value for name, value in options.items() if name not in _IGNORED_OPTIONS}
        asset = AppriseAsset(storage_path=str(settings.data / STATE_FOLDER), image_path_mask=False)
        asset.app_id = asset.app_desc = "feedhunt"
        asset.app_url = asset.image_url_mask = asset.image_url_logo = ""
        if not (plugin := Apprise.instantiate(options | {"overflow": "truncate"}, asset)):
            raise UsageError(f"Apprise cannot use that {scheme}:// URL: {attempt.complaint()}")
    if isinstance(plugin, NotifyDiscord):
        plugin.parse, plugin.flags = False, (plugin.flags or 0) | SUPPRESS_EMBEDS
    elif isinstance(plugin, NotifyTelegram):
        plugin.preview = False
    elif isinstance(plugin, NotifyEmail):
        plugin.body_maxlen = LONGEST_MAIL
    return plugin


def _style_of(plugin: NotifyBase) -> Style:
    fits, written_in = partial(_fits, plugin), _format_of(plugin)
    mail = Style(fits, markup.plain, is_mail=True, most_posts=POSTS_A_MAIL, most_snippets=POSTS_A_MAIL)
    if isinstance(plugin, NotifyEmail):
        return mail
    if written_in == NotifyFormat.HTML:
        return replace(
            mail, escape=escape, link=lambda url: f'<a href="{escape(url)}">{escape(url)}</a>', line_break="<br>"
        )
    if written_in == NotifyFormat.MARKDOWN:
        return Style(fits, markup.without_markup, link=lambda url: f"[{host_of(url)}]({url})", line_break="  \n")
    if isinstance(plugin, NotifyDiscord):
        return Style(fits, markup.for_discord, link="<{}>".format)
    is_literal = isinstance(plugin, NotifyTelegram | NotifyNtfy) or (
        isinstance(plugin, NotifyMatrix) and plugin.mode == "off"  # and not a bridge's webhook
    )
    return Style(fits, markup.without_triggers if is_literal else markup.without_markup)


def _format_of(plugin: NotifyBase) -> NotifyFormat:
    """What we write in: text, or else the service's own format, as Apprise's conversions to those spoil links.

    Where the title joins an HTML body, as in Telegram, it is left to Apprise to escape both.
    """
    taken = plugin.resolve_format(NotifyFormat.TEXT)
    return NotifyFormat.TEXT if taken == NotifyFormat.HTML and plugin.title_maxlen <= 0 else taken


def _fits(plugin: NotifyBase, title: str, body: str) -> bool:
    """Measured once escaped, and in UTF-16 units or bytes, as the services count. The title may join the body."""
    text, taken = f"{title}\n\n{body}" if title else body, plugin.resolve_format(NotifyFormat.TEXT)
    if 0 < plugin.body_max_line_count <= text.count("\n"):
        return False
    text = plugin.dialect_convert(convert_between(_format_of(plugin), taken, text), taken)
    size = len(text.encode()) if plugin.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2
    longest = LONGEST_MAIL if _style_of(plugin).is_mail else LONGEST_CHAT_MESSAGE
    return size + plugin.body_reserved <= min(plugin.body_maxlen if plugin.body_maxlen > 0 else longest, longest)


def _amend(plugin: NotifyBase, payload: dict[str, Any]) -> None:
    """Set the services' own switches against previews and mentions, where Apprise has no option for them."""
    if isinstance(plugin, NotifySlack) and "attachments" in payload:
        payload |= {"unfurl_links": False, "unfurl_media": False}
        for attachment in payload["attachments"]:
            attachment["fallback"] = attachment.get("title") or "New posts"  # what a push notification shows
    elif isinstance(plugin, NotifyMatrix) and "msgtype" in payload:
        payload["m.mentions"] = {}  # Without it, any member's name in the text is a mention.


def _leave(payload: dict[str, Any]) -> None:
    """Amends nothing."""
