"""What wall detection looks at in a page: its headline, its own text apart from menus and banners, and its forms.

Everything is worked out on demand, and only as far as needed: most pages are settled by their first paragraphs.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import Literal

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import dense_chars
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.html import ParsedPage, TextBlock
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, inherited

Zone = Literal["main", "frame", "overlay"]

MAX_PROSE_MEASURED = 6000
"""Text is not measured past this size."""
LINK_TARGET = re.compile(r"\]\([^\s\[\]]*\)")
"""In Markdown, the part of a link that a visitor does not read."""
_OPENING_LINES = 20
_SENTENCE = 100
_MAX_HEADINGS = 3
_MAX_NODES = 200
_MAX_NAMES = 300
_MAX_FRAME_TEXT = 800
_ENTRY_DEPTH = 5
_LEAST_ENTRIES = 3
_SHORT_LINK = 10
_SITE_NAME = 25
_LEAST_MENU = 5

_FRAME_TAGS = frozenset({"nav", "footer", "aside", "header", "menu", "search"})
_FRAME_NAME = re.compile(
    r"footer|sidebar|navbar|navigation|breadcrumb|masthead|contentinfo|newsletter|related|recommend"
    r"|nav(?<![a-z]nav)(?![a-z])|menu(?<![a-z]menu)(?![a-z])|header(?<![a-z]header)(?![a-z])"
)
_NEGATED_NAME = re.compile(r"(?<![a-z])(?:not?|non|without)[-_][a-z]{1,20}")
_BANNER_NAME = re.compile(r"cookie|consent|gdpr|onetrust|didomi|usercentrics|cmpbox|cmpwrapper")
_OVERLAY_NAME = re.compile(r"modal|dialog|popup")
_PANEL_NAME = re.compile(r"drawer|off-?canvas")
_SLOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #application, #mount, [id$=-root], [id$=-app], "
    "[id^=app-], [id^=react], app-root, [ng-app], [ng-view], [ui-view], router-outlet, router-view, [data-reactroot], "
    "main, [role=main], article, #main, #content, #main-content, #article"
)
_PORTAL = re.compile("modal|portal|dialog|toast|popup|overlay|tooltip|chat|consent|cookie|^fb-", re.IGNORECASE)
_TYPED_FIELDS = ("", "text", "email", "password", "tel", "number")
_NOT_A_QUESTION = re.compile(r"captcha|search|query|^[qs] ")


def size_of(text: str) -> int:
    """The length of the text, as if it were English: a Chinese character says about as much as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * dense_chars(text)


def own_size(block: TextBlock) -> int:
    """The size of what is not a link."""
    return 0 if block.link_chars * 5 >= len(block.text) * 4 else size_of(block.text) - block.link_chars


