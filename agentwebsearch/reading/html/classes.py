"""What the name of a class suggests that an element is."""

import re
from functools import lru_cache
from typing import Literal

from agentwebsearch.reading.html import code, formulas, icons, listings, notes

Hint = Literal[
    "formula", "tex", "editor", "code", "code_line", "gutter", "ornament", "ligature", "note", "checkbox", "mark"
]

_MAX_NAME_LENGTH = 60
_WHOLE_NAMES: dict[Hint, re.Pattern[str]] = {
    "formula": formulas.WRAPPER_CLASS,
    "tex": formulas.SOURCE_CLASS,
    "editor": listings.EDITOR_CLASS,
    "code": listings.BLOCK_CLASS,
    "code_line": listings.LINE_CLASS,
    # Permalink signs and edit links only show under the pointer.
    "ornament": re.compile(r"headerlink|hash-link|header-anchor|mw-editsection"),
    # These icon fonts spell their glyphs as words.
    "ligature": re.compile(r"material-(?:icons|symbols)[-\w]*"),
    "note": notes.INLINE_NOTE_CLASS,
    "checkbox": icons.CHECKBOX_CLASS,
    "mark": icons.MARK_CLASS,
}


def hints_of(name: str) -> frozenset[Hint]:
    return _hints_of(name) if len(name) <= _MAX_NAME_LENGTH else frozenset()


@lru_cache(maxsize=16384)
def _hints_of(name: str) -> frozenset[Hint]:
    hints: set[Hint] = {hint for hint, pattern in _WHOLE_NAMES.items() if pattern.fullmatch(name)}
    if len(name) > 4 and name != "select-none" and code.GUTTER_CLASS.search(name):
        hints.add("gutter")
    return frozenset(hints)
