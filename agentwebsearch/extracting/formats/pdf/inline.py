"""The text of lines: spaces, direction, raised figures, code and links."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentwebsearch.core.markdown import code_span, destination, escape
from agentwebsearch.core.text import CJK, UNSPACED
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.pdf.bidi import reading_order, with_brackets_righted
from agentwebsearch.extracting.formats.pdf.geometry import LINE_END_HYPHEN, RIGHT_TO_LEFT, Line, Word

PLAIN = Style(format="text")

_UNSPACED = re.compile(f"[{UNSPACED}\u3001-\u303f\uff01-\uff60]")
_IDEOGRAPH = re.compile(f"[{CJK}\u3001-\u303f\uff01-\uff60]")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_RAISABLE = re.compile(r"[-+−–]|[-+−–]?\d[\d,–-]*\+?")
_DOTS = re.compile(r" ?[.·…](?: ?[.·…]){4,} ?")
_BLANK = re.compile(r"_{4,}")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[-/_=?&]$|https?:$")
_ADDRESS_TO_DOT = re.compile(r"(?:https?://\S+|www\S*)\.$")
_REST_OF_ADDRESS = re.compile(r"[a-z\d][\w-]*(?:/|\.[a-z])|(?:com|org|net|edu|gov|html?|pdf)\b")


class _Piece(NamedTuple):
    space: str
    text: str
    is_code: bool
    link: str


def text_of(lines: Sequence[Line], style: Style, breaks: Sequence[Line] = (), *, skip: int = 0) -> str:
    """The lines reflowed, but for a new line before each of `breaks`. `skip` leaves out the first words."""
    pieces: list[_Piece] = []
    kept_breaks = set(breaks)
    for line in lines:
        added = list(_pieces(line))
        if pieces:
            pieces[-1], added[0] = _joined(pieces[-1], added[0], line in kept_breaks)
        pieces += added
    pieces = pieces[skip:]
    if style.format != "markdown":
        return _tidied("".join([piece.space + piece.text for piece in pieces])).strip()
    return "".join(_marked_up(pieces, style.links)).strip()


def _joined(last: _Piece, first: _Piece, is_break: bool) -> tuple[_Piece, _Piece]:
    """The pieces on both sides of a line's end."""
    end, start = last.text, first.text
    if is_break and not (end[-1] in "-‐" and start[0].islower()):
        return last, first._replace(space="\n")
    if _splits_address(last, first):
        return last, first._replace(space="")
    if end[-1] in "-‐" and (len(end) > 1 or not last.space):
        if end[-2:-1].isalpha() and start[0].isalpha():
            last = last._replace(text=end[:-1] + LINE_END_HYPHEN)
        return last, first._replace(space="")
    is_tight = (_UNSPACED.match(end[-1]) and _UNSPACED.match(start)) or (end[-1] in "–—/" and len(end) > 1)
    return last, first._replace(space="" if is_tight else " ")


def _splits_address(last: _Piece, first: _Piece) -> bool:
    end, start = last.text[-200:], first.text
    if last.link and last.link == first.link and end + start.rstrip(".,)") in last.link:
        return True
    if "http" not in end and "www." not in end:
        return False
    # After a dot, a new sentence is likelier unless what follows looks like the rest of an address.
    return bool(_OPEN_ADDRESS.search(end) or (_ADDRESS_TO_DOT.search(end) and _REST_OF_ADDRESS.match(start)))


