"""The default model: log-odds of spam = BIAS + the sum of each signal's weight times its strength."""

from spamfilter.signals import SIGNALS

# The output of benchmarks/spam.py.
BIAS = -4.48
FITTED = {
    "burst": 0.25,
    "clockwork": 2.27,
    "high_output": 0.25,
    "unhurried": -3.76,
    "affiliate_links": 2.25,
    "concentrated_links": 3.07,
    "few_sources": 2.59,
    "stuffing": 4.91,
    "search_bait": 1.69,
    "compressible": 1.34,
    "lookalike_posts": 0.93,
    "lookalike_titles": 2.52,
    "uniform_length": 1.49,
    "uniform_titles": 1.26,
    "teasers": 1.24,
}

WEIGHTS = {name: FITTED.get(name, signal.prior) for name, signal in SIGNALS.items()}
