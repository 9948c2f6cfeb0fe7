"""Text that is drawn but cannot be read: it has its background's colour, or inherits a font too small to see.

Both depend on the elements around the text. Whatever the page's own styles do not settle is unknown, and text with an
unknown colour, background or size is legible.
"""

import re
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.extracting.html.css_declarations import Colour, colour_of, font_size, is_tiny, properties, shortened
from agentwebsearch.extracting.html.styles import StyleSheet

_WHITE, _BLACK = (1.0, 1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 1.0)
_MAX_DIFFERENCE = 8 / 255
_MAX_ELEMENTS = 5000
_MAX_COLOURS = 200

_STYLED = '[style*="color" i], [style*="background" i], [style*="font" i], font[color], [bgcolor], body[text]'
_OWN_LOOKS = frozenset({"a", "mark", "button", "input", "select", "textarea", "dialog", "svg"})
"""A browser gives these colours or sizes of their own."""
_PLAIN_TAGS = frozenset("p div span font b i em strong small u center ul ol li table tbody tr td".split())  # noqa: SIM905
_INHERITED = ("", "inherit", "unset", "currentcolor")
_NO_BACKGROUND = ("", "none", "transparent", "initial", "unset")
_RELATIVE_SIZE = re.compile(r"[.\d]+(?:em|%)|smaller|larger|inherit|")
_OVERLAPS = re.compile(
    r"position:(?!static)|display:(?:inline-)?grid|margin[-a-z]{0,14}:[^;]{0,80}-[.\d]|(?:transform|filter|blend-mode):(?!none)"
    r"|background-clip|text-stroke|text-fill|shadow:(?!none)|animation|color-scheme"
)
"""With these, something other than an ancestor's background can lie behind the text, or change its looks."""


class _Looks(NamedTuple):
    colour: Colour | None = None
    background: Colour | None = None
    is_tiny: bool = False

    @property
    def is_illegible(self) -> bool:
        return self.is_tiny or _are_alike(self.colour, self.background)


def illegible_elements(tree: LexborHTMLParser, sheet: StyleSheet) -> set[int]:
    """The elements none of whose text can be read, by `mem_id`."""
    return _illegible(tree, sheet, _default_looks(tree, sheet))


def illegible_in_part(root: LexborNode, sheet: StyleSheet, *, is_on_white: bool) -> set[int]:
    """Likewise, in a shadow tree or a frame with a sheet of its own."""
    return _illegible(root, sheet, _Looks(background=_WHITE) if is_on_white else _Looks())


def _illegible(tree: LexborHTMLParser | LexborNode, sheet: StyleSheet, default: _Looks) -> set[int]:
    by_style: dict[str, list[LexborNode]] = {}
    for node in tree.css(_STYLED):
        by_style.setdefault(_inline_style(node), []).append(node)
    rules = sheet.suspect_colour_rules()
    suspect_styles = _suspect_styles([*by_style, *(rule.declarations for rule in rules)], default)
    suspects = [node for style, nodes in by_style.items() if style in suspect_styles for node in nodes]
    if sheet.has_unread_rules:  # Reading all the rules is slow, and here they can only clear a suspect.
        inline_judge = _Judge(sheet, default, reads_rules=False)
        suspects = [node for node in suspects if inline_judge.looks_of(node).is_illegible]
    for rule in rules:
        if rule.declarations in suspect_styles and rule.compounds:
            nodes = islice(sheet.matcher.select(rule.compounds), _MAX_ELEMENTS)
            suspects += [node for node in nodes if not (sheet.has_unread_rules and node.tag in _OWN_LOOKS)]
    judge = _Judge(sheet, default, reads_rules=True)
    for node in suspects:
        judge.judge(node)
    return judge.illegible


def _default_looks(tree: LexborHTMLParser, sheet: StyleSheet) -> _Looks:
    """A page is black on white. A fragment, which has no title, is shown on something else."""
    if sheet.has_unread_rules or tree.head is None or tree.head.css_first("title") is None:
        return _Looks()
    return _Looks() if tree.head.css_first('meta[name="color-scheme" i]') else _Looks(_BLACK, _WHITE)


def _suspect_styles(texts: list[str], default: _Looks) -> set[str]:
    """Those that set a tiny font, or a colour that the page uses both for text and behind it."""
    looks = {}
    for text in set(texts):
        style = properties(text)
        looks[text] = _Looks(
            colour_of(style.get("color", "")), colour_of(_background(style)), is_tiny(font_size(style))
        )
    backgrounds = sorted({own.background for own in (default, *looks.values()) if own.background})[:_MAX_COLOURS]
    colours = sorted({own.colour for own in looks.values() if own.colour})[:_MAX_COLOURS]
    risky = {colour for colour in colours if any(_are_alike(colour, background) for background in backgrounds)}
    return {
        text
        for text, own in looks.items()
        if own._replace(colour=own.colour or default.colour).is_illegible
        or (own.colour in risky and not (own.background and own.background[3] == 1))
    }


