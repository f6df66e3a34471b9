"""Alerts from the command line, the pages and the API."""

from tests.support.chats import SLACK
from tests.support.cluster import embedded_only
from tests.support.web import Reply
from tests.web.site import served


@embedded_only
def test_the_commands(app, arrive, cli, mailbox):
    (saved,) = cli.rows(
        "alerts", "add", "quince", "--to", "-", "--name", "Fruit", "--digest", "weekly", stdin=mailbox.url()
    )
    assert (saved["name"], saved["next_digest"][-1]) == ("Fruit", "Z")
    (link,) = arrive({})
    cli("alerts", "deliver", "--digests")
    assert link in mailbox.messages[0].get_content()
    mailbox.replies["reader@example.org"] = "550 No such user"
    assert "SMTP 550: No such user" in cli("alerts", "test", "fruit", status=1).stderr


def test_the_page_and_the_api(app, open_app, arrive, web, mailbox):
    web[SLACK] = Reply("no_service", status=404)
    with served(open_app(port=0, ca_bundle=app.settings.ca_bundle)) as site:
        admin, program = site.as_admin(), site.as_program()
        answers = [
            admin.submit("/admin/alerts", q="after:banana", destination=SLACK),
            admin.submit("/admin/alerts", q="quince", destination=SLACK, name="<Fruit>", at="08:00"),
            admin.submit("/admin/alerts/1/test"),
        ]
        assert [answer.status_code for answer in answers] == [400, 200, 400]
        assert program.post("/api/alerts/1/test").json()["error"].endswith("HTTP 404: no_service")
        arrive({})
        app.alerts.deliver()
        for path in ("/admin", "/admin/alerts"):
            assert "<Fruit>" in admin.page(path).text and "HTTP 404: no_service" in admin.page(path).text
        assert "feedhunt_failing_alerts 1" in program.get("/metrics").text
        answers += [admin.get(path) for path in ("/admin", "/api/alerts", "/api/status")]
        assert not any("SECRET" in answer.text for answer in answers)

        admin.submit("/admin/alerts/1", destination=mailbox.url(), name="Quinces")
        assert program.post("/api/alerts/1", json={"digest": "daily"}).json()["name"] == "Quinces"
        assert "accepted" in admin.submit("/admin/alerts/1/test").text
        assert app.alerts.deliver() == 1
        assert "A test from feedhunt" in mailbox.messages[0].get_content()
