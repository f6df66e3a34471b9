"""How posts are written. None of this depends on their language or subject."""

from collections import Counter
from itertools import chain

from spamfilter.signals.base import FEWEST_TO_COMPARE, Case, Finding, signal
from spamfilter.signals.measures import median_or_zero, ramp, spread

# The ordinary share, and the damning one.
STUFFING_RANGE = 0.04, 0.20
BAIT_RANGE = 0.015, 0.06


@signal(prior=6.0)
def stuffing(case: Case) -> Finding | None:
    share = median_or_zero([post.stuffing for post in case.posts])
    if not (strength := ramp(share, *STUFFING_RANGE)):
        return None
    word = max(case.posts, key=lambda post: post.stuffing).stuffed_word
    detail = f"{share:.0%} of a typical post's keywords are repeats of a few, such as “{word}”"
    return Finding(strength * case.confidence, detail)


@signal(prior=1.5)
def search_bait(case: Case) -> Finding | None:
    share = median_or_zero([post.title_density for post in case.posts])
    detail = f"{share:.0%} of a typical post's text repeats the words of its title"
    return Finding(ramp(share, *BAIT_RANGE) * case.confidence, detail)


@signal(prior=1.5)
def compressible(case: Case) -> Finding | None:
    share = median_or_zero([post.compressibility for post in case.posts])
    return Finding(ramp(share, 0.08, 0.3) * case.confidence, f"{share:.0%} of a typical post's phrases are repeats")


@signal(prior=1.5)
def lookalike_posts(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    share = median_or_zero(case.likenesses)
    return Finding(
        ramp(share, 0.05, 0.5) * case.confidence, f"{share:.0%} of a typical post's phrases recur in other posts"
    )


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
    detail = f"titles share {overlap:.0%} of their words; “{word.decode()}” is in {count} of {len(titles)}"
    return Finding(ramp(overlap, 0.03, 0.2) * case.confidence * case.unnumbered, detail)


@signal(prior=2.0)
def uniform_length(case: Case) -> Finding | None:
    if len(case.posts) < FEWEST_TO_COMPARE:
        return None
    # Teasers are cut to one length by the blog's software, so only whole posts count.
    if not (wholeness := ramp(case.usual_length, 600, 1200)):
        return None
    stray = spread([post.length for post in case.posts])
    detail = f"posts stray only about {stray:.0%} from a length of {case.usual_length:,.0f} characters"
    return Finding((1 - ramp(stray, 0.15, 0.45)) * wholeness * case.confidence * case.unnumbered, detail)
