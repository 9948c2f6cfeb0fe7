"""Gathers text, inline markup and boxes into a `Layout`, in the order that the walk meets them."""

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import visible
from agentwebsearch.extracting.html import spacing
from agentwebsearch.extracting.html.blocks import LINE_BREAK, Box, Layout, Span, SpanKind, TextBlock, WordlessLink
from agentwebsearch.extracting.html.code import Code
from agentwebsearch.extracting.html.visibility import Attributes

_CELL_DEPTH = 4
_MAX_OPEN_SPANS = 12


class LayoutBuilder:
    def __init__(self, body: LexborNode) -> None:
        self.layout = Layout()
        self.box = Box("body", body, None, "", "", 0, 0)
        self.layout.boxes.append(self.box)
        self.open_spans: dict[SpanKind, tuple[int, LexborNode]] = {}
        self.anchors: list[str] = []
        self.images = 0
        self.wordless_links: list[WordlessLink] = []
        # The run of text being gathered.
        self.parts: list[str] = []
        self.spans: list[Span] = []
        self.inline_names: list[str] = []
        self.closed_at = -1
        """How many parts there were when an inline element last ended."""
        self.boundary_at = -1
        """How many parts there were when an inline element last began right where another ended."""
        self.last_closed = self.boundary_left = self.boundary_right = body

    def is_within(self, *tags: str) -> bool:
        """Whether the current box, or one close around it, is one of these."""
        box: Box | None = self.box
        for _ in range(_CELL_DEPTH):
            if box is None or box.tag in tags:
                return box is not None
            box = box.parent
        return False

    def open_box(self, node: LexborNode, tag: str, attributes: Attributes) -> Box:
        if self.parts or self.inline_names:
            self.end_run()
        classes = names = attributes.get("class") or ""
        if "id" in attributes:
            names = f"{names} {attributes['id']}"
        if "role" in attributes:
            names = f"{names} {attributes['role']}"
        if "itemprop" in attributes:
            names = f"{names} {attributes['itemprop']}"
        boxes = self.layout.boxes
        self.box = box = Box(tag, node, self.box, names, classes, len(boxes), len(self.layout.blocks))
        boxes.append(box)
        return box

    def close_box(self) -> None:
        if self.parts or self.inline_names:
            self.end_run()
        box = self.box
        box.end = end = len(self.layout.blocks)
        if end == box.first:
            self.layout.boxes.pop()
        self.box = parent = box.parent or box
        if box.images or box.fields:
            parent.images += box.images
            parent.fields += box.fields

    def close_span(self, kind: SpanKind) -> None:
        start, node = self.open_spans.pop(kind)
        parts = self.parts
        if start < len(parts):
            self.spans.append(Span(start, len(parts), kind, node))
            if kind != "link" or parts[-1].strip():
                return
        if kind == "link" and not any(map(str.strip, parts[start:])) and not self._is_linked_by(node):
            self.wordless_links.append(WordlessLink(node, self.box))

    def _is_linked_by(self, link: LexborNode) -> bool:
        """Whether the last block has words in this link, as it has when a link holds whole boxes."""
        blocks = self.layout.blocks
        # The spans that were still open when that block ended are its last.
        return bool(blocks and blocks[-1].link_chars) and any(
            span.node is link for span in blocks[-1].spans[-_MAX_OPEN_SPANS:]
        )

    def separate_neighbours(self, text: str) -> None:
        """Put what a visitor would see between two inline elements that have no space between them."""
        before, spans = self.parts[-1], self.open_spans
        if not before or not text or before[-1].isspace() or text[0].isspace():
            return
        if "code" in spans or "sub" in spans or "sup" in spans:
            return
        are_links = "link" in spans and self.spans and self.spans[-1][1:3] == (len(self.parts), "link")
        if are_links and before[-1].isalpha() and text[0].islower():  # Editors cut one link within a word.
            href = self.spans[-1].node.attrs.get("href") or ""
            are_links = "/" not in href or href != spans["link"][1].attrs.get("href")
        if are_links and len(before) > 1 and len(text) > 1:
            self.parts[-1] += " "
        else:
            self.parts[-1] += spacing.separator(self.parts, text, self.boundary_left, self.boundary_right)

    def break_line(self) -> None:
        """Two breaks in a row are how older pages end a paragraph."""
        if self._ends_line():
            self.end_run()
        elif self.parts:
            self.parts.append(LINE_BREAK)

    def start_line(self) -> None:
        if self.parts and not self._ends_line():
            self.parts.append(LINE_BREAK)

    def _ends_line(self) -> bool:
        for part in self.parts[:-5:-1]:
            if part == LINE_BREAK or not part.isspace():
                return part == LINE_BREAK
        return False

    def add_atom(self, text: str, kind: SpanKind, node: LexborNode) -> None:
        self.parts.append(text)
        self.spans.append(Span(len(self.parts) - 1, len(self.parts), kind, node))

    def add_label(self, label: str, kind: SpanKind, node: LexborNode) -> None:
        self.layout.labels[node.mem_id] = label
        self.add_atom("", kind, node)

    def add_code(self, node: LexborNode, attributes: Attributes, code: Code) -> None:
        box = self.open_box(node, "pre", attributes)
        text = visible(code.text)
        self.layout.hidden_chars += code.hidden_chars + len(code.text) - len(text)
        if text.strip():
            block = TextBlock(text, 0, box, [text], [], self.anchors, is_code=True, is_diff=code.is_diff)
            self.layout.blocks.append(block)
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
        text = "".join(parts).strip()
        # No white space but the space itself is printable.
        if not text.isascii() or not text.isprintable() or "  " in text:
            text = self._normalized(text)
        link_chars = 0
        for start, end, kind, _ in spans:
            if kind == "link":
                link_chars += len(text if end - start == len(parts) else " ".join("".join(parts[start:end]).split()))
        names = " ".join(self.inline_names)
        if text:
            block = TextBlock(
                text, min(link_chars, len(text)), self.box, parts, spans, self.anchors, names, self.images
            )
            self.layout.blocks.append(block)
            self.anchors, self.images = [], 0
        elif spans:
            block = TextBlock("", 0, self.box, parts, spans, [], names)
            self.layout.pictures.setdefault(len(self.layout.blocks), []).append(block)
        self.parts, self.spans, self.inline_names = [], [], []
        self.closed_at = self.boundary_at = -1

    def _normalized(self, text: str) -> str:
        """With single spaces, and without invisible characters."""
        text = " ".join(text.split())
        shown = visible(text)
        if len(shown) == len(text):
            return text
        self.layout.hidden_chars += len(text) - len(shown) - text.count("\N{SOFT HYPHEN}")
        return " ".join(shown.split())
