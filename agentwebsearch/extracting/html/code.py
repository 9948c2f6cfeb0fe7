"""Code blocks: their exact text without highlighters' furniture, and their language."""

import re
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from agentwebsearch.extracting.html import diffs, siblings
from agentwebsearch.extracting.html.visibility import NEVER_SHOWN, Attributes, Visibility

GUTTER_CLASS = re.compile(
    r"line-?_?n(?:o|um|r)|gutter|blob-num|(?:^|\s)(?:ln|lnt|lnr|gl|nums?)(?:\s|$)|-nums|ln-numbers|select-none",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[\d\s.:|]*")
_NUMBERING = "0123456789.:| \t\n\xa0"
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none")
_SOURCE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*+")
_FURNITURE = NEVER_SHOWN | {"-comment", "button", "svg", "select", "textarea", "noscript"}
_FURNITURE_CLASS = re.compile(r"(?:^|[\s_-])(?:copy|toolbar|tooltip|popup)(?:$|[\s_-])", re.IGNORECASE)
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASS = re.compile(r"(?:^|\s)(?:(?:code-|token-|cm-|ec-|highlight-)?line|block)(?:\s|$)")
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang)|sp-(?=javas|types)|src-)"
    r"([a-zA-Z][\w+#-]{0,19})(?=[\s;]|$)"
)
_LANGUAGE_NAME = re.compile(r"[a-z][a-z0-9_+#-]{0,19}")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "txt", "undefined", "auto", "wrapper"})
_MAX_CLASS_CHARS = 2000
_LANGUAGE_ANCESTORS = 3
_MAX_GUTTER_NODES = 50


class Code(NamedTuple):
    text: str
    hidden_chars: int = 0
    is_diff: bool = False
    """Whether we gave its lines their signs."""


class _ClassRole(NamedTuple):
    may_be_gutter: bool = False
    is_furniture: bool = False
    is_line: bool = False
    sign: str = ""


_NO_ROLE = _ClassRole()


def is_gutter(node: LexborNode) -> bool:
    """Whether an element with a `GUTTER_CLASS` holds line numbers, rather than the code that they number."""
    inner = list(islice(node.traverse(include_text=True), _MAX_GUTTER_NODES))
    texts = [part.text_content or "" for part in inner if part.is_text_node]
    return all(map(_DIGITS.fullmatch, texts)) and (len(inner) < _MAX_GUTTER_NODES or not node.text().strip(_NUMBERING))


def are_line_numbers(text: str) -> bool:
    """Whether a text is two or more consecutive numbers and nothing else.

    >>> are_line_numbers(" 9\\n10\\n11"), are_line_numbers("1\\n3")
    (True, False)
    """
    numbers = text.split() if _DIGITS.fullmatch(text) else []
    if len(numbers) < 2 or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    return all(int(number) == expected for expected, number in enumerate(numbers, int(numbers[0])))


