"""From lines to paragraphs, list items and code."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from agentwebsearch.core.text import DENSE
from agentwebsearch.extracting.formats.pdf.bidi import is_right_to_left
from agentwebsearch.extracting.formats.pdf.geometry import Box, Line, bounds, by_top
from agentwebsearch.extracting.formats.pdf.lines import BULLET, LEADER, is_marker, is_running_text

SENTENCE_END = re.compile(r"""[.!?:;。！？：؟]["'”’)\]]?[ \d⁰¹²³⁴-⁹]{0,4}$""")
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+\.? ")
_INITIAL = re.compile(r"[A-Z]\. ")
_MAX_OPEN_STACKS = 60


@dataclass(slots=True, eq=False)
class Paragraph(Box):
    lines: list[Line]
    kind: Literal["paragraph", "list_item", "code"] = "paragraph"
    breaks: list[Line] = field(default_factory=list)
    """The lines that the author began anew."""


def stacks_of(lines: list[Line]) -> list[list[Line]]:
    """Lines of one size that follow each other at the page's usual distance."""
    above: dict[Line, Line] = {}
    below: Counter[Line] = Counter()
    ordered = sorted(lines, key=by_top)
    steps = defaultdict(list)
    for at, line in enumerate(ordered):
        size = line.font.size
        for other in reversed(ordered[max(at - _MAX_OPEN_STACKS, 0) : at]):
            step = line.bottom - other.bottom
            if step > size * 4:
                break
            is_under = other.left < line.right and line.left < other.right
            if step > size / 2 and (is_under or _is_next_code_line(other, line)):
                above[line] = other
                below[other] += step < size * 1.6
                if other.font.size == size and line.text[0].islower() and other.width > size * 12:
                    steps[size].append(step)
                break
    usual = {size: sorted(found)[len(found) // 2] for size, found in steps.items() if len(found) > 1}
    stacks: list[list[Line]] = []
    ends: dict[Line, list[Line]] = {}
    for line in ordered:
        upper = above.get(line)
        if upper and upper in ends and _is_stacked(upper, line, usual.get(line.font.size), below[upper] > 1):
            stack = ends.pop(upper)
        else:
            stacks.append(stack := [])
        stack.append(line)
        ends[line] = stack
    return stacks


def _is_next_code_line(above: Line, line: Line) -> bool:
    """A closing brace may end before the indented line above it begins."""
    return above.words[-1].order + 1 == line.order and is_code(above) and is_code(line)


def _is_stacked(above: Line, line: Line, usual_step: float | None, heads_several: bool) -> bool:
    size, step = line.font.size, line.bottom - above.bottom
    if is_code(above) and is_code(line):
        return step < size * 2.9
    if abs(above.font.size - size) > size * (0.2 if above.font.monospace or line.font.monospace else 0.07):
        return False
    if heads_several and above.width > line.width * 1.8 and is_running_text(line):
        return False
    runs_on = line.text[0].islower() and not SENTENCE_END.search(above.text[-8:]) and is_running_text(above)
    usual_limit = min(max(usual_step * 1.17, size * 1.3), size * 2.6) if usual_step else size * 1.6
    return step < usual_limit or (runs_on and step < size * 2.1)


def is_code(line: Line) -> bool:
    """In a monospace font, but for comments, placeholders and a sign before it."""
    first = line.words[0]
    if line.font.monospace:
        return first.font.monospace or first.text in "⇒→⊣≡↦"
    return first.font.monospace and any(word.text in ("#", "##", "//", "/*") for word in line.words)


def paragraphs_of(lines: list[Line]) -> list[Paragraph]:
    found = []
    page_margin = max((line.right for line in lines), default=0)
    for stack in stacks_of(lines):
        box = Box(*bounds(stack))
        # A few short lines with room beside them, such as an address, were not broken for want of room.
        is_narrow = 1 < len(stack) < 8 and box.width < (page_margin - box.left) * 0.7
        has_room = is_narrow and not any(line.left > box.right and line.shared_height(box) > 0 for line in lines)
        found += _split(
            stack, box, page_margin if has_room and not all(map(is_running_text, stack[:-1])) else box.right
        )
    return found


def _split(stack: list[Line], box: Box, margin: float) -> list[Paragraph]:
    has_prose = any(not line.font.monospace and is_running_text(line) and not is_code(line) for line in stack)
    parts = [_begun(stack[0], not has_prose or stack[0].right < box.right - stack[0].font.size * 3)]
    for at, (above, line) in enumerate(itertools.pairwise(stack), 1):
        part = parts[-1]
        is_short = _ends_early(above, line, box, box.right if line.text[0].islower() else margin)
        if part.kind == "code":
            begins = not is_code(line)
        elif LEADER.search(above.text) and LEADER.search(line.text):
            begins = False
        elif is_code(line) and (is_short or not has_prose or above.text.endswith(":") or _opens_example(stack, at)):
            begins = True
        else:
            begins = _begins_paragraph(part, line, stack[at + 1 : at + 2], is_short)
        if begins:
            parts.append(_begun(line, True))
            continue
        part.lines.append(line)
        if is_short or line.has_tab or LEADER.search(above.text):
            part.breaks.append(line)
    for part in parts:
        part.left, part.top, part.right, part.bottom = bounds(part.lines)
    return parts


def _opens_example(stack: list[Line], at: int) -> bool:
    """A line of code inside a sentence is neither indented nor followed by more."""
    line = stack[at]
    return line.left > stack[at - 1].left + line.font.size * 0.8 or any(map(is_code, stack[at + 1 : at + 2]))


def _begun(line: Line, may_be_code: bool) -> Paragraph:
    if may_be_code and is_code(line) and not LEADER.search(line.text):
        return Paragraph(0, 0, 0, 0, [line], "code")
    is_item = _has_marker(line) and not _INITIAL.match(line.text)
    return Paragraph(0, 0, 0, 0, [line], "list_item" if is_item else "paragraph")


def _has_marker(line: Line) -> bool:
    if len(line.words) < 2:
        return line.text[0] == "•" and len(line.text) > 1
    first = line.words[-1 if is_right_to_left(line.text) else 0].text
    if first == "o":
        return line.words[0].font.name != line.words[1].font.name
    return first[0] == "•" or (is_marker(first) and not line.words[1].attached)


def _ends_early(above: Line, line: Line, box: Box, margin: float) -> bool:
    """Whether the line's first word would have fitted on the line above."""
    size = line.font.size
    if is_right_to_left(above.text):
        return above.left - box.left > line.words[-1].width + size * 2
    if abs(above.x - line.x) < size / 2 and abs(above.left - line.left) > size / 2:  # Centred.
        return box.width - above.width > line.words[0].width + size * 4
    needed = size * 2 if DENSE.match(line.text) else line.words[0].width
    for word in itertools.takewhile(lambda word: word.attached and not DENSE.match(word.text), line.words[1:]):
        needed += word.width
    slack = box.width * 0.25 if line.text[0].islower() and is_running_text(above) else size * 1.5
    return margin - above.right > needed + slack


def _begins_paragraph(part: Paragraph, line: Line, following: list[Line], is_short: bool) -> bool:
    above, size = part.lines[-1], line.font.size
    has_ended = bool(SENTENCE_END.search(above.text[-8:]))
    if above.words[0].heading_level != line.words[0].heading_level:
        return True
    if _has_marker(line):
        is_bullet = line.text[0] not in "–—-*·" and BULLET.match(line.text)
        outdents = part.kind == "list_item" and line.left < part.lines[0].left + size
        if is_bullet or is_short or has_ended or outdents:
            return True
    if _changes_style(above, line) and (is_short or not line.text[0].islower()):
        ends_with_link = line.font.bold == above.font.bold and not above.font.colour and SENTENCE_END.search(line.text)
        if is_short or has_ended or not ends_with_link:
            return True
    if (has_ended or line.font.bold) and _SECTION_NUMBER.match(line.text):
        return True
    indent = above.right - line.right if is_right_to_left(line.text) else line.left - above.left
    if is_short:
        return has_ended and (
            is_running_text(line) or part.kind == "list_item" or len(part.lines) > len(part.breaks) + 1
        )
    if len(part.lines) > 1 and indent < -size * 0.7:
        return has_ended and not line.text[0].islower()
    returns = not following or following[0].left < line.left - size / 2
    return (
        has_ended
        and size * 0.7 < indent < size * 5
        and returns
        and (len(part.lines) > 1 or part.kind == "paragraph")
        and not line.text[0].islower()
    )


def _changes_style(above: Line, line: Line) -> bool:
    """Whether a heading may end or begin between them."""
    one, other = above.font, line.font
    if one.bold == other.bold and one.colour == other.colour and one.italic == other.italic:
        return False
    end, start = above.words[-1], line.words[0]
    if end.font == start.font or end.link or start.link:
        return False
    if one.bold == other.bold and one.colour == other.colour:
        return one.italic and above.words[0].font.italic and above.width < line.width * 0.8
    marked = above if one.bold > other.bold or (one.bold == other.bold and one.colour) else line
    return marked.words[0].font[2::3] == marked.words[-1].font[2::3] or marked is line
