"""The default model: log-odds of spam = BIAS + the sum of each signal's weight times its strength."""

# Never fitted. A sample's hosts and names tell where it was collected, not what spam is.
FIXED = {"hyphens": 1.0, "free_host": 0.3, "classic_trio": 12.0}

# The output of benchmarks/spam.py.
BIAS = -4.32
FITTED = {
    "burst": 0.25,
    "clockwork": 2.14,
    "high_output": 0.25,
    "ping_flood": 3.0,
    "stuffing": 5.22,
    "search_bait": 1.56,
    "compressible": 1.15,
    "lookalike_posts": 0.86,
    "lookalike_titles": 2.55,
    "uniform_length": 1.29,
    "affiliate_links": 2.31,
    "concentrated_links": 3.12,
    "few_sources": 2.59,
    "copied": 7.0,
    "network": 6.0,
    "unhurried": -3.66,
    "inlinks": -2.0,
    "listed": -1.0,
}

WEIGHTS = FIXED | FITTED
