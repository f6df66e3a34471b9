import random
import re
import time
from dataclasses import replace
from email.utils import formatdate

import numpy as np
import pytest

from feedhunt import FeedhuntError
from feedhunt.crawl import judging
from feedhunt.crawl.judging_by_vectors import update_verdicts
from feedhunt.store import evidence, retention
from feedhunt.store import feeds as stored_feeds
from feedhunt.store import posts as stored_posts
from feedhunt.times import DAY
from spamfilter import Policy
from spamfilter.content import default_model
from tests.crawl.helpers import crawl, statuses, total
from tests.support.blogs import START, link, ping_list, post, prose, publish, spam_posts
from tests.support.web import redirect

A, SPAM = "http://a.test/", "http://pills.spam.test/"


def crawl_spam(app, web, home=SPAM):
    feed = publish(web, home, posts=spam_posts(home))
    crawl(app, feed, depth=1)
    return feed


def test_spam_is_kept_out_of_the_index_and_its_links_are_not_followed(app, web):
    feed = crawl_spam(app, web)
    (case,) = app.spam.reports.report().cases
    assert (case.feed, case.verdict, case.rejected_posts, total(app, "pills")) == (feed, "rejected", 15, 0)
    assert all(reason.detail for reason in case.reasons)
    assert app.feeds.get(feed).next_poll > time.time() + 20 * DAY
    app.crawl(force=True)
    assert web.asked() == [feed]


def test_a_hijacked_blog_keeps_its_old_posts(app, web):
    honest = [post(A, n, "quince") for n in range(12)]
    crawl(app, publish(web, A, posts=honest))
    publish(web, A, posts=spam_posts(A, 12) + honest)
    app.crawl(force=True)
    assert (app.feeds.get(A).status, total(app, "quince"), total(app, "pills")) == ("rejected", 12, 0)


def test_allowing_restores_reads_afresh_and_can_be_undone(app, web):
    feed = crawl_spam(app, web)
    app.spam.decisions.decide("allow", feed)
    assert total(app, "pills") == 15
    publish(web, SPAM, posts=spam_posts(SPAM, 16))
    app.crawl()
    assert total(app, "pills") == 16
    app.spam.decisions.undo()
    assert total(app, "pills") == 0


def test_rejected_posts_expire_and_allowing_fetches_them_again(app, web):
    feed = crawl_spam(app, web)
    for days, kept in ((89, 15), (91, 0)):
        retention.tidy(app.settings, app.store, time.time() + days * DAY)
        assert app.spam.reports.why(feed)[0].rejected_posts == kept
    app.spam.decisions.decide("allow", feed)
    app.crawl()
    assert total(app, "pills") == 15


def test_blocking_hides_at_once_stops_fetching_and_yields_to_a_narrower_rule(app, web):
    one, two = publish(web, "http://one.net.test/", "quince"), publish(web, "http://two.net.test/", "quince")
    crawl(app, one, two)
    app.spam.decisions.decide("allow", two)
    app.spam.decisions.decide("block", "net.test", scope="domain")
    assert (total(app, "quince"), statuses(app)) == (1, {one: "blocked", two: "active"})
    assert {post.feed for post in app.posts.export()} == {two}
    web.log.clear()
    crawl(app, publish(web, A, link("http://three.net.test/")), depth=1, force=True)
    assert sorted(web.asked()) == [f"{A}feed.xml", two]
    app.spam.decisions.undo("net.test")
    assert total(app, "quince") == 2


def move(app, web, old, new):
    """The new feed names the old one's home, which makes it the same blog."""
    home = f"<link>{app.feeds.get(old).home}</link>"
    web[new] = replace(web.pages[new], body=re.sub("<link>.*?</link>", home, web.pages[new].body, count=1))
    web[old] = redirect(new)
    app.feeds.poll_now(old)
    app.crawl()
    assert statuses(app)[old] == "merged"


