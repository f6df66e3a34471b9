from datetime import UTC, datetime

import pytest

from feedhunt.errors import UsageError
from feedhunt.stories.terms import pieces
from tests.stories.news import BRIDGE, DAY, NOW, aside, blog, chatter, crawl, item
from tests.support.blogs import prose
from tests.support.cluster import embedded_only


def dated(home, day, text):
    age = NOW - datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    return item(home, chatter(day + text, 3), f"{text} {chatter(day)}", age)


@pytest.fixture
def orchards(app, web):
    """The second blog's feed."""
    first, second = "http://first.test/", "http://second.test/"
    days = {"2024-02-28T12:00": "quince", "2024-03-03T23:59": "quinces and medlar", "2024-03-04T00:01": "plum"}
    crawl(
        app,
        blog(web, first, asides=0, more=[dated(first, day, text) for day, text in days.items()]),
        feed := blog(web, second, asides=0, more=[dated(second, "2024-03-04T09:00", "quince")]),
    )
    return feed


def table(app, query, **options):
    [trend] = app.trends.mentions([query], **options)
    return [(point.date, point.mentions, point.posts, point.share) for point in trend.points]


def test_mentions_by_day_week_and_month(app, orchards):
    assert table(app, "quince", after="2024-03-02") == [
        ("2024-03-02", 0, 0, 0), ("2024-03-03", 1, 1, 1), ("2024-03-04", 1, 2, 0.5)
    ]  # fmt: skip
    assert table(app, "quince", by="week")[-2:] == [("2024-02-26", 2, 2, 1), ("2024-03-04", 1, 2, 0.5)]
    assert table(app, "quince -medlar", by="month", after="2024-02", before="2024-05") == [
        ("2024-02-01", 1, 1, 1), ("2024-03-01", 1, 3, 0.333333), ("2024-04-01", 0, 0, 0)
    ]  # fmt: skip
    quince, nothing = app.trends.mentions(["quince", "durian"])
    assert (quince.by, quince.total, nothing.total, len(nothing.points)) == ("day", 3, 0, len(quince.points))

    app.feeds.make_private(orchards)
    assert table(app, "quince", public=True)[-1] == ("2024-03-04", 0, 1, 0)


@embedded_only
@pytest.mark.parametrize(
    ("queries", "options", "complaint"),
    [
        ([], {}, "from 1 to 6 queries"),
        (list("abcdefg"), {}, "from 1 to 6 queries"),
        (["a"], {"by": "hour"}, "day, week or month"),
        (["a"], {"by": "day", "after": "2001"}, "at most 1,000 points"),
        (["lang:123456"], {}, "language code"),
    ],
)
def test_bad_input_is_named(app, queries, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        app.trends.mentions(queries, **options)


@embedded_only
@pytest.mark.parametrize(
    "dates", [{}, {"before": "0001"}, {"before": "9999-12-31"}, {"after": "8000", "before": "9000"}]
)
def test_any_period_of_an_empty_store_has_an_answer_or_a_plain_refusal(app, dates):
    try:
        assert app.trends.mentions(["a"], **dates)[0].total == 0
        assert (app.trends.rising(**dates).words, app.stories.find(**dates).stories) == ([], [])
    except UsageError as error:
        assert "period is empty" in str(error)


def test_rising_words_are_new_to_several_blogs(app, web):
    def paper(n):
        home = f"http://paper{n}.test/"
        earlier = [item(home, f"The weather on day {day}", prose(f"{home}{day}"), (9 + day) * DAY) for day in range(5)]
        recent = [aside(home, 40 + k, "Sourdough. " * (n == 0), age=DAY + k) for k in range(4)]
        usual = aside(home, 30, "The weather, however, on Tuesday 14 March 2031.", age=DAY)
        return blog(web, home, BRIDGE[n], asides=0, more=[*earlier, *recent, usual])

    crawl(app, *(feeds := [paper(n) for n in range(4)]))
    [word] = app.trends.rising(public=True).words
    assert (word.word, word.blogs, word.posts, word.earlier_share) == ("Karsten Bridge", 4, 4, 0)
    for feed in feeds[:2]:
        app.feeds.make_private(feed)
    assert app.trends.rising(public=True).words == []


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "On Monday, the U.S. said Microsoft's AI wasn't at https://a.test/x in 2024", "US Microsoft AI"),
        ("de", "Am Dienstag, dem 3. März, streikt die Bahn", "streikt Bahn"),
        ("fr", "Hier, l’aéroport était fermé", "aéroport fermé"),
        ("ru", "В январе и в среду мост был закрыт", "мост закрыт"),
        ("ja", "今日はサンタが大晦日に", "サンタ 大晦 晦日"),
        ("ko", "서울에서 지진이", "서울 지진"),
    ],
)
def test_function_words_and_dates_are_no_terms(language, text, terms):
    assert " ".join(term.written for term in pieces(text, language) if term) == terms


@embedded_only
def test_the_command(orchards, cli):
    lines = cli("trend", "quince", "plum", "--by", "month").stdout.splitlines()
    assert lines[0].split() == ["month", "all", "posts", "quince", "share", "plum", "share"]
    assert lines[-4].split() == ["2024-03", "3", "2", "66.7%", "1", "33.3%"]
