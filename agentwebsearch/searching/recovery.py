"""Recovering results from a page's repeated structure, when an engine's selectors find nothing.

Results are the rows that repeat one shape: a titled link to another site, with a passage beside it. No class is known
by name here; classes serve only to tell whether two rows are of one kind.
"""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from agentwebsearch.core.dates import split_date
from agentwebsearch.core.stop_words import STOP_WORDS
from agentwebsearch.core.text import terms
from agentwebsearch.core.url_identity import is_advert, is_opaque, unwrap
from agentwebsearch.core.urls import absolute, host_of, site_of
from agentwebsearch.searching.engine import Hit
from agentwebsearch.searching.markup import attribute, text_of

MIN_RESULTS = 3
MAX_SHAPES = 8
MAX_LINKS = 1500
MAX_DEPTH = 60
MAX_NODES_IN_ROW = 300
MIN_SNIPPET_BYTES = 30

_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_HEADING = ", ".join(_HEADINGS)
_BLOCK = f"div, p, td, li, table, section, {_HEADING}"
_AROUND_THE_RESULTS = {"nav", "footer", "aside", "dialog", "noscript", "label"}
_ROLES_AROUND_THE_RESULTS = {"navigation", "banner", "contentinfo", "complementary", "dialog", "menu"}
_ADDRESS = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)+(?:/\S*|\s*[›»>].*)?|.* › .*")
_SEARCH = re.compile(r"[?&](?:q|p|wd|word|query)=")
_AD_LABEL = re.compile(
    r"\W*(?:ads?|advert\w*|sponsored(?: \w+)?|promoted|anzeigen?|gesponsert|annonces?|sponsorisé|anuncios?|anúncios?"
    r"|annunci\w?|patrocinado|publicidad|advertentie|реклама|quảng cáo|iklan|广告|廣告|推广|広告|スポンサー|광고)\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _TitleLink:
    url: str
    title: str
    ancestors: tuple[LexborNode, ...]
    """From the root down to the link itself."""
    kind: str
    """Its heading's tag, or else its first class."""


@dataclass(frozen=True)
class _ResultList:
    hits: list[Hit]
    described: int
    highlighted: int
    """How many of its rows have bold words, as engines mark the query's."""
    is_headed: bool
    rows: list[LexborNode]

    @property
    def score(self) -> int:
        return (self.described + self.highlighted) * (2 if self.is_headed else 1)

    @property
    def urls(self) -> set[str]:
        return {hit.url for hit in self.hits}


def recover(page: LexborNode, origin: str, query: str) -> list[Hit]:
    """The results in order, or none when it is unsure that they are results."""
    lists = [
        found for found in _candidates(page, origin) if not (_is_all_internal(found, origin) or _is_buttons(found))
    ]
    candidates = [
        candidate
        for candidate in lists
        if candidate.described >= max(MIN_RESULTS, len(candidate.hits) / 2)
        and not any(_is_card(candidate, among=other) for other in lists)
    ]
    if not candidates:
        return []
    best = max(candidates, key=lambda candidate: candidate.score)
    is_ambiguous = any(other.score > best.score * 0.8 and not other.urls & best.urls for other in candidates)
    # A portal, too, has rows of links, but it neither marks nor mentions what was asked.
    shown = " ".join([text_of(page, "title"), *(f"{hit.title} {hit.snippet} {hit.url}" for hit in best.hits)])
    is_answer = best.highlighted > len(best.hits) / 2 or not set(terms(shown)).isdisjoint(
        set(terms(query)) - STOP_WORDS
    )
    return best.hits if is_answer and not is_ambiguous else []


def may_hold_results(node: LexborNode, origin: str) -> bool:
    """Whether there is even one titled link to another site with a passage beside it."""
    return any(candidate.described for candidate in _candidates(node, origin))


def _candidates(page: LexborNode, origin: str) -> Iterator[_ResultList]:
    links = list(itertools.islice(_outward_links(page, origin), MAX_LINKS))
    by_shape: dict[tuple[str | None, ...], list[_TitleLink]] = defaultdict(list)
    for link in links:
        by_shape[link.kind, *(node.tag for node in link.ancestors)].append(link)
    for group in sorted(by_shape.values(), key=len, reverse=True)[:MAX_SHAPES]:
        hits: dict[str, Hit] = {}
        rows: list[LexborNode] = []
        highlighted = 0
        for row, link in _rows(group, links):
            parts = [row, *_continuation(row)]
            published, snippet = split_date(_passage(parts, link.title))
            url = _real_url(link, row, origin)
            is_stray = not snippet and len(link.ancestors) != len(group[0].ancestors)
            if url not in hits and not is_stray and not _is_labelled_advert(parts, link):
                hits[url] = Hit(url=url, title=link.title, snippet=snippet, published=published)
                rows.append(row)
                highlighted += any(part.css_first("b, strong, em") for part in parts)
        described = sum(len(hit.snippet.encode()) >= MIN_SNIPPET_BYTES for hit in hits.values())
        yield _ResultList(list(hits.values()), described, highlighted, group[0].kind in _HEADINGS, rows)


def _outward_links(page: LexborNode, origin: str) -> Iterator[_TitleLink]:
    for anchor in page.css("a[href]"):
        link = absolute(attribute(anchor, "href"), origin)
        if link is None or is_advert(link):
            continue
        url = unwrap(link)
        if _is_engines_own(url, origin):
            continue
        ancestors = _ancestors(anchor)
        title = _title(anchor, url)
        if title and ancestors and not any(map(_is_around_the_results, ancestors)):
            headings = [node for node in ancestors[-4:] if node.tag in _HEADINGS] or anchor.css(_HEADING)
            kind = str(headings[0].tag) if headings else f".{attribute(anchor, 'class').partition(' ')[0]}"
            # Elsewhere, an address as a link's text is the line that shows where a result leads.
            if headings or not _ADDRESS.fullmatch(title) or _is_host_name(title):
                yield _TitleLink(url, title, ancestors, kind)


def _is_engines_own(url: str, origin: str) -> bool:
    """Its own pages and its other searches. The rest of its company's sites may well be results."""
    if is_opaque(url):
        return False
    return host_of(url) == host_of(origin) or bool(_SEARCH.search(url) and site_of(url) == site_of(origin))


def _ancestors(node: LexborNode) -> tuple[LexborNode, ...]:
    nodes = [node]
    while (parent := nodes[-1].parent) and parent.tag != "html":
        nodes.append(parent)
        if len(nodes) > MAX_DEPTH:
            return ()
    return tuple(reversed(nodes))


def _is_around_the_results(node: LexborNode) -> bool:
    attributes = node.attributes
    return (
        node.tag in _AROUND_THE_RESULTS or attributes.get("role") in _ROLES_AROUND_THE_RESULTS or "hidden" in attributes
    )


def _is_host_name(title: str) -> bool:
    """As a page may be titled: "Amazon.com", "Node.js"."""
    return title[0].isupper() and "/" not in title and "›" not in title


def _title(anchor: LexborNode, url: str) -> str:
    """The link's words, without the site's name and breadcrumb that some engines put inside it."""
    if heading := text_of(anchor, _HEADING):
        return heading
    title = text_of(anchor)
    host = host_of(url).removeprefix("www.")
    for child in anchor.iter():
        part = text_of(child)
        if child.tag in ("div", "span", "cite", "p") and part != title and (host in part or "›" in part):
            return title.replace(part, "", 1).strip()
    return title


def _rows(group: list[_TitleLink], links: list[_TitleLink]) -> list[tuple[LexborNode, _TitleLink]]:
    """Each row with its title link: those of the group, and their siblings whose link lies deeper or shallower."""
    depths = range(len(group[0].ancestors))
    spread = [len({link.ancestors[depth].mem_id for link in group}) for depth in depths]
    # The rows are at the depth where the links' paths branch most: a row may have several, and a page several lists.
    depth = max(depths, key=lambda at: spread[at] - (spread[at - 1] if at else 1))
    if len(group) == 1:
        depth = max(1, len(depths) - 4)
    lists = {link.ancestors[depth - 1].mem_id for link in group}
    rows: dict[int, tuple[LexborNode, _TitleLink]] = {}
    for link in links:
        if link.kind == group[0].kind and len(link.ancestors) > depth and link.ancestors[depth - 1].mem_id in lists:
            rows.setdefault(link.ancestors[depth].mem_id, (link.ancestors[depth], link))
    return _of_one_kind(list(rows.values()))


def _of_one_kind(rows: list[tuple[LexborNode, _TitleLink]]) -> list[tuple[LexborNode, _TitleLink]]:
    """Drops cards and adverts: rows that lack the classes that most rows have, and have others instead."""
    marks = [_marks(row, link) for row, link in rows]
    counts = Counter(mark for own in marks for mark in own)
    usual = {mark for mark, count in counts.items() if count > len(rows) / 2}
    usual_extras = statistics.median(len(own - usual) for own in marks) if rows else 0

    def is_odd(own: set[str]) -> bool:
        lacks_type = any("=" in mark for mark in usual - own)
        return (lacks_type or len(usual - own) > len(usual) / 5) and len(own - usual) > usual_extras

    return [row for row, own in zip(rows, marks, strict=True) if not is_odd(own)]


def _marks(row: LexborNode, link: _TitleLink) -> set[str]:
    # A bare list item has no classes of its own, so those of its only child count.
    children = list(row.iter())
    nodes = [row, link.ancestors[-2], *(children if len(children) == 1 else ())]
    marks = {f"<{row.tag}"}
    for node in nodes:
        marks.update(attribute(node, "class").split())
        marks.update(f"{name}={value}" for name, value in node.attributes.items() if name.endswith(("type", "role")))
    return marks


def _continuation(row: LexborNode) -> Iterator[LexborNode]:
    """In a table or a flat list, a result goes on in the siblings that follow, up to the next link."""
    sibling = row.next
    for _ in range(12 if row.tag in ("tr", "dt", "a", *_HEADINGS) else 0):
        if sibling is None or (sibling.is_element_node and sibling.css_first("a[href]")):
            return
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.next


def _is_labelled_advert(parts: list[LexborNode], link: _TitleLink) -> bool:
    labels = [
        node for part in parts for node in part.css("*")[:MAX_NODES_IN_ROW] if node.tag not in ("b", "strong", "em")
    ]
    texts = [node.text(deep=False) for node in labels if not node.css_first("b, strong, em")]
    texts += [attribute(node, "aria-label") for node in link.ancestors]
    is_paid = "sponsored" in attribute(link.ancestors[-1], "rel")
    return is_paid or any(len(text) < 200 and _AD_LABEL.fullmatch(text) for text in texts)


def _passage(parts: list[LexborNode], title: str) -> str:
    """The longest run of text that is neither the title nor an address."""
    nodes = (node for part in parts for node in part.css("div, p, td, dd, span, a, li")[:MAX_NODES_IN_ROW])
    texts = (_inline_text(node) for node in nodes)
    passages = (text for text in texts if not _ADDRESS.fullmatch(text[:300]) and not _is_mostly(title, text))
    return max(passages, key=len, default="")


def _inline_text(node: LexborNode) -> str:
    """The node's text without that of the blocks inside it."""
    inline = (child for child in node.iter(include_text=True) if child.is_text_node or not child.css_first(_BLOCK))
    return " ".join("".join(child.text() for child in inline if not child.is_comment_node).split())


def _is_mostly(title: str, text: str) -> bool:
    return title in text and len(text) < len(title) + MIN_SNIPPET_BYTES


def _real_url(link: _TitleLink, row: LexborNode, origin: str) -> str:
    """Behind a wrapper that cannot be opened, the address that the link or its row holds in an attribute."""
    if is_opaque(link.url):
        values = [*link.ancestors[-1].attributes.values(), *row.attributes.values()]
        addresses = filter(None, (absolute(value or "") for value in values))
        return next((url for url in addresses if host_of(url) != host_of(origin)), link.url)
    return link.url


def _is_all_internal(candidate: _ResultList, origin: str) -> bool:
    """Whether every link leads to the engine's own other pages, as its help and policy links do."""
    return all(site_of(hit.url) == site_of(origin) and not is_opaque(hit.url) for hit in candidate.hits)


def _is_buttons(candidate: _ResultList) -> bool:
    """Whether its links all say the same, as "Cached" does beside each result."""
    return len({hit.title for hit in candidate.hits}) == 1


def _is_card(candidate: _ResultList, *, among: _ResultList) -> bool:
    """Whether it all lies in one place of another list, as a strip of videos or a site's sections do among results."""
    is_weaker = among.is_headed < candidate.is_headed or among.score * 4 <= candidate.score
    if among.described < 2 or is_weaker:
        return False
    lists = {row.parent.mem_id for row in among.rows if row.parent}
    places = {
        next((inner.mem_id for outer, inner in itertools.pairwise(_ancestors(row)[:-1]) if outer.mem_id in lists), None)
        for row in candidate.rows
    }
    return len(places) == 1 and None not in places
