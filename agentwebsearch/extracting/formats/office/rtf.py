"""Prepares RTF for anydoc: removes hidden and deleted text, marks exponents and indices, and spells symbols."""

import re
from typing import NamedTuple

from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.fonts import as_shown

_TOKEN = re.compile(rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<text>\\'..|\\[^*]|[^\\{}]+)|\\\*|[{}]", re.S)
_NEEDS_WORK = re.compile(rb"\\(?:v|deleted|super|sub)(?![a-z])|\\fs[12](?!\d)")
_COLOR_TABLE = re.compile(rb"\{\\colortbl([^{}]*)")
_SYMBOL_FONT = re.compile(rb"\\f(\d{1,10})(?:\\[a-z]+\d* ?|\{\\\*[^{}]{0,99}\}| ){1,20}+Symbol ?[;{]")
_WHITE = b"\\red255\\green255\\blue255"
_BACKDROP = re.compile(
    rb"\\(?:(?:c[hl]|tr|tscell)?cbpat(?:raw)?|cb|highlight|(?:c[hl])?shading)[1-9]|\\(?:shp|pict|background)"
)
_POSITIONS = {b"super": marks.SUPERSCRIPT, b"sub": marks.SUBSCRIPT}
# Groups that define something. Their words are no text, whatever formatting they describe.
_DEFINITIONS = (b"fonttbl", b"stylesheet", b"listtable", b"fldinst", b"pict", b"object")
_CHARACTER_WORDS = (b"u", b"chftn")


class _State(NamedTuple):
    is_hidden: bool = False
    is_tiny: bool = False
    is_white: bool = False
    is_deleted: bool = False
    position: tuple[str, str] | None = None
    is_definition: bool = False
    font: int | None = None


def prepared_rtf(body: bytes) -> tuple[bytes, int]:
    """With the number of hidden characters."""
    whites = _invisible_colors(body)
    symbol_fonts = set(map(int, _SYMBOL_FONT.findall(body, 0, 2**18)))
    if not whites and not symbol_fonts and not _NEEDS_WORK.search(body):
        return body, 0
    output, hidden_chars = bytearray(), 0
    state, outer = _State(), list[_State]()
    at, follows_unicode = 0, False
    while token := _TOKEN.match(body, at):
        source, word, at = token[0], token["word"], token.end()
        if source == b"{":
            outer.append(state)
        elif source == b"}":
            state = outer.pop() if outer else state
        elif word == b"bin":
            at += max(0, int(token["number"] or 0))
            continue
        elif word and word not in _CHARACTER_WORDS:
            state = _changed(state, word, int(token["number"] or 1), whites)
        elif state.is_definition or not source.strip(b"\r\n") or source == b"\\*":
            pass
        elif (is_hidden := state.is_hidden or state.is_tiny or state.is_white) or state.is_deleted:
            hidden_chars += is_hidden * (1 if source.startswith(b"\\") else len(source))
            # An empty group, so that the control word before it still ends here.
            source = b"{}"
        elif word == b"u" and state.font in symbol_fonts:
            source = b"\\u%d " % _signed(as_shown(chr(int(token["number"] or 0) % 2**16), "Symbol"))
        elif not source.startswith(b"\\") and not follows_unicode:
            if state.font in symbol_fonts and source.isascii():
                source = _unicode(as_shown(source.decode().replace("\r", "").replace("\n", ""), "Symbol"))
            if state.position:
                source = _unicode(state.position[0]) + source + _unicode(state.position[1])
        follows_unicode = word == b"u"
        output += source
    return bytes(output), hidden_chars


def _unicode(text: str) -> bytes:
    return b"{\\uc0%s}" % b"".join(b"\\u%d " % _signed(character) for character in text)


def _signed(character: str) -> int:
    return (ord(character) + 2**15) % 2**16 - 2**15


def _invisible_colors(body: bytes) -> set[int]:
    """The numbers of white, in a document where nothing can be behind the text but the page."""
    if not (table := _COLOR_TABLE.search(body)) or _BACKDROP.search(body):
        return set()
    return {number for number, color in enumerate(table[1].split(b";")) if number and _WHITE in color}


def _changed(state: _State, word: bytes, number: int, whites: set[int]) -> _State:
    is_on = number != 0
    if word == b"fs":  # In half points.
        return state._replace(is_tiny=number in (1, 2))
    if word == b"f":
        return state._replace(font=number)
    if word == b"cf":
        return state._replace(is_white=number in whites)
    if word == b"plain":
        return _State(is_definition=state.is_definition)
    if word == b"v":
        return state._replace(is_hidden=is_on)
    if word == b"deleted":
        return state._replace(is_deleted=is_on)
    if word in _POSITIONS or word == b"nosupersub":
        return state._replace(position=_POSITIONS.get(word) if is_on else None)
    return state._replace(is_definition=True) if word in _DEFINITIONS else state
