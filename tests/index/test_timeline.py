from collections import Counter

import pytest

from index import Request, Standing, timeline
from tests.index.shelf import DAY, post


@pytest.mark.parametrize("most_listed", [0, 1000])
def test_days_and_samples_cover_a_period(shelf, monkeypatch, most_listed):
    monkeypatch.setattr(timeline, "_MOST_LISTED", most_listed)
    monkeypatch.setattr(timeline, "_A_SLICE", 5)
    dates = {key: (key - 20) * DAY // 10 for key in range(100)}  # Some are before 1970.
    shelf.add(*(post(key, "quince", published=date) for key, date in dates.items()), post(100, "quince"))
    standing, period = Standing(hidden=frozenset({50})), (dates[10], dates[91])
    wanted = [key for key in range(10, 91) if key != 50]

    assert shelf.index.days(Request("quince"), *period, standing) == Counter(dates[key] // DAY for key in wanted)
    assert shelf.index.days(Request("medlar"), *period) == {}
    total, ids = shelf.index.sample(Request("quince", 20), *period, standing)
    assert (total, len(set(ids) & set(wanted))) == (80, 20)
    assert all(3 <= len(set(ids) & set(wanted[start : start + 20])) <= 7 for start in range(0, 80, 20))
