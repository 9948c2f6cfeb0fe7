"""Dates as pages write them, to ISO."""

import re
from datetime import date

from agentwebsearch.core.text import fold

_MONTH_NAMES = (
    "january jan januar janner janvier janv enero ene gennaio janeiro januari января stycznia ocak "
    "ledna tammikuuta ianuarie січня ιανουαρίου يناير जनवरी gen",
    "february feb februar fevrier fevr febrero febbraio fevereiro februari февраля lutego subat "
    "února helmikuuta februarie лютого φεβρουαρίου فبراير फरवरी fev",
    "march mar marz mars marzo marco maart марта marca mart maret "
    "března marts maaliskuuta martie березня μαρτίου مارس मार्च mrt",
    "april apr avril abril abr aprile апреля kwietnia nisan dubna huhtikuuta aprilie квітня απριλίου أبريل अप्रैल avr",
    "may mai mayo maggio maio mei мая maja mayıs května maj toukokuuta травня μαΐου مايو मई mag",
    "june jun juni juin junio giugno junho июня czerwca haziran června kesäkuuta iunie червня ιουνίου يونيو जून giu",
    "july jul juli juillet juil julio luglio julho июля lipca temmuz "
    "července heinäkuuta iulie липня ιουλίου يوليو जुलाई lug",
    "august aug aout agosto ago augustus августа sierpnia agustos agustus "
    "srpna augusti elokuuta серпня αυγούστου أغسطس अगस्त",
    "september sep sept septembre septiembre settembre setembro сентября wrzesnia eylul "
    "září syyskuuta septembrie вересня σεπτεμβρίου سبتمبر सितंबर set",
    "october oct oktober okt octobre octubre ottobre outubro октября pazdziernika ekim "
    "října lokakuuta octombrie жовтня οκτωβρίου أكتوبر अक्टूबर ott out",
    "november nov novembre noviembre novembro ноября listopada kasım "
    "listopadu marraskuuta noiembrie листопада νοεμβρίου نوفمبر नवंबर",
    "december dec dezember dez decembre diciembre dic dicembre dezembro декабря grudnia aralık desember "
    "prosince joulukuuta decembrie грудня δεκεμβρίου ديسمبر दिसंबर",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in fold(names).split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?"
        rf"(?P<month>[^\s\d.,-]{{2,12}})\.?,?[ -](?:del? )?{_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?) thang (?P<month>\d\d?),? (?:nam )?{_YEAR}",
        rf"(?<!\d){_YEAR}\.? (?P<month>[^\W\d]{{3,12}})\.? (?P<day>\d\d?)(?!\d)",
        rf"\b(?P<month>[^\W\d]{{3,12}})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:$|t)",
        # With slashes, the order is only certain when one number is too large for a month.
        rf"(?<![\d/])(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/]{_YEAR}",
        rf"(?<![\d/])(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
    )
]
_DAY_FIRST = re.compile(rf"(?<![\d/])(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}")
_ISO = re.compile(rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)")
_MAX_LENGTH = 300


def iso_date(text: str | None) -> str | None:
    """The first whole date in a short text.

    >>> iso_date("Stand: 3. März 2024"), iso_date("2024-02-30"), iso_date("04/05/2024")
    ('2024-03-03', None, None)
    """
    if not text:
        return None
    if found := _ISO.match(text):  # Most are, and this spares them every other pattern.
        return _date_of(found)
    return next((found for found, _, _ in dates_in(fold(text[:_MAX_LENGTH]))), None)


def dates_in(folded: str, *, day_first: bool = False) -> list[tuple[str, int, int]]:
    """Each whole date in a short folded text, in order, with where it starts and ends."""
    if "19" not in folded and "20" not in folded:
        return []
    matches = (found for pattern in (*_PATTERNS, *[_DAY_FIRST] * day_first) for found in pattern.finditer(folded))
    dates: list[tuple[str, int, int]] = []
    for found in sorted(matches, key=lambda found: found.start()):
        if (not dates or found.start() >= dates[-1][2]) and (day := _date_of(found)):
            dates.append((day, *found.span()))
    return dates


def _date_of(found: re.Match[str]) -> str | None:
    month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.get(found["month"], 0)
    try:
        return date(int(found["year"]), month, int(found["day"])).isoformat()
    except ValueError:
        return None
