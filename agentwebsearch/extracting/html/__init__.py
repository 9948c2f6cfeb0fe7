"""HTML: one parse, from which come the visible blocks, the main content and the metadata."""

from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.content import main_content
from agentwebsearch.extracting.html.page import ParsedPage, parse

__all__ = ["ParsedPage", "TextBlock", "main_content", "parse"]
