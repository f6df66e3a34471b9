"""Dates as feeds write them. The common forms are read directly, and dateparser takes what is left."""

# ruff: noqa: SIM905

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache, lru_cache
from html import unescape
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, available_timezones

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_EARLIEST = 2 * 86_400  # The epoch itself, in any zone, stands for "no date".
_CLOCK_SLACK = 2 * 86_400
_BUDDHIST_YEARS = range(2513, 2643)  # Thailand's count, for 1970 to 2099
_MAX_CHARS = 100
# How often dateparser may fail on one feed, and how often it may be asked at all.
_MAX_FAILURES = 3
_MAX_SLOW_DATES = 500

_MONTHS = ("january february march april may june july august september october november december").split()
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
# Hours east of UTC. A name with several meanings has RFC 822's, or else the one most used in feeds.
_ZONES_BY_OFFSET = {
    -10: "hst", -9: "akst", -8: "pst akdt pt", -7: "mst pdt mt", -6: "cst mdt ct", -5: "est cdt et cot",
    -4: "edt ast clt", -3.5: "nst", -3: "adt brt art clst", -2.5: "ndt", -2: "brst", 0: "z ut utc gmt wet",
    1: "cet met mez bst west wat", 2: "cest mest mesz eet sast cat", 3: "eest msk eat idt trt", 3.5: "irst",
    4: "msd gst", 5: "pkt", 5.5: "ist", 5.75: "npt", 7: "wib ict", 8: "hkt sgt awst pht myt wita",
    9: "jst kst wit", 9.5: "acst", 10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_ZONES = {name: hours for hours, names in _ZONES_BY_OFFSET.items() for name in names.split()}

_TIME = (
    r"(?:(?:t|[ ,_-]+(?:at )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d?)(?:[:.](?P<second>\d\d?)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?)?"
)
_ZONE = r" ?(?P<zone>[a-z]{1,5})? ?(?:(?P<sign>[+-]) ?(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?z?(?: [a-z]{3,5})?"
_WEEKDAY = r"(?:[^\W\d]+\.?, ?|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_WEEKDAY}{_DAY}[ -]?(?P<month>[a-z]+)\.?,?[ -]?(?P<year>\d{{4}}|\d\d){_TIME}{_ZONE}",
        rf"{_WEEKDAY}(?P<year>\d{{4}}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일.]?{_TIME}{_ZONE}",
        rf"{_WEEKDAY}(?P<month>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}}){_TIME}{_ZONE}",
        rf"{_WEEKDAY}(?P<month>[a-z]+) {_DAY}{_TIME}{_ZONE} (?P<year>\d{{4}})",
        rf"{_WEEKDAY}(?P<day>\d\d?)[.-](?P<month>\d\d?)[.-](?P<year>\d{{4}}){_TIME}{_ZONE}",
        rf"{_WEEKDAY}(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{{4}}){_TIME}{_ZONE}",
        rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)(?:t?(?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d))?{_ZONE}",
    )
]
_NUMERIC_ZONE = re.compile(r":\d\d ?(?P<sign>[+-])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)$")
_ZONE_NAME = re.compile(r"[\[(]?(?<![A-Za-z/])([A-Za-z]{2,12}(?:/[A-Za-z][\w+-]+){1,2})[\])]?")
# These names hold all year, so their offset depends on the date.
_AMERICAN_ZONE = re.compile(r" ([ECMP]T|(?:Eastern|Central|Mountain|Pacific)(?: Time)?)(?: \(US & Canada\))?$")
_AMERICAN_ZONES = {"E": "New_York", "C": "Chicago", "M": "Denver", "P": "Los_Angeles"}
_SPELT_ZONE = re.compile(r"(?<= )(?![ap]m )(?:[a-z]+ ){1,3}time$")
_UNSIGNED_ZONE = re.compile(r"(?<=:\d\d) (?=[01]\d:?[03]0$)")
_LOG_FORM = re.compile(r"^(\d\d?)[/.]([a-z]{3})[/.](\d{4}):?")
_UP_TO_TIME = re.compile(r".*?\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?: ?[+-]\d\d:?\d\d)?")
_TIME_ELEMENT = re.compile(r'datetime="([^"]+)"')
_UNIX_TIME = re.compile(r"(\d{9,10})(?:(?:\d{3}){1,3}|\.\d+)?")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LEADING_WEEKDAY = re.compile(r"^[^\d,]+, ?")
_WORD = re.compile(r"[a-z]{2}|[^\x00-\x7f]", re.IGNORECASE)
_MONTH_WORD = re.compile(r"(?<=\d)\.? (?:de )?([^\d ,]+),? (?:de )?(?=\d{4})")
_LANGUAGES = ("en de fr es it pt nl ru pl sv da nb fi cs tr uk hu ro el ja zh ko id vi ar he th").split()


