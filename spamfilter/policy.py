"""The operator's settings."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from spamfilter.content import ContentModel
from spamfilter.hosts import FREE_HOSTS
from spamfilter.signals import SIGNALS
from spamfilter.weights import WEIGHTS


@dataclass(frozen=True)
class Policy:
    """How signals become a verdict. Raises ValueError for an unknown signal or an impossible number."""

    suspect_at: float = 0.35
    reject_at: float = 0.7
    weights: Mapping[str, float] = field(default_factory=dict)  # overrides, by signal
    free_hosts: Collection[str] = FREE_HOSTS
    reject_on: Collection[str] = ()  # signals that reject outright
    content: ContentModel | None = None  # in place of the default one

    def __post_init__(self) -> None:
        for name, threshold in (("suspect_at", self.suspect_at), ("reject_at", self.reject_at)):
            if not 0 < threshold <= 1:
                raise ValueError(f"{name} must be above 0 and at most 1, not {threshold}")
        if self.suspect_at > self.reject_at:
            raise ValueError(f"suspect_at ({self.suspect_at}) must not be above reject_at ({self.reject_at})")
        for signal in (*self.weights, *self.reject_on):
            if signal not in SIGNALS:
                raise ValueError(f"unknown spam signal {signal!r}; the signals are {', '.join(SIGNALS)}")
        for signal in self.reject_on:
            if WEIGHTS[signal] < 0:
                raise ValueError(f"{signal} speaks in a blog's favour, so it cannot reject one")
        for signal, weight in self.weights.items():
            if not math.isfinite(weight):
                raise ValueError(f"the weight of {signal} must be a finite number, not {weight}")
        hosts = frozenset(host.strip().lower().strip("*.") for host in self.free_hosts) - {""}
        object.__setattr__(self, "free_hosts", hosts)

    def weight(self, signal: str) -> float:
        """What a signal adds to the log-odds of spam, at full strength."""
        return self.weights.get(signal, WEIGHTS[signal])
