"""Signals from how posts are written. None depends on their language or subject."""

from collections import Counter
from itertools import chain

from spamfilter.signals.base import FEWEST_TO_COMPARE, Case, Finding, signal
from spamfilter.signals.measures import median_or_zero, ramp, spread

# The ordinary share, and the damning one.
STUFFING_RANGE = 0.04, 0.20
BAIT_RANGE = 0.015, 0.06
_STUB_CHARACTERS = 80


@signal(prior=6.0)
def stuffing(case: Case) -> Finding | None:
    share = median_or_zero([post.stuffing for post in case.posts])
    if not (strength := ramp(share, *STUFFING_RANGE)):
        return None
    word = max(case.posts, key=lambda post: post.stuffing).stuffed_word
    detail = f"{share:.0%} of a typical post's keywords are repeats of a few, such as “{word}”; in most blogs, 1%"
    return Finding(strength * case.confidence, detail)


@signal(prior=1.5)
def search_bait(case: Case) -> Finding | None:
    share = median_or_zero([post.title_density for post in case.posts])
    detail = f"{share:.0%} of a typical post's text repeats the words of its title; in most blogs, under 1%"
    return Finding(ramp(share, *BAIT_RANGE) * case.confidence, detail)


@signal(prior=1.5)
def compressible(case: Case) -> Finding | None:
    share = median_or_zero([post.compressibility for post in case.posts])
    detail = f"{share:.0%} of a typical post's phrases are repeats; in most blogs, under 1%"
    return Finding(ramp(share, 0.08, 0.3) * case.confidence, detail)


@signal(prior=1.5)
def lookalike_posts(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    share = median_or_zero(case.likenesses)
    detail = f"{share:.0%} of a typical post's phrases recur in other posts; in most blogs, none"
    return Finding(ramp(share, 0.05, 0.5) * case.confidence, detail)


@signal(prior=1.5)
def lookalike_titles(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    # A regular column keeps one title. A template is filled in with a new keyword each time.
    titles = dict.fromkeys([post.title_words for post in case.posts])
    counts = Counter(chain.from_iterable(titles))
    if not counts:
        return None
    # The chance that a word of one title is also in another title, picked at random.
    overlap = sum([count * (count - 1) for count in counts.values()]) / counts.total() / (len(case.posts) + 2)
    [(word, count)] = counts.most_common(1)
    detail = f"titles share {overlap:.0%} of their words (“{word.decode()}” is in {count}); in most blogs, 1%"
    return Finding(ramp(overlap, 0.03, 0.2) * case.confidence * case.unnumbered, detail)


@signal(prior=2.0)
def uniform_length(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    # Teasers are cut to one length by the blog's software, so only whole posts count.
    if not (wholeness := ramp(case.usual_length, 600, 1200)):
        return None
    stray = spread([post.length for post in case.posts])
    detail = f"posts stray only about {stray:.0%} from {case.usual_length:,.0f} characters; in most blogs, 50%"
    return Finding((1 - ramp(stray, 0.15, 0.45)) * wholeness * case.confidence * case.unnumbered, detail)


@signal(prior=1.5)
def uniform_titles(case: Case) -> Finding | None:
    lengths = list({post.title_words: post.title_length for post in case.posts if post.title_length}.values())
    # A few titles are often alike by chance.
    if not (enough := ramp(len(lengths), 3, 10)):
        return None
    # Titles written for search engines fill the space that those show. Short ones are alike in length anyway.
    enough *= ramp(median_or_zero([len(post.title.encode()) for post in case.posts]), 20, 40)
    stray = spread(lengths)
    detail = f"{len(lengths)} titles stray only about {stray:.0%} from one length; in most blogs, 30%"
    return Finding((1 - ramp(stray, 0.08, 0.22)) * enough * case.unnumbered, detail)


@signal(prior=4.0)
def repeated_titles(case: Case) -> Finding | None:
    titles = Counter([post.title for post in case.posts if post.title])
    if len(case.posts) < FEWEST_TO_COMPARE or not (repeats := titles.total() - len(titles)):
        return None
    # A regular column keeps its title over new text.
    same_text = len(case.posts) - len({post.opening for post in case.posts})
    share = (repeats + min(repeats, same_text)) / 2 / len(case.posts)
    [(title, _)] = titles.most_common(1)
    detail = f"{repeats} of {len(case.posts)} posts repeat a title, such as “{title[:60]}”; in most blogs, none"
    return Finding(ramp(share, 0.45, 0.75) * case.confidence, detail)


@signal(prior=2.0)
def stub_posts(case: Case) -> Finding | None:
    """Posts of one line, which is the same each time. A feed of bare titles has no such line."""
    stubs = Counter([post.opening for post in case.posts if post.opening and post.length <= _STUB_CHARACTERS])
    if len(case.posts) < FEWEST_TO_COMPARE or not stubs:
        return None
    [(line, count)] = stubs.most_common(1)
    detail = f"{count} of {len(case.posts)} posts say only “{' '.join(line.split())}”; in most blogs, none"
    return Finding(ramp((count - 1) / len(case.posts), 0.3, 0.8) * case.confidence, detail)
