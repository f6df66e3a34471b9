"""Keeps text from the web from mentioning anyone, linking anywhere or formatting anything in a chat."""

import re
from urllib.parse import quote

from feedhunt.plain import one_line
from feedhunt.urls import without_credentials

ZERO_WIDTH_SPACE = "\u200b"

# Chats find these in plain text too, where nothing can escape them.
_TRIGGER = re.compile(
    r"""
      [@#](?=\S)                  # @everyone, <@U024BE7LH>, #general
    | <(?=\S)                     # <!channel>, <t:1618953630>, <users/all>
    | (?<!\w)[/!+](?=[^\W\d])     # a bot's /command or !command, Matrix's +group
    | :(?=//|[\w+-]+:)            # an address of any scheme, :emoji:
    | (?<=\w)[.。](?=[a-zA-Zа-я]{2})  # a bare domain
    | (?<=\d)\.(?=\d+\.\d+\.\d)   # an IP address
    """,
    re.VERBOSE,
)
_LOOK_ALIKES = str.maketrans("*_~`[]<>|\\", "∗＿∼ˋ［］＜＞∣∖")
_MARKUP = re.compile(r"[*~`\[\]<>|\\]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word marks nothing
_ENTITY = re.compile(r"&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(?=[-+#=:]|\d+[.)]\s)")
_DISCORD_MARKUP = re.compile(r"[*_~`\[\]<>|\\]")
_ORIGIN = re.compile(r"https?://(\[[0-9a-f:]+\]|[\w.-]+)", re.IGNORECASE)
_GROUP_MENTION = re.compile(r"@(?=(everyone|here|channel|group|all|room)\b|[^/]*@)", re.IGNORECASE)


def plain(text: str) -> str:
    return " ".join(one_line(text).split())


def for_mail_header(text: str) -> str:
    """A mail reader decodes `=?utf-8?q?...?=`, line breaks and all."""
    return plain(text).replace("=?", "= ?")


def without_triggers(text: str) -> str:
    """For a service that shows text as it is, but finds mentions and links in it. It looks the same afterwards."""
    return _TRIGGER.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", plain(text))


def for_discord(text: str) -> str:
    return _BLOCK_START.sub(ZERO_WIDTH_SPACE, _DISCORD_MARKUP.sub(r"\\\g<0>", without_triggers(text)))


def without_markup(text: str) -> str:
    """For any dialect of Markdown or HTML. Slack's and others have no escapes, so look-alikes stand in."""
    text = _MARKUP.sub(lambda found: found[0].translate(_LOOK_ALIKES), plain(text))
    text = _ENTITY.sub(f"&{ZERO_WIDTH_SPACE}", without_triggers(text)).replace("$$", f"${ZERO_WIDTH_SPACE}$")
    return _BLOCK_START.sub(ZERO_WIDTH_SPACE, text)


def safe_url(url: str) -> str:
    """The same address, with whatever could end a link or mention a group percent-encoded."""
    url = without_credentials(url)
    origin = found[0] if (found := _ORIGIN.match(url)) else ""
    return origin + _GROUP_MENTION.sub("%40", quote(url[len(origin) :], "%/:?#@&=+,;", errors="replace"))
