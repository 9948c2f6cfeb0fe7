"""What icons, star ratings and check boxes stand for."""

import re
import unicodedata
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.html import siblings
from agentwebsearch.extracting.html.visibility import Attributes

MAX_DESCRIPTION_LENGTH = 300
CHECKED, UNCHECKED = "[x]", "[ ]"
CHECKBOX_CLASS = re.compile(r"checkbox-(?:on|off)|(?:is-|task-)?(?:(?:un)?checked|done|todo|completed?|incomplete)")
"""One whole class of an element that is drawn as a check box, or of a task that has one drawn before it."""
STATE_ATTRIBUTES = frozenset(
    {"aria-checked", "data-checked", "data-task", "data-task-state", "data-list", "data-inline-task-id"}
)
LABEL_ATTRIBUTES = ("aria-label", "title", "data-tooltip", "data-original-title", "data-bs-original-title")
MARK_CLASS = re.compile(
    r"(?:fa|bi|mdi|ti|ri|ph|pi|\w*icons?)[-_]{1,2}(?:circle-|square-)?"
    r"(?:check|checkmark|tick|ok|yes|times|xmark|cross|close|x|no)(?:-[-\w]+)?"
    r"|check|checkmark|tick|cross|yes|no"
)
"""One whole class of an icon font's tick or cross."""

_ICON_CLASS = re.compile(
    r"icon|(?:^|\s)(?:fa[srlb]?|bi|mdi|ti|ri|ph|pi)(?:[-\s]|$)|material-symbols|emoji|swatch|rating|indicator"
    r"|(?<![a-z])(?:stars?|check|checkmark|tick|cross|flag|dot|status|badge|yes|no)(?![a-z])",
    re.IGNORECASE,
)
_TICK = re.compile(r"(?<![a-z])(?:check|checkmark|tick|done|ok|yes)(?![a-z])")
_CROSS = re.compile(
    r"(?<![a-z])(?:times|xmark|cross|close|cancel|no(?![-_][a-z]))(?![a-z])|(?:bi|lucide|icon)-x(?![a-z])"
)
_STATES = {
    **dict.fromkeys(("true", "checked", "x", "done", "complete", "completed", "checkbox-on"), CHECKED),
    **dict.fromkeys(("false", "unchecked", " ", "todo", "incomplete", "checkbox-off"), UNCHECKED),
    "mixed": "[-]",
}
_TASK_LIST = re.compile("task|to-?do|check", re.IGNORECASE)
_RATING = re.compile(
    r"\d.{0,20}(?:stars?\b|sterne|étoiles|estrellas|stelle|sterren|星|out of \d)|\b(?:rated|rating)\b.{0,20}\d"
    r"|^\d(?:[.,]\d+)? ?(?:/|von|sur|de|of) ?(?:5|10)$",
    re.IGNORECASE,
)
_STATE = re.compile(
    r"(?:not? |un|partially |partly |fully )?(?:yes|no|ja|nein|oui|non|s[ií]|included|excluded|available|supported"
    r"|support|checked|check ?mark|check|tick|cross|true|false|passed|failed|enabled|disabled|done|completed?"
    r"|in stock|out of stock|warning|deprecated|experimental|required|[✓✔✗✘✅❌])(?: icon)?",
    re.IGNORECASE,
)
_NO_DESCRIPTION = re.compile(
    r"\S+\.(?:png|jpe?g|gif|webp|svg|avif)|(?:image|img|picture|photo|icon|logo|avatar|svg)"
    r"|(?:layer|group|asset|artboard|shape|path|vector|frame|untitled)[-_ \d]*(?:copy.*)?|created with .*",
    re.IGNORECASE,
)
_DECORATION = re.compile(
    r"logo|chevron|caret|arrow|bullet|decorat|spinner|loading|avatar|divider|separator|background|hamburger"
    r"|[-_]icon|icon[-_]|^(?:menu|close|open|expand|collapse|previous|next|share|search|link|copy|quote|rating)\b"
    r"|external link|new (?:tab|window)",
    re.IGNORECASE,
)
_CONTROL_ROLES = frozenset({"button", "menu", "menuitem", "menubar", "tab", "navigation", "toolbar", "slider"})
_TOGGLE = re.compile(
    r"toggle|menu|nav|collaps|accordi|(?<![a-z])tab(?:s|bed)?(?![a-z])|drawer|modal|spoiler|expand|slide|more|note",
    re.IGNORECASE,
)
_SAMPLE_NODES = 40
_NEAR_ANCESTORS = 5


