"""From a parsed page to its main content."""

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.document import Block, Content, Style
from agentwebsearch.reading.html.page import ParsedPage
from agentwebsearch.text import visible


def main_content(page: ParsedPage, style: Style, deadline: Deadline | None = None) -> Content:
    """The main content and metadata of a page. Raises `Failure` (`timeout`)."""
    blocks = []
    for block in page.blocks:
        if style.extractor != "full" and block.link_chars * 2 > len(block.text):
            continue
        text = visible(block.text)
        anchors = (block.node.id,) if block.node.id else ()
        if block.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            level = int(block.tag[1])
            marker = "#" * level + " " if style.format == "markdown" else ""
            blocks.append(Block(marker + text, "heading", level=level, heading=text, anchors=anchors))
        else:
            blocks.append(Block(text, anchors=anchors))
    return Content(blocks=tuple(blocks), title=page.title or None, hidden_chars=page.hidden_chars)
