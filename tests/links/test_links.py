"""Posts' links, from the crawl to search, the counts and the pages."""

import json
import random
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from email.utils import formatdate
from pathlib import Path

import pytest
from msgspec.structs import replace
from sqlalchemy import func, select, update

from feedhunt import Feedhunt
from feedhunt.errors import UsageError
from feedhunt.search import most_cited
from feedhunt.store import citations, feeds, link_tables, tables, tasks
from tests.support.blogs import link, page, post, publish, rss
from tests.support.cluster import embedded_only
from tests.support.web import Reply
from tests.web.site import served

ESSAYS, ANN, BOB, CAT = (f"http://{name}.test/" for name in ("essays", "ann", "bob", "cat"))
ESSAY, VIDEO = f"{ESSAYS}posts/1", "https://www.youtube.com/watch?v=dQw4w9WgXcQ"


def crawl(app, *sources):
    app.sources.add(*sources, depth=0)
    app.crawl()


def urls(app, query, **options):
    return [hit.url for hit in app.posts.search(query, **options).hits]


def counts(cited):
    return {link.url: link.citations for link in cited}


@pytest.fixture
def talk(app, web):
    """Three blogs answer an essay, each spelling it differently. Two cite a video; the essayist cites one of them."""
    now = {"pubDate": formatdate(time.time() - 3600)}
    said = {
        ESSAYS: [post(ESSAYS, 1, "Time " + link(f"{ANN}posts/1"), title="On time"), post(ESSAYS, 2, link(ESSAY))],
        ANN: [post(ANN, 1, "quince " + link(ESSAY) + link(VIDEO), **now), post(ANN, 2, link(f"{ESSAY}#again"))],
        BOB: [post(BOB, 1, "quince " + link("https://www.essays.test/posts/1/?utm_source=a"), **now)],
        CAT: [post(CAT, 1, link(f"{ESSAY}/") + link("https://youtu.be/dQw4w9WgXcQ") + link("http://x.test/a.png"))],
    }
    crawl(app, *(publish(web, home, posts=posts, title=home[7:-6]) for home, posts in said.items()))
    return {feed.title: feed.id for feed in app.feeds.all()}


def test_posts_are_found_and_counted_by_their_links(app, talk):
    linking = {f"{ESSAYS}posts/2", f"{ANN}posts/1", f"{ANN}posts/2", f"{BOB}posts/1", f"{CAT}posts/1"}
    assert set(urls(app, "link:essays.test/posts/1")) == linking
    assert set(urls(app, "link:essays.test")) == linking - {f"{ESSAYS}posts/2"}
    first, *others = app.posts.search(f"{ESSAY}/?utm_source=mail").hits
    assert (first.url, first.linked_by, {hit.url for hit in others}) == (ESSAY, 3, linking)
    assert app.posts.get(f"{ANN}posts/1").links == [ESSAY, VIDEO]
    assert [each.links for each in app.posts.export("link:youtube.com quince")] == [[ESSAY, VIDEO]]
    assert [hit.blog for hit in app.links.linking_to(ESSAY).posts][3:] == ["ann"]

    essay, video = app.links.most_cited(period="all")
    assert (essay.title, essay.post_id, essay.citations, video.citations) == ("On time", first.id, 3, 2)
    for narrow in ({}, {"query": "quince"}, {"after": "2d"}, {"period": "today"}):
        assert [(each.post_id, each.citations) for each in app.links.most_cited(**narrow)] == [(first.id, 2)]
    assert [each.citations for each in app.links.most_cited(before="2024")] == [2]
    near = app.links.neighbours(blog_of(app, talk["essays"]))
    assert [blog.posts for blog in near.linked_from] == [2, 1, 1]
    assert ({blog.title for blog in near.linked_from}, [blog.title for blog in near.links_to]) == (
        {"ann", "bob", "cat"},
        ["ann"],
    )


def test_an_alert_can_watch_for_links(app, web, talk):
    web["http://hook.test/"] = Reply()
    app.alerts.save("link:https://www.essays.test/posts/1/", "http://hook.test/")
    publish(web, BOB, posts=[post(BOB, 2, link(ESSAY)), post(BOB, 3, link(VIDEO))], title="bob")
    app.crawl(force=True)
    app.alerts.deliver()
    assert [json.loads(seen.body)["post"]["url"] for seen in web.log if seen.method == "POST"] == [f"{BOB}posts/2"]


def test_an_upgraded_store_has_its_links_and_reads_its_feeds_again(tmp_path):
    with closing(sqlite3.connect(tmp_path / "feedhunt.db")) as database:
        database.executescript((Path(__file__).parents[1] / "store/format-1.sql").read_text("utf-8"))
    with Feedhunt.open(tmp_path) as app:
        assert app.links.linking_to("hive.example").blogs > 0 < app.posts.search("link:hive.example").total
        with app.store.read() as connection:
            state = tasks.get(connection, blog_of(app, 2).task_id).poll_state
    assert (state.lacks_links, state.downloaded_at) == (True, 0)


