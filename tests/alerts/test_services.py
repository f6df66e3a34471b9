import json
import logging
import re
import time
from html import escape
from urllib.parse import parse_qs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedhunt import FetchError, UsageError, load_settings
from feedhunt.alerts.apprise_services import Service
from feedhunt.alerts.markup import safe_url
from feedhunt.plain import json_line
from tests.alerts.conftest import HOME
from tests.support.blogs import post, prose, publish
from tests.support.chats import DISCORD, SLACK, Discord, as_json
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.support.web import Reply

MARKUP = (
    "@everyone @room <!channel> <@U024BE7LH> <@&42> *bold* _it_ ~no~ `code` ||spoil|| [a](https://evil.test) :tada:"
)
HOSTILE = {
    "title": escape(f"# {MARKUP} =?utf-8?q?x=0D=0ABcc:_evil@example.org?="),
    "description": escape(f"> quince <b>evil.com</b> {MARKUP}"),
    "link": f"{HOME}a>b/*c*/@everyone",
}
HOOK, TELEGRAM = "http://hook.test/in", "https://api.telegram.org/bot123456:SECRET/sendMessage"


def bodies(web, url):
    return [json.loads(seen.body) for seen in web.log if seen.url.startswith(url)]


@embedded_only
def test_slack_and_discord_take_any_text_and_do_nothing_with_it(app, arrive, slack, discord):
    app.alerts.save("quince", to=SLACK, name="Fruit")
    app.alerts.save("quince", to=f"{DISCORD}?format=markdown&parse=yes")
    _, link = arrive(HOSTILE, {"title": "*🍐* " * 700})
    assert app.alerts.deliver() == 4
    for chat in (slack, discord):
        assert (chat.effects, chat.refused, len(chat.texts)) == ([], [], 2)
        assert link in chat.texts[1]
    assert slack.texts[0].startswith("Fruit: 1 new post\n")
    assert MARKUP in discord.texts[0].replace("\u200b", "")


@embedded_only
def test_their_addresses_work_as_webhooks_too(app, arrive, slack, discord):
    saved = app.alerts.save("quince", SLACK)
    app.alerts.save("quince", DISCORD.replace("discord.com/api", "ptb.discordapp.com/api/v10") + "?wait=true")
    (link,) = arrive({})
    assert app.alerts.deliver() == 2
    assert link in slack.texts[0] and link in discord.texts[0]
    assert saved.webhook == "https://hooks.slack.com/…"


@embedded_only
def test_mail_is_plain_text_under_our_own_headers(app, arrive, mailbox):
    saved = app.alerts.save("quince", to=mailbox.url() + "&format=html", name="Früchte")
    arrive(HOSTILE)
    assert app.alerts.deliver() == 1
    (message,) = mailbox.messages
    assert message["Subject"].startswith("Früchte: # @everyone") and "\n" not in message["Subject"]
    assert (message.get_content_type(), mailbox.recipients) == ("text/plain", ["reader@example.org"])
    assert MARKUP in message.get_content()
    assert saved.to == "e-mail to reader@example.org"


@embedded_only
def test_telegram_ntfy_and_matrix(app, arrive, web):
    web.otherwise = as_json({"ok": True, "room_id": "!room:matrix.test", "user_id": "@bot:matrix.test"})
    matrix = "matrixs://SECRET@matrix.test/!room:matrix.test?mode=off&discovery=no&e2ee=no"
    for url in ("tgram://123456:SECRET/42?preview=yes", "ntfys://SECRET", matrix):
        app.alerts.save("quince", to=url)
    arrive(HOSTILE)
    assert app.alerts.deliver() == 3
    (telegram,), (ntfy,) = bodies(web, TELEGRAM), bodies(web, "https://ntfy.sh")
    (room,) = (json.loads(seen.body) for seen in web.log if "m.room.message" in seen.url)
    assert telegram["disable_web_page_preview"] and re.findall("<.*?>", telegram["text"]) == ["<b>", "</b>"]
    assert room["m.mentions"] == {} and "formatted_body" not in room
    for text in (telegram["text"], ntfy["message"], room["body"]):
        assert "*bold*" in text and not re.search(r"@\w|evil\.com|://evil", text)