class DateReader:
    """Reads one feed's dates. After a few that even dateparser cannot read, it is no longer asked."""

    def __init__(self, now: int, language: str = "", feed_date: str = "") -> None:
        """A date without a zone is taken to be in that of `feed_date`, or else in UTC."""
        self._now = now
        offset = _NUMERIC_ZONE.search(feed_date[-_MAX_CHARS:])
        self._offset = _offset(offset.groupdict(""), 0) if offset else 0
        self._language = language
        self._failures = 0
        self._slow_dates = 0

    def read(self, text: str) -> int | None:
        """Unix seconds, or None if `text` is no plausible date for a post."""
        if not text or len(text) > 10 * _MAX_CHARS:
            return None
        if element := _TIME_ELEMENT.search(text):
            text = element[1]
        zone = None
        if american := _AMERICAN_ZONE.search(text, max(len(text) - 30, 0)):
            text, zone = text[: american.start()], ZoneInfo(f"America/{_AMERICAN_ZONES[american[1][0]]}")
        elif "/" in text and (named := _ZONE_NAME.search(text)):
            text, zone = text[: named.start()] + text[named.end() :], _zone(named[1])
        text = " ".join(_REMARK.sub(" ", text).lower().replace("−", "-").split())[:_MAX_CHARS]
        if self._language not in ("", "en", "und"):
            text = text.replace("/", ".")  # Only in English may the month come first.
        seconds = self._read(text, self._offset)
        if zone and seconds is not None:
            # Twice, since the zone's offset depends on the moment. One that the text gives itself comes first.
            for _ in range(2):
                seconds = self._read(text, _offset_at(seconds, zone)) or seconds
        return seconds if seconds is not None and _EARLIEST <= seconds <= self._now + _CLOCK_SLACK else None

    def _read(self, text: str, offset: int) -> int | None:
        seconds = _read_common(text, offset)
        if seconds is None:
            seconds = _read_common(_repaired(text), offset)
        if seconds is None and self._failures < _MAX_FAILURES and _YEAR.search(text):
            seconds = self._read_foreign(text, offset)
            self._failures += seconds is None
        if seconds is None and (start := _UP_TO_TIME.match(text)):
            return _read_common(start[0], offset)  # a few hours off is better than no date
        return seconds

    def _read_foreign(self, text: str, offset: int) -> int | None:
        # A weekday only misleads: the Spanish and French "mar" is Tuesday, not March.
        text = _LEADING_WEEKDAY.sub("", text)
        # Mostly it is a common form with a foreign month, and then only that word needs looking up.
        if (word := _MONTH_WORD.search(text)) and (month := _english_month(word[1], self._language)):
            seconds = _read_common(f"{text[: word.start()]} {month} {text[word.end() :]}", offset)
            if seconds is not None:
                return seconds
        self._slow_dates += 1
        moment = _ask_dateparser(text, self._language) if self._slow_dates <= _MAX_SLOW_DATES else None
        if moment and not moment.tzinfo:
            moment = moment.replace(tzinfo=timezone(timedelta(seconds=offset)))
        return int(moment.timestamp()) if moment else None