def blog_of(app, key):
    with app.store.read() as connection:
        return feeds.get_many(connection, [key])[key]


def test_links_last_as_long_as_their_posts(app, web, talk):
    publish(web, BOB, posts=[post(BOB, 1, "quince " + link(VIDEO))], title="bob")
    app.crawl(force=True)
    assert [each.citations for each in app.links.most_cited(period="all")] == [3, 2]
    app.spam.decisions.decide("block", "cat.test")
    assert app.posts.get(ESSAY).linked_by == 1
    app.posts.forget(f"{ANN}posts/1")
    app.index.rebuild()
    assert app.links.most_cited(period="all") == []
    for home in (ESSAYS, ANN, BOB, CAT):
        app.feeds.remove(home)
    app.index.catch_up()
    with app.store.read() as connection:
        for table in (link_tables.post_links, link_tables.backlinks, link_tables.shared_links):
            assert connection.scalar(select(func.count()).select_from(table)) == 0


def test_one_owner_and_an_aggregators_copy_are_one_voice(app, web):
    original = post(ANN, 1, link(VIDEO) + link(f"{ANN}about"))
    homes = [f"http://{name}.farm.test/" for name in "ab"]
    farm = [publish(web, home, link("http://shop.test/a") + link("http://farm.test/b")) for home in homes]
    crawl(app, publish(web, ANN, posts=[original]), publish(web, "http://planet.test/", posts=[original]), *farm)
    assert [app.links.linking_to(url).blogs for url in (VIDEO, "shop.test/a", "farm.test/b", f"{ANN}about")] == [
        1,
        1,
        0,
        0,
    ]
    assert app.links.most_cited(period="all") == []


@embedded_only
def test_two_blogs_that_an_aggregator_carries_can_answer_each_other(app, web):
    crawl(app, publish(web, "http://planet.test/", posts=[post(ESSAYS, 1), post(ANN, 1, link(ESSAY))]))
    essay = app.posts.get(ESSAY)
    assert (essay.linked_by, [hit.url for hit in app.links.responses_to(essay)]) == (1, [f"{ANN}posts/1"])


def test_the_most_cited_agree_with_a_plain_count(open_app, web, monkeypatch):
    app = open_app(spam_filter=False)
    monkeypatch.setattr(citations, "POPULAR", 2)
    app.index.catch_up()
    chance, said = random.Random(1), []
    for name in "abcdefgh":
        home = f"http://{name}.test/"
        cites = {n: {f"http://page.test/{int(12 ** chance.random())}" for _ in range(3)} for n in range(6)}
        said += [(home, n, url) for n, some in cites.items() for url in some]
        dated = {n: formatdate(1_700_000_000 + n * 86_400) for n in cites}
        posts = [post(home, n, "quince " * (n % 2) + "".join(map(link, cites[n])), pubDate=dated[n]) for n in cites]
        app.sources.add(publish(web, home, posts=posts), depth=0)
        if name in "dh":
            app.crawl()
    for scanned, query, days in [
        (99, "", range(6)),
        (3, "", range(2, 4)),
        (99, "quince", (1, 3)),
        (3, "", range(6)),
        (3, "quince", (1, 3, 5)),
    ]:
        monkeypatch.setattr(most_cited, "MOST_POSTS_SCANNED", scanned)
        blogs = defaultdict(set)
        for home, day, url in said:
            blogs[url] |= {home} if day in days else set()
        period = {"after": 1_700_000_000 + min(days) * 86_400, "before": 1_700_000_001 + max(days) * 86_400}
        found = counts(app.links.most_cited(query, limit=4, **period))
        assert found == {url: len(blogs[url]) for url in found}
        assert list(found.values()) == sorted(map(len, blogs.values()), reverse=True)[:4]
    monkeypatch.setattr(most_cited, "MOST_CITATIONS_MATCHED", 1)
    assert {link.is_sampled for link in app.links.most_cited("quince")} == {True}


@embedded_only
def test_a_link_blog_cites_the_article_that_its_post_leads_to(app, web):
    items = [{"id": "1", "url": f"{BOB}1", "external_url": ESSAY, "content_text": "Read this."}]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "bob", "home_page_url": BOB, "items": items}
    web[f"{BOB}feed.json"] = Reply(json.dumps(feed), "application/feed+json")
    crawl(app, publish(web, ESSAYS), publish(web, ANN, posts=[post(ANN, 1, link=ESSAY)]), f"{BOB}feed.json")
    essay = app.posts.get(ESSAY)
    assert (essay.linked_by, len(app.links.responses_to(essay))) == (2, 2)
    assert {hit.linked_by for hit in app.posts.search("link:essays.test").hits} == {1, 0}


