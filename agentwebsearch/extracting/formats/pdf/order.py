"""The order of reading."""

import heapq
import itertools
from collections import Counter
from collections.abc import Callable

from agentwebsearch.extracting.formats.pdf.geometry import Box, Table, by_order
from agentwebsearch.extracting.formats.pdf.paragraphs import SENTENCE_END, Paragraph

Element = Paragraph | Table

_MAX_COMPARED = 400


def in_reading_order(elements: list[Element], body_size: float, by_columns: bool, leftward: bool) -> list[Element]:
    """As they were drawn, or else by columns, but none before one above it. Footnotes come last."""
    elements = sorted(elements, key=_first_drawn)
    if len(elements) > _MAX_COMPARED:
        return elements
    notes = [element for element in elements if _is_footnote(element, elements, body_size)]
    # Listings are often in small type too. One is part of the notes only if it stands under one.
    prose = [note for note in notes if isinstance(note, Paragraph) and note.kind != "code"]
    notes = [note for note in notes if note in prose or any(_is_above(other, note) for other in prose)]
    key: Callable[[Element], float] = _first_drawn
    if by_columns:
        key = (lambda element: -element.right) if leftward else (lambda element: element.left)
    main = _sorted([element for element in elements if element not in notes], key, leftward)
    return _rejoined(main) + _sorted(notes, key, leftward)


def _first_drawn(element: Element) -> int:
    return int(min(map(by_order, element.words if isinstance(element, Table) else element.lines)))


def _is_above(one: Box, other: Box) -> bool:
    return (
        one.top + 1 < other.top
        and one.bottom < other.bottom
        and one.left + 2 < other.right
        and other.left + 2 < one.right
    )


def _is_before(one: Box, other: Box) -> bool:
    return one.right < other.left and round(one.top) == round(other.top)


def _sorted(elements: list[Element], key: Callable[[Element], float], leftward: bool) -> list[Element]:
    below = [
        [
            at
            for at, other in enumerate(elements)
            if other.top > element.top - 1
            and (_is_above(element, other) or (not leftward and _is_before(element, other)))
        ]
        for element in elements
    ]
    waiting = Counter(itertools.chain(*below))
    # What stands above an element is as urgent as that element.
    keys = [key(element) for element in elements]
    if key is _first_drawn:
        for at in sorted(range(len(elements)), key=lambda at: (-round(elements[at].top), -elements[at].left)):
            keys[at] = min([keys[at], *(keys[lower] for lower in below[at] if _is_substantial(elements[lower]))])
    ready = [(keys[at], at) for at in range(len(elements)) if not waiting[at]]
    heapq.heapify(ready)
    ordered = []
    while ready:
        _, at = heapq.heappop(ready)
        ordered.append(elements[at])
        for lower in below[at]:
            waiting[lower] -= 1
            if not waiting[lower]:
                heapq.heappush(ready, (keys[lower], lower))
    return ordered


def _is_substantial(element: Element) -> bool:
    """Running heads and page numbers are often drawn first, wherever they stand."""
    return isinstance(element, Table) or len(element.lines) > 1


def _is_footnote(element: Element, elements: list[Element], body_size: float) -> bool:
    """Small print with body text above it and none below."""

    def is_small(other: Element) -> bool:
        return isinstance(other, Paragraph) and other.lines[0].font.size < body_size * 0.93

    if not is_small(element):
        return False
    large = [other for other in elements if not is_small(other) and _is_substantial(other)]
    lowest = max((other.bottom for other in elements if _is_substantial(other)), default=0)
    column = [other for other in elements if other is element or _is_above(element, other)]
    return (
        any(_is_above(other, element) for other in large)
        and not any(other in large for other in column)
        and max(other.bottom for other in column) > lowest - body_size * 3
    )


def _rejoined(elements: list[Element]) -> list[Element]:
    """A paragraph that goes on in the next column is one."""
    joined: list[Element] = []
    for element in elements:
        last = joined[-1] if joined else None
        if isinstance(last, Paragraph) and isinstance(element, Paragraph) and _goes_on(last, element):
            last.lines += element.lines
            last.breaks += element.breaks
        else:
            joined.append(element)
    return joined


def _goes_on(one: Paragraph, other: Paragraph) -> bool:
    end, start = one.lines[-1], other.lines[0]
    return (
        one.kind != "code"
        and other.kind == "paragraph"
        and len(one.lines) > 1
        and start.top < end.top
        and start.font.size == end.font.size
        and start.text[0].islower()
        and not SENTENCE_END.search(end.text[-8:])
    )
