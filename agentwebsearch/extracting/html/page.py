"""A page parsed once, for everything that judges or reads it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import MAX_URL_LENGTH, absolute
from agentwebsearch.extracting.html import threads
from agentwebsearch.extracting.html.assembly import build_tree
from agentwebsearch.extracting.html.blocks import Layout, TextBlock
from agentwebsearch.extracting.html.layout import lay_out
from agentwebsearch.extracting.html.limits import MAX_SEARCH_STEPS
from agentwebsearch.extracting.html.structured import listed, paid_parts, read_json_ld, read_microdata, types_of
from agentwebsearch.extracting.html.styles import StyleSheet
from agentwebsearch.extracting.html.visibility import Visibility

_SHELL_CHARS = 600
"""A page that shows less than this may keep its content in `noscript` or in data."""
_OPENING_CHARS = 100_000
_MAX_ENTRIES = 500
_MAX_PROPERTIES = 100
_MAX_ITEM_DEPTH = 12
_POSTS = 'article, [itemtype*="DiscussionForumPosting"], [itemtype*="Comment"], [class*="post" i]'


class DataElements:
    """The elements that describe a page rather than show it. Each list is in page order."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.titles: list[LexborNode] = []
        self.metas: list[LexborNode] = []
        self.scripts: list[LexborNode] = []
        self.styles: list[LexborNode] = []
        self.properties = tree.css("[itemprop]")
        by_tag = {"title": self.titles, "meta": self.metas, "script": self.scripts, "style": self.styles}
        for node in tree.css("title, meta, script, style"):
            by_tag[node.tag or ""].append(node)


@dataclass(frozen=True)
class ParsedPage:
    source: str
    url: str | None
    tree: LexborHTMLParser
    """As a browser would show it. Never changed, by us or by a caller."""
    data_elements: DataElements
    json_ld: list[dict[str, Any]]
    """The top-level JSON-LD objects, with lists and `@graph` opened. Their values can be of any type."""
    visibility: Visibility
    layout: Layout
    posts: list[threads.Post]
    """The thread that an otherwise empty page carries as data. If there is one, the blocks are its text."""

    @property
    def blocks(self) -> list[TextBlock]:
        """All the visible text in page order, menus and banners included. Tabs and collapsed sections count."""
        return self.layout.blocks

    @property
    def hidden_chars(self) -> int:
        """How much text the markup hides from people. `layout.hidden` says where."""
        return self.layout.hidden_chars

    @cached_property
    def title(self) -> str:
        """The `title` element as it stands, on one line; empty without one."""
        for node in self.data_elements.titles:
            if node.parent is not None and node.parent.tag not in ("svg", "symbol", "g", "path"):
                return one_line(node.text())
        return ""

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first `content` for each `name`, `property`, `itemprop` and `http-equiv`, keyed in lower case.

        A review's or a comment's own properties are not the page's.
        """
        found: dict[str, str] = {}
        for node in self.data_elements.metas:
            attributes = node.attributes
            if content := attributes.get("content"):
                for naming in ("name", "property", "itemprop", "http-equiv"):
                    if (key := attributes.get(naming)) and not (naming == "itemprop" and _is_in_review(node)):
                        found.setdefault(key.strip().lower(), content.strip())
        return found

    @cached_property
    def microdata(self) -> list[dict[str, Any]]:
        return read_microdata(self.data_elements.properties)

    @cached_property
    def declared_types(self) -> str:
        """The types of all the JSON-LD objects, joined by spaces."""
        return " ".join(kind for item in self.json_ld for kind in types_of(item))

    @cached_property
    def opening_text(self) -> str:
        """The visible text; of a huge page, its beginning."""
        return "\n".join(block.text for block in self.blocks)[:_OPENING_CHARS]

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against. None too if no link from there could be read."""
        base = self._address_in_head("base[href]") or self.url
        return base if base and len(base) <= MAX_URL_LENGTH else None

    @cached_property
    def canonical_url(self) -> str | None:
        declared = self.meta.get("og:url")
        return self._address_in_head("link[rel=canonical]") or (absolute(declared, self.url) if declared else None)

    @property
    def address(self) -> str | None:
        """Where the page came from, or else where it says that it is."""
        return self.url or self.canonical_url

    def _address_in_head(self, selector: str) -> str | None:
        node = self.tree.head.css_first(selector) if self.tree.head else None
        return absolute(node.attrs.get("href") or "", self.url) if node else None

    def resolved(self, value: object) -> list[dict[str, Any]]:
        """The objects in a JSON-LD value, each completed by the top-level object that has its `@id`."""
        entries = ({"@id": entry} if isinstance(entry, str) else entry for entry in listed(value)[:_MAX_ENTRIES])
        return [
            self._by_id.get(str(entry["@id"]), {}) | entry if "@id" in entry else entry
            for entry in entries
            if isinstance(entry, dict)
        ]

    @cached_property
    def _by_id(self) -> dict[str, dict[str, Any]]:
        # Each reference copies its object, so a huge one would cost the square of its size.
        items = (item for item in reversed(self.json_ld) if len(item) <= _MAX_PROPERTIES)
        return {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}

    def is_hidden(self, node: LexborNode) -> bool:
        """Whether the markup keeps this node, or one around it, from people."""
        return self.visibility.is_hidden(node)