@pytest.mark.parametrize("target", ["http://c.test/feed.xml", "c.test", "*.c.test"])
def test_a_block_covers_the_feeds_that_a_blog_has_left(app, web, target):
    first, second, third = (publish(web, f"http://{name}.test/", f"quince {name}") for name in "abc")
    crawl(app, first)
    move(app, web, first, second)
    move(app, web, second, third)
    assert app.spam.decisions.decide("block", target).blogs == 1
    assert list(app.posts.export()) == []
    app.spam.decisions.undo(target)
    assert total(app, "quince") == 3


def test_moving_into_a_blocked_blog_is_blocked(app, web):
    old, new = publish(web, A, "quince"), publish(web, "http://b.test/")
    crawl(app, old, new)
    app.spam.decisions.decide("block", new)
    move(app, web, old, new)
    assert total(app, "quince") == 0
    app.spam.decisions.undo()
    assert total(app, "quince") == 1


def test_allowing_restores_the_posts_of_a_feed_that_was_left(app, web):
    old, new = crawl_spam(app, web), publish(web, A)
    move(app, web, old, new)
    app.spam.decisions.decide("allow", new)
    assert total(app, "pills") == 15
    app.spam.decisions.undo()
    assert total(app, "pills") == 0


def test_spam_gains_nothing_by_redirecting_to_an_allowed_blog(app, web):
    old, new = crawl_spam(app, web), publish(web, A)
    crawl(app, new)
    app.spam.decisions.decide("allow", new)
    move(app, web, old, new)
    assert total(app, "pills") == 0


def test_a_feed_that_comes_back_has_only_its_own_rules(app, web):
    old, new = crawl_spam(app, web), publish(web, A)
    move(app, web, old, new)
    app.spam.decisions.decide("allow", new)
    publish(web, SPAM, posts=spam_posts(SPAM))
    move(app, web, new, old)
    assert (statuses(app)[old], total(app, "pills")) == ("rejected", 0)


def test_a_domain_that_is_sold_and_redirected_to_spam_keeps_its_old_posts(app, web):
    crawl(app, old := publish(web, A, "quince"))
    web[old] = redirect(publish(web, SPAM, posts=spam_posts(SPAM)))
    app.crawl(force=True)
    assert (total(app, "quince"), total(app, "pills")) == (1, 0)


def test_a_blog_that_moves_and_dates_its_posts_anew_has_copied_nobody(app, web):
    posts = [post(A, n, "quince") for n in range(12)]
    crawl(app, old := publish(web, A, posts=posts))
    imported = [entry | {"pubDate": formatdate(time.time() - 1000)} for entry in posts]
    move(app, web, old, new := publish(web, "http://b.test/", posts=imported))
    case, _ = app.spam.reports.why(new)
    assert "copied" not in [reason.signal for reason in case.reasons]
    assert (case.verdict, total(app, "quince")) == ("accepted", 12)


def test_backdated_copies_count_against_those_who_came_later(app, web):
    posts = [post(A, n, "quince") for n in range(18)]
    crawl(app, publish(web, A, posts=posts))
    for n in range(3):
        home = f"http://copier{n}.test/"
        copies = [
            entry | {"link": f"{home}{i}", "guid": f"{home}{i}", "pubDate": formatdate(START - 9 * DAY - i * 98_765)}
            for i, entry in enumerate(posts[n::3])
        ]
        crawl(app, publish(web, home, posts=copies, title=f"Copier {n}"))
    app.spam.tuning.rescore()
    case, _ = app.spam.reports.why(A)
    assert (case.verdict, {"copied", "network"} & {reason.signal for reason in case.reasons}) == ("accepted", set())


