"""What holds for any model's answer: its size, and what the reader must be told about it."""

from collections.abc import Sequence

from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import Hit
from agentwebsearch.searching.query import SearchQuery

MAX_ANSWER_CHARS = 20_000


def not_searched(service: str) -> Failure:
    detail = f"{service} answered from memory, without a search, so the answer is withheld"
    return Failure("unrecognized", f"{detail}; try again in other words, or use another source.")


def caveats(query: SearchQuery, hits: Sequence[Hit], *, cut_short: bool) -> list[str]:
    notes = []
    if cut_short:
        notes.append("The answer is cut short.")
    if not hits:
        notes.append("The answer names no source.")
    if any(hit.domain_only for hit in hits):
        notes.append("Of the results marked domain_only, just the site is known, not the page.")
    if not all(query.admits(hit.url) for hit in hits):
        notes.append("The answer also draws on sites that the domain filters leave out.")
    return notes
