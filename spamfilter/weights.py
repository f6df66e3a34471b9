"""The default model: log-odds of spam = BIAS + the sum of each signal's weight times its strength."""

# Never fitted. A sample's hosts and names tell where it was collected, not what spam is.
FIXED = {"hyphens": 1.0, "free_host": 0.3, "classic_trio": 12.0}

# The output of benchmarks/spam.py.
BIAS = -4.37
FITTED = {
    "burst": 0.25,
    "clockwork": 2.15,
    "high_output": 0.25,
    "ping_flood": 3.0,
    "stuffing": 4.9,
    "search_bait": 1.68,
    "compressible": 1.34,
    "lookalike_posts": 0.87,
    "lookalike_titles": 2.59,
    "uniform_length": 1.4,
    "affiliate_links": 2.23,
    "concentrated_links": 3.07,
    "few_sources": 2.5,
    "copied": 9.0,
    "network": 8.0,
    "unhurried": -3.77,
    "inlinks": -2.0,
    "listed": -1.0,
}

WEIGHTS = FIXED | FITTED
