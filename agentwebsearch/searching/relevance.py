"""Telling a page of decoys from a page of answers."""

from collections.abc import Sequence

from agentwebsearch.searching.engine import Hit

STOP_WORDS = frozenset({"the", "of"})


def refuse_decoys(query: str, hits: Sequence[Hit], *, suspect: bool) -> None:
    """Raise `off_topic` if the hits are not about the query."""
