"""Recovering results from a page's repeated structure, when an engine's selectors find nothing."""

from selectolax.lexbor import LexborNode

from agentwebsearch.searching.engine import Hit


def recover(page: LexborNode, origin: str, *, least: int = 3) -> list[Hit]:
    """The results, or none when unsure."""
    return []
