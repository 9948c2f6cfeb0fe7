"""Reading a scanned page with Tesseract. It runs inside the worker's process group, and is killed with it."""

import itertools
import os
import statistics
import subprocess
from typing import Any

from agentwebsearch.core.text import visible
from agentwebsearch.extracting.formats.pdf.geometry import Box, Font, Word

_DOTS_PER_INCH = 220
_MAX_PIXELS = 4000
_MIN_CONFIDENCE = 55
"""Of 100. Below it, the page is a photograph, lies on its side or is in another script."""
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
        image, area = _image(page, scale, 0)
        words, confidence = self._recognised(image, scale, self.languages)
        if words and confidence < 75:
            rotation, languages = self._orientation(image)
            if rotation or languages != self.languages:
                image, turned = _image(page, scale, rotation)
                again, better = self._recognised(image, scale, languages)
                if better > confidence:
                    words, confidence, area, self.languages = again, better, turned, languages
        return words if confidence >= _MIN_CONFIDENCE else [], area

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

    def _recognised(self, image: bytes, scale: float, languages: list[str]) -> tuple[list[Word], float]:
        options = ["--dpi", str(max(round(scale * 72), 70)), "-c", "tessedit_create_tsv=1"]
        report = self._run(image, "stdin", "stdout", "-l", "+".join(languages or self._installed[:1]), *options)
        rows = [row for line in report.splitlines() if len(row := line.split("\t")) == 12 and row[0] == "5"]
        rows = [row for row in rows if visible(row[11]).strip()]
        words = _words(rows, scale)
        return words, statistics.fmean([float(row[10]) for row in rows] or [0])

    def _run(self, image: bytes, *arguments: str) -> str:
        # With threads of its own it is slower, and much slower on a busy machine.
        environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(
            [self._program, *arguments], input=image, capture_output=True, env=environment, check=True
        )
        return done.stdout.decode(errors="replace")


def _image(page: Any, scale: float, rotation: int) -> tuple[bytes, Box]:
    """As a PGM file."""
    bitmap = page.render(scale=scale, rotation=rotation, grayscale=True)
    pixels, width, height = bytes(bitmap.buffer), bitmap.width, bitmap.height
    rows = (pixels[start : start + width] for start in range(0, height * bitmap.stride, bitmap.stride))
    return b"P5 %d %d 255\n" % (width, height) + b"".join(rows), Box(0, 0, width / scale, height / scale)


def _words(rows: list[list[str]], scale: float) -> list[Word]:
    """A word's box follows its letters and the scan's tilt, so each takes its height and size from its line."""
    lines: list[list[Word]] = []
    for _, members in itertools.groupby(enumerate(rows), lambda entry: entry[1][2:5]):
        lines.append([])
        for order, row in members:
            left, top, width, height = (int(value) / scale for value in row[6:10])
            lines[-1].append(Word(left, top, left + width, top + height, visible(row[11]).strip(), Font(), order))
    heights = [sorted(word.height for word in line)[len(line) * 2 // 3] * 1.2 for line in lines]
    usual = statistics.median([height for height, line in zip(heights, lines, strict=True) for _ in line] or [10])
    for line, height in zip(lines, heights, strict=True):
        font = Font(size=max(round(usual if 0.6 < height / usual < 1.4 else height), 2))
        middle = statistics.median(word.y for word in line)
        for word in line:
            word.font, word.top, word.bottom = font, middle - font.size / 2, middle + font.size / 2
    return list(itertools.chain(*lines))