class PageView:
    def __init__(self, response: Response, page: ParsedPage) -> None:
        self.response = response
        self.page = page
        self.blocks = page.blocks
        self._zones: dict[Box, Zone] = {}

    def zone(self, block: TextBlock) -> Zone:
        return inherited(block.box, self._zones, "main", self._zone_of)

    def _zone_of(self, box: Box, outer: Zone) -> Zone:
        if outer != "main":
            return outer
        holds_headline = self.headline_at is not None and box.first <= self.headline_at < box.end
        if box.parent is None or box.tag == "main" or holds_headline:
            return "main"
        if box.tag in _FRAME_TAGS:
            return "frame"
        names = _NEGATED_NAME.sub("", box.names[:_MAX_NAMES].lower())  # As in `not-footer`.
        if not names and box.tag != "dialog":
            return "main"
        named = _kind_by_name(names)
        if named == "banner":
            return "overlay"
        # A wrapper round the whole page is often named for its state, such as `has-sidebar`.
        if box.end - box.first > 0.8 * len(self.blocks):
            return "main"
        chars = self._chars_before[box.end] - self._chars_before[box.first] if named else 0
        # The page that a menu slides over is named for that menu.
        if named == "panel":
            return "main" if 2 * chars > max(self._chars_before[-1], 4 * _SENTENCE) else "overlay"
        if box.tag == "dialog" or named == "overlay":
            return "overlay"
        if named != "frame":
            return "main"
        # Layouts name the content for its neighbour, as in `sidebar-right`.
        return "frame" if chars <= _MAX_FRAME_TEXT or "footer" in names else "main"

    @cached_property
    def _chars_before(self) -> list[int]:
        return list(accumulate((len(block.text) - block.link_chars for block in self.blocks), initial=0))

    @cached_property
    def headline_at(self) -> int | None:
        """Where the first `h1` is that is more than a logo's link. Blogs link the headline to its own page."""
        headings = ((at, block) for at, block in enumerate(self.blocks) if block.box.tag == "h1")
        return next((at for at, block in headings if own_size(block) or self._is_most_of_title(block.text)), None)

    def _is_most_of_title(self, text: str) -> bool:
        title = self.page.title
        return size_of(text) > _SITE_NAME and 2 * len(text) > len(title) and title.startswith(text[:_SHORT_LINK])

    @cached_property
    def under_headline(self) -> list[TextBlock]:
        """The first lines of text below the `h1`, up to a list of other pages."""
        if self.headline_at is None:
            return []
        found: list[TextBlock] = []
        links = 0
        for block in self.blocks[self.headline_at + 1 : self.headline_at + _OPENING_LINES]:
            links = 0 if own_size(block) else links + 1
            if links == _LEAST_ENTRIES or self.is_entry(block):
                break
            if not links and self.zone(block) == "main":
                found.append(block)
        return found

    @cached_property
    def has_menu(self) -> bool:
        """Whether the site's links come before the headline. Firewalls and hosts answer without them."""
        before = self.blocks[: self.headline_at or 0]
        return sum(span.kind == "link" for block in before for span in block.spans) >= _LEAST_MENU

    def own_text(self, zone: Zone = "main") -> Iterator[tuple[TextBlock, int]]:
        """The zone's blocks that are not just links, each with its size."""
        for block in self.blocks:
            if (size := own_size(block)) and self.zone(block) == zone:
                yield block, size

    @cached_property
    def prose(self) -> int:
        """The size of the page's text, apart from links, menus and banners."""
        total = 0
        for _, size in self.own_text():
            total += size
            if total > MAX_PROSE_MEASURED:
                break
        return total

    @cached_property
    def size(self) -> int:
        """How much text shows, of any kind."""
        return sum(size_of(block.text) for block in self.blocks)

    @cached_property
    def headings(self) -> list[TextBlock]:
        """The `h1`, and the first headings that come before any running text."""
        found = [] if self.headline_at is None else [self.blocks[self.headline_at]]
        for block, size in islice(self.own_text(), _OPENING_LINES):
            if block.tag not in HEADINGS and size > _SENTENCE:
                break
            if block.tag in HEADINGS and block not in found:
                found.append(block)
        return found[:_MAX_HEADINGS]

    def shows(self, text: str) -> bool:
        return any(text in block.text for block in self.blocks)

    def visible_nodes(self, selector: str) -> Iterator[LexborNode]:
        return (node for node in self.page.tree.css(selector)[:_MAX_NODES] if not self.page.is_hidden(node))

    @cached_property
    def fields(self) -> list[str]:
        """The types of the visible fields that a visitor types into, without search boxes and CAPTCHA answers."""
        found = []
        for node in self.visible_nodes("input:not([type=hidden]), textarea"):
            attributes = node.attributes
            kind = (attributes.get("type") or "").lower()
            names = " ".join(attributes.get(name) or "" for name in ("name", "id", "class")).lower()
            if kind in _TYPED_FIELDS and not _NOT_A_QUESTION.search(names):
                found.append("textarea" if node.tag == "textarea" else kind or "text")
        return found

    @cached_property
    def scripts(self) -> list[LexborNode]:
        """The scripts that run, as opposed to those that hold data."""
        runnable = ("", "module", "javascript", "ecmascript", "babel")
        nodes = self.page.data_elements.scripts[:_MAX_NODES]
        return [node for node in nodes if re.split("[-/]", node.attrs.sget("type").lower())[-1] in runnable]

    @cached_property
    def script_texts(self) -> list[str]:
        return [node.text() for node in self.scripts]

    @cached_property
    def libraries(self) -> list[str]:
        """The addresses of the scripts that it loads."""
        return [source for node in self.scripts if (source := node.attrs.sget("src"))]

    @cached_property
    def is_article(self) -> bool:
        """By what the page declares of itself."""
        types = self.page.declared_types
        return "Article" in types or "Posting" in types or self.page.meta.get("og:type") == "article"

    def is_entry(self, block: TextBlock) -> bool:
        """Whether the block lies in one of a row of like boxes, each a link with some text: a result, or a card."""
        box = block.box
        for _ in range(_ENTRY_DEPTH):
            if (parent := box.parent) is None:
                break
            if self._is_link_with_text(box):
                following = self.page.layout.boxes[parent.index : parent.index + _MAX_NODES]
                alike = (other for other in following if other.parent is parent and other.tag == box.tag)
                if sum(map(self._is_link_with_text, alike)) >= _LEAST_ENTRIES:
                    return True
            box = parent
        return False

    def _is_link_with_text(self, box: Box) -> bool:
        first, *rest = self.blocks[box.first : min(box.end, box.first + _MAX_HEADINGS + 2)]
        return not own_size(first) and first.link_chars > _SHORT_LINK and any(own_size(block) > 30 for block in rest)

    @cached_property
    def has_empty_slot(self) -> bool:
        """Whether an element that is named as the place for an app, or for the content, shows no text."""
        filled = {box.node.mem_id for box in self.page.layout.boxes}
        return any(node.mem_id not in filled and _awaits_text(node) for node in self.visible_nodes(_SLOTS))

    @cached_property
    def refresh_target(self) -> str:
        """Where a meta refresh leads a browser that runs scripts, as written."""
        for node in self.page.tree.css("meta[http-equiv=refresh i]"):
            if node.parent is not None and node.parent.tag != "noscript":
                target = re.split("[;,]", node.attrs.sget("content"), maxsplit=1)[1:]
                return re.sub(r"(?i)^url\s*=", "", "".join(target).strip()).strip("'\" ")
        return ""


@lru_cache(maxsize=1024)
def _kind_by_name(names: str) -> str | None:
    patterns = (("banner", _BANNER_NAME), ("overlay", _OVERLAY_NAME), ("panel", _PANEL_NAME), ("frame", _FRAME_NAME))
    return next((kind for kind, pattern in patterns if pattern.search(names)), None)


def _awaits_text(node: LexborNode) -> bool:
    if node.tag in ("script", "html", "a", "span") or _PORTAL.search(node.id or ""):
        return False
    return node.css_first("video, canvas, picture, figure") is None
