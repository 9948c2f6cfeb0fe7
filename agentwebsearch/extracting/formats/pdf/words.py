"""The words of a page, each with its place and font."""

import ctypes
import functools
import itertools
import math
import re
import unicodedata
from ctypes import byref, c_double, c_float, c_void_p
from typing import Any, NamedTuple

from pypdfium2 import raw

from agentwebsearch.core.text import visible
from agentwebsearch.extracting.formats.pdf import pdfium
from agentwebsearch.extracting.formats.pdf.geometry import RIGHT_TO_LEFT, SLANTED, Box, Font, Word, bounds
from agentwebsearch.extracting.formats.pdf.repairs import (
    ACCENTS,
    close_letter_spacing,
    decode_bitmap_cyrillic,
    is_below,
    lower_hanging_signs,
    mark_vertical_writing,
    measure_fonts,
    right_to_left_words,
    undouble_math_letters,
    with_accents,
)

# PDFium gives a hyphen at a line's end as U+0002 or U+FFFE, with no space after it.
_TOKEN = re.compile(r"(?:[^\s\x02\ufffe]+|[\x1c-\x1e])++[\x02\ufffe]?|[\x02\ufffe]")
_NEEDS_EACH_LETTER = re.compile(f"[{re.escape(''.join(ACCENTS))}]|{RIGHT_TO_LEFT.pattern}")
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdef\ufe70-\ufefc]+")
_PRIVATE_SIGN = re.compile("[\ue000-\uf8ff]")
# A bitmap font names no characters. These are the signs that TeX has at the codes of control characters.
_TEX_SIGNS = str.maketrans({16: "“", 17: "”", 21: "–", 22: "—", 27: "ff", 28: "fi", 29: "fl", 30: "ffi", 136: "•"})
_DINGBATS = re.compile("dings|dingbat", re.IGNORECASE)
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?:ital)?$|[-.]bd?(?:it?)?$|^(?:cm|sf|ec)(?:ss)?bx|^cmb\d)|T[BZ]I?$"
)
_ITALIC = re.compile(r"ital|obli|-\w*it$|^(?:cm|sf|ec)(?:bx)?(?:ti|sl)", re.IGNORECASE)
_MONOSPACE = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|(?<!uni)code(?:pro|-|$)"
    r"|^(?:cm|sf|ec|tx)\w{0,2}tt",
    re.IGNORECASE,
)
_UNPAINTED_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class _Run(NamedTuple):
    """What all letters of a text object share."""

    font: Font
    turn: int
    top: float
    bottom: float
    """With `top`, as they lie once the page is turned."""


