"""Arithmetic that the signals share."""

import math
from collections.abc import Sequence
from statistics import median


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, which is ordinary; 1 from `high`, so that no one measure can outweigh all the rest."""
    return 0.0 if value <= low else 1.0 if value >= high else (value - low) / (high - low)


def median_or_zero(values: Sequence[float]) -> float:
    return median(values) if values else 0


def spread(lengths: Sequence[int]) -> float:
    """By about what share these lengths stray from their median."""
    usual = median(lengths) + 1
    return sum([abs(math.log((length + 1) / usual)) for length in lengths]) / len(lengths)
