"""Reading a scanned page with Tesseract. It runs inside the worker's process group, and is killed with it."""

import itertools
import os
import re
import statistics
import subprocess
from typing import Any

from agentwebsearch.core.text import visible
from agentwebsearch.extracting.formats.pdf.geometry import Box, Font, Word
from agentwebsearch.extracting.formats.pdf.scan_image import level_image

_DOTS_PER_INCH = 220
_MAX_PIXELS = 4000
_MIN_CONFIDENCE = 55
"""Of 100. Below it, the page is a photograph, lies on its side or is in another script."""
_TALL = re.compile(r"[A-Z\dbdfhijkl!?'()/]")
_DEEP = re.compile(r"[gjpqy,;()]")
_MISREAD_BULLETS = frozenset("e¢©®°*«+@")
_MAX_LANGUAGES = 3
_LANGUAGES_OF_SCRIPTS = {
    "Latin": ("eng", "deu", "fra", "spa"),
    "Cyrillic": ("rus", "ukr"),
    "Arabic": ("ara", "fas"),
    "Han": ("chi_sim", "chi_tra"),
    "Japanese": ("jpn",),
    "Hangul": ("kor",),
    "Korean": ("kor",),
    "Greek": ("ell",),
    "Hebrew": ("heb",),
    "Devanagari": ("hin",),
    "Thai": ("tha",),
}

_Row = list[str]
"""A word in Tesseract's table: its block, paragraph and line (2-4), box (6-9), confidence (10) and text (11)."""


class Tesseract:
    """Its methods raise `OSError` or `subprocess.CalledProcessError` if the program fails."""

    def __init__(self, program: str) -> None:
        self._program = program
        listed = self._run(b"", "--list-langs").splitlines()[1:]
        self._installed = [name for name in listed if name not in ("osd", "equ", "snum")]
        # Each further language slows it down.
        self.languages = self._installed if len(self._installed) <= _MAX_LANGUAGES else self._languages_of("Latin")
        self.languages.sort(key=lambda name: name != "eng")

    def read(self, page: Any) -> tuple[list[Word], Box]:
        """The words and the page that they stand on. There are none if it could not read them."""
        scale = min(_DOTS_PER_INCH / 72, _MAX_PIXELS / max(*page.get_size(), 1))
        image, area = level_image(page, scale, 0)
        rows = self._recognised(image, scale, self.languages)
        if rotation := _sideways_rotation(rows):
            image, area = level_image(page, scale, rotation)
            rows = self._recognised(image, scale, self.languages)
        if rows and _confidence(rows) < 75:
            further, languages = self._orientation(image)
            if further or languages != self.languages:
                image, turned = level_image(page, scale, rotation + further)
                again = self._recognised(image, scale, languages)
                if _confidence(again) > _confidence(rows):
                    rows, area, self.languages = again, turned, languages
        return _words(rows, scale) if _confidence(rows) >= _MIN_CONFIDENCE else [], area

    def _languages_of(self, script: str) -> list[str]:
        return [name for name in _LANGUAGES_OF_SCRIPTS.get(script, ()) if name in self._installed]

    def _orientation(self, image: bytes) -> tuple[int, list[str]]:
        try:
            report = self._run(image, "stdin", "stdout", "--psm", "0", "--dpi", str(_DOTS_PER_INCH))
        except subprocess.CalledProcessError:  # The page has too few letters, or the data for this is not installed.
            return 0, self.languages
        facts = dict(line.partition(": ")[::2] for line in report.splitlines())
        fitting = self._languages_of(facts.get("Script", ""))
        return int(facts.get("Rotate", 0)), self.languages if set(fitting) <= set(self.languages) else fitting

    def _recognised(self, image: bytes, scale: float, languages: list[str]) -> list[_Row]:
        options = ["--dpi", str(max(round(scale * 72), 70)), "-c", "tessedit_create_tsv=1"]
        report = self._run(image, "stdin", "stdout", "-l", "+".join(languages or self._installed[:1]), *options)
        rows = [row for line in report.splitlines() if len(row := line.split("\t")) == 12 and row[0] == "5"]
        return [row for row in rows if visible(row[11]).strip()]

    def _run(self, image: bytes, *arguments: str) -> str:
        # With threads of its own it is slower, and much slower on a busy machine.
        environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(
            [self._program, *arguments], input=image, capture_output=True, env=environment, check=True
        )
        return done.stdout.decode(errors="replace")


def _confidence(rows: list[_Row]) -> float:
    return statistics.fmean([float(row[10]) for row in rows] or [0])


def _sideways_rotation(rows: list[_Row]) -> int:
    """Tesseract reads lines that run down or up the page with confidence, but our layout needs them level."""
    long = [row for row in rows if len(row[11]) > 3]
    if sum(int(row[9]) > int(row[8]) for row in long) <= len(long) / 2:
        return 0
    steps = [int(row[7]) - int(before[7]) for before, row in itertools.pairwise(rows) if row[2:5] == before[2:5]]
    return 270 if sum(steps) >= 0 else 90


def _words(rows: list[_Row], scale: float) -> list[Word]:
    """A word's box follows its letters and the scan's tilt, so each takes its height and size from its line."""
    lines: list[list[Word]] = []
    sizes: list[float] = []
    for _, paragraph in itertools.groupby(enumerate(rows), lambda entry: entry[1][2:4]):
        measured = []
        for _, group in itertools.groupby(paragraph, lambda entry: entry[1][4]):
            members = list(group)
            lines.append([_word(row, order, scale) for order, row in members])
            is_legible = _confidence([row for _, row in members]) >= _MIN_CONFIDENCE
            measured.append(_size(lines[-1]) if is_legible else 0)
        common = statistics.median(measured)
        sizes += [common if common * 0.8 < size < common * 1.25 else size for size in measured]
    usual = statistics.median([size for size, line in zip(sizes, lines, strict=True) if size for _ in line] or [10])
    font = Font(size=max(round(usual), 2))
    for line, size in zip(lines, sizes, strict=True):
        if not (line[0].text[0].islower() and 0.75 < size / font.size < 1.35):  # Else it goes on from the line above.
            font = Font(size=max(round(usual if not size or 0.7 < size / usual < 1.3 else size), 2))
        first, middle = line[0], statistics.median(word.y for word in line)
        is_dot = max(first.width, first.height) < min(first.width * 1.3, first.height * 1.3, font.size * 0.5)
        if len(line) > 1 and is_dot and set(first.text) <= _MISREAD_BULLETS and not line[1].text[0].islower():
            first.text = "•"
        for word in line:
            word.font, word.top, word.bottom = font, middle - font.size / 2, middle + font.size / 2
    return list(itertools.chain(*lines))


def _word(row: _Row, order: int, scale: float) -> Word:
    left, top, width, height = (int(value) / scale for value in row[6:10])
    return Word(left, top, left + width, top + height, visible(row[11]).strip(), Font(), order)


def _size(line: list[Word]) -> float:
    """The font's, from how far each word's letters reach up and down. Other scripts go by their taller words."""
    latin = [word for word in line if word.text.isascii() and word.text[0].isalnum()]
    if len(latin) < len(line) / 2:
        return sorted(word.height for word in line)[len(line) * 2 // 3] * 1.2
    return statistics.median(
        word.height / ((0.69 if _TALL.search(word.text) else 0.48) + (0.21 if _DEEP.search(word.text) else 0))
        for word in latin
    )
