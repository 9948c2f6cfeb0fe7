"""The links that a visitor of an HTML page can follow, each with where it stands and the words around it."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import absolute, without_credentials, without_fragment
from agentwebsearch.extracting.document import MAX_LINK_CHARS, MAX_LINKS, Link, LinkPlace
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, Span, TextBlock
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.visibility import NEVER_SHOWN
from agentwebsearch.extracting.walls.paywall_markup import PaywallMarkup

_MAX_LABEL = 200
_MAX_MENU_LABEL = 80
_CONTEXT_CHARS = 120
_CONTEXT_PARTS = 12
_MAX_DEPTH = 200
_MAX_INNER_NODES = 50
_LINKS_PER_CHECK = 256
_PLACES: tuple[tuple[LinkPlace, frozenset[str], re.Pattern[str]], ...] = (
    ("footer", frozenset({"footer"}), re.compile(r"footer|contentinfo")),
    ("sidebar", frozenset({"aside"}), re.compile(r"side-?bar|complementary")),
    (
        "menu",
        frozenset({"nav", "menu", "header"}),
        re.compile(r"(?<![a-z])nav(?:bar|igation|header)?(?![a-z])|menu|breadcrumb|masthead|^(?:site-|page-)?header$"),
    ),
)
_MENU_CONTROL = "[aria-expanded], [aria-haspopup], [aria-controls], [data-toggle], [data-bs-toggle], button, summary"
_SUBMENU_NAME = re.compile(r"sub-?(?:menu|nav)|drop-?down|mega-?menu|flyout")


@dataclass(frozen=True)
class _Shown:
    """A link's words, or its picture, in a block."""

    label: str
    block: TextBlock
    span: Span
    at: int
    """The block's index; of a picture, that of the block after it."""


def html_links(page: ParsedPage, chosen: Sequence[int] | None, deadline: Deadline | None) -> tuple[Link, ...]:
    """In page order, with repeats, and `MAX_LINKS` at most. `chosen` marks the main content's blocks, if known."""
    return _Finder(page, chosen).links(deadline)


