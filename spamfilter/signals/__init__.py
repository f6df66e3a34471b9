"""The signals. Each is one function, named as the operator sees it.

To add one, write it, list it here, and give it a prior in benchmarks/spam.py and a weight in weights.py.
"""

from collections.abc import Mapping

from spamfilter.signals import classic, copies, links, standing, text, timing
from spamfilter.signals.base import Case, Finding, Signal

_ALL: Mapping[Signal, str] = {
    timing.burst: "most posts come in runs of five or more, under an hour apart",
    classic.hyphens: "hyphens in the domain or the blog's name",
    classic.free_host: "the blog is on a free host",
    classic.classic_trio: "burst posting, hyphens and a free host, all together",
    timing.clockwork: "posts come at fixed intervals",
    timing.high_output: "more text each day than a person writes",
    timing.ping_flood: "far more pings than posts",
    text.stuffing: "posts repeat a few keywords over and over",
    text.search_bait: "posts are written around the keywords of their titles",
    text.compressible: "posts compress well, because whole phrases repeat within them",
    text.lookalike_posts: "posts share much of their wording with each other",
    text.lookalike_titles: "titles are built from the same few words",
    text.uniform_length: "long posts are all about the same length",
    links.affiliate_links: "many posts carry links that pay a commission",
    links.concentrated_links: "post after post links to one other site, and to little else",
    links.few_sources: "much text that links to hardly any other site",
    copies.copied: "posts that other blogs published first",
    copies.network: "text shared with rejected blogs, or across many blogs",
    timing.unhurried: "in its favour: days or weeks pass between posts",
    standing.inlinks: "in its favour: accepted blogs link to it",
    standing.listed: "in its favour: the operator listed it",
}

SIGNALS: Mapping[str, str] = {signal.__name__: description for signal, description in _ALL.items()}


def examine(case: Case) -> dict[str, Finding]:
    """The signals that show in a case, by name."""
    return {signal.__name__: finding for signal in _ALL if (finding := signal(case)) and finding.strength > 0}
