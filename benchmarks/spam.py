"""Fit the spam filter's weights, and cross-validate the fit beside the classic rules.

    python benchmarks/spam.py DATA [--misses]

It prints the figures, then BIAS and FITTED for spamfilter/weights.py.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spam_data import Example, as_blogs, read_examples

from spamfilter import FREE_HOSTS, SIGNALS, Blog, Policy, Sample, judge
from spamfilter.fitting import fit, strengths
from spamfilter.hosts import free_host_of, host_of

Row = Mapping[str, float]
Scores = NDArray[np.float64]

FIXED = {name: signal.prior for name, signal in SIGNALS.items() if signal.is_fixed}
# Where each fit starts. A signal that the sample never shows keeps its prior.
PRIORS = {"bias": -4.5} | {name: signal.prior for name, signal in SIGNALS.items() if not signal.is_fixed}
PULL = 1.0
TEASER_PULL = 8.0
SPAM_COUNTS_AS = 2  # examples, because the sample has so little of it
FOLDS, SHUFFLES = 10, 10
TEASER_LENGTHS = 160, 300, 500
FITTED_LENGTH = 300
POLICY = Policy()


def train(rows: Sequence[Row], teasers: Sequence[Row], is_spam: Sequence[bool], among: Sequence[int]) -> Row:
    """Fit to some of the blogs. Hosts and names are left out, so that they cannot bend the other weights.

    Nearly all of the sample's spam has whole posts, so the weight of `teasers` is fitted afterwards, to every blog cut
    short. Spam counts once there, and the pull is stronger: with less to go on, the filter should be slower to reject.
    """
    chosen = [i for i in among for _ in range(SPAM_COUNTS_AS if is_spam[i] else 1)]
    start = {name: prior for name, prior in PRIORS.items() if name != "teasers"}
    weights = fit([rows[i] for i in chosen], [is_spam[i] for i in chosen], [0.0] * len(chosen), start, PULL)
    cut = [teasers[i] for i in among]
    offsets = [log_odds(row, weights) for row in cut]
    return weights | fit(cut, [is_spam[i] for i in among], offsets, {"teasers": PRIORS["teasers"]}, TEASER_PULL)


def held_out_weights(examples: Sequence[Example], rows: Sequence[Row], teasers: Sequence[Row], seed: int) -> list[Row]:
    """For each blog, weights fitted without any blog of its operator."""
    operators = sorted({example.operator for example in examples})
    random.Random(seed).shuffle(operators)
    folds = [operators.index(example.operator) % FOLDS for example in examples]
    is_spam = [example.is_spam for example in examples]
    others = ([i for i, other in enumerate(folds) if other != fold] for fold in range(FOLDS))
    fits = [train(rows, teasers, is_spam, among) for among in others]
    return [fits[fold] for fold in folds]


def inputs(examples: Sequence[Example]) -> list[Row]:
    return [strengths(blog, POLICY) | {"bias": 1.0} for blog in as_blogs(examples)]


def log_odds(row: Row, weights: Row) -> float:
    return sum(strength * weights.get(name, 0) for name, strength in row.items())


def score(rows: Sequence[Row], weights: Sequence[Row], fixed: Row = FIXED) -> Scores:
    sums = [log_odds(row, {**fitted, **fixed}) for row, fitted in zip(rows, weights, strict=True)]
    return np.asarray(1 / (1 + np.exp(-np.array(sums))))


def classic_rules(example: Example) -> bool:
    """A hyphen in the host, a free host, or more than five posts dated on one day."""
    host = host_of(example.url)
    days = Counter(post.published // 86400 for post in example.posts if post.published is not None)
    return "-" in host or free_host_of(host, FREE_HOSTS) is not None or max(days.values(), default=0) > 5


def as_teasers(example: Example, length: int) -> Example:
    posts = [replace(post, text=post.text[:length], links=()) for post in example.posts]
    return replace(example, posts=posts)


def table_row(title: str, runs: Sequence[Scores], is_spam: NDArray[np.bool_]) -> str:
    scores = np.array(runs)
    spam, honest = scores[:, is_spam], scores[:, ~is_spam]
    rejected = scores >= POLICY.reject_at
    suspect = (scores >= POLICY.suspect_at) & ~rejected
    auc = (np.sign(spam[:, :, None] - honest[:, None, :]).mean() + 1) / 2
    cells = map(_tally, (rejected[:, is_spam], suspect[:, is_spam], rejected[:, ~is_spam], suspect[:, ~is_spam]))
    return f"| {title} | {' | '.join(cells)} | {auc:.3f} |"


def _tally(hits: NDArray[np.bool_]) -> str:
    counts = hits.sum(axis=1)
    spread = f", {counts.min()} to {counts.max()}" if counts.min() < counts.max() else ""
    return f"{counts.mean():.3g} ({hits.mean():.1%}{spread})"


def misses(examples: Sequence[Example], rows: Sequence[Row], scores: Scores) -> Iterator[str]:
    for i in np.argsort(-scores):
        if (scores[i] < POLICY.reject_at) if examples[i].is_spam else (scores[i] >= POLICY.suspect_at):
            signals = " ".join(f"{name}={value:.1f}" for name, value in rows[i].items() if name != "bias")
            yield f"{scores[i]:.2f} {examples[i].kind} {examples[i].url} {signals}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder; see spam_data.py")
    parser.add_argument("--misses", action="store_true", help="list the blogs that cross-validation gets wrong")
    arguments = parser.parse_args()

    examples = read_examples(arguments.data)
    labels = [example.is_spam for example in examples]
    rows = inputs(examples)
    teasers = {length: inputs([as_teasers(example, length) for example in examples]) for length in TEASER_LENGTHS}
    shuffles = [held_out_weights(examples, rows, teasers[FITTED_LENGTH], seed) for seed in range(SHUFFLES)]
    validated = [score(rows, weights) for weights in shuffles]
    methods = {
        "Classic rules, any one rejects": [np.array([classic_rules(example) for example in examples], dtype=float)],
        "Cross-validated": validated,
        "Cross-validated, hosts and names ignored": [score(rows, weights, fixed={}) for weights in shuffles],
        **{
            f"Cross-validated, teasers of {length} characters": [score(cut, weights) for weights in shuffles]
            for length, cut in teasers.items()
        },
        "Shipped weights, on their own training data": [np.array([judge(b).score for b in as_blogs(examples)])],
    }
    print(f"{sum(labels)} spam blogs and {labels.count(False)} honest ones\n")
    print("| Method | Spam rejected | Spam suspect | Honest rejected | Honest suspect | AUC |")
    print("|---|---|---|---|---|---|")
    for title, runs in methods.items():
        print(table_row(title, runs, np.array(labels)))
    if arguments.misses:
        print("", *misses(examples, rows, np.mean(validated, axis=0)), sep="\n")

    hosts = (arguments.data / "spam/hosts-honest.txt").read_text(encoding="utf-8").split()
    verdicts = Counter(judge(Blog(f"http://{host}/", host, Sample())).label for host in hosts)
    print(f"\n{len(hosts):,} honest hosts, judged on host and name alone: {dict(verdicts)}")

    fitted = train(rows, teasers[FITTED_LENGTH], labels, range(len(rows)))
    weights = {name: round(weight, 2) for name, weight in fitted.items() if weight != PRIORS[name]}
    print(f"\nBIAS = {weights.pop('bias')}\nFITTED = {json.dumps(weights, indent=4)}")


if __name__ == "__main__":
    main()
