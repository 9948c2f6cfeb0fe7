"""The dates that engines put before their snippets."""

import re
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
# Without its separator, a date is the start of the page's own sentence.
_SEPARATOR = r"\s*[·•—–-]\s+"
_LEADING_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_MONTH} (?P<day>\d\d?), (?P<year>\d{{4}}){_SEPARATOR}",
        rf"(?P<day>\d\d?)\.? {_MONTH},? (?P<year>\d{{4}}){_SEPARATOR}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{{4}}){_SEPARATOR}",
        rf"(?P<year>\d{{4}})[年/-](?P<month>\d\d?)[月/-](?P<day>\d\d?)日?{_SEPARATOR}",
    )
]


def split_date(snippet: str) -> tuple[str | None, str]:
    """The ISO date that leads the snippet, if any, and the rest. One such as "3 days ago" stays in the text.

    >>> split_date("Jun 21, 2024 · High tide"), split_date("2026年2月4日 - 高潮")
    (('2024-06-21', 'High tide'), ('2026-02-04', '高潮'))
    """
    for pattern in _LEADING_DATES:
        if match := pattern.match(snippet):
            name = match["month"].lower()
            try:
                month = _MONTHS.index(name) + 1 if name in _MONTHS else int(name)
                return date(int(match["year"]), month, int(match["day"])).isoformat(), snippet[match.end() :]
            except ValueError:
                break
    return None, snippet


def from_unix(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat() if seconds else None
