"""Tells spam blogs from honest ones, and says why. Nothing here touches the network, a database or the clock.

`take_sample` measures a blog's posts, `judge` turns the sample into a verdict, and `refit` learns from an
operator's decisions.
"""

from spamfilter.blog import Blog, Sighting
from spamfilter.fitting import refit
from spamfilter.hosts import FREE_HOSTS
from spamfilter.policy import Policy
from spamfilter.sample import Sample, take_sample
from spamfilter.signals import SIGNALS
from spamfilter.trace import Post
from spamfilter.verdict import Label, Reason, Verdict, judge

__all__ = [
    "FREE_HOSTS",
    "SIGNALS",
    "Blog",
    "Label",
    "Policy",
    "Post",
    "Reason",
    "Sample",
    "Sighting",
    "Verdict",
    "judge",
    "refit",
    "take_sample",
]
