"""The columns of the charts over time. Gaps are filled, so that the axis is true."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from feedhunt.times import DAY, day_of

FEWEST_MONTHS, MOST_MONTHS, MOST_YEARS = 12, 48, 30


@dataclass(frozen=True)
class Column:
    label: str
    count: int
    after: str = ""  # the period, as a search's filters name it
    before: str = ""


def by_month(months: Mapping[str, int]) -> list[Column]:
    """From counts by `2024-03`. A long span is drawn by year."""
    counts = {int(name[:-3]) * 12 + int(name[-2:]) - 1: count for name, count in months.items()}
    if not counts:
        return []
    first, last = min(counts), max(counts)
    if last - first >= MOST_MONTHS:
        return _by_year(counts)
    return [
        Column(
            f"{date(2000, month % 12 + 1, 1):%b} {month // 12}", counts.get(month, 0), _name(month), _name(month + 1)
        )
        for month in range(min(first, last + 1 - FEWEST_MONTHS), last + 1)
    ]


def _name(month: int) -> str:
    return f"{month // 12:04}-{month % 12 + 1:02}"


def _by_year(months: Mapping[int, int]) -> list[Column]:
    last = max(months) // 12
    first = max(min(months) // 12, last + 1 - MOST_YEARS)
    years = Counter[int]()
    for month, count in months.items():
        years[max(month // 12, first)] += count
    columns = [Column(str(year), years[year], f"{year:04}", f"{year + 1:04}") for year in range(first, last + 1)]
    if min(months) // 12 < first:
        columns[0] = Column(f"up to {first}", years[first], "", columns[0].before)
    return columns


def by_day(counts: Mapping[str, int], days: int, now: float) -> list[Column]:
    names = (day_of(now - age * DAY) for age in reversed(range(days)))
    return [Column(f"{date.fromisoformat(name):%d %b}".lstrip("0"), counts.get(name, 0)) for name in names]
