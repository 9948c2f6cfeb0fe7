"""PDFium's functions that are called for each word or object.

These copies check no argument types and keep the interpreter's lock, which makes a call three times as fast. Pass
handles as `c_void_p`, or as `argument` gives them if they are used often.
"""

import ctypes
from ctypes import byref, c_float, c_int, c_uint, c_void_p
from typing import Any

from pypdfium2 import raw

from agentwebsearch.extracting.formats.pdf.geometry import Box

Matrix = tuple[float, ...]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


def _unchecked(function: Any, result: Any = c_int) -> Any:
    copy = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, c_void_p).value or 0)
    copy.argtypes = None  # type: ignore[assignment]
    return copy


def argument(address: int | None) -> object:
    """An address in the form that a call need not convert."""
    return c_void_p.from_param(address)


char_code = _unchecked(raw.FPDFText_GetUnicode, c_uint)
char_box = _unchecked(raw.FPDFText_GetLooseCharBox)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
char_matrix = _unchecked(raw.FPDFText_GetMatrix)
char_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
char_object = _unchecked(raw.FPDFText_GetTextObject, c_void_p)
text_font = _unchecked(raw.FPDFTextObj_GetFont, c_void_p)
text_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
page_object = _unchecked(raw.FPDFPage_GetObject, c_void_p)
form_object = _unchecked(raw.FPDFFormObj_GetObject, c_void_p)
form_size = _unchecked(raw.FPDFFormObj_CountObjects)
object_type = _unchecked(raw.FPDFPageObj_GetType)
object_clip = _unchecked(raw.FPDFPageObj_GetClipPath, c_void_p)
mark_count = _unchecked(raw.FPDFPageObj_CountMarks)
marked_content_id = _unchecked(raw.FPDFPageObj_GetMarkedContentID)
clip_size = _unchecked(raw.FPDFClipPath_CountPaths)
clip_path_size = _unchecked(raw.FPDFClipPath_CountPathSegments)
clip_segment = _unchecked(raw.FPDFClipPath_GetPathSegment, c_void_p)
path_size = _unchecked(raw.FPDFPath_CountSegments)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment, c_void_p)
path_mode = _unchecked(raw.FPDFPath_GetDrawMode)
segment_type = _unchecked(raw.FPDFPathSegment_GetType)
_segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
_matrix = _unchecked(raw.FPDFPageObj_GetMatrix)
_fill = _unchecked(raw.FPDFPageObj_GetFillColor)

_floats, _channels = (c_float * 6)(), (c_uint * 4)()
_float_slots = [byref(_floats, 4 * at) for at in range(4)]
_channel_slots = [byref(_channels, 4 * at) for at in range(4)]


def fill_colour(handle: object) -> tuple[int, int]:
    """As 0xRRGGBB, and the opacity from 0 to 255."""
    if not _fill(handle, *_channel_slots):
        return 0, 255
    red, green, blue, opacity = _channels[:]
    return red << 16 | green << 8 | blue, opacity


def matrix_of(handle: c_void_p, outer: Matrix) -> Matrix:
    """From an object's own space to the page's, given that of the form which holds it."""
    _matrix(handle, _floats)
    a, b, c, d, e, f = _floats[:]
    p, q, r, s, t, u = outer
    return a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, e * p + f * r + t, e * q + f * s + u


def point_of(segment: int, matrix: Matrix) -> tuple[float, float]:
    _segment_point(c_void_p(segment), *_float_slots[:2])
    return _placed(_floats[0], _floats[1], matrix)


def box_of(handle: c_void_p, matrix: Matrix) -> Box:
    _bounds(handle, *_float_slots)
    left, bottom, right, top = _floats[:4]
    if matrix is IDENTITY:
        return Box(left, -top, right, -bottom)
    return box_around([_placed(x, y, matrix) for x in (left, right) for y in (bottom, top)])


def box_around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def string_from(function: Any, *arguments: object, encoding: str = "utf-16-le") -> str:
    """The result of a function that fills a buffer, and gives the length when it has none."""
    length = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    function(*arguments, ctypes.cast(buffer, function.argtypes[-2]), length)
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def _placed(x: float, y: float, matrix: Matrix) -> tuple[float, float]:
    a, b, c, d, e, f = matrix
    return a * x + c * y + e, -(b * x + d * y + f)
