"""The next page of this article, thread or list; never the next post, a carousel's slide or another site."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import fold
from agentwebsearch.core.urls import absolute, without_credentials, without_fragment
from agentwebsearch.extracting.html.blocks import TextBlock
from agentwebsearch.extracting.html.page import ParsedPage

MAX_NEXT_URL = 1000

_Counting = Literal["page", "offset", "cursor", "number"]
"""`number` is a bare number at the end of a path, which may as well be a post's id."""

_PAGE_WORD = "pagina|página|pages?|paged|seite|strona|strana|stranica|sayfa|sida|side|sivu|oldal|halaman|trang|pag|pg"
_PAGE_KEY = re.compile(
    rf"(?:.*[-_.\[])?(?:current|cur)?(?:{_PAGE_WORD})[-_]?(?:no|nr|num|number|index|idx)?\]?|p|pn|pno|pagen_\d|_pgn"
)
_OFFSET_KEY = re.compile(r"(?:.*[-_\[]|limit)?(?:start|offset|skip)(?:[-_]?(?:index|at|row))?\]?|from|first|st|nao")
_CURSOR_KEY = re.compile(r".*(?:cursor|token|continu).*|after|before|next|marker|max_id|until|updated-max|pagefrom")
# These page a side list, or set a page's size.
_OTHER_KEY = re.compile(r"comment|review|related|widget|question|per[-_]?page|csrf|access|auth|session")
_IGNORED_KEY = re.compile(r"utm_.*|.*clid|sid|s|phpsessid|ref|srsltid")
_PAGE_IN_PATH = re.compile(
    rf"(?<!comment)(?:[-_/,.](?:{_PAGE_WORD})[-_/=:]?|/p[-/]?(?=\d{{1,3}}(?!\d))|[-_]p)(\d{{1,5}})(?=/|$)"
)
_NUMBER_IN_PATH = re.compile(r"[-_/,](\d{1,3})$")
_ENDING = re.compile(r"(?:\.(?:s?html?|php|aspx?|jsp))?(?<!/)/*+$")
_MAX_KEY = 60
_INDEX = re.compile(r"/(?:index|default)$")