@embedded_only
def test_a_fetched_article_brings_its_links(open_app, web):
    app = open_app(fetch_articles=True)
    web[f"{ANN}posts/1"] = page(f"<nav>{link(BOB)}</nav><article><p>{'A long story. ' * 30}{link(VIDEO)}</article>")
    crawl(app, publish(web, ANN, posts=[post(ANN, 1, description="A long story…")]))
    assert app.posts.get(f"{ANN}posts/1").links == [VIDEO]


@embedded_only
def test_old_posts_gain_their_links_without_being_edited(app, web):
    crawl(app, publish(web, ANN, link(VIDEO), headers={"ETag": '"1"'}))
    with app.store.write() as connection:
        connection.execute(update(tables.posts).values(links="", text="As an earlier release read it."))
        task = tasks.get(connection, blog_of(app, 1).task_id)
        tasks.change(connection, task, memo=replace(task.poll_state, lacks_links=True, downloaded_at=0))
    app.index.rebuild()
    assert urls(app, "link:youtube.com") == []
    summary = app.crawl(force=True)
    assert urls(app, "link:youtube.com earlier") == [f"{ANN}posts/1"]
    assert not summary.counts["posts edited"] + summary.counts["posts added"]
    with app.store.read() as connection:
        assert connection.scalar(select(func.max(tables.posts.c.edited))) is None
        assert not tasks.get(connection, task.id).poll_state.lacks_links


@embedded_only
@pytest.mark.parametrize(
    "wrong",
    [{"after": "soon"}, {"after": "2025", "before": "2024"}, {"period": "age"}, {"limit": -1}, {"query": "is:x"}],
)
def test_a_bad_request_for_the_most_cited_is_refused(app, wrong):
    with pytest.raises(UsageError):
        app.links.most_cited(**wrong)


def test_the_pages_show_the_conversation_and_nothing_private(open_app, app, talk):
    key = app.posts.get(ESSAY).id
    with served(open_app(port=0, public_url="http://search.test/")) as site:
        answers = site.page("/?q=time").select_one(".hits .linked")
        assert answers.text == "3 blogs link here"
        shown = site.page(answers["href"])
        assert [mark.text for mark in shown.select("blockquote mark")] == ["Time"]
        assert {a.text for a in shown.select("#responses .blog")} == {"ann", "bob", "cat"}
        assert shown.select_one("#cites a")["href"] == f"/post/{app.posts.get(f'{ANN}posts/1').id}"
        assert site.page(site.page("/cited?period=all").select(".cited .count")[1]["href"]).select(".hits > li")[1:]
        assert site.page("/cited?after=soon", 400).select_one("[name=after]")["value"] == "soon"
        assert len(site.page(f"/blog/{talk['essays']}").select(".neighbours a")) == 3
        assert site.get("/search.atom", params={"q": f"link:{VIDEO}"}).text.count("<entry") == 2

        app.feeds.make_private(talk["ann"])
        assert site.get(f"/api/posts/{key}").json()["linked_by"] == 2
        assert [link["citations"] for link in site.get("/api/cited?period=all").json()] == [2]
        assert site.get("/api/cited").json() == site.get("/api/cited?q=quince").json() == []
        assert site.get("/api/backlinks", params={"url": VIDEO}).json()["blogs"] == 1
        for path in (f"/post/{key}", f"/blog/{talk['essays']}", "/cited?period=all", f"/?q={VIDEO}"):
            assert not site.page(path).select(f'a[href="/blog/{talk["ann"]}"], #cites a[href^="/post/"]')
        assert site.as_admin().get(f"/api/posts/{key}").json()["linked_by"] == 3


@embedded_only
def test_visitors_see_no_link_that_holds_a_secret(open_app, app, web):
    secret = [
        "http://mail.test/leave?token=sesame", "http://mail.test/#access_token=sesame", f"{ANN}sesame/more",
        "http://go.test/?to=http%3A%2F%2Fann.test%2Fsesame%2Ffeed", f"{ANN}leave/aB3dE5fG7hI9jK1lM3nO5pQ7",
    ]  # fmt: skip
    shown = [VIDEO, f"{ANN}about", "http://news.test/?sid=12", "http://ann:sesame@files.test/"]
    web[f"{ANN}sesame/feed"] = rss(ANN, [post(ANN, 1, "".join(map(link, secret + shown)))])
    crawl(app, f"{ANN}sesame/feed")
    with served(open_app(port=0, public_url="http://search.test/")) as site:
        assert site.get("/api/posts/1").json()["links"] == [*shown[:3], "http://files.test/"]
        assert "sesame" not in site.page("/post/1").decode()
    assert app.posts.get(1).links[:5] == secret


@embedded_only
def test_the_commands(cli, talk):
    assert "On time\n" + "https://www.essays.test/posts/1/\n  2 blogs: " in cli("cited", "quince", "-medlar").stdout
    shown = cli("show", ESSAY).stdout
    assert f"Links\n  {ANN}posts/1\n\nLinked to by 3 other blogs\n" in shown
    assert [row["url"] for row in cli.rows("export", "posts", "link:youtube.com", "-quince")] == [f"{CAT}posts/1"]
