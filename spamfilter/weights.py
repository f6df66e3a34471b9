"""The default model: log-odds of spam = BIAS + the sum of each signal's weight times its strength."""

# Never fitted. A sample's hosts and names tell where it was collected, not what spam is.
FIXED = {"hyphens": 1.0, "free_host": 0.3, "classic_trio": 12.0}

# The output of benchmarks/spam.py.
BIAS = -4.5
FITTED = {
    "burst": 0.5,
    "clockwork": 1.0,
    "high_output": 1.5,
    "ping_flood": 2.0,
    "stuffing": 6.0,
    "compressible": 1.5,
    "lookalike_posts": 1.5,
    "lookalike_titles": 1.5,
    "uniform_length": 3.0,
    "affiliate_links": 3.0,
    "concentrated_links": 2.0,
    "few_sources": 2.0,
    "copied": 5.5,
    "network": 5.0,
    "inlinks": -2.0,
    "listed": -1.0,
}

WEIGHTS = FIXED | FITTED
