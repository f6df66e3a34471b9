from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedhunt.feeds.dates import DateReader, parse_duration
from tests.feeds.samples import NOW, at


@pytest.mark.parametrize(
    "text",
    [
        "Thu, 14 Mar 2024 15:30:00 GMT",
        "Thu, 14 Mar 2024 15:30:00",
        "Mon, 14 Mar 24 15:30 UT",
        "Thursday,  14 March 2024 16:30:00 CET",
        "Thu, 14 Mar 2024 21:00:00 +05:30",
        "Fri, 15 Mar 2024 00:30:00+0900 (JST)",
        "14-Mar-2024 11:30:00 EDT",
        "14 Mar 2024 17:30:00 GMT+2",
        "March 14th, 2024 at 3:30 p.m.",
        "Thu Mar 14 08:30:00 PDT 2024",
        "Thu Mar 14 2024 16:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-14T15:30:00.123456789Z",
        "2024-03-14T16:30:00+01:00[Europe/Paris]",
        "2024-03-14 16:30:00 +0100 CET",
        "2024-03-14 15:30:00 +0000 +0000",
        "2024/3/14 3:30 PM",
        "20240314T153000Z",
        "14.03.2024 15:30",
        "Thu, 03/14/2024 - 15:30",
        "14/03/2024 15:30",
        "2024年3月14日 15:30",
        "1710430200",
        "1710430200000",
        '<time datetime="2024-03-14T15:30:00Z">Thursday</time>',
        "Do, 14 Mär 2024 16:30:00 MEZ",
        "jeu., 14 mars 2024 16:30:00 +0100",
        "14 de marzo de 2024 15:30",
        "Чт, 14 марта 2024 18:30:00 +0300",
        "14 mars 2024 à 15h30",
    ],
)
def test_one_moment_in_many_forms(text):
    assert DateReader(NOW).read(text) == at("2024-03-14 15:30")


def test_a_weekday_is_not_taken_for_a_month():
    assert DateReader(NOW).read("mar, 09 abr 2024 10:00:00 +0000") == at("2024-04-09 10:00")


def test_the_feeds_language_settles_a_month():
    assert DateReader(NOW, "pl").read("5 listopada 2024") == at("2024-11-05 00:00")
    assert DateReader(NOW, "hr").read("5 listopada 2024") == at("2024-10-05 00:00")


@pytest.mark.parametrize(
    ("time", "expected"), [("12:05 AM", "14 00:05"), ("12:05 PM", "14 12:05"), ("24:00", "15 00:00")]
)
def test_noon_and_midnight(time, expected):
    assert DateReader(NOW).read(f"14 Mar 2024 {time}") == at(f"2024-03-{expected}")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Invalid Date",
        "yesterday",
        "2024",
        "0000-00-00 00:00:00",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Mon, 30 Nov -0001 00:00:00 +0000",
        "Thu, 01 Jan 1970 01:00:00 +0100",
        "31 Feb 2024 10:00 GMT",
        "14 Mar 2204 10:00 GMT",
    ],
)
def test_no_plausible_date(text):
    assert DateReader(NOW).read(text) is None


def test_junk_dates_end_the_slow_reading_but_not_the_quick():
    dates = DateReader(NOW)
    assert [dates.read(f"issue {number} of 2024, draft") for number in range(3)] == [None] * 3
    assert dates.read("14 mars 2024") is None
    assert dates.read("14 March 2024") == at("2024-03-14 00:00")


@given(st.integers(at("1971-01-01 00:00"), NOW), st.integers(-48, 56))
def test_standard_forms_round_trip(seconds, quarter_hours):
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    assert DateReader(NOW).read(moment.isoformat()) == DateReader(NOW).read(format_datetime(moment)) == seconds


@given(st.lists(st.sampled_from([*"0129-+:/., T٣²", "2024", "99", "mar", "okt", "pm", "GMT", "年"]), max_size=14))
def test_any_text_gives_a_plausible_date_or_none(parts):
    seconds = DateReader(NOW).read("".join(parts))
    assert seconds is None or 0 < seconds < NOW + 3 * 86_400


@pytest.mark.parametrize("text", ["3723", "3723.4", "62:03", "01:02:03", "PT1H2M3S", "1 h 2 min 3 s"])
def test_durations(text):
    assert parse_duration(text) == 3723


@pytest.mark.parametrize("text", ["", "00:00", "long", "-5", "9" * 30])
def test_no_duration(text):
    assert parse_duration(text) is None


def test_the_feeds_language_settles_whether_the_day_comes_first():
    assert DateReader(NOW, "en").read("05/03/2024") == at("2024-05-03 00:00")
    assert DateReader(NOW, "fr").read("05/03/2024") == at("2024-03-05 00:00")


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("Thu, 14 Mar 2024 18:20:00 America/Vancouver", "2024-03-15 01:20"),
        ("Sun, 14 Jan 2024 18:20:00 us/pacific", "2024-01-15 02:20"),
        ("2024-03-31T01:30:00[Europe/Paris]", "2024-03-31 00:30"),
        ("2024-03-14T18:20:00+05:00[Europe/Paris]", "2024-03-14 13:20"),
        ("Sun, 14 Jul 2024 18:20:00 ET", "2024-07-14 22:20"),
        ("Sun, 14 Jan 2024 18:20:00 Pacific Time (US & Canada)", "2024-01-15 02:20"),
        ("2024-03-14T18:20:00 Europe/Nowhere", "2024-03-14 18:20"),
        ("Thu, 14 Mar 2024 6:20 PM Eastern Daylight Time", "2024-03-14 22:20"),
        ("Thu, 14 Mar 2024 18:20:00 Central European Standard Time", "2024-03-14 17:20"),
        ("Thu, 14 Mar 2024 18:20:00 0100", "2024-03-14 17:20"),
        ("Thu, 14 Mar 2024 18:20:00 &#43;0100", "2024-03-14 17:20"),
        ("2024-03-14 18:20:00 +0100 CET m=+0.01", "2024-03-14 17:20"),
        ("14/Mar/2024:18:20:00 +0100", "2024-03-14 17:20"),
        ("Thu, 14 Mar 2567 18:20:00 +0700", "2024-03-14 11:20"),
        ("1710440400000000", "2024-03-14 18:20"),
    ],
)
def test_zones_by_name_and_other_rare_forms(written, moment):
    assert DateReader(NOW).read(written) == at(moment)
