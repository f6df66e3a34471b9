"""Learning weights from labelled blogs: logistic regression, pulled toward the weights that it starts from."""

from collections.abc import Mapping, Sequence

from spamfilter.blog import Blog
from spamfilter.policy import Policy
from spamfilter.signals import SIGNALS, examine
from spamfilter.signals.base import Case
from spamfilter.weights import BIAS

# Moving a weight by 1 must explain about this many decisions, so a handful cannot upset the model.
_REFIT_PULL = 2.0
_MOST_SWEEPS = 2000
_SETTLED = 1e-5


def refit(examples: Sequence[tuple[Blog, bool]], policy: Policy) -> dict[str, float]:
    """The policy's weight overrides, updated from an operator's decisions (True for spam).

    The host and name priors stay as they are, and so does a signal that the operator switched off. So does the
    bias: the blogs that get reviewed are no guide to how common spam is.
    """
    rows = [strengths(blog, policy) for blog, _ in examples]
    fixed = {name for name, signal in SIGNALS.items() if signal.is_fixed}
    start = {name: policy.weight(name) for name in SIGNALS if name not in fixed and policy.weight(name)}
    offsets = [BIAS + sum(policy.weight(name) * row.get(name, 0) for name in fixed) for row in rows]
    fitted = fit(rows, [is_spam for _, is_spam in examples], offsets, start, _REFIT_PULL)
    moved = {name: round(weight, 3) for name, weight in fitted.items() if abs(weight - start[name]) >= 0.001}
    return {**policy.weights, **moved}


def strengths(blog: Blog, policy: Policy) -> dict[str, float]:
    """The model's inputs for the posts that a blog would be judged on."""
    findings = examine(Case(blog, blog.sample.traces, policy.free_hosts, policy.content))
    return {name: finding.strength for name, finding in findings.items()}


def fit(
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[bool],
    offsets: Sequence[float],
    start: Mapping[str, float],
    pull: float,
    counts_as: Sequence[float] | float = 1,
) -> dict[str, float]:
    """Fit the weights named in `start`, given each row's log-odds from everything else and how many it counts as.

    A weight keeps its sign and at least a quarter of its size: no sample shows every kind of spam.
    """
    import numpy as np

    inputs = np.array([[row.get(name, 0.0) for row in rows] for name in start]).reshape(len(start), len(rows))
    prior = np.array(list(start.values()))
    lowest, highest = np.where(prior > 0, prior / 4, -np.inf), np.where(prior > 0, np.inf, prior / 4)
    spam, weights = np.array(labels, dtype=float), prior.copy()
    log_odds = np.array(offsets, dtype=float) + weights @ inputs
    # Coordinate descent. The loss curves by at most a quarter, so a step of this size never overshoots.
    weighted = inputs * np.array(counts_as)
    curvatures = (weighted * inputs).sum(axis=1) / 4 + pull
    for _ in range(_MOST_SWEEPS):
        before = weights.copy()
        for i, column in enumerate(inputs):
            slope = weighted[i] @ ((1 + np.tanh(log_odds / 2)) / 2 - spam) + pull * (weights[i] - prior[i])
            weights[i] = min(max(weights[i] - slope / curvatures[i], lowest[i]), highest[i])
            log_odds += (weights[i] - before[i]) * column
        if np.allclose(weights, before, rtol=0, atol=_SETTLED):
            break
    return dict(zip(start, weights.tolist(), strict=True))
