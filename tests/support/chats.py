"""Stand-ins for Slack, Discord and a mail server, which refuse what the real ones are documented to refuse.

Each also notes, in `effects`, what an accepted message would have done beyond showing its text.
"""

import asyncio
import json
import re
import threading
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from html import unescape

from aiosmtpd.smtp import SMTP

from tests.support.web import Reply

SLACK = "https://hooks.slack.com/services/T0SECRET/B0SECRET/slackSECRET123"
DISCORD = "https://discord.com/api/webhooks/1234567890/discordSECRET-123"


def as_json(value, status=200, **headers):
    return Reply(json.dumps(value), "application/json", status, headers)


class Chat:
    def __init__(self):
        self.texts, self.effects, self.refused, self.times = [], [], [], []

    def __call__(self, handler):
        now = time.monotonic()
        is_too_fast = sum(at > now - self.WINDOW for at in self.times) >= self.MOST_A_WINDOW
        reply = self.slow_down() if is_too_fast else self.take(json.loads(handler.body))
        (self.refused if reply.status >= 400 else self.times).append(reply.body if reply.status >= 400 else now)
        return reply


class Slack(Chat):
    """An incoming webhook: https://api.slack.com/docs/message-formatting"""

    WINDOW, MOST_A_WINDOW = 1, 1

    def slow_down(self):
        return Reply("rate_limited", status=429, headers={"Retry-After": 1})

    def take(self, payload):
        attachments = payload.get("attachments", [])
        if not (payload.get("text") or payload.get("blocks") or attachments):
            return Reply("no_text", status=400)
        if len(attachments) > 100:
            return Reply("too_many_attachments", status=400)
        parts = [payload.get("text"), *(one.get(name) for one in attachments for name in ("title", "text"))]
        text = "\n".join(filter(None, parts))
        words = re.sub(r"^https?://\S+$", "", text, flags=re.MULTILINE)
        self.effects += re.findall(r"<.*?>|@\w+|(?<!\w)[*_~`]\S.*?[*_~`]|^&gt;|:\w+:|\w+://\S+", words, re.MULTILINE)
        self.effects += ["preview"] * (payload.get("unfurl_links") is not False or payload["unfurl_media"])
        self.effects += ["cut"] * (len(text) > 4000)
        self.texts.append(unescape(text))
        return Reply("ok", "text/plain")


class Discord(Chat):
    """Execute Webhook: https://discord.com/developers/docs/resources/webhook"""

    WINDOW, MOST_A_WINDOW = 2, 5

    def slow_down(self):
        return as_json({"message": "You are being rate limited.", "retry_after": 1.5}, 429)

    def take(self, payload):
        text, flags = payload.get("content", ""), payload.get("flags", 0)
        if not (text.strip() or payload.get("embeds")):
            return as_json({"message": "Cannot send an empty message", "code": 50006}, 400)
        if len(text.encode("utf-16-le")) > 2 * 2000 or flags & ~(4 | 4096):
            return as_json({"message": "Invalid Form Body", "code": 50035}, 400)
        words = re.sub(r"^<https?://[^\s<>]+>\r?$|\\.", " ", text, flags=re.MULTILINE)
        self.effects += re.findall(r"[*_~`|<\[]|@\w+|^(?:[>#-]|\d+\.) |\w+://\S+", words, re.MULTILINE)
        self.effects += ["mentions allowed"] * any(payload.get("allowed_mentions", {"parse": "all"}).values())
        self.effects += ["preview"] * (not flags & 4)
        self.texts.append(re.sub(r"\\(.)", r"\1", text))
        return Reply(status=204)


class Mailbox:
    """`replies` holds the answer to a recipient who is not accepted."""

    def __init__(self):
        self.messages, self.recipients, self.replies = [], [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos += [address] * (address not in self.replies)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"

    def url(self, to="reader@example.org", user=""):
        return f"mailto://{user}127.0.0.1:{self.port}?from=feedhunt@example.org&to={to}"


@contextmanager
def mail_server():
    mailbox, loop = Mailbox(), asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(mailbox, hostname="mail.test", auth_require_tls=False), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    mailbox.port = server.sockets[0].getsockname()[1]
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield mailbox
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()