def test_a_scraper_of_blogs_that_we_know_is_rejected(app, web):
    homes = [f"http://source{n}.test/" for n in range(3)]
    posts = {home: [post(home, n) for n in range(5)] for home in homes}
    crawl(app, *(publish(web, home, posts=posts[home], title=home) for home in homes))
    stolen = [
        entry | {"link": f"{SPAM}{n}", "guid": f"{SPAM}{n}", "pubDate": formatdate(START + 99 * DAY + n**2 * 4321)}
        for n, entry in enumerate(entry for home in homes for entry in posts[home])
    ]
    crawl(app, publish(web, SPAM, posts=stolen))
    assert [(case.home, case.signals[0]) for case in app.spam.reports.report().cases] == [(SPAM, "copied")]


def test_one_feed_at_many_addresses_is_no_network(app, web):
    posts = [post(A, n, "quince") for n in range(12)]
    crawl(app, *(publish(web, f"http://mirror{n}.test/", posts=posts) for n in range(7)))
    assert app.spam.reports.report().cases == []


def test_a_block_list_is_one_decision(app, web, tmp_path):
    crawl(app, publish(web, A, "quince"))
    hosts = tmp_path / "hosts"
    hosts.write_text("\ufeff# ads\r\n127.0.0.1 localhost\r\n0.0.0.0 A.test b.test\r\n||c.test^\r\nnot a name\r\n")
    outcome, skipped = app.spam.decisions.block_list(hosts)
    assert (outcome.rules, len(skipped), total(app, "quince")) == (3, 1, 0)
    assert app.spam.decisions.undo("hosts").rules == 3
    assert total(app, "quince") == 1


def test_muting_hides_without_a_verdict(app, web):
    crawl(app, publish(web, A, "quince"))
    app.feeds.mute(A)
    assert (total(app, "quince"), app.spam.reports.report().cases) == (0, [])
    app.feeds.mute(A, False)
    assert total(app, "quince") == 1


def test_rescoring_applies_new_settings_to_what_is_stored(app, open_app, web):
    crawl_spam(open_app(spam_filter=False), web)
    crawl(app, publish(web, "http://my-own-garden-notes.test/", "quince"))
    assert [change.after for change in app.spam.tuning.rescore(dry_run=True)] == ["rejected"]
    assert total(app, "pills") == 15
    open_app(spam_reject_on="hyphens").spam.tuning.rescore()
    assert (total(app, "pills"), total(app, "quince")) == (0, 0)
    app.spam.tuning.rescore()
    assert (total(app, "pills"), total(app, "quince")) == (0, 1)


def test_the_queue_groups_a_network_and_drops_what_is_decided(app, web):
    feeds = [crawl_spam(app, web, home) for home in (SPAM, "http://more.spam.test/")]
    assert [{case.feed for case in group} for group in app.spam.reports.queue()] == [set(feeds)]
    app.spam.decisions.decide("block", *feeds)
    assert app.spam.reports.queue() == []


def test_a_network_stays_one_group_when_its_first_blog_is_blocked(app, web):
    text = [prose(n, 200) for n in range(15)]
    homes = [f"http://cheap-pills-{name}-online.test/" for name in ("one", "two", "three")]
    for home in homes:
        posts = [one | {"description": one["description"] + text[n]} for n, one in enumerate(spam_posts(home))]
        crawl(app, publish(web, home, posts=posts))
    ((*network,),) = app.spam.reports.queue()
    app.spam.decisions.decide("block", min(case.id for case in network))
    assert (len(network), list(map(len, app.spam.reports.queue()))) == (3, [2])


def test_decisions_can_refit_the_weights(app, web):
    feeds = [crawl_spam(app, web, home) for home in (SPAM, A)]
    app.spam.decisions.decide("allow", *feeds)
    policy, weights = Policy(), app.spam.tuning.refit()
    assert sum(weight - policy.weight(signal) for signal, weight in weights.items()) < 0


def signals_of(app, name):
    return {reason.signal: reason.weight for reason in app.spam.reports.why(name)[0].reasons}


