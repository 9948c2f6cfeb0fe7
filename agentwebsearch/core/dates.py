"""Dates as people and programs write them, to ISO."""

import re
from datetime import date

from agentwebsearch.core.text import fold

# January to December. `|` separates the forms of one name.
_MONTH_NAMES = {
    "en": "january february march april may june july august september|sept october november december",
    "de": "januar|jänner februar märz april mai juni juli august september oktober november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "sv": "januari februari mars|marts april maj juni juli augusti september oktober november december",
    "fi": "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta "
    "marraskuuta joulukuuta",
    "pl": "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
    "cs": "ledna února března dubna května června července srpna září října listopadu prosince",
    "ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
    "tr": "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "id": "januari februari maret april mei juni juli agustus september oktober november desember",
    "ru": "январь|января|январе февраль|февраля|феврале март|марта|марте апрель|апреля|апреле май|мая|мае "
    "июнь|июня|июне июль|июля|июле август|августа|августе сентябрь|сентября|сентябре октябрь|октября|октябре "
    "ноябрь|ноября|ноябре декабрь|декабря|декабре",
    "uk": "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
    "el": "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου "
    "δεκεμβρίου",
    "ar": "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
    "hi": "जनवरी फ़रवरी|फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर",
    "short": "jan|janv|ene|gen feb|fev|fevr mar|mrt apr|abr|avr mag jun|giu jul|juil|lug aug|ago sep|set "
    "oct|okt|ott|out nov dec|dez|dic",
}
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
_TIMESTAMP = re.compile(r"(?P<year>\d{4})-?(?P<month>\d\d)-?(?P<day>\d\d)")
# Without its separator, a date is the start of the page's own sentence.
_SNIPPET_LABEL = re.compile(r"(.{6,30}?)日?\s*[·•—–-]\s+")
_MAX_LENGTH = 300


def month_numbers(language: str) -> dict[str, int]:
    """The folded names of the months in that language; empty for one that is not listed."""
    months = fold(_MONTH_NAMES.get(language, "")).split()
    return {name: number for number, forms in enumerate(months, 1) for name in forms.split("|")}


_MONTHS = {name: number for language in _MONTH_NAMES for name, number in month_numbers(language).items()}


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


def split_date(snippet: str) -> tuple[str | None, str]:
    """The date that an engine put before a snippet, if any, and the rest. One such as "3 days ago" stays in the text.

    >>> split_date("Jun 21, 2024 · High tide"), split_date("2026年2月4日 - 高潮")
    (('2024-06-21', 'High tide'), ('2026-02-04', '高潮'))
    """
    if label := _SNIPPET_LABEL.match(snippet):
        folded = fold(label[1])
        for day, start, end in dates_in(folded):
            if end - start == len(folded):
                return day, snippet[label.end() :]
    return None, snippet


def day_of(timestamp: str | None) -> str | None:
    """The day of a program's timestamp, which begins with the year, month and day.

    >>> day_of("1859-11-24T08:00Z"), day_of("20240305120000")
    ('1859-11-24', '2024-03-05')
    """
    found = _TIMESTAMP.match(str(timestamp))
    return _date_of(found) if found else None


def _date_of(found: re.Match[str]) -> str | None:
    month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.get(found["month"], 0)
    try:
        return date(int(found["year"]), month, int(found["day"])).isoformat()
    except ValueError:
        return None
