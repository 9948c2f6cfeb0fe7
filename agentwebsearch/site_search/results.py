"""A matching page as a search result: its best passage, and the fragment that leads there."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from agentwebsearch.core.query_terms import Term, query_terms
from agentwebsearch.core.text import fold, one_line
from agentwebsearch.core.urls import host_of
from agentwebsearch.extracting.document import Content
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.retrieval import Passage, rank_passages
from agentwebsearch.models import SearchResult

ENGINE = "site"

_SNIPPET_CHARS = 400
_LEAST_PROSE_CHARS = 40
_MAX_TERM_CHARS = 120
_MAX_BLOCKS_ADDED = 4
_MAX_TITLE_CHARS = 200
_MAX_FRAGMENT_CHARS = 200
# Generators number these, so they change with the next edition.
_NUMBERED = re.compile(r"(?:index|id|idm|idp)[-_.]?[\d.]+")


def result_for(url: str, content: Content, query: str, position: int, *, is_hurried: bool) -> SearchResult:
    """When time is up, the snippet is the page's beginning."""
    passages = () if is_hurried else rank_passages(content, query, size=_SNIPPET_CHARS).passages
    terms = [term for term in query_terms(query) if term.kind in ("word", "exact")]
    fragment, text = "", content.text
    if passages:
        indexed = IndexedContent(content)
        passage = _most_telling(content, indexed, passages, terms)
        at = indexed.index_at(passage.start)
        fragment = "" if "#" in url else _fragment(content, at)
        text = _snippet(content, passage, at, terms)
    return SearchResult(
        title=one_line(content.title or host_of(url), _MAX_TITLE_CHARS),
        url=f"{url}#{quote(fragment, safe='/:@!$&+,;=')}" if fragment else url,
        snippet=one_line(text[: 4 * _SNIPPET_CHARS], _SNIPPET_CHARS),
        engine=ENGINE,
        engines=[ENGINE],
        position=position,
        published=content.published,
        untitled=not content.title,
    )


def _most_telling(
    content: Content, indexed: IndexedContent, passages: Sequence[Passage], terms: Sequence[Term]
) -> Passage:
    """The best one; but where a definition or the whole page is about the query, its first sentences."""
    best, title = passages[0], fold(content.title or "")
    if best.is_definition:
        about = [each for each in passages if each.is_definition and each.heading_blocks == best.heading_blocks]
    elif all(term.strength_in(title) == 1 for term in terms):
        about = list(passages)
    else:
        return best
    prose = (
        each
        for each in about
        if len(each.text) >= _LEAST_PROSE_CHARS and content.blocks[indexed.index_at(each.start)].kind == "paragraph"
    )
    return min(prose, key=lambda each: each.start, default=best)


def _snippet(content: Content, passage: Passage, at: int, terms: Sequence[Term]) -> str:
    """The passage in block `at`, after the term that it defines. A short one runs on through its entry or section."""
    parts = [passage.text]
    if len(passage.text) < _SNIPPET_CHARS // 2 and content.blocks[at].text.endswith(passage.text):
        for block in content.blocks[at + 1 : at + 1 + _MAX_BLOCKS_ADDED]:
            if block.kind == "heading" or block.is_term or block.anchors or block.depth < content.blocks[at].depth:
                break
            parts.append(block.text)
    above = [*(passage.headings[-1:] if passage.is_definition else ()), *passage.terms]
    names = [name for name in above if any(term.strength_in(fold(name)) for term in terms)] or above
    return " ".join([*(f"{one_line(name, _MAX_TERM_CHARS).rstrip(':')}:" for name in names[-1:]), *parts])


def _fragment(content: Content, at: int) -> str:
    """The nearest anchor in or above block `at`; none if that is the top of the page."""
    for block in content.blocks[at:0:-1]:
        if block.level == 1 and block.heading in (content.title or ""):
            break
        anchors = [anchor for anchor in block.anchors if len(anchor) <= _MAX_FRAGMENT_CHARS]
        named = [anchor for anchor in anchors if not _NUMBERED.fullmatch(anchor)]
        if named or (anchors and block.kind == "heading"):
            return (named or anchors)[0]
    return ""
