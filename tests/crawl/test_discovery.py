from tests.crawl.helpers import crawl, statuses, total
from tests.support.blogs import link, page, post, prose, publish, rss, spam_posts
from tests.support.web import Reply

A, B, C = "http://a.test/", "http://b.test/", "http://c.test/"


def test_links_in_posts_lead_on_as_far_as_the_depth(app, web):
    feeds = [publish(web, A, link(f"{B}posts/9")), publish(web, B, link(C)), publish(web, C)]
    crawl(app, A, depth=1)
    assert list(statuses(app)) == feeds[:2]  # the dead link into B fell back on its home page
    found = app.feeds.get(B)
    assert (found.found_by, found.inlinks) == ("post, <link>", 1)
    crawl(app, A, depth=2)
    assert list(statuses(app)) == feeds


def test_a_seed_page_is_followed_with_the_least_requests(app, web):
    paths = ("http://v.test/x", "http://v.test/a.jpg", "http://h.test/x", "http://h.test/y", f"{web.url}/feed")
    web[A] = page("".join(map(link, paths)) + link(C, "nofollow"))
    web["http://v.test/x"] = Reply(bytes(9), "video/mp4")
    web["http://h.test/x"] = rss("http://h.test/", [post("http://h.test/", 1)], head_status=405)
    summary = crawl(app, A, depth=1)
    assert list(statuses(app)) == ["http://h.test/x"]
    assert sorted(web.asked("HEAD")) == ["http://h.test/x", "http://h.test/y", "http://v.test/x"]
    assert not [url for url in web.asked("GET") if url.startswith(("http://v.", C, web.url))]
    assert "allow_networks" in dict(summary.failures)[f"{web.url}/feed"]


def test_a_blogroll_leads_to_its_blogs(app, web):
    publish(web, A)
    web[A] = page(feed="/feed.xml", head='<link rel="blogroll" href="/roll">')
    web[f"{A}roll"] = Reply(f'<opml><body><outline xmlUrl="{publish(web, B)}"/></body></opml>', "text/x-opml")
    crawl(app, A, depth=1)
    assert app.feeds.get(B).found_by == "blogroll"


def test_a_blog_found_by_two_formats_keeps_the_fuller(app, web):
    web[f"{B}rss.xml"] = rss(B, [post(B, 1), post(B, 2)])
    web[f"{B}atom.xml"] = rss(B, [post(B, n, "quince " + prose(n, 200)) for n in (1, 2)])
    web[f"{B}rdf.xml"] = rss(B, [post(B, 1), post(B, 2)])
    for name in ("rss", "atom", "rdf"):
        web[f"{A}{name}"] = page(link(f"{B}{name}.xml"))
        crawl(app, f"{A}{name}", depth=1)
    assert [(feed.url, feed.posts) for feed in app.feeds.all()] == [(f"{B}atom.xml", 2)]
    assert total(app, "quince") == 2


def test_feeds_that_the_operator_names_are_all_kept(app, web):
    web[f"{A}rss"], web[f"{A}atom"] = (rss(A, [post(A, 1, "quince", guid=guid)]) for guid in ("1", "tag:a,1"))
    crawl(app, f"{A}rss", f"{A}atom")
    assert len(statuses(app)) == 2
    assert total(app, "quince") == 1


def test_a_feed_cannot_displace_or_overwrite_another_sites_posts(app, web):
    home, thief = "http://uni.test/~ann/", "http://uni.test/~eve/feed.xml"
    web[thief] = rss(home, [post(home, 1, "forged " + prose(1, 300))])
    web[f"{B}feed"] = rss(home, [post(home, 1, "smuggled")])
    web[A] = page(link(thief) + link(f"{B}feed"))
    crawl(app, A, depth=1)
    web[C] = page(link(home))
    own = publish(web, home, "genuine")
    crawl(app, C, depth=1)
    assert [(hit.feed, hit.via) for hit in app.posts.search("genuine").hits] == [(own, "")]
    assert [hit.via for hit in app.posts.search("smuggled").hits] == ["b.test"]