def test_trust_comes_from_the_sources_and_doubt_from_linking_to_the_blocked(app, web):
    friend, farmed, farm = "http://friend.test/", "http://farmed.test/", [f"http://farm{n}.test/" for n in range(3)]
    for home in (friend, farmed):
        publish(web, home)
    web["http://pings.test/"] = ping_list(*({"url": publish(web, home, link(farmed))} for home in farm))
    crawl(app, publish(web, A, link(friend)), "http://pings.test/", depth=1)
    assert app.feeds.get(farmed).inlinks == 3
    assert ("inlinks" in signals_of(app, friend), "inlinks" in signals_of(app, farmed)) == (True, False)
    app.spam.decisions.decide("block", farmed)
    judging.count_inlinks(app.store)
    judging.judge_again(app.store, Policy())
    assert ("blocked_links" in signals_of(app, farm[0]), "blocked_links" in signals_of(app, A)) == (True, False)


PLAIN = (
    "we went to the on my and then it was a but I had of in that with so for at she he they not when as by me up you"
)


def shop(web, name):
    """A blog of doubtful form, in words that the default model has never met."""
    home, patter = f"http://{name}.test/", "zorblax quintessa vroomly plixiform gadzookery snarfle wumpus fizzgig"
    posts = [post(home, n, pubDate="", title=prose(f"{name}{n}", 2 + n % 7)) for n in range(10)]
    for n, entry in enumerate(posts):
        words = random.Random(f"{name}{n}").sample(patter.split() + PLAIN.split(), 36)
        entry["description"] = f"{' '.join(words)} {link('http://shop.test/')}"
    return publish(web, home, posts=posts, title=name)


def test_learning_is_previewed_binds_later_blogs_and_can_be_undone(app, web):
    one, two, three = (shop(web, name) for name in ("one", "two", "three"))
    crawl(app, one, two, three, *(publish(web, f"http://honest{n}.test/", count=8) for n in range(4)))
    before, tuning = statuses(app), app.spam.tuning
    app.spam.decisions.decide("block", one, two)
    assert [case.feed for case in app.spam.reports.most_like(one)] == [three]
    preview = tuning.learn(dry_run=True)
    assert ([(change.feed, change.after) for change in preview.changes], before[three]) == (
        [(three, "rejected")],
        "active",
    )
    assert (statuses(app)[three], tuning.has_learned()) == ("active", False)
    assert tuning.learn() == preview
    crawl(app, four := shop(web, "four"))
    assert (statuses(app)[three], statuses(app)[four]) == ("rejected", "rejected")
    assert {change.feed for change in tuning.unlearn()} == {three, four}
    with pytest.raises(FeedhuntError, match="nothing to undo"):
        tuning.unlearn()


def test_vectors_have_blogs_judged_again_rejected_ones_too(app, web):
    crawl_spam(app, web)
    crawl(app, feed := shop(web, "one"))
    direction, embedded = default_model().meaning[:-1], []

    def embed(rows):
        embedded.extend(rows)
        return [direction / np.linalg.norm(direction)] * len(rows)

    for _ in range(2):
        assert not update_verdicts(app.settings, app.store, embed)
    assert (len(embedded), statuses(app)[feed], "meaning" in signals_of(app, SPAM)) == (10, "rejected", True)
    assert total(app, "zorblax") == 0


def test_a_forgotten_post_leaves_the_sample(app, web):
    crawl(app, publish(web, A, "quince", count=3))
    with app.store.write() as connection:
        stored_posts.forget(connection, f"{A}posts/1")
        (feed,) = stored_feeds.of_site(connection, A)
        assert not evidence.sample(connection, feed.id)
        assert len(judging.stored_sample(connection, feed)) == 2


def test_a_rejected_blog_whose_posts_are_gone_keeps_its_verdict(app, web):
    feed = crawl_spam(app, web)
    with app.store.write() as connection:
        for n in range(15):
            stored_posts.forget(connection, f"{SPAM}pills/{n}")
    assert (app.spam.tuning.rescore(), statuses(app)[feed]) == ([], "rejected")
