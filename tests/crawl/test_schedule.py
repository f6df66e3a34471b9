from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from feedhunt.crawl.schedule import SHORTEST, after_ping, next_poll, with_new_posts
from feedhunt.store.memos import Rhythm
from feedhunt.times import DAY, HOUR, MINUTE

NOW = 1_700_000_000


def every(gap, count=20):
    return [NOW - gap * n for n in range(1, count + 1)]


def wait(**rhythm):
    return next_poll(Rhythm(**{"window": 20} | rhythm), NOW, 0) - NOW


def test_quiet_feeds_are_polled_less():
    waits = [wait(times=every(gap)) for gap in (HOUR // 2, DAY, 7 * DAY, 90 * DAY)]
    assert HOUR == waits[0] < waits[1] < waits[2] < waits[3]


def test_a_busy_feed_is_polled_before_its_window_rolls_over_validators_or_not():
    assert wait(times=every(2 * MINUTE), has_validators=False) < 20 * 2 * MINUTE
    assert wait(times=every(DAY), has_validators=False) == DAY


def test_an_import_is_not_a_rush():
    assert wait(times=[NOW - 60] * 20) == HOUR


def test_undated_posts_are_spread_between_the_polls():
    assert with_new_posts([], [None, None], NOW - 100, NOW) == [NOW, NOW - 50]


def test_a_flood_of_pings_earns_hourly_polls_at_most():
    assert after_ping(1, NOW, NOW) == NOW
    assert after_ping(500, NOW, NOW) == NOW + HOUR


@given(
    st.lists(st.integers(0, NOW), max_size=40).map(lambda times: sorted(times, reverse=True)),
    st.integers(0, 100),
    st.integers(0, 3 * DAY),
    st.sets(st.integers(0, 23), max_size=23),
    st.sets(st.integers(0, 6), max_size=6),
    st.floats(0, 1),
)
def test_what_a_feed_asks_for_always_holds(times, window, rest, hours, days, chance):
    moment = next_poll(Rhythm(times, window, True, rest, hours, days), NOW, chance)
    date = datetime.fromtimestamp(moment, UTC)
    assert max(rest, SHORTEST) <= moment - NOW <= 12 * DAY
    assert date.hour not in hours
    assert date.weekday() not in days


def test_no_hint_lets_posts_roll_out_of_the_window():
    hourly = tuple(NOW - hours * HOUR for hours in range(1, 40))
    assert next_poll(Rhythm(hourly, 20, rest=10 * 365 * DAY), NOW, 0) - NOW <= 20 * HOUR
    assert next_poll(Rhythm(hourly, 5, skip_hours=frozenset(range(23))), NOW, 0) - NOW <= 5 * HOUR