def test_blogs_in_the_folders_of_one_host_are_judged_apart(app, web):
    honest, spam = "http://shared.test/ann/", "http://shared.test/pills/"
    feeds = publish(web, honest), publish(web, spam, posts=spam_posts(spam))
    crawl(app, honest, spam)
    assert [statuses(app)[feed] for feed in feeds] == ["active", "rejected"]


def test_guesses_are_made_once_a_site(app, web):
    web[A] = web[f"{A}about.html"] = page()
    crawl(app, A)
    web.log.clear()
    crawl(app, f"{A}about.html")
    assert web.asked() == [f"{A}about.html"]


def test_noindex_and_nofollow(app, web):
    publish(web, B)
    publish(web, C, headers={"X-Robots-Tag": "feedhunt: noindex"})
    seo = publish(web, "http://seo.test/", headers={"X-Robots-Tag": "noindex, follow"})
    web[B] = page(link("http://far.test/"), feed="/feed.xml", head='<meta name="robots" content="noindex,nofollow">')
    web[A] = page(link(B) + link(C) + link("http://seo.test/"))
    crawl(app, A, depth=2)
    assert {post.feed for post in app.posts.export()} == {seo}
    assert "http://far.test/" not in web.asked()


def test_endless_urls_and_wildcard_subdomains_meet_the_site_limit(open_app, web):
    web.otherwise = lambda _: page("".join(link(f"http://n{len(web.log)}x{n}.trap.test/") for n in range(5)), feed="/f")
    crawl(open_app(site_pages=8), "http://trap.test/", depth=50)
    assert len({url for url in web.asked() if url.endswith(".test/")}) == 1 + 8


def test_the_page_limit_takes_likely_blogs_first_and_keeps_the_rest(app, web):
    feed = publish(web, B)
    web[A] = page(link("http://shop.test/item.html") + link(feed))
    summary = crawl(app, A, depth=1, max_pages=2)
    assert (list(statuses(app)), summary.waiting) == ([feed], 1)
    app.crawl()
    assert "http://shop.test/item.html" in web.asked()


def test_the_ceiling_on_feeds_holds_but_not_against_the_operator(open_app, web):
    app = open_app(max_feeds=2)
    web[A] = page("".join(link(publish(web, f"http://b{n}.test/")) for n in range(6)))
    assert "max_feeds" in crawl(app, A, depth=1).stopped_by
    assert len(statuses(app)) == 2
    crawl(app, publish(web, C))
    assert len(statuses(app)) == 3


def test_discovered_blogs_can_be_limited_by_language_domain_and_subject(open_app, web):
    app = open_app(languages="en", domains="ok.test", subject="quince")
    german = "Die Quitte quince ist reif, und wir kochen heute den ganzen Tag Gelee für unsere Nachbarn."
    wanted = publish(web, "http://a.ok.test/", "quince")
    publish(web, "http://b.ok.test/")
    publish(web, "http://c.ok.test/", posts=[{"title": "Gelee", "description": german}])
    publish(web, B, "quince")
    seed = publish(web, A, "".join(link(f"http://{host}.test/") for host in ("a.ok", "b.ok", "c.ok", "b")))
    crawl(app, seed, depth=1)
    assert {post.feed for post in app.posts.export()} == {seed, wanted}
    assert list(statuses(app).values()).count("off-subject") == 2
    assert B not in web.asked()


def test_held_blogs_wait_for_approval(open_app, web):
    app = open_app(hold_for_approval=True)
    held = publish(web, B, "quince")
    crawl(app, publish(web, A, link(B)), depth=1)
    assert (statuses(app)[held], total(app, "quince")) == ("held", 0)
    app.feeds.resume(B)
    app.crawl()
    assert total(app, "quince") == 1
