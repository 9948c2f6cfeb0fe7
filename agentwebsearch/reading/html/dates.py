"""Dates as pages write them, to ISO."""

import re
from datetime import date

from agentwebsearch.text import fold

_MONTH_NAMES = (
    "january jan januar janner janvier janv enero ene gennaio janeiro januari января stycznia ocak",
    "february feb februar fevrier fevr febrero febbraio fevereiro februari февраля lutego subat",
    "march mar marz mars marzo marco maart марта marca mart maret",
    "april apr avril abril abr aprile апреля kwietnia nisan",
    "may mai mayo maggio maio mei мая maja mayıs",
    "june jun juni juin junio giugno junho июня czerwca haziran",
    "july jul juli juillet juil julio luglio julho июля lipca temmuz",
    "august aug aout agosto ago augustus августа sierpnia agustos agustus",
    "september sep sept septembre septiembre settembre setembro сентября wrzesnia eylul",
    "october oct oktober okt octobre octubre ottobre outubro октября pazdziernika ekim",
    "november nov novembre noviembre novembro ноября listopada kasım",
    "december dec dezember dez decembre diciembre dic dicembre dezembro декабря grudnia aralık desember",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?"
        rf"(?P<month>[^\W\d]{{3,12}})\.?,?[ -](?:de )?{_YEAR}",
        rf"\b(?P<month>[^\W\d]{{3,12}})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:$|t)",
        # With slashes, the order is only certain when one number is too large for a month.
        rf"(?<![\d/])(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/{_YEAR}",
        rf"(?<![\d/])(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
    )
]
_MAX_LENGTH = 300


def iso_date(text: str | None) -> str | None:
    """The first whole date in a short text.

    >>> iso_date("Stand: 3. März 2024"), iso_date("2024-02-30"), iso_date("04/05/2024")
    ('2024-03-03', None, None)
    """
    if not text or ("19" not in text and "20" not in text):
        return None
    folded = fold(text[:_MAX_LENGTH])
    for pattern in _PATTERNS:
        for found in pattern.finditer(folded):
            month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.get(found["month"], 0)
            try:
                return date(int(found["year"]), month, int(found["day"])).isoformat()
            except ValueError:
                continue
    return None
