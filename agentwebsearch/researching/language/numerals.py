"""The value of a number as people write it: in digits of any convention, in words, or in Chinese characters."""

import functools
import re
from typing import NamedTuple

from agentwebsearch.researching.language.lexicon import Language, any_of, whole

_HAN_DIGITS = {**dict(zip("〇一二三四五六七八九", range(10), strict=True)), "零": 0, "两": 2, "兩": 2}
_HAN_SCALES = {"十": 10.0, "百": 1e2, "千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "兆": 1e12}
_EASTERN_SCALES = {**_HAN_SCALES, "백": 1e2, "천": 1e3, "만": 1e4, "억": 1e8, "조": 1e12}

HAN_NUMBER = f"(?:(?!千[米克瓦])[{''.join(_HAN_DIGITS)}{''.join(_HAN_SCALES)}]){{1,20}}"
_DIGITS = (
    r"\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)"  # Lakhs and crores.
    r"|[1-9]\d{0,2}(?:[ ,.']\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?"
    r"|\d{1,30}(?:[.,]\d{1,15})?"
)
_EASTERN_SCALE = f"(?:(?!千[米克瓦])[{''.join(_EASTERN_SCALES)}])"


@functools.cache
def number_pattern(language: Language) -> str:
    scale = any_of(language.scales)
    hundreds = any_of(word for word, value in language.numbers.items() if value >= 100)
    word = f"(?:(?:{scale}|{hundreds})(?: (?:and|et|e|y)(?= ))?|{_number_words(language)})"
    in_words = f"{word}(?:[ -]?{word}){{0,8}}"
    return "|".join(
        (
            f"(?:{_DIGITS}) ?{_EASTERN_SCALE}{{1,3}}(?: ?(?:{_DIGITS}){_EASTERN_SCALE}{{0,3}}){{0,4}}",
            r"(?:\d{1,9} )?\d{1,3}[/⁄]\d{1,3}(?![\d/])",
            f"(?:{_DIGITS})(?:[ -]?{whole(scale)}){{0,2}}",
            f"{HAN_NUMBER}(?:[点點][{''.join(_HAN_DIGITS)}]{{1,9}}{_EASTERN_SCALE}{{0,2}})?",
            whole(in_words, language.letter),
        )
    )


class Numeral(NamedTuple):
    value: float
    step: float
    """What its last digit is worth."""
    scale: float = 1.0
    """The "million" or the like that it ends in."""


def read_numeral(number: str, language: Language) -> Numeral:
    """What `number_pattern` matched.

    >>> from agentwebsearch.researching.language.lexicon import ENGLISH
    >>> [read_numeral(number, ENGLISH).value for number in ("2.5 million", "two hundred and six", "3億5000万")]
    [2500000.0, 206.0, 350000000.0]
    """
    if fraction := re.fullmatch(r"(?:(\d+) )?(\d+)[/⁄](\d+)", number):
        return Numeral(int(fraction[1] or 0) + int(fraction[2]) / max(1, int(fraction[3])), 0.01)
    scales = {**language.scales, **_EASTERN_SCALES}
    parts: list[float] = []
    step = scale = 1.0
    for atom in _atoms(language).findall(_with_han_digits_replaced(number)):
        if atom in scales:
            # A scale multiplies all that is smaller before it: two hundred and six thousand.
            smaller = 0.0
            while parts and parts[-1] < scales[atom]:
                smaller += parts.pop()
            if not smaller and parts and scales[atom] >= 1e3:
                smaller = parts.pop()
            parts.append((smaller or 1) * scales[atom])
            scale *= scales[atom]
        elif atom[0].isdigit():
            value, step = _digits(atom, language)
            parts.append(value)
            scale = 1.0
        else:
            parts.append(language.numbers.get(atom.replace("-", " "), 0))
            step = scale = 1.0
    # Ten and a hundred are as exact in words as in digits.
    scale = scale if scale >= 1e3 else 1.0
    return Numeral(float(sum(parts)), step * scale, scale)


def _digits(written: str, language: Language) -> tuple[float, float]:
    *groups, last = re.split(r"[.,]", re.sub(r"[ ']", "", written))
    marks = re.findall(r"[.,]", written)
    if len(marks) == 1 and len(last) == 3 and groups[0] != "0" and len(groups[0]) <= 3:
        # Only the language tells 1.500 from 1,500.
        is_decimal = marks[0] == ("," if language.decimal_comma else ".")
    else:
        is_decimal = bool(marks) and marks.count(marks[-1]) == 1
    if is_decimal:
        return float(f"{''.join(groups)}.{last}"), 10.0 ** -len(last)
    return float("".join(groups) + last), 1.0


def _with_han_digits_replaced(number: str) -> str:
    # In speech the last scale is left out: 一万五 is 15,000.
    if (clipped := re.search(r"([百千万萬])[一二两三四五六七八九]$", number)) is not None:
        number += {"百": "十", "千": "百"}.get(clipped[1], "千")
    return re.sub("[点點]", ".", "".join(str(_HAN_DIGITS.get(character, character)) for character in number))


def _number_words(language: Language) -> str:
    return any_of(language.numbers).replace(r"\ ", "[ -]")


@functools.cache
def _atoms(language: Language) -> re.Pattern[str]:
    words = any_of({*language.numbers, *language.scales, *_EASTERN_SCALES}).replace(r"\ ", "[ -]")
    return re.compile(f"{_DIGITS}|{words}")
