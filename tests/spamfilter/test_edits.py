from dataclasses import replace

import pytest

from spamfilter import Blog, judge, take_sample
from tests.spamfilter.blogs import DAY, HOME, NOW, honest_posts, signals, stuffed_posts

POSTS = honest_posts(16, gap=12 * DAY)
PILLS = stuffed_posts("cheap viagra pills", 16)
LATER = NOW + DAY


def after_edits(before, edited):
    sample = take_sample(before).extended(take_sample([replace(p, arrived=LATER, live=True) for p in edited]))
    return Blog(HOME, "A blog", sample, inlinks=50, listed=True)


@pytest.mark.parametrize("count", [6, 16])
@pytest.mark.parametrize("fields", [("title", "text", "links"), ("text", "links")])
def test_posts_rewritten_as_spam_are_rejected_from_then_on(count, fields):
    pairs = zip(POSTS[:count], PILLS, strict=False)
    judged = after_edits(POSTS, [replace(p, **{name: getattr(spam, name) for name in fields}) for p, spam in pairs])
    verdict = judge(judged)
    assert (len(judged.sample), verdict.label, verdict.since) == (16, "rejected", LATER)


def test_a_footer_added_to_every_post_changes_no_time_of_arrival():
    sample = after_edits(POSTS, [replace(p, text=f"{p.text} Thanks for reading.") for p in POSTS]).sample
    assert [(trace.arrived, trace.length) for trace in sample.traces] == [(NOW, len(p.text) + 20) for p in POSTS]


def test_a_change_from_summaries_to_whole_posts_is_no_burst():
    summaries = [replace(p, text=other.text[:200]) for p, other in zip(POSTS, honest_posts(16, seed=3), strict=True)]
    judged = after_edits(summaries, POSTS)
    assert (judge(judged).label, "burst" in signals(judged), len(judged.sample)) == ("accepted", False, 16)


def test_posts_that_share_their_blog_s_address_do_not_replace_each_other():
    linkless = [replace(p, url=HOME, published=None) for p in POSTS]
    assert len(after_edits(linkless[:8], linkless[8:]).sample) == 16
