"""Code that is laid out without `pre`: by the rows of a table, by an element for each line, or by CSS."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html import diffs, siblings
from agentwebsearch.extracting.html.appearance import Appearance, Appearances
from agentwebsearch.extracting.html.code import GUTTER_CLASS, Code, CodeReader, are_line_numbers, is_gutter, trimmed
from agentwebsearch.extracting.html.visibility import Visibility

EDITOR_CLASS = re.compile(r"cm-content|syntaxhighlighter|crayon-pre|CodeMirror-code|view-lines|ace_text-layer")
"""One whole class of an element that is always code."""
BLOCK_CLASS = re.compile(
    r"(?:[-\w]{0,20}[-_])?(?:code|codeblock|sourcecode|code[-_]?(?:block|box|snippet|sample|content|body|area|lines)"
    r"|programlisting|terminal|console|diff|patch|highlighter)|enlighter|linenums|codehilite"
    r"|highlight|hljs|fragment|listing|source|snippet|(?:language|lang)-\w{3,}",
    re.IGNORECASE,
)
"""One whole class of an element that is code if its text looks like it."""
LINE_CLASS = re.compile(
    r"(?:[-\w]{0,20}[-_])?(?:code|diff|token|source|src|cm|view|ace)[-_]?(?:line|row)|ql-code-block", re.IGNORECASE
)
"""One whole class of a line of code."""
POSSIBLE_LINE_CLASS = re.compile(r"line|pre|diff|hunk|ln|num")
"""One whole class of a line of code or of its number, which verses and the steps of a recipe have too."""

_CODE_CELL_CLASS = re.compile(r"code|blob|diff|src|source|line[-_]?(?:content|text)|highlight|hljs", re.IGNORECASE)
_NUMBER_CELL_CLASS = re.compile(rf"{GUTTER_CLASS.pattern}|lines?[-_]num|_line\b|diff-marker|lntd", re.IGNORECASE)
_NUMBER_ATTRIBUTES = ("data-line-number", "data-linenumber", "data-line-num", "data-line", *diffs.SIGN_ATTRIBUTES)
_NUMBER = re.compile(r"\d{1,7}[.:]?|\.\.\.|…|")
_NOT_CODE = "pre, table, h1, h2, h3, h4, h5, h6, ul, dl, blockquote, img, textarea, article, section, nav, math"
_INDENTED = re.compile(r"^(?:\t| {2})[ \t]*+\S", re.MULTILINE)
_UNINDENTED = re.compile(r"^[-+ ]?\S", re.MULTILINE)
_COLUMNS = re.compile(r"\S {3,}\S")
_STATEMENT = re.compile(r"(?:[;{}>]|\(\)|\w\(.{0,80}\):?)[ \t]*$|^[$#>] |^[ \t]*+[\w.\[\]-]++ ?[:+]?= ?\S", re.M)
_CODE_SIGN = re.compile(r"[{}=<>\\|]|\w[(_]|\s--?[a-z]|\d:\d\d:\d|\S {3}")
_MAX_CODE_LINE_LENGTH = 160
_MAX_NODES_IN_LINE = 100
_SAMPLE_ROWS = 6
_SAMPLE_NODES = 40
_SAMPLE_CHARS = 4000


class _Cell(NamedTuple):
    node: LexborNode
    sign: str


class _Row(NamedTuple):
    numbers: list[str]
    has_gutter: bool
    """Whether its markup says that some cell is for a line's number or sign."""
    cells: list[_Cell]
    """The cells for code: one, or two in a diff shown side by side."""


