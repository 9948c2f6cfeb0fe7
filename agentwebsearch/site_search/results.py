"""A matching page as a search result: its best passage, and the fragment that leads there."""

import re
from urllib.parse import quote

from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import host_of
from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage, rank_passages
from agentwebsearch.models import SearchResult

ENGINE = "site"

_SNIPPET_CHARS = 400
_MAX_TITLE_CHARS = 200
_MAX_FRAGMENT_CHARS = 200
# Generators number these, so they change with the next edition.
_NUMBERED = re.compile(r"(?:index|id|idm|idp)[-_.]?[\d.]+")


def result_for(url: str, content: Content, query: str, position: int, *, is_hurried: bool) -> SearchResult:
    """When time is up, the snippet is the page's beginning."""
    passages = () if is_hurried else rank_passages(content, query, size=_SNIPPET_CHARS).passages
    fragment = _fragment(content, passages[0]) if passages and "#" not in url else ""
    return SearchResult(
        title=one_line(content.title or host_of(url), _MAX_TITLE_CHARS),
        url=f"{url}#{quote(fragment, safe='/:@!$&+,;=')}" if fragment else url,
        snippet=one_line((passages[0].text if passages else content.text)[: 4 * _SNIPPET_CHARS], _SNIPPET_CHARS),
        engine=ENGINE,
        engines=[ENGINE],
        position=position,
        published=content.published,
        untitled=not content.title,
    )


def _fragment(content: Content, passage: Passage) -> str:
    """The nearest anchor at or above the passage; none if that is the top of the page."""
    for block in content.blocks[IndexedContent(content).index_at(passage.start) : 0 : -1]:
        if block.level == 1 and block.heading in (content.title or ""):
            break
        anchors = [anchor for anchor in block.anchors if len(anchor) <= _MAX_FRAGMENT_CHARS]
        named = [anchor for anchor in anchors if not _NUMBERED.fullmatch(anchor)]
        if named or (anchors and block.kind == "heading"):
            return (named or anchors)[0]
    return ""
