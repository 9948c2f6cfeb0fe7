"""Adds its links to the content of a response of any type."""

import dataclasses

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import letters_of
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Content, Style, Verdict
from agentwebsearch.extracting.formats.sniffing import BodyType
from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.links.in_html import html_links
from agentwebsearch.extracting.links.in_markdown import markdown_links

_KINDS_WITH_LINKS = ("markdown", "feed", "notebook", "openapi", "office")


def with_links(
    content: Content,
    response: Response,
    body_type: BodyType,
    page: ParsedPage | None,
    verdict: Verdict,
    style: Style,
    deadline: Deadline,
) -> Content:
    """With `links` filled. Behind a paywall they are those of the menus and the teaser. Raises `Failure`."""
    if page is None:
        linked = content
        if style.format == "text" and body_type.kind in _KINDS_WITH_LINKS:
            linked = body_type.format.read(response, Style(), deadline).content
        return dataclasses.replace(content, links=markdown_links(linked, response.url or None, deadline))
    links = html_links(page, content.markup.chosen if content.markup else None, deadline)
    if verdict.status == "paywall":
        teaser = letters_of(content.text)
        links = tuple(
            dataclasses.replace(link, context="")
            for link in links
            if link.place != "main" or (link.label and letters_of(link.label) in teaser)
        )
    return dataclasses.replace(content, links=links)