class Listings:
    """Finds such code on one page."""

    def __init__(self, visibility: Visibility, appearances: Appearances, reader: CodeReader) -> None:
        self._visibility = visibility
        self._appearances = appearances
        self._reader = reader
        self._rejected_lines: set[int] = set()
        self._rejected_runs: set[int] = set()

    def block(self, node: LexborNode, appearance: Appearance, *, is_named: bool) -> Code | None:
        """The code that an element is, going by its style and by whether it `is_named` as code; else None."""
        if node.css_first(_NOT_CODE) is not None:
            return None
        code = self._reader.read(node, is_preformatted=False)
        is_styled = appearance.is_monospace or appearance.white_space
        if not is_styled and node.css_first("p") is not None:
            return None
        if not (appearance.white_space or is_named) and node.css_first("br, div, p, li") is None:
            return None  # Its line feeds are no lines on the screen.
        has_lines = is_named and node.css_first('div[class~="line"], [data-line-number]') is not None
        is_code = code.is_diff or _looks_like_code(code.text, appearance, is_named)
        return code if is_code or (has_lines and "\n" in code.text) else None

    def lines(self, first: LexborNode, appearance: Appearance, *, is_named: bool) -> tuple[Code, LexborNode] | None:
        """The code of which this element is the first line, and the element that is its last."""
        if first.mem_id in self._rejected_lines:
            return None
        is_line = self._is_named_line if is_named else self._is_styled_line
        elements = list(self._run(first, is_line))
        lines: list[diffs.Line] = []
        hidden_chars = 0
        for element in elements if len(elements) > 1 else ():
            own, hidden = self._reader.lines(element)
            sign = self._sign_of(element)
            lines += _signed([line for line in own if len(own) == 1 or not line.text.strip().isdecimal()], sign)
            hidden_chars += hidden
        text, is_diff = diffs.written(lines)
        text = trimmed(text)
        if lines and ((is_named and not _is_prose(text)) or _looks_like_code(text, appearance, is_named)):
            return Code(text, hidden_chars, is_diff), elements[-1]
        self._rejected_lines.update(element.mem_id for element in elements)
        return None

    def unmarked_lines(self, first: LexborNode) -> tuple[Code, LexborNode] | None:
        """As `lines`, for like elements whose markup leaves it to their text to show that they are code."""
        if first.mem_id in self._rejected_runs or siblings.after(first) is None or _is_large(first):
            return None
        is_hunk = _start_of_text(first).startswith("@@ -")
        name = _first_class(first)
        elements = list(self._run(first, lambda node: (is_hunk or _first_class(node) == name) and not _is_large(node)))
        self._rejected_runs.update(element.mem_id for element in elements)
        lines: list[diffs.Line] = []
        hidden_chars = 0
        for element in elements:
            own, hidden = self._reader.lines(element)
            if len(own) > 1 or (element.tag != "p" and element.css_first("p") is not None):
                return None
            lines += _signed(own, self._sign_of(element))
            hidden_chars += hidden
        text, is_diff = diffs.written(lines)
        text = textwrap.dedent(trimmed(text))
        is_code = len(lines) > 1 and (is_hunk or _is_plainly_code(text))
        return (Code(text, hidden_chars, is_diff), elements[-1]) if is_code else None

    def broken_lines(self, box: LexborNode) -> Code | None:
        """The code in a box that holds nothing but a `code` element for each line, with `br` between them."""
        children = [child for child in box.iter(include_text=True, skip_empty=True) if not child.is_comment_node]
        if any(child.tag not in ("code", "tt", "br") or _is_large(child) for child in children):
            return None
        code = self._reader.read(box, is_preformatted=False)
        return code if _is_plainly_code(code.text) else None

    def _sign_of(self, node: LexborNode) -> str:
        attributes = node.attributes
        return diffs.sign_of(node.tag or "", attributes) or self._reader.drawn_sign(attributes.get("class") or "")

    def _run(self, first: LexborNode, is_line: Callable[[LexborNode], bool]) -> Iterator[LexborNode]:
        for node in siblings.starting_at(first):
            if node.is_text_node and not node.is_empty_text_node:
                return
            if node.is_element_node:
                if node.tag != first.tag or not is_line(node) or self._visibility.hides(node, node.attributes):
                    return
                if node.css_first(_NOT_CODE) is not None:
                    return
                yield node

    def _is_named_line(self, node: LexborNode) -> bool:
        return any(map(LINE_CLASS.fullmatch, node.attrs.sget("class").split()))

    def _is_styled_line(self, node: LexborNode) -> bool:
        """Word processors put the font on each span of a line, and none on a blank line."""
        inner = (child for child in node.iter(include_text=True) if child.tag != "br")
        return self._is_styled(node) or all(
            self._is_styled(child) if child.is_element_node else not (child.text_content or "").strip()
            for child in inner
        )

    def _is_styled(self, node: LexborNode) -> bool:
        appearance = self._appearances.of(node, node.attributes, by_ancestor=True)
        return appearance.is_monospace or appearance.white_space == "pre"

    def is_code_table(self, table: LexborNode) -> bool:
        """Whether the rows of a table are numbered or signed lines of code."""
        nodes = list(islice(self._shown_rows(table), _SAMPLE_ROWS))
        if len(nodes) > 1 and all(map(_has_one_cell, nodes)):
            return self._is_column_of_code(table, nodes)
        if not any(map(_starts_with_margin, nodes[:3])):
            return False
        sample = [self._row(row) for row in nodes]
        rows = [row for row in sample if row and (row.has_gutter or any(row.numbers))]
        if not rows or 2 * len(rows) < len(sample) - 1 or (sample[0] is None and table.css_first("th") is not None):
            return False
        cells = [cell for row in rows for cell in row.cells]
        is_signed = any(cell.sign for cell in cells)
        has_gutter = any(row.has_gutter for row in rows)
        is_counted = are_line_numbers(" ".join(row.numbers[-1].rstrip(".:") for row in rows if row.numbers))
        if not (has_gutter or is_counted or (is_signed and _is_named_code(table))):
            return False
        if any(len(row.cells) > 1 for row in rows) and not (has_gutter and (is_signed or _is_named_code(table))):
            return False
        return self._is_styled(table) or _is_named_code(table) or all(self._holds_code(cell.node) for cell in cells)

    def _is_column_of_code(self, table: LexborNode, nodes: list[LexborNode]) -> bool:
        rows = [None if _is_large(node) else self._row(node) for node in nodes]
        cells = [row.cells[0] for row in rows if row]
        if len(cells) < len(rows) or not (_is_named_code(table) or all(self._holds_code(cell.node) for cell in cells)):
            return False
        lines = [self._reader.lines(cell.node)[0] for cell in cells]
        if any(len(own) > 1 for own in lines):
            return False
        return any(cell.sign for cell in cells) or _is_plainly_code("\n".join(own[0].text for own in lines))

    def _holds_code(self, cell: LexborNode) -> bool:
        inner = next(cell.iter(), None)
        if _is_named_code(cell) or self._is_styled(cell) or (inner is None and not cell.text().strip()):
            return True
        if inner is None or cell.text(deep=False).strip():
            return False
        is_code = any(part.tag in ("pre", "code", "tt") for part in islice(inner.traverse(), 3))
        return is_code or _is_named_code(inner) or self._is_styled(inner)

    def _shown_rows(self, table: LexborNode) -> Iterator[LexborNode]:
        for group in table.iter():
            if group.tag in ("thead", "tbody") and not self._visibility.hides(group, group.attributes):
                yield from (row for row in group.iter() if row.tag == "tr")

    def rows(self, first: LexborNode) -> tuple[Code, LexborNode] | None:
        """The code from this row of a code table up to a row that is none, such as a comment, and its last row."""
        lines: list[diffs.Line] = []
        added: list[diffs.Line] = []  # Side by side, the new lines of a change follow all of its old ones.
        last, hidden_chars = None, 0
        for node in siblings.starting_at(first):
            if node.tag != "tr":
                continue
            if self._visibility.hides(node, node.attributes):
                hidden_chars += len(node.text(strip=True))
                continue
            row = self._row(node)
            if row is None:
                break
            last, sides = node, []
            for cell in row.cells:
                own, hidden = self._reader.lines(cell.node)
                sides.append(_signed(own, cell.sign))
                hidden_chars += hidden
            if len(sides) == 2 and sides[0] != sides[1]:
                lines += [diffs.Line("-", text) for sign, text in sides[0] if sign or text.strip()]
                added += [diffs.Line("+", text) for sign, text in sides[1] if sign or text.strip()]
            else:
                lines += added + sides[0]
                added = []
        text, is_diff = diffs.written(lines + added)
        return (Code(trimmed(text), hidden_chars, is_diff), last) if last else None

    def _row(self, row: LexborNode) -> _Row | None:
        row_sign = self._sign_of(row)
        numbers: list[str] = []
        cells: list[_Cell] = []
        has_gutter, due_sign = False, ""
        nodes = [cell for cell in islice(row.iter(), 9) if cell.tag in ("td", "th")]
        for node in nodes:
            attributes = node.attributes
            if self._visibility.hides(node, attributes):
                continue
            classes, text = attributes.get("class") or "", _start_of_text(node)
            sign = self._sign_of(node)
            is_marked = bool(_NUMBER_CELL_CLASS.search(classes)) or _has_number_attribute(node)
            is_margin = node is not nodes[-1] and (is_marked or not _CODE_CELL_CLASS.search(classes))
            if is_margin and (text in diffs.SIGNS or _NUMBER.fullmatch(text) or _is_column_of_numbers(node, text)):
                has_gutter |= is_marked
                due_sign = diffs.SIGNS.get(text) or sign or due_sign
                numbers += [text] if text[:1].isdecimal() else []
                if not is_marked and not text and "colspan" in attributes:  # The missing side of a change.
                    cells.append(_Cell(node, ""))
            elif node.tag == "th" or _holds_prose(node):
                return None
            else:
                cells.append(_Cell(node, sign or due_sign or row_sign))
                due_sign = ""
        if len(cells) == 2 and row_sign:
            cells = [_Cell(cell.node, cell.sign if _start_of_text(cell.node) else "") for cell in cells]
        return _Row(numbers, has_gutter, cells) if 1 <= len(cells) <= 2 else None


