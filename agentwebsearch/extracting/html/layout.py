"""The one walk over the tree, which splits the visible text into blocks.

Most elements have only a tag and a class that was seen before, and take the fast path in `run`. Every rare case
belongs in `inspect`, which runs only for the tags, attributes and classes that can need it. A `take_` method consumes
an element whole, so that the walk does not enter it.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import MAX_URL_LENGTH
from agentwebsearch.extracting.html import (
    cards,
    code,
    formulas,
    frames,
    icons,
    notes,
    pictures,
    roles,
    siblings,
    spacing,
    variants,
)
from agentwebsearch.extracting.html.appearance import PLAIN, Appearance, Appearances
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, Frame, Layout, SpanKind
from agentwebsearch.extracting.html.builder import LayoutBuilder
from agentwebsearch.extracting.html.classes import Hint, hints_of
from agentwebsearch.extracting.html.listings import Listings
from agentwebsearch.extracting.html.visibility import (
    CLOSED_UNLESS_OPEN,
    NEVER_SHOWN,
    Attributes,
    Visibility,
    is_for_screen_readers,
)

_BOX_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p search section summary table
    tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_TEXT_BOX_TAGS = frozenset({"p", "li", "td", "th", "dt", "dd", *HEADINGS})
_CODE_TAGS = frozenset({"pre", "xmp", "listing", "plaintext"})
_CODE_HOLDERS = frozenset({"div", "p", "code", "tt", "samp", "span", "font", "td", "section", "blockquote", "ol"})
_FIELD_TAGS = frozenset({"input", "select", "textarea", "progress", "meter"})
_SKIPPED_TAGS = (NEVER_SHOWN - {"script"}) | {
    *("-comment", "video", "audio", "canvas", "map", "source", "rt", "rtc"),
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
    "q": "quote",
    "button": "control",
    "label": "control",
}
_ICON_TAGS = frozenset({"ion-icon", "iconify-icon", "sl-icon"})
_FOLDING_TAGS = frozenset({"sl-details", "wa-details"})
_ATOM_TAGS = frozenset(
    {"img", "amp-img", "script", "noscript", "wbr", *formulas.TAGS, *_ICON_TAGS, *_CODE_TAGS, *_FIELD_TAGS}
)
_SPECIAL_TAGS = (
    _ATOM_TAGS
    | frames.TAGS
    | CLOSED_UNLESS_OPEN
    | {"br", "svg", "code", "tt", "table", "ruby", "sup", "d-footnote", *_FOLDING_TAGS}
)
_RARE_ATTRIBUTES = frozenset(
    {
        "face",
        "data-content",
        "data-bs-content",
        "data-tippy-content",
        *icons.STATE_ATTRIBUTES,
        *formulas.SOURCE_ATTRIBUTES,
        *notes.NOTE_ATTRIBUTES,
    }
)
_NEVER_ORDINARY = _RARE_ATTRIBUTES | {"hidden", "popover"}
_LABEL_ATTRIBUTES = frozenset(icons.LABEL_ATTRIBUTES)
_ATTRIBUTES_TO_INSPECT = _NEVER_ORDINARY | _LABEL_ATTRIBUTES | {"style", "id", "name", "role"}
_NEVER_ICONS = frozenset({"a", "button", "label", "nav", "form", "section", "table", "tr", "ul", "summary", "time"})
_INDENTED_LINE = re.compile(r"\S[ \t]*+\n[ \t]*+\S")
_EMOJI = re.compile(r"(?=.*[^\x00-\x7f]).{1,8}|:[-+\w]{1,40}:")
_MAX_INLINE_NAMES = 3
_MAX_NESTED_TRIES = 3
_STEPS_PER_CHECK = 4096

_Closers = list[Callable[[], object]]
_Frame = tuple[LexborNode, Box | SpanKind | _Closers | None]


class _Classes(NamedTuple):
    """The special handling that a `class` attribute needs."""

    hints: frozenset[Hint] = frozenset()
    is_styled: bool = False
    inner_tags: frozenset[str] = frozenset()


_NO_CLASSES = _Classes()
_MAY_ONLY_HIDE = _Classes()


def lay_out(tree: LexborHTMLParser, visibility: Visibility, deadline: Deadline | None = None) -> Layout:
    if tree.body:
        return _TreeWalker(tree.body, visibility).run(deadline)
    frameset = tree.css_first("frameset")
    return Layout(frames=list(islice(frames.of_frameset(frameset), frames.MAX_FRAMES)) if frameset else [])


class _TreeWalker(LayoutBuilder):
    """A loop with a stack of its own, since pages nest deeper than Python can recurse."""

    def __init__(self, body: LexborNode, visibility: Visibility) -> None:
        super().__init__(body)
        self.body = body
        self.visibility = visibility
        self.appearances = Appearances(visibility.sheet)
        self.code_reader = code.CodeReader(visibility)
        self.listings = Listings(visibility, self.appearances, self.code_reader)
        self.stack: list[_Frame] = []
        self.known_classes: dict[str, _Classes] = {"": _NO_CLASSES}
        self.plain_names: set[str] = set()
        self.plain_classes: set[str | None] = {None, ""}
        """Those that can neither hide an element nor make it special."""
        sheet = visibility.sheet
        self.ids_with_rules = sheet.hiding_names.union(sheet.text_styled, sheet.inner_tags)
        self.tags_to_inspect = set(_SPECIAL_TAGS)
        self.styled_tags: set[str] = set()
        """Those for which the class of an open element may have a rule, as `.note p` has for `p`."""
        self.code_tables: set[int] = set()
        self.failed_tries = 0
        """How many open elements were read as code in vain. Each such try reads all that is in the element."""
        self.nodes_by_id: dict[str | None, LexborNode] | None = None
        self.last_image: str | None = None

    def run(self, deadline: Deadline | None) -> Layout:
        stack, plain_classes, tags_to_inspect = self.stack, self.plain_classes, self.tags_to_inspect
        suspects = self.visibility.suspects
        node = self.box.node.first_child
        steps = 0
        while node is not None or stack:
            if node is None:
                node, opened = stack.pop()
                if opened is self.box:
                    self.close_box()
                else:
                    if opened is not None:
                        self.close(opened)
                    if self.parts:
                        self.closed_at, self.last_closed = len(self.parts), node
            elif (text := node.text_content) is not None:
                if self.parts or not text.isspace():
                    if self.boundary_at == len(self.parts):
                        self.separate_neighbours(text)
                    self.parts.append(text)
            elif (tag := node.tag or "") not in _SKIPPED_TAGS:
                steps += 1
                if deadline and not steps % _STEPS_PER_CHECK:
                    deadline.check("reading the page")
                attributes = node.attributes
                if (
                    tag in tags_to_inspect
                    or (suspects and node.mem_id in suspects)
                    or not (
                        not attributes
                        or (attributes.get("class") in plain_classes and _ATTRIBUTES_TO_INSPECT.isdisjoint(attributes))
                        or self.take_ordinary(tag, attributes)
                    )
                ):
                    last = self.inspect(node, tag, attributes)
                    node = node.first_child if last is None else last.next
                    continue
                child = node.first_child
                if tag not in _BOX_TAGS:
                    stack.append((node, self.open_inline(node, tag, attributes)))
                elif child is not None:
                    stack.append((node, self.open_box(node, tag, attributes)))
                else:
                    self.end_run()
                    child = node.next
                node = child
                continue
            node = node.next
        self.end_run()
        self.box.end = len(self.layout.blocks)
        cards.link_names(self.layout, self.wordless_links)
        return self.layout

    def open(self, node: LexborNode, tag: str, attributes: Attributes) -> Box | SpanKind | None:
        return self.open_box(node, tag, attributes) if tag in _BOX_TAGS else self.open_inline(node, tag, attributes)

    def open_inline(self, node: LexborNode, tag: str, attributes: Attributes) -> Box | SpanKind | None:
        # A custom element is a container, unless it stands in a sentence.
        if "-" in tag and not self.parts and self.box.tag not in _TEXT_BOX_TAGS:
            return self.open_box(node, tag, attributes)
        if self.closed_at == len(self.parts) != self.boundary_at:
            self.boundary_at, self.boundary_left, self.boundary_right = self.closed_at, self.last_closed, node
        if len(self.inline_names) < _MAX_INLINE_NAMES and (
            name := "time" if tag == "time" else attributes.get("class")
        ):
            self.inline_names.append(name)
        kind = _SPAN_KINDS.get(tag)
        if kind is None or kind in self.open_spans or (kind == "link" and not _is_link(attributes)):
            return None
        self.open_spans[kind] = (len(self.parts), node)
        return kind

    def close(self, opened: Box | SpanKind | _Closers | None) -> None:
        if isinstance(opened, str):
            self.close_span(opened)
        elif isinstance(opened, list):
            for closer in reversed(opened):
                closer()
        elif opened is not None:
            self.close_box()

    def inspect(self, node: LexborNode, tag: str, attributes: Attributes) -> LexborNode | None:
        """Enter an element, or deal with it whole and return the last of its siblings that this took."""
        if tag == "svg":
            self.take_svg(node, attributes)
            return node
        if tag in frames.TAGS:
            self.take_frame(node, attributes)
            return node
        by_ancestor = tag in self.styled_tags
        may_hide = (
            attributes or by_ancestor or tag in CLOSED_UNLESS_OPEN or self.visibility.suspects
        ) and tag != "script"
        if may_hide and self.visibility.hides(node, attributes, by_ancestor=by_ancestor):
            self.take_hidden(node, tag, attributes)
            return node
        if tag == "br":
            self.break_line()
            return node
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.anchors.append(anchor)
        classes = self.classes_of(attributes.get("class") or "")
        is_rare = not _RARE_ATTRIBUTES.isdisjoint(attributes)
        if (classes.hints or is_rare) and self.take_by_hint(node, tag, attributes, classes.hints):
            return node
        if tag in _ATOM_TAGS and self.take_atom(node, tag, attributes):
            return node
        is_labelled = tag not in _NEVER_ICONS and not _LABEL_ATTRIBUTES.isdisjoint(attributes)
        if is_labelled and self.take_labelled(node, tag, attributes):
            return node
        appearance = self.appearance_of(node, attributes, classes.is_styled or is_rare, by_ancestor)
        is_special = classes != _NO_CLASSES or appearance is not PLAIN or tag in self.tags_to_inspect
        has_rules = anchor and f"#{anchor}" in self.visibility.sheet.inner_tags
        if is_special or is_rare or has_rules or "role" in attributes or self.visibility.notes:
            return self.enter_special(node, tag, attributes, classes, appearance)
        self.stack.append((node, self.open(node, tag, attributes)))
        return None

    def take_ordinary(self, tag: str, attributes: Attributes) -> bool:
        """Take attributes in which `inspect` would find nothing but an anchor. Tell whether they were such."""
        classes = attributes.get("class")
        if classes and classes not in self.plain_classes and self.classes_of(classes) is not _NO_CLASSES:
            return False
        if not _NEVER_ORDINARY.isdisjoint(attributes) or attributes.get("role") in roles.ROLES:
            return False
        if tag not in _NEVER_ICONS and not _LABEL_ATTRIBUTES.isdisjoint(attributes):
            return False
        if "id" in attributes and f"#{attributes['id']}" in self.ids_with_rules:
            return False
        style = attributes.get("style")
        if style and (self.visibility.style_may_hide(style) or self.appearances.of_style(style) is not PLAIN):
            return False
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.anchors.append(anchor)
        return True

    def classes_of(self, attribute: str) -> _Classes:
        """`_NO_CLASSES` itself if they can neither hide an element nor make it special."""
        classes = self.known_classes.get(attribute)
        if classes is None:
            classes = _NO_CLASSES
            visibility, plain_names = self.visibility, self.plain_names
            for name in attribute.split():
                if name in plain_names:
                    continue
                inner_tags = visibility.sheet.inner_tags.get(f".{name}", ())
                hints, is_styled = hints_of(name), self.appearances.has_rule(name)
                if hints or is_styled or inner_tags:
                    is_styled |= classes.is_styled
                    classes = _Classes(classes.hints | hints, is_styled, classes.inner_tags.union(inner_tags))
                elif not visibility.class_may_hide(name):
                    plain_names.add(name)
                elif classes is _NO_CLASSES:
                    classes = _MAY_ONLY_HIDE
            self.known_classes[attribute] = classes
            if classes is _NO_CLASSES:
                self.plain_classes.add(attribute)
        return classes

    def appearance_of(self, node: LexborNode, attributes: Attributes, is_styled: bool, by_ancestor: bool) -> Appearance:
        if (
            is_styled
            or by_ancestor
            or ("id" in attributes and f"#{attributes['id']}" in self.visibility.sheet.text_styled)
        ):
            return self.appearances.of(node, attributes, by_ancestor=by_ancestor)
        return self.appearances.of_style(style) if (style := attributes.get("style")) else PLAIN

    # Elements that are entered, and whose class, style or role changes their meaning.

    def enter_special(
        self, node: LexborNode, tag: str, attributes: Attributes, classes: _Classes, appearance: Appearance
    ) -> LexborNode | None:
        closers: _Closers = []
        if (last := self.take_code(node, tag, attributes, classes.hints, appearance, closers)) is not None:
            return last
        if (tag == "sup" or appearance.vertical_align == "super") and self.take_cents(node):
            return node
        acting_tag = roles.acting_tag(tag, attributes, appearance.display, self.box, in_sentence=bool(self.parts))
        if acting_tag:
            self.layout.acting_tags[node.mem_id] = acting_tag
            self.open_box(node, acting_tag, attributes)
            closers.append(self.close_box)
        elif appearance.display == "block" and tag not in _BOX_TAGS:
            self.start_line()
            closers.append(self.start_line)
        if not acting_tag and tag == "div" and self.flows_in_line(node, appearance.display):
            closers.append(partial(self.close, self.open_inline(node, tag, attributes)))
        elif not (acting_tag and (tag in _BOX_TAGS or "-" in tag)):
            closers.append(partial(self.close, self.open(node, tag, attributes)))
        if not icons.STATE_ATTRIBUTES.isdisjoint(attributes) or "checkbox" in classes.hints:
            self.add_state(node, attributes)
        if tag in _FOLDING_TAGS:
            self.add_summary(node, attributes)
        self.open_notes(node, tag, attributes, classes.hints, closers)
        self.open_styled_spans(node, appearance, closers)
        if inner_tags := classes.inner_tags.union(self.visibility.sheet.inner_tags.get(f"#{attributes.get('id')}", ())):
            self.watch_tags(inner_tags - self.styled_tags, closers)
        self.stack.append((node, closers))
        return None

    def add_summary(self, node: LexborNode, attributes: Attributes) -> None:
        """A component draws the title of its folded section from an attribute. Once drawn, its text has that."""
        summary = one_line(attributes.get("summary") or "", icons.MAX_DESCRIPTION_LENGTH)
        if summary and node.css_first("[part~=summary]") is None:
            self.end_run()
            self.parts.append(summary)
            self.end_run()

    def flows_in_line(self, node: LexborNode, display: str) -> bool:
        """Whether a `div` is a word or a letter of a line, as animated headings and some editors have them."""
        if not display.startswith("inline"):
            return False
        if self.box.tag in HEADINGS:
            return True
        inner = node.first_child
        is_only_text = inner is not None and inner.next is None and inner.is_text_node
        return is_only_text and (display == "inline" or bool(self.parts and self.parts[-1][-1:].isspace()))

    def open_span(self, kind: SpanKind, node: LexborNode, closers: _Closers) -> None:
        if kind not in self.open_spans:
            self.open_spans[kind] = (len(self.parts), node)
            closers.append(partial(self.close_span, kind))

    def open_styled_spans(self, node: LexborNode, appearance: Appearance, closers: _Closers) -> None:
        if appearance.is_struck:
            self.open_span("struck", node, closers)
        if appearance.vertical_align and self.parts and node.tag == "span":
            self.open_span("sup" if appearance.vertical_align == "super" else "sub", node, closers)
        if appearance.white_space and not _is_one_line(node):
            self.open_span("lines", node, closers)

    def open_notes(
        self, node: LexborNode, tag: str, attributes: Attributes, hints: frozenset[Hint], closers: _Closers
    ) -> None:
        if tag == "ruby":
            closers.insert(0, partial(self.add_reading, node))
        elif (
            ("note" in hints or tag == "d-footnote" or node.mem_id in self.visibility.notes)
            and self.parts
            and tag != "a"
        ):
            self.parts.append(" ")
            self.open_span("note", node, closers)
        elif ("note_marker" in hints or not _RARE_ATTRIBUTES.isdisjoint(attributes)) and (
            note := notes.note_in_attribute(node, attributes)
        ):
            closers.insert(0, partial(self.add_atom, f" {note}", "note", node))

    def add_reading(self, ruby: LexborNode) -> None:
        """After the whole word, since a reading after each character would split it."""
        shown = (node for node in ruby.iter() if node.tag == "rt" and not self.visibility.hides(node, node.attributes))
        if reading := one_line("".join(self.code_reader.read(node).text for node in shown)):
            self.parts.append(f"({reading})")

    def watch_tags(self, tags: frozenset[str], closers: _Closers) -> None:
        closers.append(partial(self.styled_tags.difference_update, tags))
        closers.append(partial(self.tags_to_inspect.difference_update, tags - self.tags_to_inspect - {"tr"}))
        self.styled_tags |= tags
        self.tags_to_inspect |= tags

    def take_cents(self, node: LexborNode) -> bool:
        inner, following = node.first_child, node.next
        if inner is None or inner.next is not None or not self.parts:
            return False
        after = (following.text_content or "") if following is not None else ""
        if cents := spacing.raised_cents(self.parts, (inner.text_content or "").strip(), after):
            self.parts.append(cents)
        return bool(cents)

    # Code.

    def take_code(
        self,
        node: LexborNode,
        tag: str,
        attributes: Attributes,
        hints: frozenset[Hint],
        appearance: Appearance,
        closers: _Closers,
    ) -> LexborNode | None:
        if tag in ("table", "tr"):
            return self.take_code_rows(node, tag, attributes)
        if (tag not in _CODE_HOLDERS and "gutter" not in hints) or (self.parts and tag not in _BOX_TAGS):
            return None
        if tag in ("code", "tt") and _stands_for_pre(node):
            self.add_code(node, attributes, self.code_reader.read(node, is_preformatted=False))
            return node
        is_set_as_code = appearance.is_monospace or appearance.white_space == "pre"
        if self.failed_tries >= _MAX_NESTED_TRIES or "link" in self.open_spans:
            return None
        if (is_set_as_code or "code_line" in hints) and (last := self.take_code_lines(node, tag, hints, appearance)):
            return last
        may_be_line = tag in ("code", "tt") or "possible_line" in hints or "gutter" in hints
        if may_be_line and not self.shares_a_row() and (last := self.take_unmarked_lines(node, tag)):
            return last
        if not (is_set_as_code or appearance.white_space == "pre-wrap" or "code" in hints) or _is_one_line(node):
            return None
        if found := self.listings.block(node, appearance, is_named="code" in hints):
            cell = self.open_box(node, tag, attributes) if tag == "td" else None
            self.add_code(node, attributes, found)
            self.close(cell)
            return node
        self.count_failed_tries(1)
        closers.append(partial(self.count_failed_tries, -1))
        return None

    def count_failed_tries(self, step: int) -> None:
        self.failed_tries += step

    def take_code_rows(self, node: LexborNode, tag: str, attributes: Attributes) -> LexborNode | None:
        if tag == "table":
            if self.listings.is_code_table(node):
                self.code_tables.update(group.mem_id for group in node.iter())
                self.tags_to_inspect.add("tr")
            return None
        found = self.listings.rows(node) if node.parent and node.parent.mem_id in self.code_tables else None
        if found is None:
            return None
        self.add_code(node, attributes, found[0])
        return found[1]

    def take_code_lines(
        self, node: LexborNode, tag: str, hints: frozenset[Hint], appearance: Appearance
    ) -> LexborNode | None:
        is_named, box = "code_line" in hints, self.box
        if tag in ("div", "p") or (is_named and tag == "span"):
            found = self.listings.lines(node, appearance, is_named=is_named)
            if found:
                self.add_code(node, node.attributes, found[0])
            return found[1] if found else None
        if not self.opens_line(node):
            return None
        return self.replace_line(self.listings.lines(box.node, appearance, is_named=False))

    def take_unmarked_lines(self, node: LexborNode, tag: str) -> LexborNode | None:
        if tag in ("div", "p") and (found := self.listings.unmarked_lines(node)):
            self.add_code(node, node.attributes, found[0])
            return found[1]
        if not self.opens_line(node):
            return None
        line, after = self.box.node, siblings.after(node)
        if tag not in ("code", "tt") or after is None:
            return self.replace_line(self.listings.unmarked_lines(line))
        listing = self.listings.broken_lines(line) if after.tag == "br" else None
        return self.replace_line((listing, line) if listing else None)

    def shares_a_row(self) -> bool:
        """Whether the current box is in a table cell that follows another, where a listing would not fit."""
        cell = self.box if self.box.tag == "td" else self.box.parent
        return cell is not None and cell.tag == "td" and cell.parent is not None and cell.parent.first < cell.first

    def opens_line(self, node: LexborNode) -> bool:
        """Whether an element comes first in the current box, which may then be a line of code."""
        is_in_box = self.box.tag in ("div", "p") and bool(self.stack) and self.stack[-1][1] is self.box
        return is_in_box and siblings.before(node) is None

    def replace_line(self, found: tuple[code.Code, LexborNode] | None) -> LexborNode | None:
        """Fill the current box with the code that it is the first line of, and go on after the last line."""
        if found is None:
            return None
        box = self.box
        self.add_code(box.node, {}, found[0])
        self.stack[-1] = (found[1], box)
        return box.node.last_child

    def take_pre(self, node: LexborNode, attributes: Attributes) -> None:
        found = self.code_reader.read(node)
        if not (code.are_line_numbers(found.text) and _precedes_code(node)):
            self.add_code(node, attributes, found)

    def add_code(self, node: LexborNode, attributes: Attributes, found: code.Code) -> None:
        """An editor shows its text twice: in a `textarea`, and coloured."""
        blocks = self.layout.blocks
        is_copy = blocks and blocks[-1].is_code and "textarea" in (node.tag, blocks[-1].node.tag)
        if not (is_copy and blocks[-1].text.split() == found.text.split()):
            super().add_code(node, attributes, found)

    # Elements that are not entered.

    def take_by_hint(self, node: LexborNode, tag: str, attributes: Attributes, hints: frozenset[Hint]) -> bool:
        formula = None
        if "formula" in hints:
            if "MathJax" not in (attributes.get("class") or "") or not _precedes_tex_script(node):
                self.add_formula(formulas.formula_of(node, self.visibility), node)
            return True
        if not formulas.SOURCE_ATTRIBUTES.isdisjoint(attributes) and tag not in _ATOM_TAGS:
            formula = formulas.formula_in_attribute(node, attributes)
        elif "tex" in hints and tag in ("span", "div", "code"):
            formula = formulas.bare_formula(node, attributes)
        if formula:
            self.add_formula(formula, node)
        elif "editor" in hints:
            self.add_code(node, attributes, self.code_reader.read(node, is_preformatted=tag in _CODE_TAGS))
        elif "ligature" in hints:
            word = one_line(node.text(deep=False).replace("_", " "), 30) if self.is_within("td", "th") else ""
            self.add_icon(node, attributes, icons.label_of(node, attributes) or word)
        elif "mark" in hints and tag in ("i", "span", "div", "td") and node.first_child is None:
            box = self.open_box(node, tag, attributes) if tag in _BOX_TAGS else None
            self.add_icon(node, attributes, icons.label_of(node, attributes))
            self.close(box)
        else:
            is_gutter = "gutter" in hints and tag in ("td", "div", "pre") and _is_beside_code(node)
            return "permalink" in hints or (is_gutter and code.is_gutter(node))
        return True

    def take_atom(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        if tag in ("img", "amp-img"):
            self.add_image(node, attributes)
        elif tag in _ICON_TAGS:
            self.add_icon(node, attributes, icons.label_of(node, attributes))
        elif tag in _CODE_TAGS:
            self.take_pre(node, attributes)
        elif tag in _FIELD_TAGS:
            self.take_field(node, tag, attributes)
        elif tag == "wbr":
            self.closed_at = -1
        elif tag == "noscript":
            self.layout.noscripts.append(node)
            if node.mem_id in self.visibility.shown_noscripts:
                return False
            self.add_noscript_picture(node)
        elif tag != "script" or "type" in attributes:
            self.add_formula(formulas.formula_of(node, self.visibility), node)
        return True

    def take_frame(self, node: LexborNode, attributes: Attributes) -> None:
        found = self.layout.frames
        if len(found) < frames.MAX_FRAMES and not (
            self.visibility.hides(node, attributes, by_ancestor=True) or frames.is_unwanted(node)
        ):
            found.append(Frame(node, self.box, len(self.layout.blocks) + bool(self.parts)))

    def take_field(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self.box.fields += tag not in ("progress", "meter") and attributes.get("type") != "hidden"
        if tag == "textarea":
            text = code.trimmed(node.text())
            if "\n" in text or "readonly" in attributes:
                self.add_code(node, attributes, code.Code(text))
        elif tag == "input" and (attributes.get("type") or "").lower() in ("checkbox", "radio"):
            self.add_state(node, attributes)
        elif tag in ("progress", "meter") and (fallback := one_line(node.text(deep=False), 30)):
            self.parts.append(fallback)
        elif tag == "select" and (choices := variants.variants_of(node, attributes, self.visibility)):
            self.parts.append(f" {choices} ")
        elif self.is_within("td", "th") and (value := icons.value_of(node, attributes)):
            self.add_label(value, "icon", node)

    def take_hidden(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag == "input" and (self.is_within("td", "th") or (node.parent and node.parent.tag == "label")):
            self.add_state(node, attributes)  # Its label draws the box.
        elif is_for_screen_readers(attributes.get("class") or ""):
            # The bar of a stacked fraction is a border, which this stands for.
            if self.parts and (sign := node.text(deep=False)) in ("/", "+"):
                self.parts.append(sign)
                return
            if self.take_icon_label(node):
                return
        self.note_hidden(node)

    def take_icon_label(self, node: LexborNode) -> bool:
        if "control" in self.open_spans and not self.is_within("td", "th"):
            return False
        icon = icons.icon_beside(node)
        if icon is None or self.visibility.hides(icon, icon.attributes):
            return False
        label = one_line(self.code_reader.read(node).text)
        return 0 < len(label) <= icons.MAX_DESCRIPTION_LENGTH and self.add_icon(node, {}, label)

    def take_svg(self, node: LexborNode, attributes: Attributes) -> None:
        is_clicked = "control" in self.open_spans or "link" in self.open_spans
        if is_clicked and "aria-label" not in attributes and not self.is_within("td", "th"):
            return
        # MathJax measures its drawings in `ex`.
        if not formulas.SOURCE_ATTRIBUTES.isdisjoint(attributes) or (attributes.get("height") or "").endswith("ex"):
            formula = None if self.visibility.hides(node, attributes) else formulas.drawn_formula(node, self.visibility)
            if formula:
                self.add_formula(formula, node)
                return
        label = icons.label_of(node, attributes) or self.referred_label(attributes)
        may_count = label or self.is_within("td", "th", "li")
        if may_count and icons.is_drawn(node, attributes) and not self.visibility.hides(node, attributes):
            self.add_icon(node, attributes, label)

    def referred_label(self, attributes: Attributes) -> str:
        """What `aria-labelledby` calls an icon in a table. Elsewhere it mostly refers to words that stand beside it."""
        label_id = attributes.get("aria-labelledby")
        if not label_id or not self.is_within("td", "th"):
            return ""
        if self.nodes_by_id is None:
            self.nodes_by_id = {node.id: node for node in reversed(self.body.css("[id]"))}
        label = self.nodes_by_id.get(label_id)
        inner = label.first_child if label is not None else None
        return one_line(inner.text_content or "", icons.MAX_DESCRIPTION_LENGTH) if inner is not None else ""

    def take_labelled(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        """Take an element that is an icon or a row of stars, rather than one that holds words."""
        if attributes.get("role") == "math" and (formula := formulas.formula_of(node, self.visibility)):
            self.add_formula(formula, node)
            return True
        inside = icons.glyphs_in(node)
        if inside is None and attributes.get("role") != "img":
            return False
        label = icons.label_of(node, attributes)
        is_rating = icons.is_rating(label)
        glyphs, has_picture = inside or ("", False)
        if not label or not (has_picture or icons.is_drawn(node, attributes) or (glyphs and icons.is_status(label))):
            return False
        if inside is None or (not is_rating and (icons.has_described_picture(node) or icons.is_emoji(glyphs))):
            if is_rating or (icons.is_emoji(glyphs) and self.is_within("td", "th")):
                self.add_icon(node, attributes, label)
            return False
        acting_tag = roles.acting_tag(tag, attributes, "", self.box, in_sentence=False)
        if acting_tag:
            self.layout.acting_tags[node.mem_id] = acting_tag
        box = self.open_box(node, acting_tag or tag, attributes) if acting_tag or tag in _BOX_TAGS else None
        if not self.add_icon(node, attributes, label) and glyphs:
            self.parts.append(glyphs)
        self.close(box)
        return True

    def add_icon(self, node: LexborNode, attributes: Attributes, label: str) -> bool:
        """Add what an icon stands for, unless it only decorates or is the face of a button. Tell whether it was."""
        in_cell, in_link = self.is_within("td", "th"), "link" in self.open_spans
        is_status = bool(label) and icons.is_status(label)
        if not label and not in_link and (in_cell or (not self.parts and self.is_within("li"))):
            label = icons.mark_of(node, attributes)
        elif not is_status and not in_cell and (in_link or attributes.get("aria-hidden") == "true"):
            return False
        if not label or (not (is_status and in_cell) and ("control" in self.open_spans or icons.is_in_control(node))):
            return False
        self.add_label(label, "icon", node)
        return True

    def add_state(self, node: LexborNode, attributes: Attributes) -> None:
        state = icons.state_of(node, attributes)
        if state and not (self.spans and self.spans[-1][1:3] == (len(self.parts), "checkbox")):
            self.add_label(state, "checkbox", node)

    def add_image(self, node: LexborNode, attributes: Attributes) -> None:
        if formula := formulas.pictured_formula(attributes):
            self.add_formula(formula, node)
            return
        self.last_image = description = attributes.get("alt") or ""
        if "emoji" in (attributes.get("class") or "") and _EMOJI.fullmatch(description):
            self.parts.append(description)
            return
        self.box.images += 1
        self.images += 1
        if description or "title" in attributes or "aria-label" in attributes or self.is_within("figure"):
            self.add_atom("", "image", node)
        elif "link" not in self.open_spans and self.is_within("td", "th") and (mark := icons.mark_of(node, attributes)):
            self.add_label(mark, "icon", node)

    def add_noscript_picture(self, noscript: LexborNode) -> None:
        """Where a script would put a picture. If a visible `img` stands for it already, that one counts."""
        picture, following = pictures.picture_in(noscript), siblings.after(noscript)
        if picture is None or (following is not None and following.tag in ("img", "picture")):
            return
        description = picture.attributes.get("alt")
        if description and description != self.last_image and not self.visibility.hides(picture, picture.attributes):
            self.add_atom("", "image", picture)

    def add_formula(self, formula: formulas.Formula | None, node: LexborNode) -> None:
        if formula:
            self.add_atom(formula.latex, "display_math" if formula.is_display else "math", node)


def _is_one_line(node: LexborNode) -> bool:
    """Whether an element plainly holds no more than one line of text."""
    inner = node.first_child
    return inner is None or (inner.next is None and inner.is_text_node and "\n" not in (inner.text_content or ""))


def _is_link(attributes: Attributes) -> bool:
    """An address too long to be read would be looked at again for each block inside the link."""
    return "href" in attributes and len(attributes["href"] or "") <= MAX_URL_LENGTH


def _stands_for_pre(node: LexborNode) -> bool:
    """Whether a `code` element is a block of several lines, which some sites write without `pre`."""
    after, parent = node.next, node.parent
    if _is_one_line(node) or (after is not None and after.is_text_node and not after.is_empty_text_node):
        return False
    if parent is None or parent.tag in ("code", "tt"):
        return False
    has_breaks = any(child.tag in ("br", "div") for child in node.iter())
    return has_breaks or (parent.tag not in _TEXT_BOX_TAGS and bool(_INDENTED_LINE.search(node.text())))


def _is_beside_code(node: LexborNode) -> bool:
    """A layout grid has "gutters" too; the numbers of a listing come just before its code."""
    after = siblings.after(node)
    if after is None or not after.is_element_node:
        return False
    return "gutter" not in node.attrs.sget("class") or _starts_with_code(after)


def _precedes_code(node: LexborNode) -> bool:
    """Whether code stands in the column next to this element's."""
    column = node.parent
    for _ in range(2):
        if column is None or siblings.after(node) is not None:
            break
        if (after := siblings.after(column)) is not None:
            return column.tag == "td" and _starts_with_code(after)
        node, column = column, column.parent
    return False


def _starts_with_code(node: LexborNode) -> bool:
    return node.is_element_node and any(inner.tag in ("pre", "code") for inner in islice(node.traverse(), 10))


def _precedes_tex_script(node: LexborNode) -> bool:
    for after in islice(siblings.starting_at(node), 1, 4):
        if after.tag == "script":
            return after.attrs.sget("type").startswith(("math/tex", "math/asciimath", "math/mml"))
    return False
