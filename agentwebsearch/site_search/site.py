"""All that has been learnt of one site. It serves every query, and one search at a time uses it."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.url_identity import page_address
from agentwebsearch.core.urls import origin_of, without_credentials
from agentwebsearch.extracting.document import MAX_LINK_CHARS, Content, Document, Link, Verdict
from agentwebsearch.site_search import link_kinds
from agentwebsearch.site_search.mentions import Mention, Texts, WordIndex
from agentwebsearch.site_search.published.base import SEARCH_INDEX, Listing, PublishedFile
from agentwebsearch.site_search.scope import Scope

MAX_KNOWN_PAGES = 50_000

_CHARS_PER_ITEM = 150  # What a mention, a block or a word of an index costs besides its text.
_PER_CHECK = 512
# A route has no fragment of its own, so docsify names the section thus. A number or a hash would name a record.
_SECTION_OF_ROUTE = re.compile(r"\?id=(?![\da-f-]+$)[^&#]+$")


@dataclass(frozen=True)
class PageText:
    """A page that was read."""

    content: Content
    blocks: Texts
    title: Texts
    link_share: float
    """How much of the main content is links."""


@dataclass(eq=False)
class SitePage:
    url: str
    path: str
    """As `Scope.path_of` gives it."""
    depth: int
    """How many links away from the start it was first seen."""
    hub_value: float = 0.0
    initial: str = ""
    """Of one page of an alphabetical index, its letter."""
    mention_count: int = 0
    links_in_text: Sequence["SitePage"] = ()
    new_pages: int = 0
    """How many pages became known by its links."""
    verdict: Verdict | None = None
    """None until it has been asked for."""
    text: PageText | None = None
    is_in_search_index: bool = False

    @property
    def is_contents(self) -> bool:
        return self.hub_value == link_kinds.CONTENTS or bool(self.initial)


@dataclass(frozen=True)
class MentionTable:
    """The mentions from one page or file, ready to be searched."""

    pages: Sequence[SitePage]
    names: Texts
    texts: Texts
    is_contents: bool
    """Whether they come from an index or a contents page."""


class Site:
    def __init__(self, scope: Scope, start_url: str) -> None:
        self.scope = scope
        self.start_url = start_url
        self.language: str | None = None
        self.needs_browser = False
        self.is_moved = False
        """Whether a redirect, and not the caller, chose the scope."""
        self.start_verdict = Verdict()
        self.pages: dict[str, SitePage] = {}
        self.tables: list[MentionTable] = []
        self.word_indexes: list[tuple[WordIndex, list[SitePage | None]]] = []
        self.files_used: list[str] = []
        self.files_to_try: list[list[PublishedFile]] = []
        """Each inner list has the places where one kind of file may be."""
        self.rankings: dict[object, list[SitePage]] = {}
        """For each query, the results that earlier batches were cut from."""
        self.chars = 0
        """Roughly the memory that it takes."""
        self._origin = scope.origin
        self._by_address: dict[str, SitePage | None] = {}
        self._seen: set[int] = set()

    @property
    def is_indexed(self) -> bool:
        """Whether the site's own search index is known, which has its pages with their words."""
        return SEARCH_INDEX in self.files_used

    def page_at(self, url: str, found_on: SitePage | None = None) -> SitePage | None:
        """The page, which is known from now on. None if it is outside the scope, or no page."""
        address = _address(url)
        if address not in self._by_address:
            self._by_address[address] = self._new_page(address, found_on)
            self.chars += len(address) + _CHARS_PER_ITEM
        return self._by_address[address]

    def _new_page(self, url: str, found_on: SitePage | None) -> SitePage | None:
        path = self.scope.path_of(url) if len(url) <= MAX_LINK_CHARS else None
        if path is None or not link_kinds.is_readable(path):
            return None
        if path not in self.pages and len(self.pages) < MAX_KNOWN_PAGES:
            # Another spelling of the host would cost a redirect and a second robots.txt.
            url = self._origin + without_credentials(page_address(url)).removeprefix(origin_of(url))
            self.pages[path] = SitePage(url, path, found_on.depth + 1 if found_on else 1)
        return self.pages.get(path)

    def add_listing(self, listing: Listing, kind: str, deadline: Deadline) -> bool:
        """Whether it names any page in the scope."""
        is_useful = self._add_mentions(listing.mentions, None, deadline)
        if kind == SEARCH_INDEX:
            for mention in listing.mentions:
                if page := self._by_address.get(_address(mention.url)):
                    page.is_in_search_index = True
        if is_useful and listing.words.numbers:
            self.word_indexes.append((listing.words, [self.page_at(url) for url in listing.words.urls]))
            self.chars += sum(_CHARS_PER_ITEM + 8 * len(numbers) for numbers in listing.words.numbers.values())
        return is_useful

    def add_document(self, asked: SitePage | None, document: Document, deadline: Deadline) -> None:
        """Keep what came of asking for a page; of one outside the scope, only its links."""
        content, links = document.content, document.content.links or ()
        page = self.page_at(document.final_url, asked) if document.final_url else None
        for known in filter(None, (asked, page)):
            known.verdict = known.verdict if known.text else document.verdict
        if page and document.final_url and content.blocks and not page.text:
            page.url = page_address(document.final_url)
            page.text = _page_text(content, links)
            self.chars += 3 * len(content.text) + _CHARS_PER_ITEM * len(content.blocks)
        followed = [link for link in links if "nofollow" not in link.relation]
        known_before = len(self.pages)
        self._add_mentions((Mention(link.url, link.label, link.context) for link in followed), page, deadline)
        if page:
            page.new_pages = len(self.pages) - known_before
            in_text = (self.page_at(link.url) for link in followed if link.place == "main")
            page.links_in_text = list(dict.fromkeys(filter(None, in_text)))
        for link in followed:
            if (target := self.page_at(link.url)) and not target.verdict and _address(link.url) == link.url:
                target.hub_value = max(target.hub_value, link_kinds.hub_value(link, target.path))
                if page and page.hub_value == link_kinds.CONTENTS and len(link.label) == 1:
                    target.initial = link.label.lower()

    def _add_mentions(self, mentions: Iterable[Mention], found_on: SitePage | None, deadline: Deadline) -> bool:
        """Menus repeat on every page, and count once. A page's address is a mention of it too."""
        kept: list[tuple[SitePage, str, str]] = []
        names_any = False
        for number, mention in enumerate(mentions):
            if number % _PER_CHECK == _PER_CHECK - 1 and deadline.expired:
                break
            page = self.page_at(mention.url, found_on)
            if page is None or page is found_on:
                continue
            names_any = True
            fragment = mention.url.partition("#")[2]
            for name, text in ((_words_of(page.path), ""), (mention.name or fragment, mention.text)):
                if (name or text) and (key := hash((page.path, name, text))) not in self._seen:
                    self._seen.add(key)
                    kept.append((page, name, text))
                    page.mention_count += 1
        if kept:
            pages, names, texts = zip(*kept, strict=True)
            is_contents = found_on is not None and found_on.is_contents
            self.tables.append(table := MentionTable(pages, Texts(names), Texts(texts), is_contents))
            self.chars += table.names.chars + table.texts.chars + _CHARS_PER_ITEM * len(kept)
        return names_any


def _address(url: str) -> str:
    """Without the fragment, unless that is an application's route."""
    address, _, fragment = url.partition("#")
    return _SECTION_OF_ROUTE.sub("", url) if fragment.startswith(("/", "!")) else address


def _words_of(path: str) -> str:
    return path.replace("/", " ").strip()


def _page_text(content: Content, links: Sequence[Link]) -> PageText:
    in_links = sum(len(link.label) for link in links if link.place == "main")
    return PageText(
        dataclasses.replace(content, markup=None, links=None),
        Texts(block.text for block in content.blocks),
        Texts([content.title or ""]),
        min(1.0, in_links / max(1, len(content.text))),
    )