@functools.lru_cache(8)  # A short block is written twice, with markup and without.
def _pieces(line: Line) -> tuple[_Piece, ...]:
    """One for each stretch of the line that is alike in code and link; the first word has its own."""
    words, size = line.words, line.font.size
    is_ascii = line.text.isascii()
    if is_ascii and len(words) > 2 and _is_plain(line):
        first, last, is_code = words[0], words[-1], line.font.monospace
        middle = line.text[len(first.text) + 1 : -len(last.text) - 1]
        return (
            _Piece("", first.text, is_code, ""),
            _Piece(" ", middle, is_code, ""),
            _Piece(" ", last.text, is_code, ""),
        )
    leftward = not is_ascii and bool(RIGHT_TO_LEFT.search(line.text))
    pieces: list[_Piece] = []
    before, parts, is_code, link, opening = None, [""], False, "", ""
    first, last, small = words[0], words[-1], size * 0.85
    for word in reading_order(words) if leftward else words:
        text, font, space = word.text, word.font, " "
        if before is None:
            space = ""
        elif word.attached or leftward or not is_ascii or word.order != before.order + 1:
            space = " " if _is_spaced(before, word, leftward) else ""
        if font.size < small and word.bottom < line.bottom - size * 0.3:
            text = _raised(text, before if not space else None)
        if before is None or before is first or word is last or font.monospace != is_code or word.link != link:
            if before:
                pieces.append(_Piece(opening, "".join(parts), is_code, link))
            parts, is_code, link, opening = [text], font.monospace, word.link, space
        else:
            parts += (space, text)
        before = word
    return (*pieces, _Piece(opening, "".join(parts), is_code, link))


def _is_plain(line: Line) -> bool:
    """Spaced words of one font, drawn in order and with no link. Most lines are so."""
    font = line.font
    for order, word in enumerate(line.words, line.words[0].order):
        if word.font is not font or word.attached or word.link or word.order != order:
            return False
    return True


def _raised(text: str, base: Word | None) -> str:
    """An exponent or a footnote's number must not run into the figure before it."""
    if _RAISABLE.fullmatch(text):
        return text.translate(_RAISED)
    is_exponent = base and base.text[-1].isdecimal() and text not in ("st", "nd", "rd", "th") and text[0].isalnum()
    return f"^{text}" if is_exponent else text


def _is_spaced(before: Word, word: Word, leftward: bool) -> bool:
    gap = max(word.left - before.right, before.left - word.right) / max(word.font.size, before.font.size)
    if _IDEOGRAPH.match(word.text) and _IDEOGRAPH.match(before.text[-1]):
        return gap > 0.45
    if leftward or word.order != before.order + 1:
        return gap > 0.12 or word.order == before.order
    return gap > 0.45 or not word.attached


def _marked_up(pieces: list[_Piece], links: bool) -> Iterator[str]:
    has_links = links and any(piece.link for piece in pieces)
    for link, group in itertools.groupby(pieces, lambda piece: piece.link if links else ""):
        members = list(group)
        label = "".join([piece.text for piece in members]).strip("<>().,;") if link else ""
        # An address that is written out needs no link.
        is_link = bool(link) and link.partition(":")[2].strip("/") not in label.replace(LINE_END_HYPHEN, "-")
        parts = []
        for is_code, run in itertools.groupby(members, lambda piece: piece.is_code):
            text = "".join([piece.space + piece.text for piece in run])
            space, text = text[: len(text) - len(text.lstrip())], text.lstrip()
            if is_code and not _DOTS.search(text):
                parts += [space, "\n".join(map(code_span, text.split("\n")))]
            else:
                parts += [space, escape(_tidied(text), in_label=is_link, before_markup=has_links)]
        yield f"{parts[0]}[{''.join(parts[1:])}]({destination(link)})" if is_link else "".join(parts)


def _tidied(text: str) -> str:
    """Rows of dots, and lines to write on, are cut short."""
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text = with_brackets_righted(text)
    if "..." in text or ". . ." in text or not text.isascii():
        text = _DOTS.sub(" … ", text)
    return _BLANK.sub("___", text) if "____" in text else text


def code_of(lines: Sequence[Line]) -> str:
    """The lines with their indents, runs of spaces and blank lines."""
    pitches = sorted(word.width / len(word.text) for line in lines for word in line.words[:3] if word.font.monospace)
    pitch = max(pitches[len(pitches) // 2] if pitches else 0, lines[0].font.size * 0.4)
    margin = min(line.left for line in lines)
    written = []
    for above, line in zip([None, *lines], lines, strict=False):
        if above and line.top - above.top > line.font.size * 1.75:
            written.append("")
        text, reach = "", margin
        for word in reading_order(line.words) if RIGHT_TO_LEFT.search(line.text) else line.words:
            spaces = min(round((word.left - reach) / pitch), 120)
            text += (
                " " * max(spaces, bool(text) and not word.attached and abs(word.left - reach) > pitch / 4) + word.text
            )
            reach = word.right
        written.append(text)
    return "\n".join(written)
