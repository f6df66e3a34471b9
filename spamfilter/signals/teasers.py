"""A signal for feeds that show only the start of each post, which hides the length and links that mark most spam."""

from spamfilter.signals.base import Case, Finding, signal
from spamfilter.signals.measures import ramp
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


def _teaser_share(case: Case) -> float:
    """From 0 to 1. A line or two is a note or a log's entry rather than a teaser, and a post with links hides none."""
    brevity = ramp(case.usual_length, 100, 200) * (1 - ramp(case.usual_length, 350, 600))
    return brevity and brevity * sum([not post.domains for post in case.posts]) / len(case.posts)
