"""The one walk over the tree, which splits the visible text into blocks."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.html.visibility import Visibility

_SKIPPED = {"script", "style", "template", "svg", "select", "iframe", "textarea", "noscript", "-comment"}
_INLINE = set(
    [
        "a",
        "abbr",
        "b",
        "cite",
        "code",
        "em",
        "font",
        "i",
        "img",
        "label",
        "mark",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "time",
        "u",
    ]
)


@dataclass(slots=True)
class TextBlock:
    """A run of text that a browser would show on lines of its own."""

    text: str
    """Plain, with single spaces."""
    link_chars: int
    tag: str
    node: LexborNode
    """The nearest block-level element around the text."""


@dataclass
class Layout:
    blocks: list[TextBlock] = field(default_factory=list)
    hidden_chars: int = 0


def lay_out(tree: LexborHTMLParser, visibility: Visibility, deadline: Deadline | None) -> Layout:
    layout = Layout()
    if tree.body is None:
        return layout
    parts: list[str] = []
    link_chars = 0
    pending: list[tuple[LexborNode | None, LexborNode, bool]] = [(tree.body, tree.body, False)]
    while pending:
        node, box, in_link = pending.pop()
        tag = node.tag if node is not None else None
        if node is not None and tag == "-text":
            parts.append(node.text_content or "")
            link_chars += len(parts[-1].strip()) if in_link else 0
            continue
        if tag in _SKIPPED:
            continue
        if node is not None and node.mem_id in visibility.hidden:
            layout.hidden_chars += len(node.text(strip=True))
            continue
        if tag not in _INLINE:
            if text := " ".join("".join(parts).split()):
                layout.blocks.append(TextBlock(text, link_chars, box.tag or "", box))
            parts, link_chars = [], 0
            if node is None:
                continue
            box = node
            pending.append((None, box, False))
        assert node is not None
        pending.extend((child, box, in_link or tag == "a") for child in reversed(list(node.iter(include_text=True))))
    return layout
