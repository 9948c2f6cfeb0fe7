"""A page's links as a Markdown list: all of them, or those that match a query."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from agentwebsearch.core import markdown
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.query_terms import query_terms
from agentwebsearch.core.text import counted, fold, joined
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.core.urls import origin_of
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.document import MAX_LINKS, Block, Content, Document, Link, LinkPlace
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.links.in_html import html_links
from agentwebsearch.extracting.links.in_markdown import markdown_links

OFFERED = "[Links that match the query]"

_HEADINGS: dict[LinkPlace, str] = {
    "main": "Main content",
    "menu": "Menus",
    "sidebar": "Sidebar",
    "other": "Elsewhere",
    "footer": "Footer",
}
_MAX_OFFERED = 5
_MAX_OFFERED_CHARS = 800
_CONTEXT_WEIGHT = 0.4
_SHARE_OF_BEST = 0.6


def as_link_list(document: Document, query: str | None, deadline: Deadline | None) -> Document:
    """The document with its links in place of its text."""
    content = document.content
    if not (content.blocks or content.links):
        return document
    try:
        links = _links_of(document, deadline)
    except Failure as failure:
        verdict = dataclasses.replace(document.verdict, status=failure.status, detail=failure.detail)
        return dataclasses.replace(document, verdict=verdict, content=Content())
    listed = distinct = _distinct(links)
    note = None if distinct else "The page has no links."
    if query and distinct:
        listed = _distinct(_matching(links, query, document.final_url))
        note = f"The query matches {len(listed):,} of the page's {counted(len(distinct), 'link')}."
        note += "" if listed else " Try other words, or leave it out."
    detail = joined(
        document.verdict.detail if content.blocks else None,
        note,
        f"Only the first {MAX_LINKS:,} links were read." if len(links) == MAX_LINKS else None,
        None if document.final_url else "Relative links are left out unless url says where the page is from.",
    )
    content = dataclasses.replace(content, blocks=_blocks(listed), markup=None, omitted_chars=0, omitted_prose=False)
    return dataclasses.replace(document, content=content, verdict=dataclasses.replace(document.verdict, detail=detail))


def links_with_all_of(query: str, document: Document, deadline: Deadline | None) -> list[Link]:
    """Best first; none if time runs out."""
    try:
        return _distinct(_matching(_links_of(document, deadline), query, document.final_url, whole=True))
    except Failure:
        return []


def offered_links(links: Sequence[Link], room: int | None) -> str:
    """The first few, under the line `OFFERED`; empty if there are none or none fits."""
    room = _MAX_OFFERED_CHARS if room is None else min(room, _MAX_OFFERED_CHARS)
    lines = [OFFERED, ""]
    for line in map(_line, links[:_MAX_OFFERED]):
        if len("\n".join([*lines, line])) <= room:
            lines.append(line)
    return "\n".join(lines) if lines[-1] else ""


def _links_of(document: Document, deadline: Deadline | None) -> Sequence[Link]:
    content = document.content
    if content.links is not None:
        return content.links
    if markup := content.markup:
        return html_links(parse(markup.source, markup.url, deadline), markup.chosen, deadline)
    return markdown_links(content, document.final_url, deadline)


def _matching(links: Sequence[Link], query: str, page_url: str | None, *, whole: bool = False) -> list[Link]:
    """Best first. A rare word counts for more, and the words beside a link for less than its label and address."""
    own_site = origin_of(page_url) if page_url else ""
    names = [fold(f"{link.label} {unquote(link.url.removeprefix(own_site).split('://', 1)[-1])}") for link in links]
    contexts = [fold(link.context) for link in links]
    terms = [term for term in query_terms(query) if term.kind in ("word", "exact")]
    scores, named = [0.0] * len(links), [0] * len(links)
    for term in terms:
        own = [term.strength_in(name) if term.pattern.search(name) else 0.0 for name in names]
        weight = math.log(2 + len(links) / (1 + sum(map(bool, own))))
        for at, strength in enumerate(own):
            named[at] += strength == 1 if whole else strength > 0
            is_beside = not strength and term.pattern.search(contexts[at])
            scores[at] += weight * (_CONTEXT_WEIGHT * term.strength_in(contexts[at]) if is_beside else strength)
    least = max(scores, default=0) * _SHARE_OF_BEST
    kept = [
        at for at, score in enumerate(scores) if score and (named[at] == len(terms) or (score >= least and not whole))
    ]
    return [links[at] for at in sorted(kept, key=lambda at: -scores[at])]


def _distinct(links: Iterable[Link]) -> list[Link]:
    """Each target once: in the main content if it stands there too, and with words if any of its links has some."""
    by_target: dict[tuple[str, str], Link] = {}
    keys: dict[str, str] = {}
    for link in links:
        address, _, fragment = link.url.partition("#")
        if address not in keys:
            keys[address] = page_key(address)
        known = by_target.setdefault(key := (keys[address], fragment), link)
        if link.place == "main" != known.place:
            by_target[key] = dataclasses.replace(link, label=link.label or known.label)
        elif link.label and not known.label:
            by_target[key] = dataclasses.replace(known, label=link.label)
    return list(by_target.values())


def _blocks(links: Sequence[Link]) -> tuple[Block, ...]:
    blocks = []
    for place, heading in _HEADINGS.items():
        lines = [_line(link) for link in links if link.place == place]
        if lines:
            blocks.append(Block(f"## {heading}", "heading", level=2, heading=heading))
            blocks += [Block(line, "list_item", "\n" if at else "\n\n") for at, line in enumerate(lines)]
    return tuple(blocks)


def _line(link: Link) -> str:
    target = markdown.destination(link.url)
    return f"- [{markdown.escape(link.label, in_label=True)}]({target})" if link.label else f"- <{target}>"