def is_description(label: str) -> bool:
    """Whether a label says more than a file's name or a drawing program's default."""
    return bool(label) and not _NO_DESCRIPTION.fullmatch(label)


def is_rating(label: str) -> bool:
    return len(label) <= 100 and bool(_RATING.search(label))


def is_status(label: str) -> bool:
    """Whether a label gives a state or a rating, which is a fact wherever it stands."""
    return bool(_STATE.fullmatch(label)) or is_rating(label)


def is_decoration(label: str) -> bool:
    return bool(_DECORATION.search(label)) and not is_status(label)


def is_emoji(glyphs: str) -> bool:
    """Whether signs speak for themselves. An icon font's are in Unicode's private use areas."""
    return bool(glyphs) and not any(unicodedata.category(glyph) == "Co" for glyph in glyphs)


def label_of(node: LexborNode, attributes: Attributes) -> str:
    label = next(filter(None, map(attributes.get, LABEL_ATTRIBUTES)), None)
    if not label and node.tag == "svg":
        label = next((child.text() for child in islice(node.iter(), 3) if child.tag == "title"), None)
    label = one_line(label, MAX_DESCRIPTION_LENGTH) if label else ""
    return label if is_description(label) else ""


def mark_of(node: LexborNode, attributes: Attributes) -> str:
    """The tick or cross that an icon without a label is named after; else empty."""
    names = [attributes.get("class"), attributes.get("data-icon"), attributes.get("data-testid")]
    if node.tag == "img":
        names.append((attributes.get("src") or "")[-200:].partition("?")[0].rpartition("/")[2])
    elif "-" in (node.tag or ""):
        names += [attributes.get("name"), attributes.get("icon")]
    elif node.tag == "svg":
        names += [inner.attributes.get(name) for inner in islice(node.iter(), 1) for name in ("href", "xlink:href")]
    naming = " ".join(filter(None, names)).lower()
    return "✓" if _TICK.search(naming) else "✗" if _CROSS.search(naming) else ""


def is_drawn(node: LexborNode, attributes: Attributes) -> bool:
    """Whether an element shows a picture. A label on anything else stands for nothing that people see."""
    if node.tag == "svg":
        is_flat = any((attributes.get(side) or "").removesuffix("px") in ("0", "1") for side in ("width", "height"))
        return not is_flat and not any(child.tag == "symbol" for child in islice(node.traverse(), 4))
    classes = attributes.get("class") or ""
    return node.tag == "img" or attributes.get("role") == "img" or bool(_ICON_CLASS.search(classes))


def glyphs_in(node: LexborNode) -> tuple[str, bool] | None:
    """For an element without words: the signs that it holds, and whether it holds a picture. Else None."""
    glyphs, has_picture = "", False
    for count, inner in enumerate(islice(node.traverse(include_text=True), 1, None)):
        if inner.is_text_node:
            parent = inner.parent
            if parent is not None and parent.tag not in ("title", "desc", "style"):
                glyphs += (inner.text_content or "").strip()
            if len(glyphs) > 12 or any(map(str.isalnum, glyphs)):
                return None
        elif count > _SAMPLE_NODES or inner.tag in ("a", "button", "input", "select"):
            return None
        elif inner.is_element_node and not has_picture:
            has_picture = is_drawn(inner, inner.attributes)
    return glyphs, has_picture


def has_described_picture(node: LexborNode) -> bool:
    return any(inner.tag == "img" and inner.attrs.sget("alt") for inner in islice(node.traverse(), 12))