def parse_duration(text: str) -> int | None:
    """Seconds, from "3723", "62:03", "1:02:03", "62 min" or "PT1H2M3S"."""
    text = text.strip().lower()[:_MAX_CHARS]
    if re.fullmatch(r"\d{1,6}(?::\d{1,4}){0,2}(?:\.\d+)?", text):
        parts = reversed(text.partition(".")[0].split(":"))
        return sum(int(part) * 60**power for power, part in enumerate(parts)) or None
    amounts = re.findall(r"(?<![\d.])(\d{1,6}(?:\.\d+)?) ?([hms])", text)
    return round(sum(float(amount) * 60 ** "smh".index(unit) for amount, unit in amounts)) or None


def _repaired(text: str) -> str:
    """`text` without a second escaping, with its zone's name cut to initials, and with the "+" that a URL lost."""
    text = _SPELT_ZONE.sub(
        lambda name: "".join(word[0] for word in name[0].replace("european standard", "e").split()), unescape(text)
    )
    return _UNSIGNED_ZONE.sub(" +", _LOG_FORM.sub(r"\1 \2 \3 ", text))


def _read_common(text: str, usual_offset: int) -> int | None:
    for form in _FORMS:
        if (match := form.fullmatch(text)) and (match["month"].isdecimal() or match["month"] in _MONTH_NUMBERS):
            try:
                return _seconds(match.groupdict(""), usual_offset)
            except (ValueError, OverflowError):
                continue
    return int(match[1]) if (match := _UNIX_TIME.fullmatch(text)) else None


def _seconds(parts: dict[str, str], usual_offset: int) -> int:
    year, day = int(parts["year"]), int(parts["day"])
    month = _MONTH_NUMBERS.get(parts["month"]) or int(parts["month"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    elif year in _BUDDHIST_YEARS:
        year -= 543
    if month > 12:
        month, day = day, month
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if half := parts.get("half"):
        hour = hour % 12 + (12 if half == "p" else 0)
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError("no such time of day")
    midnight = int(datetime(year, month, day, tzinfo=UTC).timestamp())
    return midnight + 3_600 * hour + 60 * minute + second - _offset(parts, usual_offset if parts["hour"] else 0)


def _offset(parts: dict[str, str], usual: int) -> int:
    """Seconds east of UTC."""
    if parts["sign"]:
        return int(parts["sign"] + "1") * (3_600 * int(parts["hours"]) + 60 * int(parts["minutes"] or 0))
    return int(3_600 * _ZONES[parts["zone"]]) if parts["zone"] in _ZONES else usual


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(name: str) -> ZoneInfo | None:
    """The zone with a name such as "Europe/Paris", in any letter case."""
    known = _zone_names().get(name.lower())
    return ZoneInfo(known) if known else None


def _offset_at(seconds: int, zone: ZoneInfo) -> int:
    moment = datetime.fromtimestamp(min(max(seconds, _EARLIEST), 2**32), zone)
    return int((moment.utcoffset() or timedelta()).total_seconds())


@lru_cache(maxsize=1024)
def _english_month(word: str, language: str) -> str:
    moment = _ask_dateparser(f"15 {word} 2001", language)
    return _MONTHS[moment.month - 1] if moment and (moment.day, moment.year) == (15, 2001) else ""


def _ask_dateparser(text: str, language: str) -> datetime | None:
    try:
        return _dateparser(language, bool(_WORD.search(text))).get_date_data(text).date_obj
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=32)
def _dateparser(language: str, has_words: bool) -> "DateDataParser":
    from dateparser.data import language_order
    from dateparser.date import DateDataParser

    # Each language takes a while to load, and only a word can need one other than the feed's.
    others = _LANGUAGES if has_words else _LANGUAGES[:1]
    languages = [language, *others] if language in language_order else others
    return DateDataParser(
        languages=list(dict.fromkeys(languages)),
        use_given_order=True,
        try_previous_locales=False,
        settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True, "TIMEZONE": "UTC"},
    )