class PageWords:
    def __init__(self, text_page: Any) -> None:
        self.words: list[Word] = []
        self.unpainted: set[int] = set()
        """The text objects that put no ink on the page."""
        self.unreadable_chars = 0
        """Those for which the font names no character."""
        self._page = pdfium.argument(ctypes.cast(text_page.raw, c_void_p).value)
        self._floats, self._origin = (c_float * 6)(), (c_double * 2)()
        self._to_floats, self._to_origin = byref(self._floats), (byref(self._origin), byref(self._origin, 8))
        self._runs: dict[int, _Run] = {}
        self._typefaces: dict[int, Font] = {}
        self._fonts: dict[tuple[int, float, int, bool], Font] = {}
        self._read(self._text(text_page))
        self._spell()
        decode_bitmap_cyrillic(self.words)
        undouble_math_letters(self.words)
        measure_fonts(self.words, self.unpainted)
        mark_vertical_writing(self.words)
        close_letter_spacing(self.words)
        lower_hanging_signs(self.words)

    def _text(self, text_page: Any) -> str:
        """One character for each of PDFium's indexes."""
        count = max(raw.FPDFText_CountChars(text_page), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(text_page, 0, count, units) - 1
        text = bytes(units)[: 2 * max(written, 0)].decode("utf-16-le", "replace")
        if len(text) == written == count:
            return text
        return "".join([chr(min(pdfium.char_code(self._page, at), 0x10FFFF)) for at in range(count)])

    def _read(self, text: str) -> None:
        page, box, to_box, runs, words = self._page, self._floats, self._to_floats, self._runs, self.words
        char_object, char_box = pdfium.char_object, pdfium.char_box
        is_plain = not _NEEDS_EACH_LETTER.search(text)
        source = -1
        for token in _TOKEN.finditer(text):
            first, end = token.span()
            previous, source = source, char_object(page, end - 1)
            is_one_object = source == previous or end - first == 1 or source == char_object(page, first)
            if is_one_object and (is_plain or not _NEEDS_EACH_LETTER.search(token[0])):
                font, turn, top, bottom = runs.get(source) or self._run(source, first)
                char_box(page, first, to_box)
                left, height = box[0], box[1]
                char_box(page, end - 1, to_box)
                right, size = box[2], font.size
                # Letter spacing may set the letters of one string in different cells of a table.
                if (
                    not turn
                    and 0 <= right - left <= size * (0.75 * (end - first) + 0.4)
                    and abs(box[1] - height) < size
                ):
                    words.append(Word(left, top, right, bottom, token[0], font, len(words), False, 0, source))
                    continue
            if is_one_object or not self._read_parts(token[0], first):
                self._read_letters(token[0], first)

    def _read_parts(self, token: str, first: int) -> bool:
        """The quick way for a word that changes its font, as code does before a comma. False if it is not that."""
        if _NEEDS_EACH_LETTER.search(token):
            return False
        page, box, at = self._page, self._floats, first
        parts: list[Word] = []
        for source, group in itertools.groupby([pdfium.char_object(page, first + n) for n in range(len(token))]):
            font, turn, top, bottom = self._runs.get(source) or self._run(source, at)
            length = len(list(group))
            pdfium.char_box(page, at, self._to_floats)
            left, height = box[0], box[1]
            pdfium.char_box(page, at + length - 1, self._to_floats)
            is_compact = 0 <= box[2] - left <= font.size * (0.75 * length + 0.4) and abs(box[1] - height) < font.size
            if turn or not is_compact or -height > top + font.size / 2 or (parts and parts[-1].font is font):
                return False
            text, order = token[at - first : at - first + length], len(self.words) + len(parts)
            parts.append(Word(left, top, box[2], bottom, text, font, order, bool(parts), 0, source))
            at += length
        self.words += parts
        return True

    def _read_letters(self, token: str, first: int) -> None:
        letters = [self._letter(char, at) for at, char in enumerate(token, first)]
        if RIGHT_TO_LEFT.search(token):
            groups = right_to_left_words(letters)
        else:
            groups = []
            for letter in with_accents(letters) if _NEEDS_EACH_LETTER.search(token) else letters:
                if groups and self._continues(groups[-1][-1], letter):
                    groups[-1].append(letter)
                else:
                    groups.append([letter])
        for at, group in enumerate(groups):
            text, head = "".join([letter.text for letter in group]), group[0]
            word = Word(*bounds(group), text, head.font, len(self.words), at > 0, head.turn, head.source)
            if len(group) > 1 and is_below(head, group[1]):
                word.turn = 3
            self.words.append(word.turned(-head.turn) if head.turn else word)

    def _continues(self, before: Word, letter: Word) -> bool:
        if before.font is not letter.font or (before.source in self.unpainted) != (letter.source in self.unpainted):
            return False
        if before.source == letter.source and (before.turn == SLANTED or is_below(before, letter)):
            return True
        size = letter.font.size
        return abs(before.top - letter.top) < size / 5 and -size * 2 < letter.left - before.right < size / 2

    def _letter(self, char: str, at: int) -> Word:
        """As it lies once the page is turned."""
        source = pdfium.char_object(self._page, at)
        font, turn, top, bottom = self._runs.get(source) or self._run(source, at)
        pdfium.char_box(self._page, at, self._to_floats)
        left, upper, right, lower = self._floats[:4]
        box = Box(left, -upper, right, -lower)
        box = box.turned(turn) if turn else box
        if turn == SLANTED or box.top > top + font.size / 2:  # A font for vertical writing moves down by itself.
            top, bottom = box.top, box.bottom
        return Word(box.left, top, box.right, bottom, char, font, at, False, turn, source)

    def _run(self, source: int, at: int) -> _Run:
        handle = pdfium.argument(source)
        pdfium.char_matrix(self._page, at, self._to_floats)
        size, turn = _size_and_turn(pdfium.char_size(self._page, at), *self._floats[:4])
        pdfium.char_origin(self._page, at, *self._to_origin)
        x, y = self._origin[:]
        baseline = (-y, x, y, -x)[turn % 4]
        colour, opacity = pdfium.fill_colour(handle)
        mode = pdfium.text_mode(handle)
        if mode in _UNPAINTED_MODES or (opacity < 4 and mode == raw.FPDF_TEXTRENDERMODE_FILL):
            self.unpainted.add(source)
        key = (pdfium.text_font(handle), size, colour, mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
        if (font := self._fonts.get(key)) is None:
            face = self._typefaces.get(key[0]) or self._typefaces.setdefault(key[0], _typeface(key[0]))
            font = self._fonts[key] = face._replace(size=size, colour=colour, bold=face.bold or key[3])
        run = self._runs[source] = _Run(font, turn, baseline - 0.8 * size, baseline + 0.2 * size)
        return run

    def _spell(self) -> None:
        dingbats = {font for font in self._fonts.values() if _DINGBATS.search(font.name)}
        for word in self.words:
            text = word.text
            if len(text) == 1 and ((dingbats and word.font in dingbats and text < "\u0100") or text in "\uf0b7\uf0a7"):
                word.text = "•"
            elif not (text.isascii() and text.isprintable()):
                text = text[:-1] + "-" if text[-1] in "\x02\ufffe\xad" else text
                text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
                text = text.translate(_TEX_SIGNS) if word.font.name.startswith("#") else text
                shown = visible(text)
                self.unreadable_chars += (
                    len(text) - len(shown) + len(_PRIVATE_SIGN.findall(text)) + text.count("\ufffd")
                )
                word.text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), shown)
        self.words = [word for word in self.words if word.text and math.isfinite(word.left + word.right + word.top)]


@functools.lru_cache(256)
def _size_and_turn(nominal: float, a: float, b: float, c: float, d: float) -> tuple[float, int]:
    size = round(abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1), 1)
    angle = math.atan2(b * nominal, a * nominal) / (math.pi / 2) if b or a * nominal < 0 else 0
    turn = round(angle) % 4 if math.isfinite(angle) and abs(angle - round(angle)) < 0.1 else SLANTED
    return size if 0.1 < size < 1e4 else 0.1, turn


def _typeface(address: int) -> Font:
    handle = ctypes.cast(address, raw.FPDF_FONT)
    name = pdfium.string_from(raw.FPDFFont_GetBaseFontName, handle, encoding="latin-1").rpartition("+")[2][:100]
    flags = max(raw.FPDFFont_GetFlags(handle), 0)
    return Font(
        name or f"#{address}",
        bold=bool(_BOLD.search(name) or flags & 1 << 18),
        italic=bool(_ITALIC.search(name) or flags & 1 << 6),
        monospace=bool(_MONOSPACE.search(name)),
    )
