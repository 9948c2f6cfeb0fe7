"""Pages that are no known wall, but say so little that they may be a notice all the same."""

import dataclasses

from agentwebsearch.core.text import joined
from agentwebsearch.extracting.document import Content, Verdict
from agentwebsearch.extracting.walls.view import LINK_TARGET, size_of

_TWO_SENTENCES = 260
_MAX_LINES = 3
_MAX_MARKDOWN = 4000
_DETAIL = "The page holds only a sentence or two, which may be a notice in place of the content."


def noting_brevity(verdict: Verdict, content: Content) -> Verdict:
    """The verdict on a web page, with the doubt that a very short text deserves."""
    if verdict.status != "ok" or not _is_a_sentence_or_two(content):
        return verdict
    return dataclasses.replace(verdict, detail=joined(verdict.detail, _DETAIL), is_mere_notice=True)


def _is_a_sentence_or_two(content: Content) -> bool:
    """Code, a table or a price is content, however short."""
    blocks = content.blocks
    if not 0 < len(blocks) <= 2 * _MAX_LINES or content.omitted_prose or "price" in content.facts:
        return False
    lines = [block for block in blocks if block.kind != "heading"]
    if len(lines) > _MAX_LINES or any(block.kind in ("code", "table") for block in lines):
        return False
    return len(content.text) <= _MAX_MARKDOWN and size_of(LINK_TARGET.sub("", content.text)) <= _TWO_SENTENCES
