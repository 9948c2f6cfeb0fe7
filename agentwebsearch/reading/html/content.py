"""From a parsed page to its main content."""

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.document import Content, Style
from agentwebsearch.reading.html import metadata
from agentwebsearch.reading.html.page import ParsedPage
from agentwebsearch.reading.html.writer import write


def main_content(page: ParsedPage, style: Style, deadline: Deadline | None = None) -> Content:
    """The main content and metadata of a page. Raises `Failure` (`timeout`)."""
    chosen = [style.extractor == "full" or block.link_chars * 2 <= len(block.text) for block in page.blocks]
    blocks = write(page, chosen, style, deadline)
    return Content(
        blocks=tuple(blocks),
        title=metadata.title_of(page),
        author=metadata.author_of(page, chosen),
        published=metadata.published_of(page, chosen),
        language=metadata.language_of(page, " ".join(b.text for b in blocks[:30])[:2000]),
        hidden_chars=page.hidden_chars,
    )