class _Finder:
    def __init__(self, page: ParsedPage, chosen: Sequence[int] | None) -> None:
        self._page = page
        self._chosen = chosen
        self._paywall = PaywallMarkup(page)
        self._places: dict[int, LinkPlace | None] = {}
        self._shown: dict[int, _Shown] = {}
        pictures = ((at, block) for at, blocks in page.layout.pictures.items() for block in blocks)
        for at, block in itertools.chain(enumerate(page.blocks), pictures):
            for span in block.spans:
                if span.kind == "link":
                    self._note(_Shown("".join(block.parts[span.start : span.end]).strip(), block, span, at))

    def _note(self, shown: _Shown) -> None:
        """A link round a whole card is named by the card's heading, else by its first words."""
        known = self._shown.get(shown.span.node.mem_id)
        if known is None or (
            shown.label and (not known.label or (shown.block.tag in HEADINGS and known.block.tag not in HEADINGS))
        ):
            self._shown[shown.span.node.mem_id] = shown

    def links(self, deadline: Deadline | None) -> tuple[Link, ...]:
        nodes = {node.mem_id: node for node in self._page.tree.css("a[href], area[href], frame[src], iframe[src]")}
        nodes |= {key: shown.span.node for key, shown in self._shown.items() if key not in nodes}
        links: list[Link] = []
        for number, node in enumerate(nodes.values()):
            if deadline and number % _LINKS_PER_CHECK == 0:
                deadline.check("reading the page's links")
            if link := self._link(node):
                links.append(link)
                if len(links) == MAX_LINKS:
                    break
        return tuple(links)

    def _link(self, node: LexborNode) -> Link | None:
        attributes = node.attributes
        target = (attributes.get("href") or attributes.get("src") or "").strip()
        url = absolute(target, self._page.base_url) if 0 < len(target) <= MAX_LINK_CHARS else None
        if url is None or len(url) > MAX_LINK_CHARS or self._leads_within_page(url):
            return None
        place, shown, context = self._place(node), self._shown.get(node.mem_id), ""
        if shown:
            if self._paywall.obscures(shown.block.box):
                return None
            label, context = shown.label, self._context(shown)
            if self._chosen is not None and shown.at < len(self._chosen):
                place = "main" if self._chosen[shown.at] else place or "other"
        elif not self._page.is_hidden(node):
            label = self._own_words(node)
            # An empty link that no class could give a picture is a trap for robots.
            if node.tag == "a" and not (label or "class" in attributes or next(node.iter(), None)):
                return None
        elif place and self._is_in_closed_menu(node):
            label = one_line(self._own_words(node), _MAX_MENU_LABEL)
        else:
            return None
        return Link(
            url=without_credentials(url) if "@" in url else url,
            label=one_line(label[: 2 * _MAX_LABEL] or self._description(node), _MAX_LABEL),
            place=place or "main",
            context=context,
            relation="frame" if "frame" in (node.tag or "") else (attributes.get("rel") or "")[:60].lower(),
        )

    def _leads_within_page(self, url: str) -> bool:
        address, _, fragment = url.partition("#")
        is_anchor = "#" in url and not fragment.startswith(("/", "!"))
        return is_anchor and address == without_fragment(self._page.url or "")

    def _own_words(self, link: LexborNode) -> str:
        """The text in a link that was not laid out as one, such as in code, without what is hidden inside it."""
        words: list[str] = []
        waiting = list(itertools.islice(link.iter(include_text=True), _MAX_INNER_NODES)) if link.tag == "a" else []
        for _ in range(_MAX_INNER_NODES):
            if not waiting:
                break
            node = waiting.pop(0)
            if node.is_text_node:
                words.append((node.text_content or "")[:_MAX_LABEL])
            elif node.is_element_node and node.tag not in NEVER_SHOWN and not self._hides(node):
                waiting[:0] = itertools.islice(node.iter(include_text=True), _MAX_INNER_NODES)
        return "".join(words).strip()

    def _description(self, link: LexborNode) -> str:
        """What a link without words says of its picture or icon."""
        inner = itertools.islice(link.traverse(), _MAX_INNER_NODES)
        for node in (node for node in inner if node.mem_id == link.mem_id or not self._page.is_hidden(node)):
            for name in ("aria-label", "alt", "title"):
                if description := (node.attributes.get(name) or "").strip():
                    return description[: 2 * _MAX_LABEL]
        return ""

    def _hides(self, node: LexborNode) -> bool:
        return self._page.visibility.hides(node, node.attributes)

    def _is_in_closed_menu(self, link: LexborNode) -> bool:
        """Whether all that hides the link is a menu that opens with a click or under the pointer."""
        hiding = [node for node in _lineage(link) if node.tag in (*NEVER_SHOWN, "noscript") or self._hides(node)]
        return bool(hiding) and all(node.mem_id != link.mem_id and _opens_as_menu(node) for node in hiding)

    def _place(self, link: LexborNode) -> LinkPlace | None:
        """That of the outermost landmark around it: a menu in the footer is the footer's."""
        unknown = list(itertools.takewhile(lambda node: node.mem_id not in self._places, _lineage(link.parent)))
        outer = unknown[-1].parent if unknown else link.parent
        place = self._places.get(outer.mem_id) if outer else None
        for node in reversed(unknown):
            # A wrapper round the whole page may be named for the sidebar that it also holds.
            is_content = node.tag in ("main", "article") or node.attributes.get("role") == "main"
            place = self._places[node.mem_id] = None if is_content else place or _landmark(node)
        return place

    def _context(self, shown: _Shown) -> str:
        """The words beside the link, the index entry that it stands under, and the description that follows it."""
        block, span, blocks = shown.block, shown.span, self._page.blocks
        before = "".join(block.parts[max(0, span.start - _CONTEXT_PARTS) : span.start])[-_CONTEXT_CHARS:]
        after = "".join(block.parts[span.end : span.end + _CONTEXT_PARTS])[:_CONTEXT_CHARS]
        if block.link_chars == len(block.text):
            before = after = ""
        elif block.link_chars > len(block.text) // 2 and span.start and len(block.text) > _CONTEXT_CHARS:
            before, after = block.parts[0][:_CONTEXT_CHARS], ""  # An index entry, and then its many places.
        entry = self._outer_entry(block.box)
        following = blocks[shown.at + 1] if block.text and shown.at + 1 < len(blocks) else None
        description = following.text[: 2 * _CONTEXT_CHARS] if following and _describes(following, block) else ""
        return one_line(f"{entry} {before} {after} {description}")

    def _outer_entry(self, box: Box) -> str:
        """Of an item in a nested list, the words of the item that holds the list."""
        listing = box.parent if box.tag in ("li", "dt") else None
        holder = listing.parent if listing else None
        if listing is None or holder is None or holder.tag not in ("li", "dd") or not listing.first:
            return ""
        at = holder.first if holder.first < listing.first else holder.first - 1
        text = self._page.blocks[at].text
        return text if len(text) <= _CONTEXT_CHARS else ""


def _describes(following: TextBlock, block: TextBlock) -> bool:
    if 2 * following.link_chars > len(following.text):
        return False
    is_title = block.tag in ("dt", "td", "th", "div", *HEADINGS) and 2 * block.link_chars > len(block.text)
    return is_title and following.tag not in ("dt", *HEADINGS)


def _lineage(node: LexborNode | None) -> list[LexborNode]:
    """The node and those around it, inside the body."""
    nodes: list[LexborNode] = []
    while node is not None and node.is_element_node and node.tag not in ("body", "html") and len(nodes) < _MAX_DEPTH:
        nodes.append(node)
        node = node.parent
    return nodes


def _names(node: LexborNode) -> list[str]:
    attributes = node.attributes
    return " ".join((attributes.get(name) or "")[:200] for name in ("class", "id", "role")).lower().split()


def _landmark(node: LexborNode) -> LinkPlace | None:
    names = [name for name in _names(node) if not re.search(r"(?:has|with|no|for)-", name)]
    for place, tags, pattern in _PLACES:
        if node.tag in tags or any(map(pattern.search, names)):
            return place
    return None


def _opens_as_menu(node: LexborNode) -> bool:
    if node.tag not in ("ul", "ol", "div", "nav", "menu"):
        return False
    control = node.prev
    for _ in range(3):
        if control is not None and not control.is_element_node:
            control = control.prev
    if control is None or not control.is_element_node:
        return False
    is_nested_list = node.tag in ("ul", "ol") and node.parent is not None and node.parent.tag == "li"
    return is_nested_list or any(map(_SUBMENU_NAME.search, _names(node))) or control.css_matches(_MENU_CONTROL)
