"""HTML: one parse, from which come the visible blocks, the main content and the metadata."""

from agentwebsearch.reading.html.blocks import TextBlock
from agentwebsearch.reading.html.content import main_content
from agentwebsearch.reading.html.page import ParsedPage, parse

__all__ = ["ParsedPage", "TextBlock", "main_content", "parse"]