class CodeReader:
    """Reads the code blocks of one page."""

    def __init__(self, visibility: Visibility) -> None:
        self._visibility = visibility
        self._roles: dict[str, _ClassRole] = {"": _NO_ROLE}

    def read(self, block: LexborNode, *, is_preformatted: bool = True) -> Code:
        """The text of a code block with its lines and indentation."""
        pieces, hidden_chars = self._pieces(block, is_preformatted)
        if not pieces.is_signed:
            text = "".join(pieces.texts)
            return Code(trimmed(_without_number_lines(text) if _has_line_elements(block) else text), hidden_chars)
        text, is_diff = diffs.written(pieces.lines())
        return Code(trimmed(text), hidden_chars, is_diff)

    def lines(self, element: LexborNode) -> tuple[list[diffs.Line], int]:
        """The lines of an element that is one part of a block, and how many characters in it were hidden."""
        pieces, hidden_chars = self._pieces(element, is_preformatted=False)
        lines = pieces.lines() if pieces.is_signed else [diffs.Line("", line) for line in pieces.text_lines()]
        while len(lines) > 1 and not lines[-1].text.strip():
            lines.pop()
        if lines[0].text == "\N{NO-BREAK SPACE}":  # It only keeps an empty line from collapsing.
            lines[0] = lines[0]._replace(text="")
        return lines, hidden_chars

    def _pieces(self, block: LexborNode, is_preformatted: bool) -> tuple["_Pieces", int]:
        # Outside `pre`, where elements make the lines, the line feeds of the source only lay out the markup.
        pieces = _Pieces(keeps_line_feeds=is_preformatted or not _has_line_elements(block))
        hidden_chars = 0
        stack: list[tuple[LexborNode, bool, str]] = []
        node = block.first_child
        while node is not None or stack:
            if node is None:
                node, is_line, pieces.sign = stack.pop()
                pieces.line_is_due |= is_line
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if is_preformatted or stack or not _pads_markup(node, text):
                    pieces.add(text)
            elif tag == "br":
                pieces.add_break()
            elif tag not in _FURNITURE:
                attributes = node.attributes
                role = self._role(attributes.get("class") or "")
                is_bare = role is _NO_ROLE and len(attributes) == ("class" in attributes)
                if not is_bare and _is_furniture(node, tag, attributes, role):
                    pass
                elif self._hides(node, attributes, is_bare):
                    hidden_chars += len(node.text(strip=True))
                else:
                    is_line = role.is_line or tag in _LINE_TAGS
                    stack.append((node, is_line, pieces.sign))
                    if is_line or not is_bare or tag in ("ins", "del"):
                        pieces.open(node, tag, attributes, role, is_line)
                    node = node.first_child
                    continue
            node = node.next
        return pieces, hidden_chars

    def _hides(self, node: LexborNode, attributes: Attributes, is_bare: bool) -> bool:
        is_suspect = self._visibility.suspects and node.mem_id in self._visibility.suspects
        if is_bare and not is_suspect and not self._visibility.may_hide(attributes.get("class") or ""):
            return False
        return self._visibility.hides(node, attributes)

    def drawn_sign(self, classes: str) -> str:
        """The sign that the page's CSS puts before an element with these classes; else empty."""
        signs = self._visibility.sheet.generated_content.signs
        return next(filter(None, map(signs.get, classes.split())), "") if signs else ""

    def _role(self, classes: str) -> _ClassRole:
        role = self._roles.get(classes)
        if role is None:
            role = _ClassRole(
                bool(GUTTER_CLASS.search(classes)),
                bool(_FURNITURE_CLASS.search(classes)) and "token" not in classes,
                "line" in classes and bool(_LINE_CLASS.search(classes)),
                diffs.sign_of("", {"class": classes}) or self.drawn_sign(classes),
            )
            role = self._roles[classes] = _NO_ROLE if role == _NO_ROLE else role
        return role


class _Pieces:
    """The text of a code block as it is gathered, with the diff sign of each piece."""

    def __init__(self, *, keeps_line_feeds: bool) -> None:
        self.keeps_line_feeds = keeps_line_feeds
        self.texts: list[str] = []
        self.signs: list[str] = []
        self.sign = ""
        self.is_signed = False
        self.line_is_due = False

    def add(self, text: str) -> None:
        if not self.keeps_line_feeds and "\n" in text:
            text = _SOURCE_BREAK.sub("\n", text)
            text = (text.lstrip("\n") if self.line_is_due or self.starts_line() else text).replace("\n", " ")
        if text:
            if self.line_is_due and not text.startswith("\n"):
                self.end_line()
            self.texts.append(text)
            self.signs.append(self.sign)
            self.line_is_due = False

    def add_break(self) -> None:
        if not self.keeps_line_feeds and self.texts and self.texts[-1].strip():
            self.texts[-1] = self.texts[-1].rstrip(" ")
        self.texts.append("\n")
        self.signs.append(self.sign)
        self.line_is_due = False

    def starts_line(self) -> bool:
        return not self.texts or self.texts[-1].endswith("\n")

    def end_line(self) -> None:
        if not self.starts_line():
            self.add_break()

    def open(self, node: LexborNode, tag: str, attributes: Attributes, role: _ClassRole, is_line: bool) -> None:
        if is_line:
            self.end_line()
            self.keeps_line_feeds |= tag == "pre"
        is_edit = tag in ("ins", "del")
        has_data = len(attributes) > ("class" in attributes) + ("style" in attributes)
        sign = diffs.sign_of(tag, attributes) if is_edit or has_data else role.sign
        # In the middle of a line, a class such as "add" names a token.
        if sign and (is_edit or self.line_is_due or self.starts_line()):
            self.sign, self.is_signed = sign, True
        if is_line and _is_blank_line(node, node.next if self.keeps_line_feeds else siblings.after(node)):
            self.add_break()

    def text_lines(self) -> list[str]:
        return "".join(self.texts).split("\n")

    def lines(self) -> list[diffs.Line]:
        return diffs.lines_of(zip(self.signs, self.texts, strict=True))


