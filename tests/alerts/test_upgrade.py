import json
import sqlite3
from contextlib import closing
from pathlib import Path

from feedhunt import Feedhunt
from tests.support.chats import SLACK
from tests.support.web import Reply

HOOK = "http://hook.test/in"


def test_the_first_releases_alerts_deliver_what_was_waiting(tmp_path, web, slack, certificate):
    with closing(sqlite3.connect(tmp_path / "feedhunt.db")) as database, database:
        database.executescript((Path(__file__).parents[1] / "store/format-1.sql").read_text("utf-8"))
        posts = database.execute("SELECT id, url, title FROM posts WHERE state = 0 LIMIT 7").fetchall()
        for key, address in ((1, HOOK), (2, SLACK)):
            search = "INSERT INTO saved_searches VALUES (?, 'quince', 0, NULL, ?, 0, 9999, 0, 90, 'HTTP 400', 0, NULL)"
            database.execute(search, (key, address))
            for post, url, title in posts:
                body = {"id": f"{key}-{post}", "post": {"url": url, "title": title, "blog": "", "snippet": ""}}
                row = body["id"], key, post, json.dumps(body), post
                database.execute("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, 12)", row)
        stored = [body for (body,) in database.execute("SELECT body FROM deliveries WHERE search_id = 1")]

    web[HOOK], (web.tunnel_tls, authority) = Reply(), certificate
    with Feedhunt.open(tmp_path, proxy=web.url, ca_bundle=authority) as app:
        assert app.alerts.deliver() == 14
        assert [one.state for one in app.alerts.all()] == ["ok", "ok"]
    assert [seen.body.decode() for seen in web.log if seen.url == HOOK] == stored
    (text,) = slack.texts
    assert all(url in text for _, url, _ in posts)
