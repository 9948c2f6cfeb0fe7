"""What a page draws besides its words: rules, fills and pictures, and what may keep a word from showing."""

import ctypes
import itertools
from ctypes import byref, c_int, c_ulong, c_void_p
from typing import Any

from pypdfium2 import raw

from agentwebsearch.extracting.formats.pdf import pdfium
from agentwebsearch.extracting.formats.pdf.geometry import Box, Graphics, Shape, bounds
from agentwebsearch.extracting.formats.pdf.pdfium import Matrix

_MAX_RULE_WIDTH = 3.2
_MAX_SEGMENTS = 40_000
"""Of a page. A map has millions, and the paths past these count as curves."""

_Points = list[tuple[float, float]]


class Drawing:
    def __init__(self, page: Any) -> None:
        self.graphics = Graphics()
        self.text_order: dict[int, int] = {}
        """For each text object, its place among all that is drawn."""
        self.doubtful: set[int] = set()
        """The text objects that are clipped away, or on a layer that may be switched off."""
        self.dashes: list[Box] = []
        """Level rules as short as a letter."""
        self.dots: list[Box] = []
        """Discs and squares as small as a bullet."""
        self._order = itertools.count()
        self._segments_left = _MAX_SEGMENTS
        handle = ctypes.cast(page.raw, c_void_p)
        for at in range(raw.FPDFPage_CountObjects(page)):
            self._add(pdfium.page_object(handle, at), pdfium.IDENTITY, [], False)

    def _add(self, address: int, matrix: Matrix, clips: list[Box], layered: bool) -> None:
        handle, order = c_void_p(address), next(self._order)
        kind = pdfium.object_type(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            self.text_order[address] = order
            clips = clips + _clips(handle, matrix)
            box = pdfium.box_of(handle, matrix) if clips else None
            is_marked = pdfium.mark_count(handle) > 0
            if layered or (is_marked and _is_on_layer(handle)) or (box and not all(map(box.touches, clips))):
                self.doubtful.add(address)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            inner, clips = pdfium.matrix_of(handle, matrix), clips + _clips(handle, matrix)
            for at in range(pdfium.form_size(handle)):
                self._add(pdfium.form_object(handle, c_ulong(at)), inner, clips, layered or _is_on_layer(handle))
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            self._add_path(handle, matrix, order)
        else:
            shapes = self.graphics.pictures if kind == raw.FPDF_PAGEOBJ_IMAGE else self.graphics.fills
            box = pdfium.box_of(handle, matrix)
            if kind == raw.FPDF_PAGEOBJ_IMAGE and min(box.width, box.height) <= _MAX_RULE_WIDTH:
                self._add_rule(box)
            else:
                shapes.append(Shape(*bounds([box]), order))

    def _add_path(self, handle: c_void_p, matrix: Matrix, order: int) -> None:
        filled, stroked = c_int(), c_int()
        pdfium.path_mode(handle, byref(filled), byref(stroked))
        box = pdfium.box_of(handle, matrix)
        if 2 < box.width < 7.5 and abs(box.width - box.height) < 0.5:
            self.dots.append(box)
        if min(box.width, box.height) <= _MAX_RULE_WIDTH:
            self._add_rule(box)
            return
        colour, opacity = pdfium.fill_colour(handle)
        self._segments_left -= pdfium.path_size(handle)
        parts = _subpaths(handle, pdfium.matrix_of(handle, matrix)) if self._segments_left > 0 else [([], True)]
        for points, curved in parts:
            sides = [pdfium.box_around(list(ends)) for ends in itertools.pairwise(points)]
            straight = [side for side in sides if min(side.width, side.height) < 0.7]
            part = pdfium.box_around(points) if points else box
            if min(part.width, part.height) <= _MAX_RULE_WIDTH:
                self._add_rule(part)
                continue
            is_square = not curved and len(straight) == len(sides)
            if not is_square:
                self.graphics.curves.append(part)
            if stroked.value:
                for side in straight:
                    self._add_rule(side)
            if filled.value and opacity:
                is_plain = is_square and opacity == 255 and len(points) <= 6
                self.graphics.fills.append(Shape(*bounds([part]), order, colour if is_plain else None))

    def _add_rule(self, box: Box) -> None:
        if max(box.width, box.height) > _MAX_RULE_WIDTH:
            self.graphics.rules.append(box)
        if 2 < box.width < 8 and box.height < 1:
            self.dashes.append(box)


def _subpaths(handle: c_void_p, matrix: Matrix) -> list[tuple[_Points, bool]]:
    """The points of each, and whether it has a curve."""
    parts: list[_Points] = []
    curved = set()
    for at in range(pdfium.path_size(handle)):
        segment = pdfium.path_segment(handle, at)
        kind = pdfium.segment_type(c_void_p(segment))
        if kind == raw.FPDF_SEGMENT_MOVETO or not parts:
            parts.append([])
        elif kind == raw.FPDF_SEGMENT_BEZIERTO:
            curved.add(len(parts))
        parts[-1].append(pdfium.point_of(segment, matrix))
    return [(points, number in curved) for number, points in enumerate(parts, 1)]


def _clips(handle: c_void_p, matrix: Matrix) -> list[Box]:
    clip = c_void_p(pdfium.object_clip(handle))
    if (count := pdfium.clip_size(clip)) <= 0:
        return []
    found = []
    for path in range(min(count, 8)):
        if 0 < (size := pdfium.clip_path_size(clip, path)) <= 20:
            points = [pdfium.point_of(pdfium.clip_segment(clip, path, at), matrix) for at in range(size)]
            found.append(pdfium.box_around(points))
    return found


def _is_on_layer(handle: c_void_p) -> bool:
    for at in range(pdfium.mark_count(handle)):
        name, length = (ctypes.c_ushort * 3)(), c_ulong()
        mark = raw.FPDFPageObj_GetMark(ctypes.cast(handle, raw.FPDF_PAGEOBJECT), at)
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if name[:] == [*b"OC\0"]:
            return True
    return False