def icon_beside(label: LexborNode) -> LexborNode | None:
    """The icon that a text for screen readers stands for: its neighbour, or an icon that holds nothing else."""
    neighbours = [node for node in (siblings.before(label), siblings.after(label)) if node is not None]
    for node in neighbours:
        if node.is_element_node and _is_icon(node):
            return node
    parent = label.parent
    return parent if not neighbours and parent is not None and is_drawn(parent, parent.attributes) else None


def _is_icon(node: LexborNode) -> bool:
    attributes = node.attributes
    if has_described_picture(node):
        return False
    if node.tag in ("svg", "img"):
        return is_drawn(node, attributes)
    inside = glyphs_in(node)
    if inside is None:
        return "material-" in (attributes.get("class") or "")
    return is_drawn(node, attributes) or inside[1] or (bool(inside[0]) and attributes.get("aria-hidden") == "true")


def is_in_control(node: LexborNode) -> bool:
    """Whether an icon is the face of a button or a menu."""
    current: LexborNode | None = node
    for _ in range(_NEAR_ANCESTORS):
        if current is None:
            break
        attributes = current.attributes
        if current.tag in ("nav", "summary", "button") or attributes.get("role") in _CONTROL_ROLES:
            return True
        if "aria-haspopup" in attributes or "aria-expanded" in attributes or "onclick" in attributes:
            return True
        current = current.parent
    return False


def state_of(node: LexborNode, attributes: Attributes) -> str:
    """`CHECKED` or `UNCHECKED` for a check box, a radio button or an item with such a state; else empty."""
    if node.tag == "input":
        if (attributes.get("type") or "").lower() not in ("checkbox", "radio"):
            return ""
        # Style sheets build menus and tabs on check boxes.
        naming = " ".join(attributes.get(name) or "" for name in ("class", "id", "name"))
        is_toggle = "aria-controls" in attributes or "aria-expanded" in attributes or _TOGGLE.search(naming)
        return "" if is_toggle and "disabled" not in attributes else CHECKED if "checked" in attributes else UNCHECKED
    if (attributes.get("role") or "").startswith("menuitem"):
        return ""
    if state := attributes.get("aria-checked") or attributes.get("data-checked"):
        return _STATES.get(state, "")
    names = (name for name in (attributes.get("class") or "").split() if CHECKBOX_CLASS.fullmatch(name))
    state = next(names, "").removeprefix("is-").removeprefix("task-")
    if state.startswith("checkbox-"):
        return _STATES[state]
    # The check box within a task speaks for it.
    if any(inner.tag == "input" for inner in islice(node.traverse(), _SAMPLE_NODES)):
        return ""
    given = attributes.get("data-task-state") or attributes.get("data-list") or attributes.get("data-task")
    if given is not None:
        return _STATES.get(given.lower(), "") if node.tag == "li" or "data-task-state" in attributes else ""
    if node.tag != "li":
        return ""
    if "data-inline-task-id" in attributes:
        return _STATES.get(state, UNCHECKED)
    is_task = node.parent is not None and _TASK_LIST.search(node.parent.attrs.sget("class"))
    return _STATES.get(state, "") if is_task or state.endswith("checked") else ""


def value_of(field: LexborNode, attributes: Attributes) -> str:
    """What a list box, a text field or a gauge shows."""
    if field.tag == "select":
        options = field.css("option[selected]") or ([] if "multiple" in attributes else field.css("option")[:1])
        value = ", ".join(option.text() for option in options if "hidden" not in option.attributes)
    elif field.tag in ("progress", "meter"):
        value, most = attributes.get("value") or "", attributes.get("max") or "1"
        value = f"{value}/{most}" if re.fullmatch(r"[\d.]+/[\d.]+", f"{value}/{most}") else ""
    else:
        is_text = (attributes.get("type") or "text").lower() in ("text", "number", "date", "time", "email", "url")
        value = (attributes.get("value") or "") if is_text else ""
    return one_line(value, MAX_DESCRIPTION_LENGTH)
