"""Signals from text that other blogs have too.

Anyone can copy a post and give it an earlier date, so a date counts only beside what we saw for ourselves. Mirrors
and planets repeat posts with their dates, and do not count at all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from spamfilter.blog import Sighting
from spamfilter.signals.base import Case, Finding, signal
from spamfilter.signals.measures import ramp
from spamfilter.signals.timing import HOUR
from spamfilter.trace import Trace

_SHARE_RANGE = 0.2, 0.7
# Writers repost their own work, so copying from one place alone is weaker evidence.
_SINGLE_SOURCE = 0.5
# Fewer other sites with the same text could be a blog's mirrors and the planets that carry it.
_CROWD = 4


@signal(prior=9.0)
def copied(case: Case) -> Finding | None:
    sources: Counter[str] = Counter()
    for post, copies in _earlier_copies(case):
        if earlier := [copy for copy in copies if (_lead(copy, post) or 0) > 0]:
            sources[min(earlier, key=lambda copy: (copy.published, copy.site)).site] += 1
    if not sources:
        return None
    strength = ramp(sources.total() / len(case.posts), *_SHARE_RANGE) * (1 if len(sources) > 1 else _SINGLE_SOURCE)
    detail = f"{sources.total()} of {len(case.posts)} posts appeared earlier on {_some(sources)}"
    return Finding(strength * case.confidence, detail)


@signal(prior=8.0)
def network(case: Case) -> Finding | None:
    members: Counter[str] = Counter()
    count = 0
    for post, copies in _earlier_copies(case):
        peers = [copy for copy in copies if not _may_have_copied(copy, post)]
        if len({peer.name or peer.site for peer in peers}) >= _CROWD or any(peer.rejected for peer in peers):
            members.update(peer.site for peer in peers)
            count += 1
    if not count:
        return None
    detail = f"{count} of {len(case.posts)} posts share their text with {_some(members)}"
    return Finding(ramp(count / len(case.posts), *_SHARE_RANGE) * case.confidence, detail)


def _earlier_copies(case: Case) -> Iterator[tuple[Trace, list[Sighting]]]:
    """Each post, with one sighting from each other blog that had most of its passages first."""
    if not case.blog.sightings:
        return
    sightings: defaultdict[int, dict[str, Sighting]] = defaultdict(dict)
    for sighting in case.blog.sightings:
        if sighting.site != case.blog.url:
            sightings[sighting.fingerprint][sighting.site] = sighting
    for post in case.posts:
        seen: set[str] = set()
        copies: dict[str, Sighting] = {}
        # One shared passage may be a quotation or a footer.
        for by_site in filter(None, map(sightings.get, post.fingerprints)):
            copies.update((site, sighting) for site, sighting in by_site.items() if site in seen)
            seen.update(by_site)
        if earlier := [copy for copy in copies.values() if _was_first(copy, post) and not _is_mirror(copy, post, case)]:
            yield post, earlier


def _was_first(copy: Sighting, post: Trace) -> bool:
    """Whether what we saw ourselves allows that the other blog had the text first."""
    if copy.seen is None:
        return not copy.found_later
    if copy.seen > post.arrived:
        return False
    # Against a blog that we knew first, only the post's own date can show that a newcomer had the text before it.
    return not copy.found_later or (copy.seen < (post.published or 0) and bool(_lead(copy, post)))


def _is_mirror(copy: Sighting, post: Trace, case: Case) -> bool:
    """Whether the other blog is this one's feed at another address."""
    return copy.name == case.blog.name and not _lead(copy, post)


def _may_have_copied(copy: Sighting, post: Trace) -> bool:
    """Whether the other blog came later, or is a known spammer that could have taken the date with the text."""
    lead = _lead(copy, post)
    return lead is not None and (lead < 0 or (lead == 0 and copy.rejected))


def _lead(copy: Sighting, post: Trace) -> int | None:
    """By how many seconds the other blog's date is earlier, if both are known."""
    if copy.published is None or post.published is None:
        return None
    lead = post.published - copy.published
    same_but_for_time_zone = abs(lead) <= 14 * HOUR and lead % (HOUR // 2) == 0
    return 0 if same_but_for_time_zone or abs(lead) < 60 else lead


def _some(sites: Counter[str]) -> str:
    named = ", ".join(site for site, _ in sites.most_common(2))
    return named if len(sites) <= 2 else f"{named} and {len(sites) - 2} more"
