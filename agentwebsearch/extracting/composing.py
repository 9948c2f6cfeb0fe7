"""One content from many parts, such as the entries of a feed or the posts of a thread."""

import dataclasses
import re
from collections.abc import Iterable

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.markdown import escape, fenced
from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.document import Block, Content, Style
from agentwebsearch.extracting.formats.plain import cleaned
from agentwebsearch.extracting.html import main_content, parse


class Composer:
    """Writes blocks in one style, and counts the hidden text of the parts."""

    def __init__(self, style: Style, deadline: Deadline) -> None:
        self.style = style
        self.deadline = deadline
        self.hidden_chars = 0

    def heading(self, words: str, level: int, *anchors: str) -> Block:
        title = one_line(words, 300)
        text = title if self.style.format == "text" else f"{'#' * level} {self._escaped(title)}"
        return Block(text, "heading", level=level, heading=title, anchors=anchors)

    def byline(self, *facts: str | None, link: str | None = None) -> list[Block]:
        """A line of the facts that are known, if any are."""
        parts = [self._escaped(one_line(fact, 300)) for fact in facts if fact]
        if link and self.style.links and self.style.format == "markdown":
            parts.append(f"<{link}>")
        return [Block(" · ".join(parts))] if parts else []

    def code(self, source: str, language: str) -> list[Block]:
        code, hidden_chars = cleaned(source)
        self.hidden_chars += hidden_chars
        return [Block(code if self.style.format == "text" else fenced(code, language), "code")] if code else []

    def html(self, fragment: str, url: str | None, *, under: int) -> list[Block]:
        """All of an HTML fragment, its headings ranked below level `under`. Raises `Failure`."""
        if not fragment.strip():
            return []
        page = parse(f"<!doctype html><body>{fragment}", url, self.deadline)
        return self.part(main_content(page, dataclasses.replace(self.style, extractor="full"), self.deadline), under)

    def words(self, fragment: str) -> str:
        """The visible text of an HTML fragment, without markup. Raises `Failure`."""
        page = parse(f"<!doctype html><body>{fragment}", None, self.deadline)
        self.hidden_chars += page.hidden_chars
        return " ".join(block.text for block in page.blocks)

    def part(self, content: Content, under: int) -> list[Block]:
        self.hidden_chars += content.hidden_chars
        blocks = [self._lowered(block, under) if block.kind == "heading" else block for block in content.blocks]
        return [dataclasses.replace(block, gap="\n\n") for block in blocks[:1]] + blocks[1:]

    def content(
        self,
        blocks: Iterable[Block],
        *,
        title: str | None = None,
        author: str | None = None,
        published: str | None = None,
        language: str | None = None,
    ) -> Content:
        return Content(
            blocks=tuple(blocks),
            title=one_line(title or "", 300) or None,
            author=one_line(author or "", 300) or None,
            published=published,
            language=one_line(language or "", 20) or None,
            hidden_chars=self.hidden_chars,
        )

    def _lowered(self, heading: Block, under: int) -> Block:
        level = min(6, max(heading.level, under) + 1) if under else heading.level
        text = heading.text if self.style.format == "text" else re.sub(r"^#+", "#" * level, heading.text)
        return dataclasses.replace(heading, text=text, level=level)

    def _escaped(self, text: str) -> str:
        return text if self.style.format == "text" else escape(text)