def _is_furniture(node: LexborNode, tag: str, attributes: Attributes, role: _ClassRole) -> bool:
    if role.may_be_gutter:
        return is_gutter(node)
    if role.is_furniture:
        return tag != "code"
    is_set_apart = attributes.get("aria-hidden") == "true" or _UNSELECTABLE.search(attributes.get("style") or "")
    return bool(is_set_apart) and not role.is_line and is_gutter(node) and any(map(str.isdigit, node.text()))


def _without_number_lines(text: str) -> str:
    """Line numbers without a class of their own come out as every second line, when each has an element of its own."""
    if text.startswith("1\n"):
        lines = text.rstrip().split("\n")
        numbers = [line for line in lines if line.isdecimal()]
        pairs = list(zip(lines, [*lines[1:], "0"], strict=True))
        alternate = all(line.isdecimal() or after.isdecimal() for line, after in pairs)
        if alternate and len(numbers) < len(lines) and are_line_numbers(" ".join(numbers)):
            return "\n".join("" if after.isdecimal() else after for line, after in pairs if line.isdecimal())
    return text


def _has_line_elements(block: LexborNode) -> bool:
    """Whether `br` or the like makes the lines. A lone wrapper is looked into."""
    for _ in range(6):
        children = [child for child in islice(block.iter(), 50) if child.tag not in _FURNITURE]
        if any(child.tag == "br" for child in children) or sum(child.tag in _LINE_TAGS for child in children) > 1:
            return True
        if len(children) != 1:
            break
        block = children[0]
    return False


def _pads_markup(node: LexborNode, text: str) -> bool:
    """Whether a text only indents the tags at either end of its parent."""
    return "\n" in text and (node.prev is None or node.next is None) and not text.strip(" \t\n")


def _is_blank_line(node: LexborNode, following: LexborNode | None) -> bool:
    """An empty line element with no line feed after it still shows as an empty line."""
    inner = node.first_child
    if inner is not None and (inner.first_child or inner.next or inner.is_text_node or inner.tag == "br"):
        return False
    return following is not None and following.tag == node.tag


def trimmed(text: str) -> str:
    """Code without blank lines at its ends, and with plain spaces and line feeds."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").rstrip()
    margin = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, margin) + 1 :]


def code_language(block: LexborNode) -> str:
    """The language that the block, its `code` or a close wrapper names; empty if none does."""
    candidates = [*(child for child in islice(block.iter(), 4) if child.tag == "code"), block]
    if block.tag in ("tr", "table"):
        candidates[:0] = islice((inner for inner in islice(block.traverse(), 20) if inner.tag == "code"), 2)
    count = _LANGUAGE_ANCESTORS + (len(candidates) + 1 if block.tag == "tr" else 1)
    while len(candidates) <= count and (parent := candidates[-1].parent) and parent.tag != "body":
        candidates.append(parent)
    for node in candidates:
        attributes = node.attributes
        named = _LANGUAGE_CLASS.search(attributes.get("class") or "", 0, _MAX_CLASS_CHARS)
        language = attributes.get("data-language") or attributes.get("data-lang") or (named[1] if named else None)
        if node.tag in ("pre", "code"):
            language = language or attributes.get("language") or attributes.get("lang")
        if language and _LANGUAGE_NAME.fullmatch(language := language.lower()) and language != "en":
            return "" if language in _NO_LANGUAGE else language
    return ""
