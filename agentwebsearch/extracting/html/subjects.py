"""Which items of a page's structured data describe the page's own subject, and not something that it lists."""

import re
from itertools import islice
from typing import Any
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import terms
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import NODE, has_type, listed, text_of, types_of

Item = dict[str, Any]

_DESCRIBING = frozenset({"offers", "aggregateRating", "hasVariant", "price", "lowPrice", "startDate", "totalTime"})
_SUBJECT_TYPE = re.compile("Product|Offer|Recipe|Event|Book|Course|Application|Game|Movie|Vehicle|Car$|HowTo")
_PART_TYPE = re.compile("List|Catalog|Rating|Specification")
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage", "OfferCatalog"})
_OTHER_ITEMS = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "itemListElement")
_ASIDE_NAME = re.compile(r"related|recommend|similar|upsell|up-sell|cross-?sell|also-|recently|widget", re.IGNORECASE)
_SAME_NAME = 0.6
_SOME_NAME = 0.3
_MAX_ITEMS = 200
_MAX_INNER = 5
_MAX_DEPTH = 8


class Subjects:
    def __init__(self, page: ParsedPage, title: str | None) -> None:
        self._page = page
        self._title = title or ""

    def among(self, items: list[Item]) -> list[Item] | None:
        """The items about the page's subject, such as a product and its variants. None if the page is a listing."""
        candidates = self._candidates(items)
        if not candidates:
            return []
        title = set(terms(self._title))
        names = [frozenset(terms(text_of(item.get("name")) or "")) for item in candidates]
        likeness = [_likeness(name, title) for name in names]
        places = [self._is_here(item) for item in candidates]
        rows = list(zip(candidates, names, likeness, places, strict=True))
        own = [
            (item, name) for item, name, alike, is_here in rows if is_here and (alike >= _SAME_NAME or title <= name)
        ]
        if not own:
            # A product's address is often not the one asked for, so its exact name counts for more.
            best = max(likeness)
            own = [(item, name) for item, name, alike, is_here in rows if alike == best >= _least_likeness(is_here)]
            own = own if len({name for _, name in own}) == 1 else []
        if own:
            own_names = {name for _, name in own}
            chosen = {id(item) for item, _ in own}
            # Review widgets describe the product a second time, under its name or none.
            is_alone = all(not name or name in own_names for name in names)
            again = [
                item
                for item, name, _, is_here in rows
                if id(item) not in chosen and is_here is not False and (name in own_names if name else is_alone)
            ]
            return [item for item, _ in own] + [item for item in again if not _is_aside(item)]
        typed = [row for row in rows if _is_subject_type(row[0]) and not _is_aside(row[0])]
        if len({name for _, name, _, _ in typed if name}) > 1:
            here = [(item, name) for item, name, _, is_here in typed if is_here]
            return [item for item, _ in here] if len({name for _, name in here}) == 1 else None
        if any(not _LISTING_TYPES.isdisjoint(types_of(item)) for item in items):
            return None
        if sum(NODE in item and not name for item, name, _, _ in typed) > 1:
            return None
        # An article may advertise something; a lone product with another name may be the page's in another language.
        is_article = "Article" in self._page.declared_types or "Posting" in self._page.declared_types
        return [
            item
            for item, name, alike, is_here in typed
            if is_here or (is_here is None and (alike >= _SOME_NAME or not (is_article or (name and NODE in item))))
        ]

    def _candidates(self, items: list[Item]) -> list[Item]:
        resolved = self._page.resolved
        inner = [
            entity
            for item in items[:_MAX_ITEMS]
            for key in ("mainEntity", "itemReviewed", "object")
            if key in item
            for entity in resolved(listed(item[key])[:_MAX_INNER])
        ]
        # Marketplaces turn it round: the page is an offer, which names what is offered.
        inner += [
            product
            for item in inner
            for offer in resolved(listed(item.get("offers"))[:1])
            for product in resolved(listed(offer.get("itemOffered"))[:_MAX_INNER])
        ]
        # A graph sets a product's offers, variants and related products beside it, and refers to them by id.
        parts = {
            reference["@id"]
            for item in (*items, *inner)
            for key in (*_OTHER_ITEMS, "offers", "hasVariant")
            if key in item
            for entry in listed(item[key])[:_MAX_ITEMS]
            if isinstance(entry, dict)
            for reference in (entry, entry.get("item"))
            if isinstance(reference, dict) and isinstance(reference.get("@id"), str)
        }
        described = (
            item
            for item in (*items, *inner)
            if (not _DESCRIBING.isdisjoint(item) or has_type(item, "Product"))
            and (str(item.get("@id")) not in parts or ("offers" in item and self._is_here(item)))
            and not any(_PART_TYPE.search(kind) and kind != "RealEstateListing" for kind in types_of(item))
        )
        return list(islice(described, _MAX_ITEMS))

    def _is_here(self, item: Item) -> bool | None:
        """Whether the item's address is this page's; None if either is unknown."""
        offers = [offer for offer in listed(item.get("offers"))[:1] if isinstance(offer, dict)]
        written = text_of(item.get("url"))
        addresses = [written, *(text_of(offer.get("url")) for offer in offers), text_of(item.get("@id"))]
        own = [_path(url) for url in (self._page.url, self._page.canonical_url) if url]
        if not own:
            return None
        paths = [_path(url) for address in addresses if address and (url := absolute(address, self._page.address))]
        if not set(own).isdisjoint(paths):
            return True
        # An offer's address may be a checkout's or another seller's, and an id need not be an address.
        return False if written else None


def _path(url: str) -> str:
    """The last step of the path, since shops show one product under many categories; else the query."""
    address, _, query = url.partition("#")[0].partition("?")
    last = unquote(address.rstrip("/").rpartition("/")[2]).lower()
    return f"{last}?{query}" if last.endswith((".php", ".asp", ".aspx")) else last


def _likeness(name: frozenset[str], title: set[str]) -> float:
    """From 0 to 1. A title often adds words to a name, and that costs less than leaving words out."""
    shared = len(name & title)
    return 0.7 * shared / len(name) + 0.3 * shared / len(title) if shared else 0.0


def _least_likeness(is_here: bool | None) -> float:
    return 0.95 if is_here is False else _SAME_NAME + 0.15


def _is_subject_type(item: Item) -> bool:
    """Sites put their own company's rating on every page."""
    kinds = types_of(item)
    return not kinds or any(map(_SUBJECT_TYPE.search, kinds))


def _is_aside(item: Item) -> bool:
    node = item.get(NODE)
    for _ in range(_MAX_DEPTH):
        if not isinstance(node, LexborNode) or node.tag in ("body", "main", "html"):
            break
        if node.tag in ("aside", "nav", "footer") or _ASIDE_NAME.search(f"{node.id} {node.attrs.get('class')}"):
            return True
        node = node.parent
    return False