def _signed(lines: Sequence[diffs.Line], sign: str) -> list[diffs.Line]:
    """The lines of an element that has a sign as a whole. The marks within it only show which words changed."""
    if not sign:
        return list(lines)
    return [diffs.Line(sign, line.text) for line in lines if line.sign in ("", sign)]


def _start_of_text(node: LexborNode) -> str:
    inner = islice(node.traverse(include_text=True), _SAMPLE_NODES)
    return " ".join([text for part in inner if (text := (part.text_content or "").strip())])


def _is_large(node: LexborNode) -> bool:
    """Whether it has too many elements for one line. Reading such elements, one inside another, would take long."""
    return next(islice(node.traverse(), _MAX_NODES_IN_LINE, None), None) is not None


def _first_class(node: LexborNode) -> str:
    return node.attrs.sget("class").partition(" ")[0]


def _has_one_cell(row: LexborNode) -> bool:
    return len(list(islice(row.iter(), 2))) == 1


def _starts_with_margin(row: LexborNode) -> bool:
    first = next(row.iter(), None)
    return first is not None and not any(map(str.isalpha, _start_of_text(first)[:20]))


def _is_column_of_numbers(cell: LexborNode, start: str) -> bool:
    return are_line_numbers(start) and is_gutter(cell)


def _has_number_attribute(cell: LexborNode) -> bool:
    if "data-line-number" in cell.attributes:
        return True
    holders = islice(cell.traverse(), 2)
    return any(name in holder.attributes for holder in holders for name in _NUMBER_ATTRIBUTES) and is_gutter(cell)


