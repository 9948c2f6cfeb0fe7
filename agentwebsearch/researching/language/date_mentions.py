"""Finding dates and times of day in folded text. Unlike `core.dates`, it keeps partial and ambiguous ones."""

import functools
import re

from agentwebsearch.core.dates import month_numbers
from agentwebsearch.researching.language.figures import Date, Figure, Quantity
from agentwebsearch.researching.language.lexicon import LETTER, Language, any_of, whole
from agentwebsearch.researching.language.numerals import HAN_NUMBER, read_numeral

_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>[12]\d{3})(?: года| г\.)?"
_EASTERN = rf"\d{{1,4}}|{HAN_NUMBER}"
_NUMERIC = (
    r"(?P<year>[12]\d{3})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)",
    r"(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.(?P<year>[12]\d{3})",
    r"(?P<either>[0-3]?\d)(?P<mark>[-/])(?P<other>[0-3]?\d)(?P=mark)(?P<year>[12]\d{3})",
    rf"(?:(?P<year>{_EASTERN}) ?[年년] ?)?(?P<month>{_EASTERN}) ?[月월]份?(?: ?(?P<day>{_EASTERN}) ?[日号일])?",
)
_TIME = re.compile(
    rf"(?<![\d.,:])(?P<hour>[012]?\d)(?=:\d\d(?![\d:])| ?[ap]\.?m(?!{LETTER})| uhr)"
    rf"(?::(?P<minute>[0-5]\d))?(?: ?(?P<half>[ap])\.?m(?!{LETTER})\.?| uhr)?"
)


def take_dates(text: str, language: Language, names: frozenset[str]) -> tuple[str, list[Figure]]:
    """The text without its dates and times, and those. `names` tells the month of May from the verb."""
    found: list[Figure] = []

    def take_date(match: re.Match[str]) -> str:
        parts = {name: value for name, value in match.groupdict().items() if value}
        if language.code == "en" and parts.get("name") in ("may", "march") and parts["name"] not in names:
            return match[0]
        found.append(_date(parts, language))
        return " "

    def take_time(match: re.Match[str]) -> str:
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] == "p" else 0)
        found.append(Quantity(kind="time", ends=(hour * 60 + int(match["minute"] or 0),)))
        return " "

    for pattern in _patterns(language):
        text = pattern.sub(take_date, text)
    return _TIME.sub(take_time, text), found


def _date(parts: dict[str, str], language: Language) -> Date:
    def number(name: str) -> int | None:
        return int(read_numeral(parts[name], language).value) if name in parts else None

    year = number("year")
    if "either" in parts:
        either, other = int(parts["either"]), int(parts["other"])
        orders = sorted({(either, other), (other, either)}, key=lambda order: order[0] != either)
        return Date(tuple((year, month, day) for month, day in orders if month <= 12))
    month = _months(language)[parts["name"]] if "name" in parts else number("month")
    return Date(((year, month, number("day")),))


@functools.cache
def _months(language: Language) -> dict[str, int]:
    months = month_numbers(language.code)
    return {**{name[:3]: number for name, number in months.items()}, **months}


@functools.cache
def _patterns(language: Language) -> list[re.Pattern[str]]:
    month = rf"(?P<name>{whole(any_of(_months(language)))})\.?"
    in_words = (
        rf"{_DAY} (?:of |de )?{month}(?:,? (?:de )?{_YEAR})?",
        rf"{month} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{month},? (?:of |de )?{_YEAR}",
        rf"(?P<name>{whole(any_of(month_numbers(language.code)))})",
    )
    return [re.compile(rf"(?<!\d)(?<!\d[.,]){pattern}(?![.,]?\d)") for pattern in (*_NUMERIC, *in_words)]
