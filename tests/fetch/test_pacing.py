import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.errors import PostponedError
from feedhunt.fetch import rate_limits
from feedhunt.fetch.rate_limits import Limit
from feedhunt.store import hosts
from feedhunt.store.hosts import StoredHostState
from feedhunt.times import DAY, HOUR
from tests.support.web import Reply

HELLO, REFUSAL = Reply("hello"), Reply(status=429)


@pytest.fixture
def fetch(fetcher, app, web):
    """Each fetch is made as by another worker, or after a restart."""
    web.otherwise = HELLO
    return lambda url, **given: fetcher(proxy=web.url, hosts=StoredHostState(app.store), **given)(url)


@pytest.fixture
def move_clock(monkeypatch, place):
    if "database_url" in place:
        pytest.skip("PostgreSQL's clock cannot be moved")

    def move(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return move


def wait_for(fetch, url):
    with pytest.raises(PostponedError) as raised:
        fetch(url)
    return raised.value.until - time.time()


def gaps(log):
    return [later.at - earlier.at for earlier, later in pairwise(log)]


def test_a_few_refusals_pause_a_domain_and_no_other(fetch, web):
    for name in "abc":
        fetch(f"http://fine-{name}.platform.test/")
        web[f"http://{name}.platform.test/"] = REFUSAL
        assert 50 < wait_for(fetch, f"http://{name}.platform.test/") < 75
    web.log.clear()
    assert 50 < wait_for(fetch, "http://d.platform.test/") < 70
    fetch("http://d.elsewhere.test/")
    assert all("elsewhere" in seen.url for seen in web.log)


def test_one_blog_cannot_pause_its_neighbours(fetch, web, move_clock):
    web["http://a.platform.test/"] = Reply(status=429, headers={"Retry-After": "1"})
    for _ in range(5):
        wait_for(fetch, "http://a.platform.test/")
        assert fetch("http://b.platform.test/").body == b"hello"
        move_clock(5)


def test_a_few_blogs_cannot_close_a_domain_for_long(fetch, web):
    for name in "abc":
        web[f"http://{name}.platform.test/"] = Reply(status=429, headers={"Retry-After": str(9 * DAY)})
        assert wait_for(fetch, f"http://{name}.platform.test/") > 8 * DAY
    assert wait_for(fetch, "http://d.platform.test/") <= HOUR


def test_the_hosts_of_a_domain_are_paced_together(fetcher, web):
    web.otherwise, fetch = HELLO, fetcher(proxy=web.url, host_delay=0.4)
    started = time.monotonic()
    for name in "abcdef":
        fetch(f"http://{name}.platform.test/", obey_robots=False)
    assert time.monotonic() - started >= 0.5


def test_a_learnt_pace_outlives_the_clearing_out_and_then_fades(app):
    state, now = StoredHostState(app.store), time.time()
    state.change_limit("*.platform.test", lambda limit: limit.refused(now, 0, None))
    for days, spacing in ((0, 1.25), (2, 1.25 / 4), (11, 0)):
        with app.store.write() as connection:
            hosts.delete_expired(connection, now + days * DAY)
        assert state.limits("*.platform.test")[0].spacing_at(now + days * DAY) == pytest.approx(spacing)
    assert state.limits("*.platform.test") == [Limit()]


@given(st.integers(2, 100), st.sampled_from([1, 10, 60]), st.sampled_from([0, 30, 60, 200]), st.booleans())
def test_any_limit_is_learnt_from_few_refusals(most, window, ban, names_the_wait):
    """A simulated platform, asked 600 times as fast as the limit that we have learnt allows."""
    limit, now, times, banned_until, refusals = Limit(), DAY, [], 0, 0
    while len(times) < 600:
        now = max(now + max(limit.spacing_at(now), 0.01), limit.closed_until)
        if now >= banned_until and len(times) >= most and times[-most] > now - window:
            banned_until = max(now + ban, times[-most] + window)
        if now < banned_until:
            refusals += 1
            limit = limit.refused_by_a_host(now, 0, max(banned_until, now + 1) if names_the_wait else None)
        else:
            times.append(now)
            limit = limit.recovered()
    assert refusals <= 60 or window / most >= 0.9 * rate_limits.MAX_SPACING
    assert limit.spacing <= max(rate_limits.FIRST_SPACING, 2.1 * window / most)


@pytest.mark.parametrize("seconds", [HOUR, 365 * DAY])
def test_turns_pauses_and_robots_survive_a_clock_that_is_set_back(fetch, web, move_clock, seconds):
    web["http://busy.test/"] = Reply(status=503, headers={"Retry-After": "600"})
    move_clock(seconds)
    fetch("http://a.b.test/", host_delay=0.1)
    wait_for(fetch, "http://busy.test/")
    move_clock(-seconds)
    web["http://a.b.test/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 0.1", "text/plain")
    web.log.clear()
    fetch("http://a.b.test/", host_delay=0.1)
    assert [seen.url for seen in web.log] == ["http://a.b.test/robots.txt", "http://a.b.test/"]
    assert min(gaps(web.log)) >= 0.1
    assert 550 < wait_for(fetch, "http://busy.test/") <= 600