_NEXT_WORDS = fold(
    "next|older|more|continue|weiter|nächste|vorwärts|vor|ältere|suivante?|siguiente|próxim[ao]|seguinte|avançar"
    "|successiv[ao]|prossima|avanti|volgende|nästa|neste|næste|seuraava|następn[ay]|dalej|další|ďalšia|következő"
    "|următoare|înainte|sonraki|ileri|следующая|далее|дальше|впер[её]д|наступна|далі|следваща|επόμενη|επόμενο"
    "|التالي|التالية|بعدی|הבא|अगला|berikutnya|selanjutnya|tiếp|sau|ถัดไป|다음|次へ|次|下一?[页頁]|后一?页"
)
_PAGE_WORDS = fold(
    "pages?|seiten?|páginas?|pagine|sida|side|sivu|strona|strana|stránka|oldal|sayfa|страниц[аы]|сторінка|σελίδα"
    "|الصفحة|صفحه|עמוד|पृष्ठ|halaman|trang|หน้า|페이지|の?ページ|[页頁]"
)
_FILLERS = f"{_PAGE_WORDS}|go|to|the|zur|load|show|view|results|posts|entries|items|products|beitrage|theo|へ|\\d++"
_NEXT_LABEL = re.compile(
    rf"\W*+(?:(?:{_FILLERS})\W*+){{0,3}}(?:{_NEXT_WORDS})(?:\W*+(?:{_FILLERS})){{0,2}}\W*|[>›»→⟩❯▶►▸＞]"
)
_SAYS_PAGE = re.compile(rf"(?<![a-z])(?:{_PAGE_WORDS})(?![a-z])")
_PAGE_OF_PAGES = re.compile(rf"(?<![a-z])(?:{_PAGE_WORDS}) ?\d+ ?(?:/|[^\W\d]{{1,4}}) ?\d")
_NEXT_NAME = re.compile(r"(?<![a-z])next|next(?![a-z])")
_PAGER_NAME = re.compile(r"pagin|pager|paging|page-?_?(?:nav|link|num|list|bar)|pages(?![a-z])|seiten")
_OTHER_NAME = re.compile(r"carousel|slider|slick|swiper|slideshow|lightbox|calendar|(?:next|prev)[-_]?(?:post|article)")
_CURRENT_NAME = re.compile(r"current|active|selected")
_PARAMETER = re.compile(r"[?&]([^=&?#]{1,60})=([^&#]{1,20})")
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_SESSION = re.compile(
    r"(?:phpsessid|jsessionid|session_?id|oscsid|zenid)=|s(?:id)?=(?:\w:)?[0-9a-f]{32}$", re.IGNORECASE
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_RANGE = re.compile(r"(?<!\d)(\d{1,5})-(\d{1,5})(?!\d)")
_LONG_PARAGRAPH = 150
_ARTICLE_CHARS = 2500
_TEASER_LINK = 25
_MAX_LINKS = 60
_MAX_DECLARED = 10
_MAX_LABEL = 80
_MAX_NUMBER_LABEL = 14
_MAX_PAGER_TEXT = 200
_MAX_SMALL_NUMBER = 30
_MAX_NAMES = 300
_NEAR = 4


def next_url_of(page: ParsedPage) -> str | None:
    """By `rel=next`, else by a link to this address with the following number, else by a numbered pager."""
    return _NextPageFinder(page).run() if page.address else _declared_without_address(page)


def _declared_without_address(page: ParsedPage) -> str | None:
    for node in page.tree.css("[rel~=next i]")[:_MAX_LINKS]:
        url = target_of(node.attributes.get("href"), page.base_url)
        if url and _PagedUrl.of(url).counting in ("page", "offset", "cursor"):
            return url
    return None


def target_of(href: str | None, base: str | None) -> str | None:
    """The address to give as `next_url`: absolute, and without credentials, a session or a fragment."""
    url = absolute(href, base) if href and len(href) <= MAX_NEXT_URL else None
    if not url or len(url) > MAX_NEXT_URL:
        return None
    # Forums put the session's id in their links when a visitor has no cookies.
    path, _, query = without_fragment(without_credentials(url)).partition("?")
    query = "&".join(pair for pair in query.split("&") if not _SESSION.match(pair))
    return _SESSION_IN_PATH.sub("", path) + (f"?{query}" if query else "")


@dataclass(frozen=True)
class _PagedUrl:
    """An address, with its place among pages taken out of its path and parameters."""

    host: str
    path: str
    parameters: frozenset[tuple[str, str]]
    counting: _Counting | None
    number: int | None
    whole_path: str

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        path = whole_path = _ENDING.sub("", unquote(parts.path).lower(), count=1)
        counting: _Counting | None = None
        number, others = None, []
        for key, value in parse_qsl(parts.query):
            if kind := _counting_of(key.lower(), value):
                if counting in (None, "cursor"):
                    counting, number = kind, None if kind == "cursor" else int(value)
            elif not _IGNORED_KEY.fullmatch(key.lower()) or (key == "s" and len(value) != 32):
                others.append((key, value))
        if counting is None and (found := _PAGE_IN_PATH.search(path) or _NUMBER_IN_PATH.search(path)):
            counting, number = "page" if found.re is _PAGE_IN_PATH else "number", int(found[1])
            path = path[: found.start()] + path[found.end() :]
        host = parts.netloc.removeprefix("www.")
        return cls(host, _INDEX.sub("", path), frozenset(others), counting, number, _INDEX.sub("", whole_path))

    def has_path_of(self, current: "_PagedUrl") -> bool:
        """Whether this is the current page's path, apart from a page number."""
        return self.path in (current.path, current.whole_path)

    def is_one_after(self, current: "_PagedUrl") -> bool:
        """Whether the page numbers are consecutive, or the offset is a later one."""
        if self.number is None:
            return False
        # In /thread/12 and /thread/12/2, the 12 is no page number.
        is_first = current.counting is None or (current.counting == "number" and self.path == current.whole_path)
        is_first = is_first or (
            current.counting == "number" and self.counting != "number" and self.path != current.path
        )
        if self.counting == "offset":
            return self.number > (1 if is_first else current.number or 0)
        return self.number == (1 if is_first or current.number is None else current.number) + 1


def _counting_of(key: str, value: str) -> _Counting | None:
    """How a parameter, its key in lower case, counts pages; None if it is about something else."""
    counting = _counting_by_key(key) if len(key) <= _MAX_KEY else None
    if counting in (None, "cursor"):
        return counting
    if value.isascii() and value.isdecimal() and len(value) < 8:
        # WordPress and forums number their posts with `p`.
        return None if key == "p" and int(value) >= 100 else counting
    return "cursor" if key in ("offset", "page") else None


@lru_cache(maxsize=512)
def _counting_by_key(key: str) -> _Counting | None:
    if _OTHER_KEY.search(key):
        return None
    if _PAGE_KEY.fullmatch(key):
        return "page"
    if _OFFSET_KEY.fullmatch(key):
        return "offset"
    return "cursor" if _CURSOR_KEY.fullmatch(key) else None


@dataclass
class _Link:
    node: LexborNode
    url: str
    address: _PagedUrl

    @cached_property
    def labels(self) -> list[str]:
        """What it says: as text, to screen readers, under the pointer, or as a picture."""
        attributes = self.node.attributes
        picture = self.node.css_first("img[alt]")
        texts = (self.node.text(), attributes.get("aria-label"), attributes.get("title"))
        said = (*texts, picture.attributes.get("alt") if picture else None)
        return [fold(label[:_MAX_LABEL]) for text in said if text and (label := " ".join(text.split()))]

    @cached_property
    def names(self) -> list[str]:
        """What the page's author called it and the elements around it, the nearest first."""
        return [_names(node) for node in islice(_outwards(self.node), _NEAR + 1)]

    @property
    def has_next_label(self) -> bool:
        return any(map(_NEXT_LABEL.fullmatch, self.labels))

    @property
    def says_next(self) -> bool:
        return self.has_next_label or any(map(_NEXT_NAME.search, self.names[:2]))

    @property
    def says_next_page(self) -> bool:
        return any(_NEXT_LABEL.fullmatch(label) and _SAYS_PAGE.search(label) for label in self.labels)

    @property
    def is_in_pager(self) -> bool:
        return any(map(_PAGER_NAME.search, self.names))

    @property
    def is_for_something_else(self) -> bool:
        return any(map(_OTHER_NAME.search, self.names))

    def has_number(self, number: int | None) -> bool:
        return any(_SAYS_PAGE.sub("", label).strip(" []()第") == str(number) for label in self.labels)


class _NextPageFinder:
    def __init__(self, page: ParsedPage) -> None:
        self._page = page
        self._url = target_of(page.address, None) or ""
        self._current = _PagedUrl.of(self._url)

    def run(self) -> str | None:
        link = self._best_link()
        return None if link is None or self._pages_a_side_list(link) else link.url

    def _best_link(self) -> _Link | None:
        declared, numbered = self._candidates()
        for link in declared:
            if self._follows(link, is_declared=True):
                return link
        following = [link for link in numbered if self._follows(link, is_declared=False)]
        if following:
            # Of several offsets the smallest is next; a link that keeps the filters is better than one that does not.
            parameters = self._current.parameters
            return min(following, key=lambda link: (link.address.parameters != parameters, link.address.number or 0))
        return self._by_numbered_pager()

    def _candidates(self) -> tuple[list[_Link], list[_Link]]:
        """The links with `rel=next`, and those whose address holds a number that could be the next one."""
        following = "1" if self._current.number == 0 else str((self._current.number or 1) + 1)
        # Every link of the page passes through here, so the cheap tests come first.
        numbers = "|".join(f"{number}(?<![0-9]{number})" for number in sorted({"2", following}))
        in_path = re.compile(rf"(?:{numbers})(?:[/?#]|\.[a-z]{{3,5}}\b|$)")
        declared = self._page.tree.css("a[rel~=next i][href], link[rel~=next i]")
        numbered = []
        for node in self._page.tree.css("a[href]:not([rel~=next i])"):
            href = node.attrs.get("href") or ""
            if in_path.search(href) or ("=" in href and _has_counting_parameter(href)):
                numbered.append(node)
        # Pagers mostly stand after what they page.
        return self._links(declared[:_MAX_DECLARED]), self._links(numbered[-_MAX_LINKS:])

    def _links(self, nodes: list[LexborNode]) -> list[_Link]:
        links = []
        for node in nodes:
            url = target_of(node.attrs.get("href"), self._page.base_url or self._page.address)
            if url and url != self._url and (address := _PagedUrl.of(url)).host == self._current.host:
                links.append(_Link(node, url, address))
        return links

    def _follows(self, link: _Link, *, is_declared: bool) -> bool:
        address, current = link.address, self._current
        same_path = address.has_path_of(current)
        if address.counting == "page" and address.is_one_after(current):
            if is_declared or (same_path and address.parameters == current.parameters):
                return is_declared or not link.is_for_something_else
            # A forum's first page may have another form of address than its later ones.
            is_related = same_path and (current.parameters <= address.parameters or link.is_in_pager)
            return (is_related or link.is_in_pager) and link.says_next and not link.is_for_something_else
        if address.counting == "number" and same_path and address.is_one_after(current):
            return self._follows_by_bare_number(link, is_declared)
        if same_path and address.counting in ("page", "offset", "cursor"):
            if address.counting == "offset" and not address.is_one_after(current):
                return False
            if is_declared:
                return address.counting != "page" or (address.number or 0) > (current.number or 0)
            # Some sites count from 0, so that page=1 is the second.
            is_second = address.counting == "offset" or (address.number == 1 and current.number is None)
            if not (is_second or address.counting == "cursor") or not current.parameters <= address.parameters:
                return False
            is_numbered = is_second and any(label.isdecimal() and label != "1" for label in link.labels)
            return (link.says_next or is_numbered) and not link.is_for_something_else
        return is_declared and self._follows_without_number(link)

    def _follows_by_bare_number(self, link: _Link, is_declared: bool) -> bool:
        """/story/2 follows /story, but /posts/124 is the post after /posts/123."""
        if link.is_for_something_else:
            return False
        if link.has_number(link.address.number) or link.says_next_page:
            return True
        is_appended = link.address.path == self._current.whole_path
        is_plain = all(map(_NEXT_LABEL.fullmatch, link.labels))
        is_small = (link.address.number or 0) <= _MAX_SMALL_NUMBER and link.address.path.count("/") > 0
        if is_appended:
            return is_declared or link.says_next
        return is_small and is_plain and (is_declared or (link.says_next and link.is_in_pager))

    def _follows_without_number(self, link: _Link) -> bool:
        """Blogs and manuals mark their next post or chapter with `rel=next` too, so there must be a sign of paging."""
        if link.is_for_something_else:
            return False
        path, current = link.address.whole_path, self._current
        before, after = _RANGE.search(current.whole_path), _RANGE.search(path)
        if before and after and int(after[1]) == int(before[2]) + 1:  # Items 1-10, then 11-20.
            return _RANGE.sub("", path) == _RANGE.sub("", current.whole_path)
        if path == current.whole_path:
            return current.parameters < link.address.parameters or link.says_next_page
        around = [*islice(_outwards(link.node), 3)][-1] if link.node.tag == "a" else None
        text = fold(around.text()[-_MAX_PAGER_TEXT:]) if around is not None else ""
        return bool(_PAGE_OF_PAGES.search(text)) or (link.says_next_page and path.startswith(current.whole_path))

    def _by_numbered_pager(self) -> _Link | None:
        """The link after the number that is marked as current, or is no link."""
        steps = (pair for pair in pairwise(self._numbers()) if pair[1].value == pair[0].value + 1 and pair[1].node)
        for before, after in islice(steps, 20 * _MAX_LINKS):
            if after.at - before.at <= 2 and after.node is not None and self._is_current(before.node):
                for link in self._links([after.node]):
                    text = " ".join(
                        block.text[:_MAX_LABEL] for block in self._page.blocks[max(0, before.at - 1) : after.at + 1]
                    )
                    is_paging = link.is_in_pager or bool(_SAYS_PAGE.search(fold(text)))
                    is_paging = is_paging or (link.address.counting in ("page", "offset"))
                    if is_paging and not link.is_for_something_else:
                        return link
        return None

    def _pages_a_side_list(self, link: _Link) -> bool:
        """Whether the pager belongs to a list of other articles, or to comments, beside the page's own text."""
        if re.search(r"comment[-_]?page|cpage|reviews?[-_]?page", link.url):
            return True
        if link.node.tag == "link" or link.address.counting == "number":
            return False
        blocks = self._page.blocks
        boxes = {box.node.mem_id: box for box in self._page.layout.boxes}
        for box in filter(None, (boxes.get(node.mem_id) for node in _outwards(link.node))):
            inside = blocks[box.first : box.end]
            if sum(len(block.text) >= _TEASER_LINK for block in inside) >= 3:
                break
        else:
            return False
        if any(block.tag == "h1" for block in inside):
            return False
        if box.tag == "aside" or re.search("sidebar|related|widget-area", box.names.lower()):
            return box.end - box.first < len(blocks) / 3
        kinds = self._page.declared_types
        is_article = "Article" in kinds or "BlogPosting" in kinds or self._page.meta.get("og:type") == "article"
        if not is_article or re.search("Discussion|QAPage|CollectionPage", kinds):
            return False
        return _prose_chars(blocks[: box.first]) > max(_ARTICLE_CHARS, _prose_chars(inside) / 2)

    def _is_current(self, node: LexborNode | None) -> bool:
        if node is None or node.attrs.get("aria-current") not in (None, "false"):
            return True
        if any(_CURRENT_NAME.search(_names(around)) for around in islice(_outwards(node), 2)):
            return True
        href = node.attrs.get("href") or ""
        return not href.startswith("#") and target_of(href, self._url) == self._url

    def _numbers(self) -> Iterator["_Number"]:
        for at, block in enumerate(self._page.blocks):
            text = block.text
            if len(text) < _MAX_NUMBER_LABEL and text[-1] in "0123456789])":
                yield from _numbers_in(block, at)
            elif block.link_chars and len(block.parts) > 1 and len(text) <= _MAX_PAGER_TEXT:
                yield from _numbers_in(block, at) if any(map(str.isdecimal, map(str.strip, block.parts))) else ()


@dataclass(frozen=True)
class _Number:
    value: int
    at: int
    """The index of its block."""
    node: LexborNode | None
    """The link that it labels."""


def _numbers_in(block: TextBlock, at: int) -> Iterator[_Number]:
    links = {part: span.node for span in block.spans if span.kind == "link" for part in range(span.start, span.end)}
    for index, part in enumerate(block.parts):
        if len(part) <= _MAX_LABEL and len(numbers := _NUMBER.findall(part)) == 1:
            label = _SAYS_PAGE.sub("", fold(part)).strip(" \t\r\n[]()|,:")
            if label == numbers[0]:
                yield _Number(int(label), at, links.get(index))


def _has_counting_parameter(href: str) -> bool:
    return any(_counting_of(key.lower(), value) for key, value in _PARAMETER.findall(href[:MAX_NEXT_URL]))


def _prose_chars(blocks: list[TextBlock]) -> int:
    return sum(size for block in blocks if (size := len(block.text) - block.link_chars) >= _LONG_PARAGRAPH)


def _outwards(node: LexborNode) -> Iterator[LexborNode]:
    around: LexborNode | None = node
    while around is not None and around.tag not in ("body", "head", "html"):
        yield around
        around = around.parent


def _names(node: LexborNode) -> str:
    attributes = node.attributes
    names = [node.tag or "", *(attributes.get(name) or "" for name in ("class", "id", "aria-label"))]
    return " ".join(names).lower()[:_MAX_NAMES]
