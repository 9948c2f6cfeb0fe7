"""Where the characters that a PDF stores are not the text that it shows, their places tell what was meant."""

import itertools
import re
import statistics
import unicodedata
from collections import defaultdict

from agentwebsearch.core.text import CJK, DENSE
from agentwebsearch.extracting.formats.pdf.geometry import RIGHT_TO_LEFT, Box, Word, by_left

ACCENTS = {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "ˇ": "\u030c", "~": "\u0303"} | {
    sign: unicodedata.normalize("NFKD", sign)[1] for sign in "´˜¯˘˙¨˚˝¸˛"
}
"""For each accent that stands alone, the one that combines."""
_IDEOGRAPHIC = re.compile(f"[{CJK}\u3001-\u303f\uff01-\uff60]+")
_SMALL_LETTER = re.compile("[a-z]")
_ACCENTED_RUN = re.compile("[À-ÿ]{4}")
_TEX_CYRILLIC = {code: bytes([code]).decode("cp1251") for code in range(0xC0, 0x100)} | {0xBC: "ё"}
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7cb]")
_MATH_PAIR = re.compile(rf"({_MATH_LETTER.pattern})\1")
_MAX_MARKS = 200
"""Drawn underscores or bullets on one page. More are part of a picture."""


def with_accents(letters: list[Word]) -> list[Word]:
    """TeX draws an accent as a sign of its own, over or under its letter."""
    kept = []
    for at, sign in enumerate(letters):
        neighbours = letters[at + 1 : at + 2] + letters[max(at - 1, 0) : at] if sign.text in ACCENTS else []
        base = next((other for other in neighbours if other.text.isalpha() and other.left < sign.x < other.right), None)
        if base and base.text not in ACCENTS:
            base.text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + ACCENTS[sign.text])
        else:
            kept.append(sign)
    return kept


def right_to_left_words(letters: list[Word]) -> list[list[Word]]:
    """From left to right, the runs of one direction, each with its letters in the order of reading."""
    glyphs = [[*group] for _, group in itertools.groupby(letters, lambda letter: (letter.left, letter.right))]
    groups: list[list[list[Word]]] = []
    marks = [glyph for glyph in glyphs if all(unicodedata.combining(letter.text) for letter in glyph)]
    bases = sorted([glyph for glyph in glyphs if glyph not in marks[:50]] or glyphs, key=lambda glyph: glyph[0].x)
    for glyph in bases:
        if len(glyph) == 2 and glyph[0].text in "اأإآ" and glyph[1].text == "ل":
            glyph.reverse()  # The ligature of lam and alef, which PDFium may turn round with the rest of the line.
    for mark in marks[:50] if len(bases) < len(glyphs) else []:
        min(bases, key=lambda glyph: abs(glyph[0].x - mark[0].x)).extend(mark)
    was_leftward = False
    for glyph in bases:
        leftward = bool(RIGHT_TO_LEFT.match(glyph[0].text))
        if not groups or leftward != was_leftward or glyph[0].left - groups[-1][-1][0].right > glyph[0].font.size / 2:
            groups.append([])
        groups[-1].append(glyph)
        was_leftward = leftward
    ordered = (group[::-1] if RIGHT_TO_LEFT.match(group[0][0].text) else group for group in groups)
    return [[letter for glyph in group for letter in glyph] for group in ordered]


def measure_fonts(words: list[Word], unpainted: set[int]) -> None:
    """Corrects by the width of its words what a font does not declare: a fixed pitch, and a bitmap font's size."""
    by_font = defaultdict(list)
    for word in words:
        by_font[word.font].append(word)
    for font, members in by_font.items():
        upright = [word for word in members[:60] if not word.turn and word.text.isascii()]
        pitches = [word.width / len(word.text) for word in upright if word.text.isalpha()]
        measured = font
        if members[0].source in unpainted or DENSE.search("".join([word.text for word in members[:60]])):
            measured = font._replace(monospace=font.monospace and members[0].source not in unpainted)
        elif not font.monospace and _has_fixed_pitch(upright):
            measured = font._replace(monospace=True)
        if font.name.startswith("#"):
            pitch = statistics.median(pitches or [max(word.width, word.height) / len(word.text) for word in members])
            measured = measured._replace(
                name="", size=font.size if 0.3 < pitch / font.size < 1.2 else max(round(pitch * 2), 1)
            )
        if measured != font:
            for word in members:
                word.font = measured
                if not word.turn:
                    baseline = word.bottom - 0.2 * font.size
                    word.top, word.bottom = baseline - 0.8 * measured.size, baseline + 0.2 * measured.size


