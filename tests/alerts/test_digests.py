import json
import time
from datetime import datetime

import pytest

from feedhunt.alerts.digests import next_time
from feedhunt.times import DAY
from tests.support.web import Reply

HOOK = "http://hook.test/in"


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("digest", "now", "due"),
    [
        ("daily", "2026-03-27T07:59+01:00", "2026-03-27T08:00+01:00"),
        ("daily", "2026-03-28T08:00+01:00", "2026-03-29T08:00+02:00"),
        ("weekly", "2026-03-23T08:00+01:00", "2026-03-30T08:00+02:00"),
        ("weekly", "2026-03-22T23:00+01:00", "2026-03-23T08:00+01:00"),
    ],
)
def test_a_digest_keeps_to_the_wall_clock(berlin, digest, now, due):
    assert (
        next_time(digest, "08:00", datetime.fromisoformat(now).timestamp()) == datetime.fromisoformat(due).timestamp()
    )


def test_a_digest_waits_for_its_time_and_then_holds_all_that_is_still_shown(
    app, open_app, arrive, web, mailbox, monkeypatch
):
    web[HOOK] = Reply()
    daily = app.alerts.save("quince", to=mailbox.url(), name="Fruit", digest="daily", at="6:30")
    app.alerts.save("quince", HOOK, digest="weekly")
    forgotten, *links = arrive({}, {}, {})
    assert app.alerts.deliver() == 0
    assert (daily.at, [one.waiting for one in app.alerts.all()]) == ("06:30", [3, 3])
    app.posts.forget(forgotten)
    links += arrive({})

    now, restarted = time.time, open_app()
    monkeypatch.setattr(time, "time", lambda: now() + 8 * DAY)
    assert restarted.alerts.deliver() == 6
    (message,), (sent,) = mailbox.messages, [json.loads(seen.body) for seen in web.log if seen.url == HOOK]
    assert message["Subject"] == "Fruit: 3 new posts (daily digest)"
    assert [line for line in message.get_content().splitlines() if line.startswith("http")] == links
    assert (sent["digest"], [hit["url"] for hit in sent["posts"]]) == ("weekly", links)

    monkeypatch.setattr(time, "time", lambda: now() + 16 * DAY)
    assert (restarted.alerts.deliver(), len(mailbox.messages)) == (0, 1)


def test_ending_a_digest_sends_what_it_held(app, arrive, web):
    web[HOOK] = Reply()
    saved = app.alerts.save("quince", HOOK, digest="daily")
    arrive({})
    assert app.alerts.deliver() == 0
    assert app.alerts.edit(saved.id, digest="none").next_digest is None
    assert app.alerts.deliver() == 1