class _Judge:
    def __init__(self, sheet: StyleSheet, default: _Looks, *, reads_rules: bool) -> None:
        self._sheet = sheet
        self._default = default
        self._reads_rules = reads_rules
        self._looks: dict[int, _Looks] = {}
        self._judged: set[int] = set()
        self.illegible: set[int] = set()

    def judge(self, root: LexborNode) -> None:
        """Note the illegible elements in and at `root`, if its own text would be illegible."""
        if root.mem_id in self._judged or not self.looks_of(root).is_illegible:
            return
        nodes = list(islice(root.traverse(include_text=True), 2 * _MAX_ELEMENTS + 1))
        self._judged.update(node.mem_id for node in nodes)
        if len(nodes) > 2 * _MAX_ELEMENTS:
            return
        holds_legible: set[int] = set()
        for node in reversed(nodes):
            if (parent := node.parent) is None:
                continue
            if node.is_text_node:
                is_legible = not node.is_empty_text_node and not self.looks_of(parent).is_illegible
            else:
                is_legible = node.mem_id in holds_legible or node.tag in ("img", "svg", "input")
                if not is_legible and node.is_element_node and self.looks_of(node).is_illegible:
                    self.illegible.add(node.mem_id)
            if is_legible:
                holds_legible.add(parent.mem_id)

    def looks_of(self, node: LexborNode) -> _Looks:
        looks, unsettled = self._default, []
        current: LexborNode | None = node
        while current is not None and current.is_element_node:
            if current.mem_id in self._looks or len(self._looks) >= _MAX_ELEMENTS:
                looks = self._looks.get(current.mem_id, _Looks())
                break
            unsettled.append(current)
            if not self._is_styled_only_here(current):
                looks = _Looks()
                break
            current = current.parent
        for inner in reversed(unsettled):
            looks = self._looks[inner.mem_id] = self._computed(inner, looks)
        return looks

    def _computed(self, node: LexborNode, around: _Looks) -> _Looks:
        inline, from_sheet = _inline_style(node), self._sheet.colour_style(node) if self._reads_rules else ""
        if from_sheet is None:
            around = _Looks()
        style = properties(f"{from_sheet or ''};{inline}".replace("background-color", "background"))
        colour = around.colour if style.get("color", "") in _INHERITED else colour_of(style["color"])
        background = around.background
        if _OVERLAPS.search(";".join(f"{name}:{value}" for name, value in style.items())):
            background = None
        if (own := _background(style)) not in _NO_BACKGROUND:
            is_opaque = (background := colour_of(own)) is not None and background[3] == 1
            background = background if is_opaque and "text-shadow" not in style else None
        size = font_size(style)
        return _Looks(colour, background, is_tiny(size) or (around.is_tiny and bool(_RELATIVE_SIZE.fullmatch(size))))

    def _is_styled_only_here(self, node: LexborNode) -> bool:
        """Whether no rule that we cannot read is likely to apply to it."""
        attributes = node.attributes
        classes = (attributes.get("class") or "").split()
        if node.tag in _OWN_LOOKS or "-" in (node.tag or ""):
            return False
        if self._sheet.has_unread_rules:
            return node.tag in _PLAIN_TAGS and not classes and "id" not in attributes
        return self._sheet.class_names.issuperset(classes)  # A script may bring the rules for any other class.


def _inline_style(node: LexborNode) -> str:
    """The `style` attribute, after the older attributes that it overrides."""
    attributes = node.attributes
    style = shortened((attributes.get("style") or "").lower())
    if attributes.get("background"):
        style = f"background-image:url();{style}"
    if node.tag not in ("font", "body", "table", "tr", "td", "th"):
        return style
    for name, attribute in (("color", "color"), ("color", "text"), ("background", "bgcolor")):
        if value := attributes.get(attribute):
            style = f"{name}:{'#' * bool(re.fullmatch('[0-9a-fA-F]{6}', value))}{value[:60].lower()};{style}"
    return style


def _background(style: dict[str, str]) -> str:
    if style.get("background-image", "") not in _NO_BACKGROUND:
        return "picture"
    return style.get("background-color") or style.get("background", "")


def _are_alike(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None or background[3] < 1:
        return False
    return all(abs(colour[at] - background[at]) * colour[3] <= _MAX_DIFFERENCE for at in range(3))