def _has_fixed_pitch(words: list[Word]) -> bool:
    """Figures are of one width in any font, so only words with small letters tell. Code has few of letters alone."""
    telling = {word.text: word.width / len(word.text) for word in words if _SMALL_LETTER.search(word.text)}
    plain = {text: pitch for text, pitch in telling.items() if text.isalpha()}
    pitches = (plain if len(plain) >= 5 else telling).values()
    return len(pitches) >= 5 and max(pitches) < min(pitches) * 1.03


def decode_bitmap_cyrillic(words: list[Word]) -> None:
    """TeX's bitmap fonts name no characters, so Russian comes as accented Latin, such as no language has."""
    foreign = [word for word in words if not word.text.isascii() and word.font.name.startswith("#")]
    if sum(bool(_ACCENTED_RUN.search(word.text)) for word in foreign) > len(foreign) / 2:
        for word in foreign:
            word.text = word.text.translate(_TEX_CYRILLIC)


def undouble_math_letters(words: list[Word]) -> None:
    """Word names each letter of a formula twice, which shows in that none of the page's stands alone."""
    formulas = [word for word in words if not word.text.isascii() and _MATH_LETTER.search(word.text)]
    if not any(_MATH_LETTER.search(_MATH_PAIR.sub("", word.text)) for word in formulas):
        for word in formulas:
            word.text = _MATH_PAIR.sub(r"\1", word.text)


def mark_vertical_writing(words: list[Word]) -> None:
    """Chinese and Japanese set from top to bottom, sign by sign, read like a page turned on its side."""
    columns: list[list[Word]] = []
    for word in words:
        if len(word.text) == 1 and not word.turn and _IDEOGRAPHIC.match(word.text):
            if not columns or not is_below(columns[-1][-1], word):
                columns.append([])
            columns[-1].append(word)
    long = [column for column in columns if len(column) >= 4]
    # The short last column of a paragraph shows no direction by itself.
    for word in itertools.chain(*columns if sum(map(len, long)) > len(words) / 2 else long):
        word.turn = 3


def close_letter_spacing(words: list[Word]) -> None:
    """PDFium takes the gaps in a title such as `S U M M A R Y` for spaces."""
    for is_capital, group in itertools.groupby(words, lambda word: len(word.text) == 1 and word.text.isupper()):
        if is_capital and len(letters := list(group)) >= 6 and not letters[0].font.monospace:
            gaps = [abs(letter.left - before.right) for before, letter in itertools.pairwise(letters)]
            usual, spelled = statistics.median(gaps), [letter.text for letter in letters]
            if spelled != sorted(spelled):
                for letter, gap in zip(letters[1:], gaps, strict=True):
                    letter.attached = gap < usual + letter.font.size * 0.1


def lower_hanging_signs(words: list[Word]) -> None:
    """TeX hangs roots, sums and large brackets from their baseline, which puts that in the line above."""
    for sign, word in itertools.pairwise(words):
        if sign.text in "√∑∏∫([{" and not sign.turn:
            size = word.font.size
            if abs(word.left - sign.right) < size / 2 and size / 2 < word.bottom - sign.bottom < size * 1.2:
                sign.top, sign.bottom = word.top, word.bottom


def is_below(before: Word, letter: Word) -> bool:
    size = letter.font.size
    return abs(before.x - letter.x) < size / 2 and size / 2 < letter.y - before.y < size * 1.35


def restore_underscores(words: list[Word], dashes: list[Box]) -> None:
    """TeX draws the underscore of `a_b` as a rule, which leaves a gap in the text."""
    for before, word in itertools.pairwise(words) if 0 < len(dashes) <= _MAX_MARKS else ():
        if before.top == word.top and 2 < word.left - before.right < word.font.size * 0.8:
            foot = word.bottom - word.font.size * 0.3
            if any(
                foot < dash.top < word.bottom and before.right - 1 < dash.left < dash.right < word.left + 1
                for dash in dashes
            ):
                before.text, before.right, word.attached = before.text + "_", word.left, True


def with_drawn_bullets(words: list[Word], dots: list[Box]) -> list[Word]:
    """Browsers print the bullets of a list as shapes."""
    bullets = {}
    for dot in dots if len(dots) <= _MAX_MARKS else ():
        x, y = dot.x, dot.y
        near = [w for w in words if w.top < y < w.bottom and w.left - w.font.size * 2.5 < x < w.right + w.font.size]
        first = min(near, key=by_left, default=None)
        if first and first.left > dot.right and not first.turn and dot.width < first.font.size * 0.55:
            font = first.font._replace(monospace=False)
            bullets[first] = Word(dot.left, first.top, dot.right, first.bottom, "•", font, first.order)
    return [*bullets.values(), *words]
