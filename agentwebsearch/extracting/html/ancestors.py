"""The elements around an element."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode


def outwards(node: LexborNode | None, most: int) -> Iterator[LexborNode]:
    """The element itself and those around it below `body`, `most` in all."""
    for _ in range(most):
        if node is None or node.tag in ("body", "html") or not node.is_element_node:
            return
        yield node
        node = node.parent