@embedded_only
def test_markdown_and_html_services_get_our_link_and_no_other_markup(app, arrive, web):
    web.otherwise = as_json({"success": True})
    for url in ("rockets://SECRET/SECRET@chat.test", "mailgun://ann@example.org/SECRET/reader@example.org"):
        app.alerts.save("quince", to=url)
    arrive(HOSTILE)
    assert app.alerts.deliver() == 2
    (chat,), link = bodies(web, "https://chat.test"), f"{HOME}a%3Eb/%2Ac%2A/%40everyone"
    assert not re.search(r"[*`<\[|~]|@\w", chat["text"].removesuffix(f"[orchard.test]({link})"))
    (mail,) = (parse_qs(seen.body.decode())["html"][0] for seen in web.log if "mailgun" in seen.url)
    assert re.findall("<.*?>", mail) == ["<br>", "<br>", f'<a href="{link}">', "</a>"]


@embedded_only
def test_a_flood_goes_as_lists_that_fit(app, arrive, discord):
    app.alerts.save("quince", to=DISCORD)
    links = arrive(*({"title": prose(number, 20)} for number in range(20)))
    assert app.alerts.deliver() == 20
    assert sorted(re.findall("<(http.*?)>", "".join(discord.texts))) == sorted(links)
    assert discord.refused == [] and len(discord.texts) < 8


@settings(max_examples=30)
@given(st.text("@#<>*_~`|[]()\\!&:/.-\n \u2028🍐aeveryon1", max_size=60), st.integers(1, 40))
def test_no_text_has_an_effect_or_is_too_long(text, times):
    discord, text = Discord(), text * times
    posts = [{"title": text, "blog": text, "snippet": text, "url": f"{HOME}{text}"}] * 3
    message = Service(load_settings(data="unused"), DISCORD).compose(text, posts, "")
    payload = {"content": f"{message.title}\r\n{message.body}", "flags": 4, "allowed_mentions": {}}
    assert (discord.take(payload).status, discord.effects) == (204, [])


@pytest.mark.parametrize("url", ["https://a.test?/1", "http://[::1]:80/a_b?c=d&e#f", "https://bücher.test/@ann/%20"])
def test_an_ordinary_address_is_left_as_it_is(url):
    assert safe_url(url) == url


@embedded_only
def test_a_short_message_keeps_the_link(app):
    one = {"title": prose(1, 40), "blog": "Orchard", "snippet": prose(2), "url": f"{HOME}posts/1"}
    message = Service(app.settings, "clicksend://user:SECRET@+15555550100").compose("Fruit", [one, one], "")
    assert message.count == 1 and len(message.title + message.body) <= 160
    assert message.body.endswith(f"…\n{HOME}posts/1")


@pytest.mark.parametrize(
    ("address", "kind", "reply"),
    [
        (HOOK, "webhook", Reply(status=503, headers={"Retry-After": 600})),
        (SLACK, "to", Reply("rate_limited", status=429, headers={"Retry-After": 600})),
        (DISCORD, "to", as_json({"retry_after": 599.9}, 429)),
        ("tgram://123456:SECRET/42", "to", as_json({"parameters": {"retry_after": 600}}, 429)),
    ],
)
def test_retry_after_binds_every_alert_at_an_address(app, arrive, web, address, kind, reply):
    saved = [app.alerts.save(query, **{kind: address}) for query in ("quince", "quince -medlar")]
    arrive({})
    web.otherwise = reply
    app.alerts.deliver()
    app.alerts.retry()
    assert app.alerts.deliver() == 0
    with pytest.raises(FetchError, match="left alone for another 10 min"):
        app.alerts.test(saved[0].id)
    assert len(web.asked("POST")) == 1
    assert [round(one.next_try - time.time(), -2) for one in app.alerts.all()] == [600, 600]
    assert app.status().failing_alerts == []


def test_a_lasting_refusal_is_told_without_secrets_and_loses_nothing(app, arrive, web, mailbox, caplog):
    caplog.set_level(logging.DEBUG, "feedhunt")
    web[SLACK] = Reply(f"channel_is_archived {SLACK} slackSECRET123", status=410)
    app.alerts.save("quince", to=SLACK, name="Fruit")
    app.alerts.save("quince", to=mailbox.url(user="ann:mailSECRET@"))
    (link,) = arrive({})
    assert app.alerts.deliver() == 0
    chat, mail = app.status().failing_alerts
    assert (chat.state, chat.error, chat.waiting) == ("refused", "HTTP 410: channel_is_archived *** ***", 1)
    assert mail.error.startswith("SMTP 535") and mail.next_try > time.time() + 30
    assert "alert 1 is refused" in caplog.text
    assert "SECRET" not in caplog.text + json_line(app.status()) + repr(app.alerts.all())

    app.alerts.edit("fruit", to=mailbox.url())
    assert app.alerts.deliver() == 1
    assert link in mailbox.messages[0].get_content()
    assert app.alerts.get("Fruit").state == "ok"


