"""What a page hides from people. A tab or a collapsed section is one click away, so it counts as shown."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.extracting.html import css_declarations, legibility, notes, panels, styles, tabs

Attributes = Mapping[str, str | None]

NEVER_SHOWN = frozenset(
    {"script", "style", "template", "head", "title", "meta", "link", "noembed", "noframes", "datalist", "rp"}
)

CLOSED_UNLESS_OPEN = frozenset({"dialog", "sl-dialog", "sl-alert", "wa-dialog"})
"""Shoelace's and Web Awesome's components follow `dialog` in this."""

# The style sheets that give these classes their meaning are rarely in the page itself.
_HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "is-hidden", "u-hidden", "tw-hidden", "invisible", "display-none"}
)
_SCREEN_READER_CLASS = re.compile(
    r"(?:^|\s)(?:[-\w]{0,20}[-_])?(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?|element-invisible"
    r"|show-for-sr)(?:\s|$)",
    re.IGNORECASE,
)
_SCREEN_READER_ENDINGS = ("-only", "hidden", "reader", "reader-text", "invisible", "-sr")
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl|tablet|desktop)[-:_]!?(?:tw-)?(?:block|flex|grid|inline|table|contents|visible)"
)
_WITHHELD = re.compile(r"pay-?wall|premium|subscri|reg-?wall|piano")
_WITHHELD_WORDS = frozenset({"paid", "locked", "gated", "metered", "restricted", "member", "members"})
_WORD = re.compile("[a-z]+")
_OVERLAY = re.compile(r"modal|dialog|popup|popover|tooltip|menu|drawer|cookie|consent|lightbox", re.IGNORECASE)
_CONTROLS = "[aria-controls], [data-target], [data-bs-target], [data-tab], [data-toggle][href], [role=tab][href]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")
_PANEL_ANCESTORS = 3
_MAX_NESTED_TABS = 8
_WHOLE_PAGE_CHARS = 1000
_MAX_NAMING_LENGTH = 400


class Visibility:
    def __init__(self, tree: LexborHTMLParser, sheet: styles.StyleSheet, paid_parts: list[str] | None) -> None:
        """`paid_parts` are the selectors of what is behind a paywall; None if the page declares no paywall."""
        self._tree = tree
        self.sheet = sheet
        self._illegible = legibility.illegible_elements(tree, sheet)
        self.suspects = self._illegible | sheet.unnamed_hidden()
        """The elements that may be hidden though their own attributes do not tell, by `mem_id`."""
        self._sheet_classes = {name[1:] for name in self.sheet.hiding_names if name.startswith(".")}
        self._withheld_names = {name for selector in paid_parts or () for name in re.findall(r"[-\w]+", selector)}
        self._is_paid = paid_parts is not None
        self._classes_may_hide: dict[str, bool] = {}
        self._styles_may_hide: dict[str, bool] = {}
        self._names_by_node: dict[int, str] = {}
        self._loading_wrapper: int | None = None
        self._opened: set[int] = set()
        self._tab_panels: set[int] = set()
        self._asking_for_labels = 0
        self._pop_ups = notes.PopUps(tree)
        self.notes: set[int] = set()
        """The pop-up notes met so far, by `mem_id`."""
        self.shown_noscripts: set[int] = set()
        """The `noscript` elements that hold the page's content, by `mem_id`."""

    def show_loading_wrapper(self, hidden: list[tuple[LexborNode, int]]) -> bool:
        """On a page that shows no text at all, count as shown the wrapper that hides the whole site while it loads."""
        if self._is_paid or self._tree.css_first("script") is None:
            return False
        for node, chars in hidden:
            is_wrapper = node.parent is not None and node.parent.tag == "body" and chars > _WHOLE_PAGE_CHARS
            if is_wrapper and node.css_first("h1") and node.css_first("nav, header, footer"):
                self._loading_wrapper = None if self._is_withheld(_names_of(node)) else node.mem_id
                break
        return self._loading_wrapper is not None

    def is_hidden(self, node: LexborNode) -> bool:
        """Whether this node, or one around it, is hidden."""
        current: LexborNode | None = node
        while current is not None and current.tag not in ("body", "html"):
            if current.tag in NEVER_SHOWN or (current.tag == "noscript" and current.mem_id not in self.shown_noscripts):
                return True
            if current.is_element_node and self.hides(current, current.attributes, by_ancestor=True):
                return True
            current = current.parent
        return False

    def hides(self, node: LexborNode, attributes: Attributes, *, by_ancestor: bool = False) -> bool:
        """Whether this element is hidden on its own account. Rules such as `.note p` count only `by_ancestor`."""
        if "popover" in attributes and self._pop_ups.is_popover_target(attributes):
            self.notes.add(node.mem_id)
        elif "popover" in attributes:
            return not self._opens_on_request(node, attributes)
        if "hidden" not in attributes and not self._is_styled_away(node, attributes, by_ancestor):
            return (
                node.tag in CLOSED_UNLESS_OPEN
                and "open" not in attributes
                and not self._is_note_dialog(node, attributes)
            )
        if node.mem_id == self._loading_wrapper or self._opens_on_request(node, attributes):
            self._opened.add(node.mem_id)
            return False
        # A rule such as `.answer p` closes a section's paragraphs along with the section.
        return bool(attributes) or node.tag != "p" or node.parent is None or node.parent.mem_id not in self._opened

    def _is_note_dialog(self, node: LexborNode, attributes: Attributes) -> bool:
        names = _names_of(node)
        return not self._is_withheld(names) and self._pop_ups.is_note(node, attributes, names, "")

    def _is_styled_away(self, node: LexborNode, attributes: Attributes, by_ancestor: bool) -> bool:
        if self.suspects and node.mem_id in self.suspects:
            if node.mem_id in self._illegible:
                return True
            by_ancestor = True
        style, classes = attributes.get("style"), attributes.get("class") or ""
        if style and self.style_may_hide(style):
            is_animated = "data-w-id" in attributes and "opacity" in style and "none" not in style
            if not is_animated and css_declarations.hides(style, has_children=_has_children(node)):
                return True
        may_hide = self.may_hide(classes) or ("id" in attributes and f"#{attributes['id']}" in self.sheet.hiding_names)
        if not (may_hide or by_ancestor) or _SHOWN_WHEN_WIDE.search(classes):
            return False
        if _hides_by_convention(classes) and not styles.sets_display(node):
            return True
        return self.sheet.hides(node, has_children=_has_children(node), by_ancestor=by_ancestor)

    def style_may_hide(self, style: str) -> bool:
        """Whether a `style` attribute could hide its element."""
        may_hide = self._styles_may_hide.get(style)
        if may_hide is None:
            may_hide = self._styles_may_hide[style] = css_declarations.hides(style)
        return may_hide

    def may_hide(self, classes: str) -> bool:
        """Whether a `class` attribute could have a part in hiding its element."""
        may_hide = self._classes_may_hide.get(classes)
        if may_hide is None:
            may_hide = self._classes_may_hide[classes] = any(map(self.class_may_hide, classes.split()))
        return may_hide

    def class_may_hide(self, name: str) -> bool:
        return name in self._sheet_classes or _is_hiding_class(name)

    def _opens_on_request(self, node: LexborNode, attributes: Attributes) -> bool:
        own_id = attributes.get("id") or ""
        if _STREAMED_ID.fullmatch(own_id):  # React sends late parts of a page like this, and shows them at once.
            return True
        own_names = _names_of(node)
        if is_for_screen_readers(own_names) or self._is_withheld(own_names):
            return False
        around = " ".join(map(self._ancestor_names, islice(_ancestors(node), _PANEL_ANCESTORS)))
        if self._is_withheld(around):
            return False
        if self._pop_ups.is_note(node, attributes, own_names, around):
            self.notes.add(node.mem_id)
            return True
        if _OVERLAY.search(own_names):  # An accordion's sections are called drawers too.
            is_drawer = attributes.get("role") == "region" and not _OVERLAY.search(own_names.replace("drawer", ""))
            return is_drawer and not self._is_paid and panels.follows_its_header(node, "")
        if attributes.get("role") == "tabpanel":
            return True
        if self._is_paid:  # On such a page, "read more" asks for payment.
            return False
        if attributes.get("hidden") == "until-found" or (own_id and own_id in self._controlled_ids):
            return True
        if (parent := node.parent) is not None and parent.tag == "details" and "open" not in parent.attributes:
            is_plain = node.tag != "span" and "style" not in attributes and not _hides_by_convention(own_names)
            return is_plain or panels.follows_its_header(node, "")
        return panels.is_panel(node, own_names, around) or self._has_button(node, own_names) or self._has_tab(node)

    def _has_tab(self, node: LexborNode) -> bool:
        label = self._tab_labels.pop(node.mem_id, None)  # Taken out, since a label may lie inside its own panel.
        if label is not None and self._asking_for_labels < _MAX_NESTED_TABS:
            self._asking_for_labels += 1
            if not self.is_hidden(label):
                self._tab_panels.add(node.mem_id)
            self._asking_for_labels -= 1
        return node.mem_id in self._tab_panels

    @cached_property
    def tab_sets(self) -> list[list[tabs.Tab]]:
        return tabs.tab_sets(self._tree)

    @cached_property
    def _tab_labels(self) -> dict[int, LexborNode]:
        return {panel.mem_id: label for found in self.tab_sets for label, panel in found}

    def _has_button(self, node: LexborNode, own_names: str) -> bool:
        if node.first_child is None:
            return False
        names = panels.data_names(node)
        if not (panels.follows_its_header(node, f"{own_names} {names}") or panels.is_rest_of_excerpt(node)):
            return False
        around = " ".join(map(panels.data_names, islice(_ancestors(node), _PANEL_ANCESTORS)))
        return not _OVERLAY.search(names) and not self._is_withheld(f"{names} {around}")

    def _ancestor_names(self, node: LexborNode) -> str:
        if node.mem_id not in self._names_by_node:
            self._names_by_node[node.mem_id] = _names_of(node)
        return self._names_by_node[node.mem_id]

    def _is_withheld(self, names: str) -> bool:
        return _names_paid_text(names) or not self._withheld_names.isdisjoint(names.split())

    @cached_property
    def _controlled_ids(self) -> set[str]:
        found: set[str] = set()
        for control in self._tree.css(_CONTROLS):
            attributes = control.attributes
            if "hidden" not in attributes:
                for name in _TARGET_ATTRIBUTES:
                    found.update((attributes.get(name) or "").replace("#", " ").split())
        return found


@lru_cache(maxsize=1024)
def _names_paid_text(names: str) -> bool:
    names = names.lower()
    return bool(_WITHHELD.search(names)) or not _WITHHELD_WORDS.isdisjoint(_WORD.findall(names))


def is_for_screen_readers(classes: str) -> bool:
    return _hides_by_convention(classes) and bool(_SCREEN_READER_CLASS.search(classes))


def _hides_by_convention(classes: str) -> bool:
    return any(map(_is_hiding_class, classes.split()))


def _is_hiding_class(name: str) -> bool:
    if name in _HIDING_CLASSES:
        return True
    return name.lower().endswith(_SCREEN_READER_ENDINGS) and bool(_SCREEN_READER_CLASS.match(name))


def _names_of(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join([(attributes.get(name) or "")[:_MAX_NAMING_LENGTH] for name in ("class", "id", "role")])


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.tag != "body":
        yield parent
        parent = parent.parent


def _has_children(node: LexborNode) -> bool:
    """Whether it holds elements that may be styled otherwise. Bare formatting and paragraphs only inherit."""
    return any(child.attributes or child.tag in ("div", "ul", "table") for child in islice(node.iter(), 20))
