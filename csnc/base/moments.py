"""Reads clock times and dates, as people type them."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

DAY = 86_400  # Seconds.
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:length]: i for i, name in enumerate(MONTHS.split(), 1) for length in (3, 4, len(name))}
CENTURY_TURN = 69  # As in POSIX, the year 69 is 1969 and 68 is 2068.

# Hours may pass 24, as they do in timetables and lengths of time.
_CLOCK = (
    r"(?P<hour>\d{1,3})(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.0+)?)?|\.(?P<dotted>[0-5]\d)(?= ?[ap]))?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?"
)
_WEEKDAY, _DAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# An offset follows only the ISO forms, since "9:00-10:00" is a span.
_ZONE = r"(?:Z|(?:(?<=T\d\d:\d\d)|(?<=:\d\d:\d\d))(?P<sign>[-+])(?P<ahead>[01]\d):(?P<part>00|30|45))?"
_DATES = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<then>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
    _DAY + r"\.?[- /](?P<month>[a-z]{3,9})\.?,?[- /](?P<year>\d{4}|\d\d)",
    r"(?P<month>[a-z]{3,9})\.? " + _DAY + r",? (?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? (?P<year>\d{4})",
)
CLOCK = re.compile(_CLOCK, re.IGNORECASE)
DATES = [re.compile(rf"{_WEEKDAY}{form}(?:(?:T|,? ){_CLOCK}{_ZONE})?", re.IGNORECASE) for form in _DATES]
LIKELY = re.compile(r"\d+[-/.:hap ]|\d+[a-z]{2} |[a-z]{3,9}[.,]? .*\d", re.IGNORECASE)  # Rules out most text quickly.


class Moment(NamedTuple):
    """Seconds from midnight, or for a date from the calendar's start. 1/2/2025 has two readings, and most have one.

    `shows_day_first` is the order that a date such as 25/12/2024 reveals.
    """

    is_date: bool
    month_first: int
    day_first: int
    shows_day_first: bool | None = None


def read_moment(text: str) -> Moment | None:
    if not LIKELY.match(text):
        return None
    if clock := CLOCK.fullmatch(text):
        seconds = _seconds(clock)
        return None if seconds is None else Moment(False, seconds, seconds)
    match = next(filter(None, (form.fullmatch(text) for form in DATES)), None)
    if match is None or (seconds := _seconds(match) if match["hour"] else 0) is None:
        return None
    parts, year = match.groupdict(), int(match["year"])
    if len(match["year"]) == 2:
        year += 1900 if year >= CENTURY_TURN else 2000
    if "first" in parts:
        first, then = int(match["first"]), int(match["then"])
        days = _day_number(year, first, then), _day_number(year, then, first)
    else:
        month = int(match["month"]) if match["month"].isdigit() else MONTH_NUMBERS.get(match["month"].lower(), 0)
        days = (_day_number(year, month, int(parts.get("day", 1))),) * 2
    if not any(days):
        return None
    if match["sign"]:
        seconds -= int(match["sign"] + "1") * (3600 * int(match["ahead"]) + 60 * int(match["part"]))
    shows = None if all(days) else bool(days[1])
    return Moment(True, (days[0] or days[1]) * DAY + seconds, (days[1] or days[0]) * DAY + seconds, shows)


def _seconds(match: re.Match[str]) -> int | None:
    hour, minute = int(match["hour"]), match["minute"] or match["dotted"]
    if match["half"]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    elif not minute:
        return None
    return 3600 * hour + 60 * int(minute or 0) + int(match["second"] or 0)


def _day_number(year: int, month: int, day: int) -> int:
    """0 if there is no such day."""
    with suppress(ValueError):
        return date(year, month, day).toordinal()
    return 0
