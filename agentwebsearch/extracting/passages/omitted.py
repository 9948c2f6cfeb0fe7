"""The text that the extractor left out, for a query or a fragment to look in.

Writing it would make every read a fifth slower, and a tree is too large to cache. So a document holds the markup, which
is parsed again when something is looked up.
"""

from functools import cached_property
from urllib.parse import unquote

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import letters_of
from agentwebsearch.extracting.document import Content, Markup
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.html.blocks import HEADINGS, Box
from agentwebsearch.extracting.html.omitted_blocks import OmittedBlocks
from agentwebsearch.extracting.html.writer import write
from agentwebsearch.extracting.walls.paywall_markup import PaywallMarkup


class OmittedText:
    """Raises `Failure` (`timeout`) from any method."""

    def __init__(self, main: Content, markup: Markup, deadline: Deadline | None, *, after_main: bool = False) -> None:
        """`after_main` leaves out what stands before the end of the main content."""
        if deadline:
            deadline.check("reading the page")
        self._main = main
        self._markup = markup
        self._deadline = deadline
        self._page = page = parse(markup.source, markup.url, deadline)
        self._omitted_blocks = OmittedBlocks(page.blocks, markup.chosen)
        policy = PaywallMarkup(page)
        first = markup.chosen.rfind(1) + 1 if after_main else 0
        self._offered = [
            at
            for at in range(first, len(page.blocks))
            if not markup.chosen[at] and not policy.obscures(page.blocks[at].box)
        ]

    @cached_property
    def text(self) -> Content:
        """Comments, sidebars, footers and the like, without menus."""
        return self._written([at for at in self._offered if at not in self._menu_blocks], repeats=False)

    @cached_property
    def menus(self) -> Content:
        """Menus, lists of links, consent notices, and the title."""
        return self._written([at for at in self._offered if at in self._menu_blocks], repeats=False)

    def section(self, fragment: str) -> Content | str | None:
        """What a fragment leads to: text that was left out, or the words with which the main content goes on there."""
        blocks, chosen = self._page.blocks, self._markup.chosen
        name = unquote(fragment)
        at = self._block_named(name)
        if at is None:
            return None
        resumes_at = chosen.find(1, at)
        if resumes_at >= 0 and (resumes_at == at or resumes_at < self._end_of(name, at)):
            return blocks[resumes_at].text
        end = resumes_at if resumes_at >= 0 else len(blocks)
        section = self._written([offered for offered in self._offered if at <= offered < end], repeats=True)
        return section if section.blocks else None

    def _block_named(self, name: str) -> int | None:
        blocks = self._page.blocks
        for wanted in (name, f"user-content-{name}"):
            for at, block in enumerate(blocks):
                if wanted in block.anchors:
                    return at
        letters = letters_of(name)
        headings = (at for at in self._offered if blocks[at].tag in HEADINGS)
        return next((at for at in headings if letters and letters_of(blocks[at].text) == letters), None)

    def _end_of(self, name: str, at: int) -> int:
        """Where the element with this id ends, which begins at block `at`."""
        box: Box | None = self._page.blocks[at].box
        while box is not None and box.first == at:
            if box.node.id == name:
                return box.end
            box = box.parent
        return at + 1

    @cached_property
    def _menu_blocks(self) -> set[int]:
        blocks, title = self._page.blocks, letters_of(self._main.title or "")
        return {
            at
            for at in self._offered
            if self._omitted_blocks.is_menu(blocks[at])
            or (blocks[at].tag in HEADINGS and letters_of(blocks[at].text) == title)
        }

    def _written(self, indices: list[int], *, repeats: bool) -> Content:
        if not indices:
            return Content()
        wanted = set(indices)
        blocks = write(
            self._page, [at in wanted for at in range(len(self._page.blocks))], self._markup.style, self._deadline
        )
        known = set() if repeats else {block.text for block in self._main.blocks}
        return Content(blocks=tuple(block for block in blocks if block.text not in known))
