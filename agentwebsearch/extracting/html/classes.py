"""What the name of a class suggests that an element is."""

import re
from functools import lru_cache
from itertools import groupby
from typing import Literal

from agentwebsearch.extracting.html import code, formulas, icons, listings, notes

Hint = Literal[
    "formula",
    "tex",
    "editor",
    "code",
    "code_line",
    "possible_line",
    "gutter",
    "permalink",
    "ligature",
    "note",
    "note_marker",
    "checkbox",
    "mark",
]

_MAX_NAME_LENGTH = 60
# Each hint has substrings, one of which is in the lower-case form of every name that its pattern matches.
_WHOLE_NAMES: dict[Hint, tuple[str, re.Pattern[str]]] = {
    "formula": ("katex|math|mjx", formulas.WRAPPER_CLASS),
    "tex": ("math|tex$|formula", formulas.SOURCE_CLASS),
    "editor": ("cm-|highlight|crayon|code|line|ace_", listings.EDITOR_CLASS),
    "code": (
        "code|listing|terminal|console|diff|patch|light|line|hljs|fragment|source|snippet|lang",
        listings.BLOCK_CLASS,
    ),
    "code_line": ("line|row|code", listings.LINE_CLASS),
    "possible_line": ("line|pre$|diff|hunk|ln|num", listings.POSSIBLE_LINE_CLASS),
    # Permalink signs and edit links only show under the pointer.
    "permalink": ("link$|anchor$|mw-", re.compile(r"headerlink|hash-link|header-anchor|mw-editsection")),
    # These icon fonts spell their glyphs as words.
    "ligature": ("material", re.compile(r"material-(?:icons|symbols)[-\w]*")),
    "note": ("note", notes.INLINE_NOTE_CLASS),
    "note_marker": ("note|fn", notes.MARKER_CLASS),
    "checkbox": ("check|done|todo|complete", icons.CHECKBOX_CLASS),
    "mark": ("check|tick|times|cross|close|-x|_x|ok|yes|no", icons.MARK_CLASS),
}
_GUTTER_SUBSTRINGS = "line|gutter|num|ln-|select-none"
_SUBSTRINGS = sorted(
    set("|".join([_GUTTER_SUBSTRINGS, *(substrings for substrings, _ in _WHOLE_NAMES.values())]).split("|"))
)
# `re` tries alternatives one by one, so they are grouped by their first letter.
_ANY_SUBSTRING = re.compile(
    "|".join(f"(?:{'|'.join(substrings)})" for _, substrings in groupby(_SUBSTRINGS, key=lambda text: text[0]))
)
_NO_HINTS: frozenset[Hint] = frozenset()


def hints_of(name: str) -> frozenset[Hint]:
    return _hints_of(name) if len(name) <= _MAX_NAME_LENGTH else _NO_HINTS


@lru_cache(maxsize=16384)
def _hints_of(name: str) -> frozenset[Hint]:
    if not _ANY_SUBSTRING.search(name.lower()):  # A page has hundreds of names, and few have any.
        return _NO_HINTS
    hints: set[Hint] = {hint for hint, (_, pattern) in _WHOLE_NAMES.items() if pattern.fullmatch(name)}
    if len(name) > 4 and name != "select-none" and code.GUTTER_CLASS.search(name):
        hints.add("gutter")
    return frozenset(hints)
