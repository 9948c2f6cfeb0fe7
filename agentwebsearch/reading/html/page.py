"""A page parsed once, for everything that judges or reads it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.deadline import Deadline
from agentwebsearch.reading.html.layout import Layout, TextBlock, lay_out
from agentwebsearch.reading.html.visibility import Visibility
from agentwebsearch.text import one_line


@dataclass(frozen=True)
class ParsedPage:
    source: str
    url: str | None
    tree: LexborHTMLParser
    """Never changed, by us or by a caller."""
    visibility: Visibility
    layout: Layout

    @property
    def blocks(self) -> list[TextBlock]:
        """All the visible text in page order, menus and banners included. Tabs and collapsed sections count."""
        return self.layout.blocks

    @property
    def hidden_chars(self) -> int:
        """How much text the markup hides from people."""
        return self.layout.hidden_chars

    @cached_property
    def title(self) -> str:
        """The `title` element as it stands, on one line; empty without one."""
        for node in self.tree.tags("title"):
            if node.parent is not None and node.parent.tag not in ("svg", "symbol", "g", "path"):
                return one_line(node.text())
        return ""

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first `content` for each `name`, `property`, `itemprop` and `http-equiv`, keyed in lower case."""
        found: dict[str, str] = {}
        for node in self.tree.tags("meta"):
            attributes = node.attributes
            if content := attributes.get("content"):
                for naming in ("name", "property", "itemprop", "http-equiv"):
                    if key := attributes.get(naming):
                        found.setdefault(key.strip().lower(), content.strip())
        return found

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        """The top-level JSON-LD objects, with lists and `@graph` opened. Their values can be of any type."""
        found: list[dict[str, Any]] = []
        for node in self.tree.css('script[type*="ld+json" i]'):
            try:
                pending = [json.loads(node.text(), strict=False)]
            except (ValueError, RecursionError):
                continue
            while pending:
                value = pending.pop()
                if isinstance(value, list):
                    pending.extend(reversed(value))
                elif isinstance(value, dict):
                    found.append(value)
                    pending.append(value.get("@graph"))
        return found

    def is_hidden(self, node: LexborNode) -> bool:
        """Whether the markup keeps this node, or one around it, from people."""
        return self.visibility.is_hidden(node)


def parse(text: str, url: str | None, deadline: Deadline | None = None) -> ParsedPage:
    """Parse a page and find its visible text. Raises `Failure` (`too_large`, `timeout`)."""
    tree = LexborHTMLParser(text)
    visibility = Visibility(tree)
    return ParsedPage(text, url or None, tree, visibility, lay_out(tree, visibility, deadline))
