"""What a page hides from people. A tab or a collapsed section is one click away, so it counts as shown."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.reading.html import styles

Attributes = Mapping[str, str | None]

NEVER_SHOWN = frozenset(
    {"script", "style", "template", "head", "title", "meta", "link", "noembed", "noframes", "datalist", "rp"}
)

# The style sheets that give these classes their meaning are rarely in the page itself.
_HIDING_HINT = re.compile("hid|none|invis|sr|screen")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:hidden|hide|d-none|is-hidden|u-hidden|invisible|display-none)(?:\s|$)")
_SCREEN_READER_CLASS = re.compile(
    r"(?:^|\s)(?:[-\w]{0,20}[-_])?(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?|element-invisible"
    r"|show-for-sr)(?:\s|$)",
    re.IGNORECASE,
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl|tablet|desktop)[-:_]!?(?:block|flex|grid|inline|table|contents|visible)")
_PANEL = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab(?:pane|content|bed|item)|accordi[oa]n|collaps|expand|toggle|spoiler|faq|disclosure"
    r"|(?:read|show|see)[-_]?more",
    re.IGNORECASE,
)
_WITHHELD = re.compile(
    r"pay-?wall|premium|subscri|(?<![a-z])(?:paid|locked|gated|metered|restricted|members?)(?![a-z])|reg-?wall|piano",
    re.IGNORECASE,
)
_OVERLAY = re.compile(r"modal|dialog|popup|popover|tooltip|menu|drawer|cookie|consent|lightbox", re.IGNORECASE)
_CONTROLS = "[aria-controls], [data-target], [data-bs-target], [data-tab], [data-toggle][href], [role=tab][href]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")
_PANEL_ANCESTORS = 3
_WHOLE_PAGE_CHARS = 1000


class Visibility:
    def __init__(self, tree: LexborHTMLParser, paid_parts: list[str] | None) -> None:
        """`paid_parts` are the selectors of what is behind a paywall; None if the page declares no paywall."""
        self._tree = tree
        self._sheet = styles.StyleSheet(tree)
        self._sheet_classes = {name[1:] for name in self._sheet.suspects if name.startswith(".")}
        self._withheld_names = {name for selector in paid_parts or () for name in re.findall(r"[-\w]+", selector)}
        self._is_paid = paid_parts is not None
        self._suspect_classes: dict[str, bool] = {}
        self._curtain: int | None = None
        self.shown_noscripts: set[int] = set()
        """The `noscript` elements that hold the page's content, by `mem_id`."""

    def raise_curtain(self, hidden: list[tuple[LexborNode, int]]) -> bool:
        """On a page that shows no text at all, count as shown the wrapper that hides the whole site while it loads."""
        if self._is_paid or self._tree.css_first("script") is None:
            return False
        for node, chars in hidden:
            is_wrapper = node.parent is not None and node.parent.tag == "body" and chars > _WHOLE_PAGE_CHARS
            if is_wrapper and node.css_first("h1") and node.css_first("nav, header, footer"):
                self._curtain = None if self._is_withheld(_naming(node)) else node.mem_id
                break
        return self._curtain is not None

    def is_hidden(self, node: LexborNode) -> bool:
        """Whether this node, or one around it, is hidden."""
        current: LexborNode | None = node
        while current is not None and current.tag not in ("body", "html"):
            if current.tag in NEVER_SHOWN or (current.tag == "noscript" and current.mem_id not in self.shown_noscripts):
                return True
            if current.is_element_node and self.hides(current, current.attributes):
                return True
            current = current.parent
        return False

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether this element is hidden on its own account."""
        if "hidden" not in attributes and not self._is_styled_away(node, attributes):
            return node.tag == "dialog" and "open" not in attributes
        return node.mem_id != self._curtain and not self._opens_on_request(node, attributes)

    def _is_styled_away(self, node: LexborNode, attributes: Attributes) -> bool:
        style, classes = attributes.get("style"), attributes.get("class") or ""
        if style and styles.hides(style):
            is_animated = "data-w-id" in attributes and "opacity" in style and "none" not in style
            if not is_animated and styles.hides(style, has_children=_has_children(node)):
                return True
        if not self.may_hide(classes) and not ("id" in attributes and f"#{attributes['id']}" in self._sheet.suspects):
            return False
        if _SHOWN_WHEN_WIDE.search(classes) or (style and "display" in style):
            return False
        return _hides_by_convention(classes) or self._sheet.hides(node, has_children=_has_children(node))

    def may_hide(self, classes: str) -> bool:
        """Whether a `class` attribute could have a part in hiding its element."""
        is_suspect = self._suspect_classes.get(classes)
        if is_suspect is None:
            is_in_sheet = not self._sheet_classes.isdisjoint(classes.split())
            is_suspect = self._suspect_classes[classes] = is_in_sheet or _hides_by_convention(classes)
        return is_suspect

    def _opens_on_request(self, node: LexborNode, attributes: Attributes) -> bool:
        own_id = attributes.get("id") or ""
        if _STREAMED_ID.fullmatch(own_id):  # React sends late parts of a page like this, and shows them at once.
            return True
        own_names = _naming(node)
        if _OVERLAY.search(own_names) or _SCREEN_READER_CLASS.search(own_names) or self._is_withheld(own_names):
            return False
        around = " ".join(_naming(ancestor) for ancestor in islice(_ancestors(node), _PANEL_ANCESTORS))
        if self._is_withheld(around):
            return False
        if attributes.get("role") == "tabpanel":
            return True
        if self._is_paid:  # Here "read more" leads to the till.
            return False
        if attributes.get("hidden") == "until-found" or own_id in self._controlled_ids:
            return True
        return _is_panel(node, own_names, around)

    def _is_withheld(self, names: str) -> bool:
        return bool(_WITHHELD.search(names)) or not self._withheld_names.isdisjoint(names.split())

    @cached_property
    def _controlled_ids(self) -> set[str]:
        found: set[str] = set()
        for control in self._tree.css(_CONTROLS):
            attributes = control.attributes
            if "hidden" not in attributes:
                for name in _TARGET_ATTRIBUTES:
                    found.update((attributes.get(name) or "").replace("#", " ").split())
        return found


def _is_panel(node: LexborNode, own_names: str, around: str) -> bool:
    """A panel is named as one, or is the body of a widget so named, and something beside it opens it."""
    parent = node.parent
    if parent is None or node.tag in ("span", "a", "button", "label", "input", "img", "svg"):
        return False
    if parent.tag == "details" and "open" not in parent.attributes:
        return "style" not in node.attributes and not _hides_by_convention(own_names)
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is not None and "aria-expanded" in before.attributes:
        return True
    if _PANEL.search(own_names):
        return before is not None or bool(_PANEL.search(around))
    is_body = re.search("content|body|panel|pane|answer", own_names, re.IGNORECASE)
    return bool(is_body and _PANEL.search(around))


def _hides_by_convention(classes: str) -> bool:
    lowered = classes.lower()
    if not _HIDING_HINT.search(lowered):
        return False
    return bool(_HIDING_CLASS.search(classes) or _SCREEN_READER_CLASS.search(classes))


def _naming(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "role"))


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.tag != "body":
        yield parent
        parent = parent.parent


def _has_children(node: LexborNode) -> bool:
    """Whether it holds elements that may be styled otherwise. Bare formatting and paragraphs only inherit."""
    return any(child.attributes or child.tag in ("div", "ul", "table") for child in islice(node.iter(), 20))
