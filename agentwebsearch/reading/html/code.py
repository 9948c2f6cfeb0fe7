"""Code blocks: their exact text without highlighters' furniture, and their language."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from agentwebsearch.reading.html.visibility import NEVER_SHOWN, Visibility

GUTTER_CLASS = re.compile(
    r"line-?_?n(?:o|um)|gutter|blob-num|(?:^|\s)(?:ln|lnt|lnr|gl|nums?)(?:\s|$)|-nums|ln-numbers|select-none",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[\d\s.:|]*")
_FURNITURE = NEVER_SHOWN | {"button", "svg", "select", "textarea", "noscript"}
_FURNITURE_CLASS = re.compile(r"(?:^|[\s_-])(?:copy|toolbar|tooltip|popup)(?:$|[\s_-])", re.IGNORECASE)
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_LINE_CLASS = re.compile(r"(?:^|\s)(?:(?:code-|token-|cm-|ec-|highlight-)?line|block)(?:\s|$)")
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang)|sp-(?=javas|types)|src-)"
    r"([a-zA-Z][\w+#-]{0,19})(?=[\s;]|$)"
)
_LANGUAGE_NAME = re.compile(r"[a-z][a-z0-9_+#-]{0,19}")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "txt", "undefined", "auto", "wrapper"})
_LANGUAGE_ANCESTORS = 3


def is_gutter(node: LexborNode) -> bool:
    """Whether an element with a `GUTTER_CLASS` holds line numbers, rather than the code that they number."""
    for count, inner in enumerate(node.traverse(include_text=True)):
        if inner.is_text_node and not _DIGITS.fullmatch(inner.text_content or ""):
            return False
        if count > 50 and inner.is_element_node and inner.tag == node.tag and inner.parent != node:
            break
    return True


def code_text(block: LexborNode, visibility: Visibility) -> tuple[str, int]:
    """The text of a code block with its lines and indentation, and how many characters in it were hidden."""
    parts: list[str] = []
    hidden_chars = 0
    line_is_due = False
    pending: list[LexborNode | None] = [*reversed(list(block.iter(include_text=True)))]
    while pending:
        node = pending.pop()
        if node is None:  # The end of an element that takes a line of its own.
            line_is_due = True
            continue
        tag = node.tag
        if tag in ("-text", "br"):
            text = "\n" if tag == "br" else node.text_content or ""
            if line_is_due and parts and not parts[-1].endswith("\n") and not text.startswith("\n"):
                parts.append("\n")
            if text:
                parts.append(text)
                line_is_due = False
            continue
        attributes = node.attributes
        classes = attributes.get("class") or ""
        if tag in _FURNITURE or (classes and _is_furniture(node, classes)):
            continue
        if attributes and visibility.hides(node, attributes):
            hidden_chars += len(node.text(strip=True))
            continue
        if _takes_a_line(node, classes):
            if parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            if _is_blank_line(node):
                parts.append("\n")
            pending.append(None)
        pending.extend(list(node.iter(include_text=True))[::-1])
    return _trimmed("".join(parts)), hidden_chars


def _is_furniture(node: LexborNode, classes: str) -> bool:
    if GUTTER_CLASS.search(classes):
        return is_gutter(node)
    return bool(_FURNITURE_CLASS.search(classes)) and node.tag != "code" and "token" not in classes


def _takes_a_line(node: LexborNode, classes: str) -> bool:
    return node.tag in _LINE_TAGS or ("line" in classes and bool(_LINE_CLASS.search(classes)))


def _is_blank_line(node: LexborNode) -> bool:
    """An empty line element with no line feed after it still shows as an empty line."""
    inner = node.first_child
    if inner is not None and (inner.first_child or inner.next or inner.is_text_node or inner.tag == "br"):
        return False
    return node.next is not None and node.next.tag == node.tag


def _trimmed(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").rstrip()
    margin = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, margin) + 1 :]


def code_language(block: LexborNode) -> str:
    """The language that the block, its `code` or a close wrapper names; empty if none does."""
    candidates = [*(child for child in islice(block.iter(), 4) if child.tag == "code"), block]
    while len(candidates) <= _LANGUAGE_ANCESTORS + 1 and (parent := candidates[-1].parent) and parent.tag != "body":
        candidates.append(parent)
    for node in candidates:
        attributes = node.attributes
        named = _LANGUAGE_CLASS.search(attributes.get("class") or "")
        language = attributes.get("data-language") or attributes.get("data-lang") or (named[1] if named else None)
        if node.tag in ("pre", "code"):
            language = language or attributes.get("language") or attributes.get("lang")
        if language and _LANGUAGE_NAME.fullmatch(language := language.lower()) and language != "en":
            return "" if language in _NO_LANGUAGE else language
    return ""
