"""Feeds that show only the start of each post, and so hide the length and links that give most spam away."""

from spamfilter.signals.base import Case, Finding, signal
from spamfilter.signals.measures import ramp, spread
from spamfilter.signals.text import lookalike_titles, search_bait, stuffing


@signal(prior=0.5)
def teasers(case: Case) -> Finding | None:
    """A teaser leaves most signals no room to show, so the repetition that it does show must count for more."""
    if not (share := _teaser_share(case)):
        return None
    findings = filter(None, map(case.finding, (stuffing, search_bait, lookalike_titles)))
    marks = sum(finding.strength for finding in findings)
    detail = f"keywords repeat even though posts show only about {case.usual_length:,.0f} characters"
    return Finding(ramp(marks, 0, 0.4) * share, detail)


@signal(prior=1.5)
def uniform_titles(case: Case) -> Finding | None:
    """Stands in for `uniform_length`: what writes posts to a measure writes their titles to one too."""
    if not (share := _teaser_share(case)):
        return None
    lengths = list({post.title_words: post.title_length for post in case.posts if post.title_length}.values())
    # A few titles are often alike by chance.
    if not (enough := ramp(len(lengths), 3, 10)):
        return None
    stray = spread(lengths)
    detail = f"{len(lengths)} titles stray only about {stray:.0%} from one length"
    return Finding((1 - ramp(stray, 0.1, 0.25)) * enough * share * case.unnumbered, detail)


def _teaser_share(case: Case) -> float:
    """From 0 to 1. A line or two is a note or a log's entry rather than a teaser, and a post with links hides none."""
    brevity = ramp(case.usual_length, 100, 200) * (1 - ramp(case.usual_length, 350, 600))
    return brevity and brevity * sum([not post.domains for post in case.posts]) / len(case.posts)
