import socket

import pytest

from tests.support.blogs import post, publish
from tests.support.chats import DISCORD, SLACK, Discord, Slack, mail_server
from tests.support.web import certify

HOME = "http://orchard.test/"
HOSTS = (
    "hooks.slack.com",
    "slack.com",
    "discord.com",
    "api.telegram.org",
    "ntfy.sh",
    "matrix.test",
    "chat.test",
    "api.mailgun.net",
)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """The services' real names are in play. The test web answers for them, as the proxy, and no name resolves."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(f"{host} is not loopback")
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setattr(socket, "getfqdn", lambda name="": "feedhunt.test")


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return certify(tmp_path_factory.mktemp("authority"), *HOSTS)


@pytest.fixture
def app(open_app, web, certificate):
    web.tunnel_tls, authority = certificate
    return open_app(ca_bundle=authority, spam_filter=False)


@pytest.fixture
def arrive(app, web):
    """Adds posts, each given as its fields, to a blog that is being followed. Returns their addresses."""
    posts = [post(HOME, 0)]
    app.sources.add(publish(web, HOME, posts=posts), depth=0)
    app.crawl()

    def add(*new):
        posts.extend([post(HOME, len(posts) + number, "quince", **fields) for number, fields in enumerate(new)])
        publish(web, HOME, posts=posts)
        app.crawl(force=True)
        return [one["link"] for one in posts[-len(new) :]]

    return add


@pytest.fixture
def slack(web):
    web[SLACK] = chat = Slack()
    return chat


@pytest.fixture
def discord(web):
    web[DISCORD] = chat = Discord()
    return chat


@pytest.fixture
def mailbox():
    with mail_server() as box:
        yield box
