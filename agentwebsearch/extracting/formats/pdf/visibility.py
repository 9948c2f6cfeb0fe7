"""Which words a person can see. What only may be hidden is settled by drawing the page with and without it."""

import ctypes
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from pypdfium2 import raw

from agentwebsearch.extracting.formats.pdf.drawing import Drawing
from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Shape, Word, bounds

_MIN_SIZE = 1.5
_MIN_CONTRAST = 8
"""Of 255, in any one of red, green and blue."""
_DOUBTFUL_CONTRAST = 40
_WHITE = 0xFFFFFF
_MAX_SHAPES = 2000
_MAX_PIXELS = 2000
_STRIP_HEIGHT = 20


def visible_words(page: Any, area: Box, words: list[Word], unpainted: set[int], drawing: Drawing) -> list[Word]:
    smallest = _MIN_SIZE * min(1, max(area.width, area.height) / 600)
    words = [word for word in words if area.touches(word) and word.font.size >= smallest]
    is_bare = not (unpainted or drawing.doubtful or drawing.graphics.fills or drawing.graphics.pictures)
    if is_bare and not any(_is_close(colour, _WHITE) for colour in {word.font.colour for word in words}):
        return words
    backgrounds = _Backgrounds(drawing.graphics, area)
    unseen = {word for word in words if word.source in unpainted}
    suspects = [
        word
        for word in words
        if word not in unseen
        and (word.source in drawing.doubtful or backgrounds.may_hide(word, drawing.text_order.get(word.source, 0)))
    ]
    layer = _text_layer([*unseen, *filter(_under_picture(drawing), suspects)], words, drawing.graphics, area)
    suspects = [word for word in suspects if word not in layer]
    if suspects:
        unseen.update(_without_effect(page, area, suspects))
    return [word for word in words if word not in unseen or word in layer] if unseen else words


def picture_share(graphics: Graphics, area: Box) -> float:
    covered = sum(max(area.shared_width(box), 0) * max(area.shared_height(box), 0) for box in graphics.pictures)
    return covered / (area.area or 1)


def _under_picture(drawing: Drawing) -> Callable[[Word], bool]:
    last = max((picture.order for picture in drawing.graphics.pictures), default=-1)
    return lambda word: drawing.text_order.get(word.source, 0) < last


def _text_layer(candidates: list[Word], words: list[Word], graphics: Graphics, area: Box) -> set[Word]:
    """The words that stand for a scan, or for letters drawn as outlines. They are most of their page's text."""
    if len(candidates) <= len(words) / 2:
        return set()
    if len(graphics.curves) > 2 * len(candidates):
        return set(candidates)
    if picture_share(graphics, area) < 0.25:
        return set()
    return set(filter(Box(*bounds(graphics.pictures)).touches, candidates))


class _Backgrounds:
    """The page's shapes in strips, last drawn first, so that a word is compared with few of them."""

    def __init__(self, graphics: Graphics, area: Box) -> None:
        self._strip_height = max(_STRIP_HEIGHT, area.height / 100)
        self._strips: dict[float, list[Shape]] = defaultdict(list)
        shapes = sorted(filter(area.touches, graphics.fills + graphics.pictures), key=lambda shape: -shape.area)
        for shape in sorted(shapes[:_MAX_SHAPES], key=lambda shape: -shape.order):
            first, last = max(shape.top, area.top), min(shape.bottom, area.bottom)
            for strip in range(int(first // self._strip_height), int(last // self._strip_height) + 1):
                self._strips[strip].append(shape)

    def may_hide(self, word: Word, order: int) -> bool:
        for shape in self._strips.get(word.y // self._strip_height, ()) if self._strips else ():
            if shape.holds(word):
                if shape.order > order:
                    return True
                return _is_close(word.font.colour, _WHITE if shape.colour is None else shape.colour)
        return word.font.colour > 0 and _is_close(word.font.colour, _WHITE)


def _is_close(one: int, other: int) -> bool:
    return all(abs((one >> shift & 255) - (other >> shift & 255)) < _DOUBTFUL_CONTRAST for shift in (0, 8, 16))


def _without_effect(page: Any, area: Box, words: list[Word]) -> list[Word]:
    import numpy

    scale = min(1.5, _MAX_PIXELS / max(area.width, area.height, 1))
    objects = [ctypes.cast(source, raw.FPDF_PAGEOBJECT) for source in {word.source for word in words}]
    left, top, right, bottom = bounds(words)
    left, top = max(left - 2, area.left), max(top - 2, area.top)
    crop = (left - area.left, max(area.bottom - bottom - 2, 0), max(area.right - right - 2, 0), top - area.top)
    rotation = page.get_rotation()
    images = []
    for active in (False, True):
        for handle in objects:
            raw.FPDFPageObj_SetIsActive(handle, active)
        page.set_rotation(0)
        bitmap = page.render(scale=scale, crop=crop, draw_annots=False, may_draw_forms=False)
        images.append(bitmap.to_numpy().astype(numpy.int16))
        page.set_rotation(rotation)
    changed = numpy.abs(images[0] - images[1]).max(axis=2) >= _MIN_CONTRAST

    def pixels(start: float, end: float) -> slice:
        return slice(max(int(start * scale) - 1, 0), int(end * scale) + 1)

    return [
        word
        for word in words
        if not changed[pixels(word.top - top, word.bottom - top), pixels(word.left - left, word.right - left)].any()
    ]
