"""The one walk over the tree, which splits the visible text into blocks."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.html import code, formulas
from agentwebsearch.reading.html.blocks import HEADINGS, LINE_BREAK, Box, Layout, Span, SpanKind, TextBlock
from agentwebsearch.reading.html.visibility import NEVER_SHOWN, Attributes, Visibility
from agentwebsearch.text import visible

_BOX_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p search section summary table
    tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_TEXT_BOX_TAGS = frozenset({"p", "li", "td", "th", "dt", "dd", *HEADINGS})
_CODE_TAGS = frozenset({"pre", "xmp", "listing", "plaintext"})
_FIELD_TAGS = frozenset({"input", "select", "textarea"})
_SKIPPED_TAGS = (NEVER_SHOWN - {"script"}) | {
    *("-comment", "svg", "iframe", "video", "audio", "canvas", "object", "map", "source", "rt"),
}
_SPAN_KINDS: dict[str, SpanKind] = {
    "a": "link",
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "s": "struck",
    "del": "struck",
    "strike": "struck",
    "code": "code",
    "kbd": "code",
    "samp": "code",
    "tt": "code",
    "sup": "sup",
    "sub": "sub",
    "button": "control",
    "label": "control",
}
_ATOM_TAGS = frozenset({"br", "img", "math", "mjx-container", "script", "noscript", *_CODE_TAGS, *_FIELD_TAGS})
_TAGS_TO_INSPECT = _ATOM_TAGS | {"dialog", "code"}
_ATTRIBUTES_TO_INSPECT = frozenset({"hidden", "style", "id", "name"})
# Icon fonts spell their glyphs as words; permalink signs and edit links only show under the pointer.
_ORNAMENT_CLASS = re.compile(
    r"(?:^|\s)(?:material-(?:icons|symbols)[-\w]*|headerlink|hash-link|header-anchor|mw-editsection)(?:\s|$)"
)
_SPECIAL_CLASS = re.compile(
    r"line-?_?n|gutter|-num|material-|headerlink|hash-link|header-anchor|mw-edit|katex|mwe-math|mathjax|cm-content"
    r"|syntaxhighlighter|js-file-line-container|crayon-pre|codemirror-code"
)
_CODE_CLASS = re.compile(
    r"(?:^|\s)(?:cm-content|syntaxhighlighter|js-file-line-container|crayon-pre|CodeMirror-code)(?:\s|$)"
)
_INDENTED_LINE = re.compile(r"\S[ \t]*\n[ \t]*\S")
_MAX_INLINE_NAMES = 3
_STEPS_PER_CHECK = 4096


def lay_out(tree: LexborHTMLParser, visibility: Visibility, deadline: Deadline | None = None) -> Layout:
    return _Walk(tree.body, visibility).run(deadline) if tree.body else Layout()


class _Walk:
    """A loop with a stack of its own, since pages nest deeper than Python can recurse."""

    def __init__(self, body: LexborNode, visibility: Visibility) -> None:
        self.visibility = visibility
        self.layout = Layout()
        self.box = Box("body", body, None, "", "", 0, 0)
        self.layout.boxes.append(self.box)
        self.special_classes: dict[str, bool] = {}
        self.plain_classes: set[str | None] = {None}
        """Those that can neither hide an element nor make it special."""
        self.open_spans: dict[SpanKind, tuple[int, LexborNode]] = {}
        self.anchors: list[str] = []
        self.images = 0
        # The run of text being gathered.
        self.parts: list[str] = []
        self.spans: list[Span] = []
        self.inline_names: list[str] = []
        self.closed_at = -1
        """How many parts there were when an inline element last ended."""
        self.seam_at = -1

    def run(self, deadline: Deadline | None) -> Layout:
        stack: list[tuple[LexborNode, Box | SpanKind | None]] = []
        node = self.box.node.first_child
        steps = 0
        plain_classes = self.plain_classes
        while node is not None or stack:
            if node is None:
                node, opened = stack.pop()
                if opened is self.box:
                    self.close_box()
                else:
                    self.close_inline(opened)
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if self.parts or not text.isspace():
                    if self.seam_at == len(self.parts):
                        self.mend_seam(text)
                    self.parts.append(text)
            elif tag not in _SKIPPED_TAGS:
                steps += 1
                if deadline and not steps % _STEPS_PER_CHECK:
                    deadline.check("reading the page")
                attributes = node.attributes
                is_plain = (
                    attributes.get("class") in plain_classes
                    and tag not in _TAGS_TO_INSPECT
                    and _ATTRIBUTES_TO_INSPECT.isdisjoint(attributes)
                )
                if is_plain or not self.take_whole(node, tag, attributes):
                    child = node.first_child
                    if child is not None or tag not in _BOX_TAGS:
                        stack.append((node, self.open(node, tag, attributes)))
                        node = child
                        continue
                    self.end_run()
            node = node.next
        self.end_run()
        self.box.end = len(self.layout.blocks)
        return self.layout

    def take_whole(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        """Deal with an element that the walk does not enter, and tell whether this is one."""
        if attributes:
            if tag != "script" and self.visibility.hides(node, attributes):
                self.note_hidden(node)
                return True
            if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
                self.anchors.append(anchor)
            if classes := attributes.get("class"):
                is_special = self.special_classes.get(classes)
                if is_special is None:
                    is_special = self.special_classes[classes] = bool(_SPECIAL_CLASS.search(classes.lower()))
                    if not is_special and not self.visibility.may_hide(classes):
                        self.plain_classes.add(classes)
                if is_special and self.take_special(node, tag, classes):
                    return True
        elif tag == "dialog":
            self.note_hidden(node)
            return True
        if tag in _ATOM_TAGS:
            return self.take_atom(node, tag, attributes)
        if tag == "code" and not self.parts and _stands_for_pre(node):
            self.add_code(node, attributes)
            return True
        return False

    def take_special(self, node: LexborNode, tag: str, classes: str) -> bool:
        if formulas.WRAPPER_CLASS.search(classes):
            if "MathJax" not in classes or not _precedes_tex_script(node):
                self.add_formula(node)
            return True
        if _CODE_CLASS.search(classes):
            self.add_code(node, node.attributes)
            return True
        is_gutter = tag in ("td", "div", "pre") and code.GUTTER_CLASS.search(classes) and _is_beside_code(node)
        return bool((is_gutter and code.is_gutter(node)) or _ORNAMENT_CLASS.search(classes))

    def take_atom(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        if tag == "br":
            self.break_line()
        elif tag in _CODE_TAGS:
            self.add_code(node, attributes)
        elif tag in _FIELD_TAGS:
            self.box.fields += attributes.get("type") != "hidden"
        elif tag == "noscript":
            self.layout.noscripts.append(node)
            return node.mem_id not in self.visibility.shown_noscripts
        elif not self.add_formula(node) and tag == "img":
            self.add_image(node, attributes)
        return True

    def open(self, node: LexborNode, tag: str, attributes: Attributes) -> Box | SpanKind | None:
        # A custom element is a container, unless it stands in a sentence.
        if tag in _BOX_TAGS or ("-" in tag and not self.parts and self.box.tag not in _TEXT_BOX_TAGS):
            return self.open_box(node, tag, attributes)
        if self.closed_at == len(self.parts):
            self.seam_at = self.closed_at
        if len(self.inline_names) < _MAX_INLINE_NAMES and (
            name := "time" if tag == "time" else attributes.get("class")
        ):
            self.inline_names.append(name)
        kind = _SPAN_KINDS.get(tag)
        if kind is None or kind in self.open_spans or (kind == "link" and "href" not in attributes):
            return None
        self.open_spans[kind] = (len(self.parts), node)
        return kind

    def close_inline(self, opened: Box | SpanKind | None) -> None:
        if self.parts:
            self.closed_at = len(self.parts)
        if isinstance(opened, str):
            start, node = self.open_spans.pop(opened)
            if start < len(self.parts):
                self.spans.append(Span(start, len(self.parts), opened, node))

    def mend_seam(self, text: str) -> None:
        """Style sheets set `<span>Price</span><span>$9</span>` apart, though no space stands between them."""
        before = self.parts[-1]
        if "code" in self.open_spans or "sup" in self.open_spans or "sub" in self.open_spans or not before or not text:
            return
        starts_word = text[0].isupper() or text[0].isdigit() or text[0] in "$€£¥"
        are_words = len(before) > 1 and len(text) > 1 and starts_word and (before[-1].isalnum() or before[-1] in ":.%)")
        are_links = "link" in self.open_spans and self.spans and self.spans[-1][1:3] == (len(self.parts), "link")
        if (are_words or (are_links and len(before) > 1 and len(text) > 1)) and not before[-1].isspace():
            self.parts[-1] += " "

    def open_box(self, node: LexborNode, tag: str, attributes: Attributes) -> Box:
        if self.parts or self.inline_names:
            self.end_run()
        classes = names = attributes.get("class") or ""
        if "id" in attributes or "role" in attributes or "itemprop" in attributes:
            names = " ".join(
                [names, *(f"{attributes[key]}" for key in ("id", "role", "itemprop") if key in attributes)]
            )
        layout = self.layout
        self.box = Box(tag, node, self.box, names, classes, len(layout.boxes), len(layout.blocks))
        layout.boxes.append(self.box)
        return self.box

    def close_box(self) -> None:
        if self.parts or self.inline_names:
            self.end_run()
        box = self.box
        box.end = len(self.layout.blocks)
        if box.end == box.first:
            self.layout.boxes.pop()
        self.box = parent = box.parent or box
        parent.images += box.images
        parent.fields += box.fields

    def break_line(self) -> None:
        """Two breaks in a row are how older pages end a paragraph."""
        last = next((part for part in reversed(self.parts[-4:]) if part == LINE_BREAK or not part.isspace()), None)
        if last == LINE_BREAK:
            self.end_run()
        elif self.parts:
            self.parts.append(LINE_BREAK)

    def add_atom(self, text: str, kind: SpanKind, node: LexborNode) -> None:
        self.parts.append(text)
        self.spans.append(Span(len(self.parts) - 1, len(self.parts), kind, node))

    def add_image(self, node: LexborNode, attributes: Attributes) -> None:
        description = attributes.get("alt") or ""
        if len(description) <= 8 and "emoji" in (attributes.get("class") or "") and not description.isascii():
            self.parts.append(description)
            return
        self.box.images += 1
        self.images += 1
        if description:
            self.add_atom("", "image", node)

    def add_formula(self, node: LexborNode) -> bool:
        if formula := formulas.formula_of(node, self.visibility):
            self.add_atom(formula.latex, "display_math" if formula.is_display else "math", node)
        return formula is not None

    def add_code(self, node: LexborNode, attributes: Attributes) -> None:
        box = self.open_box(node, "pre", attributes)
        source, hidden_chars = code.code_text(node, self.visibility)
        text = visible(source)
        self.layout.hidden_chars += hidden_chars + len(source) - len(text)
        if text.strip():
            self.layout.blocks.append(TextBlock(text, 0, box, [text], [], self.anchors, is_code=True))
            self.anchors = []
        self.close_box()

    def note_hidden(self, node: LexborNode) -> None:
        if node.first_child is None:
            return
        chars = len(node.text(strip=True))
        if chars > 100:
            chars -= sum(len(inner.text(strip=True)) for inner in node.css("script, style"))
        if chars > 0:
            self.layout.hidden.append((node, chars))
            self.layout.hidden_chars += chars

    def end_run(self) -> None:
        parts = self.parts
        if not parts:
            self.inline_names.clear()
            return
        spans = self.spans
        if self.open_spans:
            for kind, (start, node) in reversed(self.open_spans.items()):
                if start < len(parts):
                    spans.append(Span(start, len(parts), kind, node))
                self.open_spans[kind] = (0, node)
        text = " ".join("".join(parts).split())
        if not text.isascii() or not text.isprintable():
            text = self.without_invisibles(text)
        link_chars = 0
        for start, end, kind, _ in spans:
            if kind == "link":
                link_chars += len(text if end - start == len(parts) else " ".join("".join(parts[start:end]).split()))
        block = TextBlock(text, min(link_chars, len(text)), self.box, parts, spans, [], " ".join(self.inline_names))
        if text:
            block.anchors, self.anchors = self.anchors, []
            block.images_before, self.images = self.images, 0
            self.layout.blocks.append(block)
        elif spans:
            self.layout.pictures.setdefault(len(self.layout.blocks), []).append(block)
        self.parts, self.spans, self.inline_names = [], [], []
        self.closed_at = self.seam_at = -1

    def without_invisibles(self, text: str) -> str:
        shown = visible(text)
        if len(shown) == len(text):
            return text
        self.layout.hidden_chars += len(text) - len(shown)
        return " ".join(shown.split())


def _stands_for_pre(node: LexborNode) -> bool:
    """Whether a `code` element is a block of several lines, which some sites write without `pre`."""
    after = node.next
    if after is not None and after.is_text_node and not after.is_empty_text_node:
        return False
    parent = node.parent
    if parent is None or parent.tag == "code":
        return False
    has_breaks = any(child.tag in ("br", "div") for child in node.iter())
    return has_breaks or (parent.tag not in _TEXT_BOX_TAGS and bool(_INDENTED_LINE.search(node.text())))


def _is_beside_code(node: LexborNode) -> bool:
    """A layout grid has "gutters" too; the numbers of a listing come just before its code."""
    after = node.next
    while after is not None and not after.is_element_node:
        after = after.next
    return after is not None and ("gutter" not in node.attrs.sget("class") or after.css_first("pre, code") is not None)


def _precedes_tex_script(node: LexborNode) -> bool:
    after = node.next
    for _ in range(3):
        if after is None:
            break
        if after.tag == "script":
            return after.attrs.sget("type").startswith("math/tex")
        after = after.next
    return False
