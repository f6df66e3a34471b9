from dataclasses import replace

import pytest

from spamfilter import Sighting, judge, take_sample
from tests.spamfilter.blogs import DAY, HOUR, NOW, blog, honest_posts, signals

POSTS = honest_posts(gap=DAY // 2)
LAG = 2 * HOUR + 77


def seen_on(site, posts=POSTS, later_by=0, rejected=False, **known):
    marks = take_sample(posts).fingerprints
    return [Sighting(mark, f"https://{site}/", date + later_by, rejected, **known) for mark, date in marks.items()]


def thirds(**known):
    return [sighting for n in range(3) for sighting in seen_on(f"{n}.example", POSTS[n::3], -9 * DAY, **known)]


def test_a_scraper_that_we_knew_first_is_given_away_by_its_own_dates():
    assert judge(blog(POSTS, sightings=thirds(seen=NOW - 30 * DAY, found_later=True))).label == "rejected"


def test_a_scraper_is_rejected_and_its_sources_named():
    sightings = seen_on("ann.example", POSTS[:8], -LAG) + seen_on("bob.example", POSTS[8:], -LAG)
    copies = [replace(p, text=f"{p.text} Read more at the source.") for p in POSTS]
    verdict = judge(blog(copies, sightings=sightings))
    assert (verdict.label, verdict.reasons[0].signal) == ("rejected", "copied")
    assert "ann.example" in verdict.reasons[0].detail


def test_a_network_is_rejected():
    sightings = [sighting for n in range(4) for sighting in seen_on(f"clone{n}.example")]
    verdict = judge(blog(POSTS, sightings=sightings))
    assert (verdict.label, verdict.reasons[0].signal) == ("rejected", "network")


def test_undated_text_shared_with_a_rejected_blog_counts():
    sightings = [replace(sighting, published=None) for sighting in seen_on("spam.example", rejected=True)]
    assert "network" in signals(blog(POSTS, sightings=sightings))


@pytest.mark.parametrize(
    "sightings",
    [
        pytest.param(seen_on("mirror.example") + seen_on("planet.example"), id="mirrors"),
        pytest.param(seen_on("mirror.example", later_by=-9 * HOUR), id="a mirror in another time zone"),
        pytest.param(seen_on("thief.example", rejected=True), id="a scraper that keeps the dates"),
        pytest.param([s for n in range(9) for s in seen_on(f"{n}.example", POSTS, LAG, True)], id="many scrapers"),
        pytest.param([s for n in range(9) for s in seen_on(f"{n}.example", rejected=True)], id="many with the dates"),
        pytest.param(seen_on("ann.example", later_by=-LAG)[::3], id="one passage quoted in each post"),
        pytest.param(seen_on("ann.example", POSTS[:2], -LAG), id="two guest posts"),
        pytest.param(thirds(seen=NOW, found_later=True), id="backdated by blogs that came later"),
        pytest.param(thirds(seen=NOW + 1), id="backdated by blogs that we knew first"),
        pytest.param(thirds(found_later=True), id="backdated, and stored without the time"),
        pytest.param([s for n in range(9) for s in seen_on(f"{n}.example", name="A blog")], id="its own feed"),
        pytest.param([s for n in range(9) for s in seen_on(f"{n}.example", name="Planet")], id="one other feed"),
        pytest.param([s for n in range(9) for s in seen_on(f"{n}.example", found_later=True)], id="later clones"),
        pytest.param(seen_on("example.org", later_by=-LAG), id="the blog itself"),
    ],
)
def test_innocent_sharing_changes_nothing(sightings):
    assert judge(blog(POSTS, sightings=sightings)) == judge(blog(POSTS))
