"""Finding quantities and versions in folded text."""

import dataclasses
import functools
import re

from agentwebsearch.researching.language.figures import Figure, Quantity, Version
from agentwebsearch.researching.language.lexicon import LETTER, VOCABULARY, Language, any_of, by_form, listed, whole
from agentwebsearch.researching.language.numerals import number_pattern, read_numeral

_UNITS = {form: (kind, size) for kind, sizes in VOCABULARY["units"].items() for form, size in by_form(sizes).items()}
_BOUNDS = {
    phrase: bound
    for table in ("bounds", "trailing_bounds")
    for bound, phrases in VOCABULARY[table].items()
    for phrase in listed(phrases)
}
_PREFIXES = {
    **{sign: _UNITS[sign] for sign in listed("$ us$ usd € eur £ gbp ¥ jpy cny rmb ₹ inr rs ₽ ₩ %")},
    "百分之": ("percent", 1),
    "第": ("ordinal", 1),
}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}

_RANGE_MARK = re.compile(r" ?(?:[-–—~〜至到]|から|to|through|bis|a|au|tot|до) ?")
_BETWEEN = re.compile(r"(?:between|zwischen|entre|tra|tussen|между|от) $")
_AND = re.compile(" (?:and|und|et|y|e|en|и) ")
_LAST_WORD = re.compile(r"(?<![a-z])([a-z]++)(?:\+\+)?[ -]?#?$")
_VERSION_WORD = re.compile("versi|versao|release|firmware|верси|版|バージョン|버전")
_VERSION = r"(?<![\w.])v\d{1,9}(?:\.\d{1,9}){0,5}|(?!\d{1,3}(?:\.\d{3})+(?![.\d]*\d))\d{1,9}(?:\.\d{1,9}){2,5}"
# Far more often parts of words than numbers, unless a unit follows.
_WEAK_NUMBERS = frozenset(("一", "十", "百", "千", "万", "萬", "万一", "千万", "零", "兆"))


def take_quantities(text: str, language: Language, names: frozenset[str]) -> tuple[str, list[Figure]]:
    """The text without its quantities and versions, and those in order. A number after one of `names` is its label."""
    figures: list[Figure] = []
    kept: list[str] = []
    position = 0
    for match in _pattern(language).finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        last_word = _LAST_WORD.search(before)
        figure = _figure(match, language, is_named=bool(last_word and last_word[1] in names))
        if figure is None:
            continue
        between = text[position : match.start()]
        is_range = _RANGE_MARK.fullmatch(between) or (kept and _AND.fullmatch(between) and _BETWEEN.search(kept[-1]))
        if is_range and figures and (joined := _range(figures[-1], figure)):
            figures[-1] = joined
            kept[-1] = _BETWEEN.sub("", kept[-1])
        else:
            figures.append(figure)
            kept.append(between)
        position = match.end()
    return " ".join([*kept, text[position:]]), figures


def _figure(match: re.Match[str], language: Language, *, is_named: bool) -> Figure | None:
    if match["version"]:
        return Version(tuple(map(int, match["version"].lstrip("v").split("."))))
    number, unit = match["number"], match["unit"]
    if unit in _UNITS and _UNITS[unit][0] == "ordinal" and match.start("unit") > match.end("number"):
        unit = None  # Normalised, "2ª" is "2a"; "2 a day" is no ordinal.
    kind, size = _PREFIXES.get(match["prefix"]) or _UNITS.get(unit) or ("count", 1)
    is_bare = not (match["prefix"] or unit)
    is_article = number in _WEAK_NUMBERS or number in language.function
    if is_article and (is_bare or unit in ("个", "個", "分")):
        return None
    if number == "one" and match.string.startswith(" of ", match.end()):
        return None
    if is_bare and re.fullmatch(r"\d+\.\d{1,2}", number) and (is_named or _VERSION_WORD.search(match.string)):
        return Version(tuple(map(int, number.split("."))))

    value, step, scale = read_numeral(number, language)
    if unit == "k" or (unit in _SHORT_SCALES and match["prefix"]):
        size *= _SHORT_SCALES[unit]
    if match["minus"]:
        value = -value
    if kind == "fahrenheit":
        kind, size, value = "celsius", 5 / 9, value - 32
    if size == _UNITS["year"][1] and value >= 1000:
        kind, size = "count", 1  # 2024年 is a year, not a duration.
    quantity = Quantity(
        kind=kind,
        ends=(value * size,),
        bound=_BOUNDS.get(match["bound"] or match["trailing"]),
        unit=size * scale,
        step=step * size,
    )
    is_label = (is_named and is_bare and number.isdigit() and not quantity.year) or kind == "ordinal"
    return dataclasses.replace(quantity, is_label=is_label and not quantity.bound)


def _range(first: Figure, second: Figure) -> Quantity | None:
    if not (isinstance(first, Quantity) and isinstance(second, Quantity)) or len(first.ends) > 1:
        return None
    if first.kind != second.kind and "count" not in (first.kind, second.kind):
        return None
    low = first.ends[0]
    if first.unit == 1 and low * second.unit <= second.ends[0]:
        low *= second.unit  # In "2 to 3 million" and "2 to 3 km", the scale or unit applies to both ends.
    kind = first.kind if second.kind == "count" else second.kind
    return dataclasses.replace(second, kind=kind, ends=(low, second.ends[0]), bound=first.bound, is_label=False)


@functools.cache
def _pattern(language: Language) -> re.Pattern[str]:
    def bounds(table: str) -> str:
        return whole(any_of(listed(" ".join(VOCABULARY[table].values()))))

    return re.compile(
        rf"(?<![\d.])(?P<version>{_VERSION})"
        rf"|(?:(?P<bound>{bounds('bounds')})\.? ?)?"
        rf"(?P<minus>(?<![a-z\d%)])(?<![\d%] )[-−](?=[\d$€£])|minus |零下|マイナス)?"
        rf"(?:(?P<prefix>{whole(any_of(_PREFIXES))}) ?|(?<!{LETTER})(?<!\d))"
        rf"(?P<number>{number_pattern(language)})"
        rf"(?:(?:\.? |-| de )?(?P<unit>{whole(any_of({*_UNITS, *_SHORT_SCALES}))}))?"
        rf"(?: ?(?P<trailing>{bounds('trailing_bounds')}))?"
    )