def test_mail_outlives_a_busy_server_and_a_restart(app, open_app, arrive, mailbox):
    mailbox.replies["reader@example.org"] = "451 Try later"
    app.alerts.save("quince", to=mailbox.url())
    arrive({})
    assert app.alerts.deliver() == 0
    assert [(one.state, one.error) for one in app.alerts.all()] == [("retrying", "SMTP 451: Try later")]
    mailbox.replies.clear()
    restarted = open_app()
    restarted.alerts.retry()
    assert (restarted.alerts.deliver(), len(mailbox.messages)) == (1, 1)


@pytest.mark.parametrize("recipients", ["ann@example.org,gone@example.org", "ann@example.org&cc=gone@example.org"])
@embedded_only
def test_one_refused_recipient_brings_the_others_no_repeats(app, arrive, mailbox, recipients):
    mailbox.replies["gone@example.org"] = "550 No such user"
    app.alerts.save("quince", to=mailbox.url(recipients))
    arrive({})
    app.alerts.deliver()
    (saved,) = app.status().failing_alerts
    assert (saved.waiting, saved.error) == (0, "a recipient was refused: SMTP 550: No such user")
    assert mailbox.recipients == ["ann@example.org"]


@embedded_only
def test_a_redirect_is_no_delivery(app, web):
    web["http://hook.test/"], web[HOOK] = Reply(status=302, headers={"Location": HOOK}), Reply()
    with pytest.raises(FetchError, match="HTTP 302"):
        app.alerts.test(to="json://hook.test/")


def test_a_refused_post_holds_up_no_other_in_its_list(app, arrive, web):
    web[HOOK] = lambda handler: Reply(status=400 if b'posts/2"' in handler.body else 200)
    app.alerts.hasten_digest(app.alerts.save("quince", HOOK, digest="daily").id)
    arrive({}, {})
    eventually(app.alerts.deliver)
    assert [(one.sent, one.waiting, one.state) for one in app.alerts.all()] == [(1, 1, "refused")]


def test_private_blogs_reach_a_service_only_when_asked_for(app, web, mailbox):
    home = "http://members.test/"
    app.sources.add(publish(web, home, posts=[post(home, 0)]).replace("//", "//ann:hunter2@"), depth=0)
    app.crawl()
    app.alerts.save("quince", to=mailbox.url("all@example.org"))
    app.alerts.save("quince", to=mailbox.url("me@example.org"), private=True)
    publish(web, home, posts=[post(home, 0), post(home, 1, "quince")])
    app.crawl(force=True)
    app.alerts.deliver()
    assert mailbox.recipients == ["me@example.org"]
    assert "hunter2" not in mailbox.messages[0].get_content()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs one destination"),
        ({"to": SLACK, "webhook": HOOK}, "needs one destination"),
        ({"to": "SECRET@example.org"}, "mailtos://"),
        ({"to": "pigeon://SECRET"}, "no service"),
        ({"to": "tgram://SECRET"}, "tgram:// URL"),
        ({"to": "discord://SECRET"}, "Token"),
        ({"to": f"slack://T0/B0/SECRET?template={__file__}"}, "template"),
        ({"to": "ntfys://" + "SECRET" * 1000}, "longer than"),
        ({"webhook": "slack://T0/B0/SECRET"}, "--to"),
        ({"webhook": HOOK, "name": "42"}, "not a number"),
        ({"webhook": HOOK, "name": "a\nb"}, "one line"),
        ({"webhook": HOOK, "digest": "hourly"}, "daily, weekly"),
        ({"webhook": HOOK, "digest": "daily", "at": "25:00"}, "HH:MM"),
        ({"webhook": HOOK, "at": "9:00"}, "is for a daily"),
    ],
)
@embedded_only
def test_what_cannot_be_saved(app, caplog, options, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        app.alerts.save("quince", **options)
    assert "SECRET" not in f"{refusal.value} {caplog.text}"
    assert app.alerts.all() == []