def parse(
    text: str, url: str | None, deadline: Deadline | None = None, *, max_steps: int = MAX_SEARCH_STEPS
) -> ParsedPage:
    """Parse a page and find its visible text. Raises `Failure` (`too_large`, `timeout`)."""
    tree = build_tree(text, deadline, max_steps)
    data_elements = DataElements(tree)
    json_ld = read_json_ld(data_elements.scripts)
    paid = paid_parts(json_ld)
    visibility = Visibility(tree, StyleSheet(tree, data_elements.styles, text.count("<")), paid)
    layout = lay_out(tree, visibility, deadline)
    if not layout.blocks and visibility.show_loading_wrapper(layout.hidden):
        layout = lay_out(tree, visibility, deadline)
    shown_chars = sum(len(block.text) - block.link_chars for block in layout.blocks)
    posts = []
    if shown_chars < _SHELL_CHARS and paid is None:
        posts = threads.embedded_posts(tree, json_ld)
        if posts and not _shows_posts(layout, posts):
            layout = lay_out(build_tree(threads.as_html(posts), deadline, max_steps), visibility, deadline)
        else:
            posts = []
            visibility.shown_noscripts = {node.mem_id for node in layout.noscripts if _holds_posts(node, shown_chars)}
            if visibility.shown_noscripts:
                layout = lay_out(tree, visibility, deadline)
    return ParsedPage(text, url or None, tree, data_elements, json_ld, visibility, layout, posts)


def _shows_posts(layout: Layout, posts: list[threads.Post]) -> bool:
    """Whether the page shows how its thread begins: then it is short, or holds the rest back, and is no shell."""
    opening = " ".join(LexborHTMLParser(posts[0].markup[:500]).text().split())[:40]
    return bool(opening) and any(block.text.startswith(opening) and block.tag != "h1" for block in layout.blocks)


def _holds_posts(noscript: LexborNode, shown_chars: int) -> bool:
    """Tell a copy of the content for readers without scripts from a plea to turn them on."""
    return noscript.css_first(_POSTS) is not None and len(noscript.text(strip=True)) > shown_chars


def _is_in_review(node: LexborNode) -> bool:
    """Whether the nearest item around a node is a review or a comment that belongs to another item."""
    for _ in range(_MAX_ITEM_DEPTH):
        if node.parent is None:
            break
        node = node.parent
        if "itemscope" in node.attributes:
            return node.attributes.get("itemprop") in ("review", "reviews", "comment")
    return False
