"""Cross-validate the spam filter beside the classic rules, and fit the weights that it ships with.

    python benchmarks/spam.py DATA [--misses] [--write]

It needs the model that `feedhunt meaning download` fetches.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np
from spam_data import SAMPLES, Example, ordinary_text, post_vectors, read_examples
from spam_fit import PRIORS, TEASER_LENGTH, Array, Fit, Trainer

import spamfilter
from spamfilter import FREE_HOSTS, Blog, Policy, Sample, judge
from spamfilter.hosts import free_host_of, host_of

FOLDS, SHUFFLES = 10, 5
POLICY = Policy()
WEIGHTS_FILE = '''"""The default weights. benchmarks/spam.py writes this file."""

from spamfilter.signals import SIGNALS

BIAS = {bias}
FITTED = {fitted}

WEIGHTS = {{name: FITTED.get(name, signal.prior) for name, signal in SIGNALS.items()}}
'''


def scores_of(fit: Fit) -> Array:
    """Indexed by whether there are vectors, whether posts are cut to teasers, and example."""
    log_odds = np.array([fit.log_odds(with_vectors=False), fit.log_odds(with_vectors=True)])
    return np.asarray(1 / (1 + np.exp(-log_odds))).reshape(2, 2, -1)


def cross_validate(trainer: Trainer, seed: int) -> Array:
    """Each blog's scores by a filter that was fitted without any blog of its operator."""
    operators = sorted(set(trainer.operators))
    random.Random(seed).shuffle(operators)
    folds = np.array([operators.index(operator) % FOLDS for operator in trainer.operators])
    scores = np.zeros((2, 2, trainer.count))
    for fold in range(FOLDS):
        scores[..., folds == fold] = scores_of(trainer.fit(np.flatnonzero(folds != fold)))[..., folds == fold]
    return scores


def classic_rules(example: Example) -> bool:
    """A hyphen in the host, a free host, or more than five posts dated on one day."""
    host = host_of(example.url)
    days = Counter(post.published // 86400 for post in example.posts if post.published is not None)
    return "-" in host or free_host_of(host, FREE_HOSTS) is not None or max(days.values(), default=0) > 5


def groups_of(examples: Sequence[Example]) -> dict[str, Array]:
    """Which examples are in each sample, of each form, and in each language that has a few spam blogs."""
    languages = Counter(example.language for example in examples if example.is_spam)
    labels = [
        (
            f"Sample `{example.sample}`",
            example.form and f"Form: {example.form}",
            "Form: summaries" if median([len(p.text) for p in example.posts] or [0]) < 600 else "Form: whole posts",
            f"Language: {example.language if languages[example.language] >= 3 else 'others'}",
        )
        for example in examples
    ]
    names = sorted({name for names in labels for name in names if name})
    return {name: np.array([name in names for names in labels]) for name in names}


def table_row(title: str, scores: Array, is_spam: Array) -> str:
    """`scores` is indexed by run, whether there are vectors, and example."""
    cells = [title, str(is_spam.sum()), str((~is_spam).sum())]
    for runs in scores.swapaxes(0, 1):
        spam, honest = runs[:, is_spam], runs[:, ~is_spam]
        cells += [
            f"{hits.sum(axis=1).mean():.3g} ({hits.mean():.1%})"
            for hits in (spam >= POLICY.reject_at, honest >= POLICY.reject_at)
        ]
        cells.append(f"{(np.sign(spam[:, :, None] - honest[:, None, :]).mean() + 1) / 2:.3f}")
    return f"| {' | '.join(cells)} |"


def write(fit: Fit) -> None:
    weights = {name: round(weight, 2) for name, weight in fit.weights.items() if weight != PRIORS[name]}
    bias, package = weights.pop("bias"), Path(spamfilter.__file__).parent
    fitted = json.dumps(weights, indent=4).replace("\n}", ",\n}")
    (package / "weights.py").write_text(WEIGHTS_FILE.format(bias=bias, fitted=fitted), encoding="utf-8")
    (package / "content.npz").write_bytes(fit.content.to_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder; see spam_data.py")
    parser.add_argument(
        "--cache", type=Path, default=Path(".cache/spam-vectors.pickle"), help="keeps the posts' vectors"
    )
    parser.add_argument("--misses", action="store_true", help="list the blogs that cross-validation gets wrong")
    parser.add_argument("--write", action="store_true", help="replace weights.py and content.npz in spamfilter/")
    arguments = parser.parse_args()

    examples = read_examples(arguments.data)
    trainer = Trainer(examples, post_vectors(examples, arguments.cache), ordinary_text(arguments.data))
    if arguments.write:
        write(trainer.fit(np.arange(trainer.count)))
    is_spam, runs = trainer.is_spam, np.array([cross_validate(trainer, seed) for seed in range(SHUFFLES)])
    whole, teasers = runs[:, :, 0], runs[:, :, 1]

    print("| Blogs | Spam | Honest | Caught | Wronged | AUC | With vectors: caught | Wronged | AUC |")
    print("|---" * 9 + "|")
    print(table_row("Cross-validated", whole, is_spam))
    print(table_row(f"Cut to {TEASER_LENGTH} characters", teasers, is_spam))
    for sample in SAMPLES:
        held = np.array([example.sample != sample for example in examples])
        scores = scores_of(trainer.fit(np.flatnonzero(~held)))[None, :, 0]
        print(table_row(f"Fitted to `{sample}`, tried on the other", scores[..., held], is_spam[held]))
    print(table_row("Classic rules", np.array([[list(map(classic_rules, examples))] * 2], dtype=float), is_spam))
    for name, members in groups_of(examples).items():
        print(table_row(name, whole[..., members], is_spam[members]))
    doubted = ((whole >= POLICY.suspect_at) & (whole < POLICY.reject_at))[..., ~is_spam].mean(axis=(0, 2))
    print(f"\nHonest blogs that are suspect: {doubted[0]:.1%}, and {doubted[1]:.1%} with vectors")

    hosts = (arguments.data / "spam/hosts-honest.txt").read_text(encoding="utf-8").split()
    verdicts = Counter(judge(Blog(f"http://{host}/", host, Sample())).label for host in hosts)
    print(f"{len(hosts):,} honest hosts, judged on host and name alone: {dict(verdicts)}")
    for example, scores in zip(examples, whole.mean(axis=0).T, strict=True) if arguments.misses else ():
        if scores.min() < POLICY.reject_at if example.is_spam else scores.max() >= POLICY.suspect_at:
            print(*scores.round(2), "spam" if example.is_spam else "honest", example.kind, example.url)


if __name__ == "__main__":
    main()
