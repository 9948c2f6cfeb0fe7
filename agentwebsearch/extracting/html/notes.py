"""Footnotes and side notes that pop up where they are cited. They are hidden, but one click away."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.html import siblings

INLINE_NOTE_CLASS = re.compile(
    r"(?:side|margin|inline[-_]?foot)[-_]?note|(?:foot|side)note[-_]{0,2}(?:content|text|body|tooltip)|ltx_note_outer",
    re.IGNORECASE,
)
"""One whole class of a note that stands within the sentence that cites it."""
NOTE_ATTRIBUTES = ("data-footnote", "data-footnote-content", "data-bigfoot-footnote", "data-sidenote", "data-note")
POP_UP_ATTRIBUTES = ("data-content", "data-bs-content", "data-tippy-content", "data-tooltip", "data-text")
"""These hold a note only on an element that is a note's marker."""
MARKER_CLASS = re.compile(r"(?:foot|end)[-_]?note(?:[-_]{0,2}(?:ref|marker|link|trigger|button))?|fn|noteref", re.I)
"""One whole class of such an element."""
_NOTE = re.compile(
    r"(?:foot|side|margin|end)[-_]?notes?|(?<![a-z])(?:fn|ftn|mfn)(?![a-z])|noteref|ref-?(?:body|note)|annotation",
    re.IGNORECASE,
)
_POP_UP = re.compile(r"tooltip|pop-?up|popover|(?<![a-z])note(?![a-z])", re.IGNORECASE)
_MARKER = re.compile(r"[\[(]?(?:(?:note )?\d{1,3}|[a-z]|[*†‡§]{1,3}|[⁰¹²³⁴-⁹]{1,3})[\])]?", re.IGNORECASE)
_TRIGGER_TAGS = ("a", "button", "sup", "label")
_TRIGGER_ATTRIBUTES = ("tabindex", "onclick", "aria-expanded", "aria-describedby")
_REFERENCES = ("href", "aria-describedby", "aria-controls", "aria-details", "popovertarget", "data-target")
_MAX_NOTE_LENGTH = 2000


class PopUps:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def is_note(self, node: LexborNode, attributes: Mapping[str, str | None], names: str, around: str) -> bool:
        """Whether a hidden element is a note that something on the page opens.

        `names` are its own class, id and role, and `around` those of its nearest ancestors. A name is never enough.
        """
        is_named = _names_note(names) or bool(_NOTE.search(attributes.get("epub:type") or ""))
        if not (is_named or _names_pop_up(names) or (node.tag in ("span", "aside") and _names_note(around))):
            return False
        trigger = _trigger_before(node)
        if trigger is None and (own_id := attributes.get("id")):
            trigger = self._triggers.get(own_id)
        if trigger is None and is_named:  # A hidden list of all the notes.
            ids = (inner.id for inner in islice(node.traverse(), 12))
            trigger = next((self._triggers[inner] for inner in ids if inner in self._triggers), None)
        if trigger is None:
            return False
        return is_named or _is_marker(trigger) or bool(_NOTE.search(trigger.attributes.get("class") or ""))

    def is_popover_target(self, attributes: Mapping[str, str | None]) -> bool:
        trigger = self._triggers.get(attributes.get("id") or "")
        return trigger is not None and "popovertarget" in trigger.attributes

    @cached_property
    def _triggers(self) -> dict[str, LexborNode]:
        """By id, the first element that refers to it."""
        found: dict[str, LexborNode] = {}
        for node in self._tree.css(", ".join(['a[href^="#"]', *(f"[{name}]" for name in _REFERENCES[1:])])):
            attributes = node.attributes
            if not _is_plainly_hidden(node):
                for name in _REFERENCES:
                    for target in (attributes.get(name) or "").replace("#", " ").split():
                        found.setdefault(target, node)
        return found


@lru_cache(maxsize=1024)
def _names_note(names: str) -> bool:
    return bool(_NOTE.search(names))


@lru_cache(maxsize=1024)
def _names_pop_up(names: str) -> bool:
    return bool(_POP_UP.search(names))


def note_in_attribute(node: LexborNode, attributes: Mapping[str, str | None]) -> str:
    """The text of a note that a script would show from its marker's attribute; else empty."""
    names = list(NOTE_ATTRIBUTES)
    if _NOTE.search(attributes.get("class") or "") or (_is_marker(node) and _opens_pop_up(node, attributes)):
        names += POP_UP_ATTRIBUTES
        # A link to a list of notes repeats the note as its title.
        names += [] if len(attributes.get("href") or "") > 1 else ["title", "data-original-title"]
    source = next((value for name in names if " " in (value := (attributes.get(name) or "").strip())), "")
    # The value may be markup. What it styles or scripts could be hidden even in the open note.
    if re.search(r"<(?:script|style|template)|<[^<>]{0,200}\b(?:hidden|style)\b", source[:_MAX_NOTE_LENGTH], re.I):
        return ""
    return one_line(LexborHTMLParser(source[:_MAX_NOTE_LENGTH]).text()) if source else ""


def _opens_pop_up(node: LexborNode, attributes: Mapping[str, str | None]) -> bool:
    toggle = attributes.get("data-toggle") or attributes.get("data-bs-toggle")
    return toggle in ("popover", "tooltip") or node.tag in _TRIGGER_TAGS


def is_marker(text: str) -> bool:
    return bool(_MARKER.fullmatch(text.strip()))


def _trigger_before(node: LexborNode) -> LexborNode | None:
    """What opens a note from just before it, or from around it."""
    before = siblings.before(node)
    if before is not None and before.tag == "input":  # The check box that a label toggles.
        before = siblings.before(before)
    if before is not None and before.is_element_node and not _is_plainly_hidden(before):
        is_note_part = before.tag == "span" and (_is_marker(before) or _NOTE.search(before.attrs.sget("class")))
        if _is_clickable(before) or is_note_part:
            return before
    parent = node.parent
    if before is None or parent is None:
        return None
    is_bare_marker = before.is_text_node and is_marker(before.text_content or "") and parent.tag == "span"
    return before if is_bare_marker or _is_clickable(parent) else None


def _is_clickable(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag in _TRIGGER_TAGS or attributes.get("role") == "button":
        return True
    return node.tag == "span" and any(name in attributes for name in _TRIGGER_ATTRIBUTES)


def _is_marker(node: LexborNode) -> bool:
    inner = [node] if node.is_text_node else islice(node.traverse(include_text=True), 12)
    return is_marker("".join(part.text_content or "" for part in inner if part.is_text_node))


def _is_plainly_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    return "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "")
