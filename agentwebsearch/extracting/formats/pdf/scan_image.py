"""A scanned page as a picture for OCR, with its lines level."""

import math
from typing import Any

import numpy
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from agentwebsearch.extracting.formats.pdf.geometry import Box

_TILTS = numpy.radians(numpy.arange(-24, 25) / 4)
_MIN_TILT = math.radians(0.4)
_MAX_INK_POINTS = 50_000


def level_image(page: Any, scale: float, rotation: int) -> tuple[bytes, Box]:
    """As a PGM file, with the page's area. On a tilted page Tesseract skips lines and runs columns together."""
    pixels = _rendered(page, scale, rotation, 0)
    if abs(tilt := _tilt(pixels)) > _MIN_TILT:
        pixels = _rendered(page, scale, rotation, tilt)
    height, width = pixels.shape
    return b"P5 %d %d 255\n" % (width, height) + pixels.tobytes(), Box(0, 0, width / scale, height / scale)


def _rendered(page: Any, scale: float, rotation: int, tilt: float) -> NDArray[numpy.uint8]:
    matrix = pypdfium2.PdfMatrix().scale(scale, scale).rotate(math.radians(rotation) - tilt, ccw=True, rad=True)
    left, top, right, bottom = matrix.on_rect(0, 0, *page.get_size())
    width, height = max(round(right - left), 1), max(round(bottom - top), 1)
    bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    placement, clip = matrix.translate(-left, -top).to_raw(), raw.FS_RECTF(0, 0, width, height)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, placement, clip, raw.FPDF_ANNOT)
    return numpy.array(bitmap.to_numpy()).reshape(height, width)


def _tilt(pixels: NDArray[numpy.uint8]) -> float:
    """The angle along which the ink falls into the sharpest rows, or 0 if none stands out."""
    sample = pixels[::2, ::2]
    ys, xs = numpy.nonzero(sample < numpy.median(sample) * 0.6)
    if not len(ys):
        return 0
    step = len(ys) // _MAX_INK_POINTS + 1
    ys, xs = ys[::step], xs[::step]
    sharpness = []
    for tilt in _TILTS:
        rows = numpy.rint(ys - xs * math.tan(tilt)).astype(int)
        sharpness.append(numpy.square(numpy.diff(numpy.bincount(rows - rows.min()))).sum())
    best = int(numpy.argmax(sharpness))
    return float(_TILTS[best]) if sharpness[best] > numpy.median(sharpness) * 1.5 else 0
