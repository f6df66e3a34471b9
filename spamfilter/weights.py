"""The default weights. benchmarks/spam.py writes this file."""

from spamfilter.signals import SIGNALS

BIAS = -4.07
FITTED = {
    "burst": 0.25,
    "clockwork": 1.64,
    "high_output": 0.25,
    "unhurried": -2.75,
    "wording": 5.19,
    "affiliate_links": 2.61,
    "concentrated_links": 3.26,
    "few_sources": 1.32,
    "stuffing": 5.14,
    "search_bait": 0.59,
    "compressible": 1.26,
    "lookalike_posts": 1.23,
    "lookalike_titles": 1.88,
    "uniform_length": 1.11,
    "uniform_titles": 1.63,
    "repeated_titles": 4.01,
    "stub_posts": 1.79,
    "teasers": 1.16,
    "meaning": 2.96,
    "one_subject": 0.8,
}

WEIGHTS = {name: FITTED.get(name, signal.prior) for name, signal in SIGNALS.items()}
