"""A node's neighbours in the tree."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode


def before(node: LexborNode) -> LexborNode | None:
    """The element or text just before a node, past white space and comments."""
    other = node.prev
    while other is not None and (other.is_empty_text_node or other.is_comment_node):
        other = other.prev
    return other


def after(node: LexborNode) -> LexborNode | None:
    """The element or text just after a node, past white space and comments."""
    other = node.next
    while other is not None and (other.is_empty_text_node or other.is_comment_node):
        other = other.next
    return other


def starting_at(first: LexborNode) -> Iterator[LexborNode]:
    node: LexborNode | None = first
    while node is not None:
        yield node
        node = node.next
