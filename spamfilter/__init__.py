"""Tells spam blogs from honest ones, and says why. Nothing here touches the network, a database or the clock.

`take_sample` measures a blog's posts, `judge` turns the sample into a verdict, and `refit` and `refit_content`
learn from an operator's decisions.
"""

from spamfilter.blog import Blog, Sighting
from spamfilter.content import ContentModel, PostVector
from spamfilter.fitting import refit
from spamfilter.hosts import FREE_HOSTS
from spamfilter.learning import refit_content
from spamfilter.policy import Policy
from spamfilter.sample import Sample, take_sample
from spamfilter.signals import SIGNALS
from spamfilter.trace import Post
from spamfilter.verdict import Label, Reason, Verdict, judge

__all__ = [
    "FREE_HOSTS",
    "SIGNALS",
    "Blog",
    "ContentModel",
    "Label",
    "Policy",
    "Post",
    "PostVector",
    "Reason",
    "Sample",
    "Sighting",
    "Verdict",
    "judge",
    "refit",
    "refit_content",
    "take_sample",
]
