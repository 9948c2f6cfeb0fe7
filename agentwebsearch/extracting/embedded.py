"""Joins the content of a page with that of a document which it shows: a frame's, or an API specification."""

import dataclasses

from agentwebsearch.extracting.document import MAX_LINKS, ApiViewer, Content

_A_PARAGRAPH = 250


def beside_viewer(page: Content, viewer: ApiViewer) -> Content:
    """What an API viewer's page has to say of its own: not a loading line, nor the viewer's rendition."""
    return page if not viewer.is_drawn and len(page.text) > _A_PARAGRAPH else Content(links=page.links)


def with_embedded(page: Content, inner: Content, frame_url: str | None = None) -> Content:
    """`inner` takes the place of the link to that frame, or else follows the page's own text."""
    blocks = page.blocks
    at = next((at for at, block in enumerate(blocks) if frame_url and block.frame_url == frame_url), len(blocks))
    added = [dataclasses.replace(block, frame_url=None) if block.frame_url else block for block in inner.blocks]
    if added:
        added[0] = dataclasses.replace(added[0], gap="\n\n")
    is_larger = len(inner.text) > len(page.text)
    first, second = (inner, page) if is_larger else (page, inner)
    has_links = page.links is not None or inner.links is not None
    return Content(
        blocks=(*blocks[:at], *added, *blocks[at + 1 :]),
        title=page.title or inner.title,
        author=first.author or second.author,
        published=first.published or second.published,
        language=first.language or second.language,
        hidden_chars=page.hidden_chars + inner.hidden_chars,
        omitted_chars=page.omitted_chars + inner.omitted_chars,
        omitted_prose=page.omitted_prose or inner.omitted_prose,
        # A query can look into what was left out of one of them.
        markup=inner.markup if inner.omitted_prose and not page.omitted_prose else page.markup or inner.markup,
        links=(*(inner.links or ()), *(page.links or ()))[:MAX_LINKS] if has_links else None,
        next_url=first.next_url or second.next_url,
        facts={**second.facts, **first.facts},
    )