def _holds_prose(cell: LexborNode) -> bool:
    return any(inner.tag in ("p", "table", "ul", "h2", "h3", "h4") for inner in islice(cell.traverse(), _SAMPLE_NODES))


def _is_named_code(node: LexborNode) -> bool:
    return bool(_CODE_CELL_CLASS.search(node.attrs.sget("class")))


def _is_prose(text: str) -> bool:
    """Whether most of a text is in paragraphs. Text pasted from an editor brings the editor's classes and styles."""
    lines = text[:_SAMPLE_CHARS].split("\n")
    paragraphs = [line for line in lines if len(line) > _MAX_CODE_LINE_LENGTH and not _CODE_SIGN.search(line)]
    return 2 * sum(map(len, paragraphs)) > sum(map(len, lines))


def _is_plainly_code(text: str) -> bool:
    """Verses are indented and end in semicolons too, but have no brackets or operators."""
    text = text[:_SAMPLE_CHARS]
    lines = [line for line in text.split("\n") if line.strip()]
    with_signs = sum(bool(_CODE_SIGN.search(line)) for line in lines)
    statements = len(_STATEMENT.findall(text))
    if len(lines) < 2 or not statements or _is_prose(text):
        return False
    is_indented = _INDENTED.search(text) and _UNINDENTED.search(text)
    return 3 * with_signs >= len(lines) if is_indented else 2 * min(with_signs, statements) > len(lines) > 2


def _looks_like_code(text: str, appearance: Appearance, is_named: bool) -> bool:
    """Poems and messages keep their lines too, and some sites set all their prose in a fixed-width font."""
    text = text[:_SAMPLE_CHARS]
    if "\n" not in text or _is_prose(text):
        return False
    keeps_spaces = appearance.white_space in ("pre", "pre-wrap")
    if keeps_spaces + appearance.is_monospace + is_named > 1:
        return True
    is_indented = bool(_INDENTED.search(text) and _UNINDENTED.search(text))
    statements = len(_STATEMENT.findall(text))
    has_statements = 3 * statements > len([line for line in text.split("\n") if line.strip()])
    if appearance.is_monospace or appearance.white_space == "pre":
        return is_indented or has_statements or bool(_COLUMNS.search(text))
    return (is_indented and statements > 0) or (is_named and has_statements)
