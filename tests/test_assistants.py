import asyncio
import json
import sys
from email.utils import formatdate

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from feedhunt import UsageError
from feedhunt.assistants.server import mcp_server
from feedhunt.cli.mcp import mcp
from tests.support.blogs import post, prose, publish
from tests.support.cluster import embedded_only

ORCHARD, CIDER, PRESS, MEMBERS = (f"http://{name}.test/" for name in ("orchard", "cider", "press", "members"))
SHOW, LONG = "http://show.test/2024/quince-fair", f"{ORCHARD}posts/0"
TOOLS = ["search", "read_post", "similar", "blogs", "who_links", "stories"]


@pytest.fixture
def blogs(app, web):
    """Four blogs write about one fair. One is private, and one has a very long post."""
    for home in (ORCHARD, CIDER, PRESS, MEMBERS):
        text, title = f'The <a href="{SHOW}">quince fair</a> opens.', f"The quince fair at {home[7:-6]}"
        long = post(home, 0, f"{prose(1, 1500)} The medlar\U000e0041 is bletted. {prose(2, 1500)}")
        posts = [post(home, 1, text, title=title, pubDate=formatdate()), *[long] * (home == ORCHARD)]
        feed = publish(web, home, posts=posts, title=home[7:-6].title())
        app.sources.add(feed.replace("//", "//ann:hunter2@") if home == MEMBERS else feed, depth=0)
    app.crawl()


def answers(server, *calls):
    async def ask():
        async with Client(server) as client:
            return (await client.list_tools()).tools, *[await client.call_tool(*call) for call in calls]

    return asyncio.run(ask())


@embedded_only
def test_the_sdks_client_uses_every_tool_and_sees_nothing_private(blogs, cli):
    options = cli._popen_options(["mcp"])
    tools, *results = answers(
        StdioServerParameters(command=sys.executable, args=options["args"][1:], env=options["env"]),
        ("search", {"query": "bletted"}),
        ("read_post", {"post": LONG}),
        ("similar", {"text": "the quince fair opens"}),
        ("blogs", {"query": "quince"}),
        ("who_links", {"url": SHOW}),
        ("who_links", {"url": "show.test"}),
        ("stories", {}),
        ("search", {"query": "quince", "limit": 2}),
    )
    assert [tool.name for tool in tools if tool.annotations.read_only_hint] == TOOLS
    found, read, similar, blogs, to_page, to_domain, stories, paged = (one.structured_content for one in results)
    assert "The medlar is bletted." in found["hits"][0]["passage"] and 300 < len(found["hits"][0]["passage"]) < 720
    assert (read["next_offset"], read["blog"]) == (12_000, "Orchard") and len(read["text"]) <= 12_000 < read["length"]
    assert "quince fair" in similar["hits"][0]["title"]
    assert sorted(blog["title"] for blog in blogs["blogs"]) == ["Cider", "Orchard", "Press"]
    assert (to_page["total"], to_domain["total"], stories["stories"][0]["blogs"]) == (3, 3, 3)
    assert (paged["total"], paged["next_page"]) == (3, 2)
    assert "members" not in json.dumps([one.structured_content for one in results]).lower()


def test_private_blogs_need_asking_for_and_errors_name_their_cause(blogs, app):
    private = ("read_post", {"post": f"{MEMBERS}posts/1"})
    _, *refusals = answers(
        mcp_server(app), private, ("search", {"query": "after:banana"}), ("search", {"query": "a", "limit": 1000})
    )
    for refusal, cause in zip(refusals, ("no searchable post", "after:", "limit"), strict=True):
        assert refusal.is_error and cause in refusal.content[0].text
    _, allowed = answers(mcp_server(app, private=True), private)
    assert allowed.structured_content["links"] == [SHOW] and "hunter2" not in allowed.content[0].text


def test_without_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "feedhunt.assistants.server")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    with pytest.raises(UsageError, match=r"pip install -e '\.\[mcp\]'"):
        CliRunner().invoke(mcp, catch_exceptions=False)
