"""Facts from a page's structured data. Visitors cannot see it, so only numbers, dates, codes and fixed words pass."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agentwebsearch.core import money
from agentwebsearch.core.dates import iso_date
from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.structured import listed, text_of, types_of
from agentwebsearch.extracting.html.subjects import Item, Subjects

# schema.org's words, the most available first.
_AVAILABILITIES = (
    *("InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder", "PreSale", "PreOrder"),
    *("BackOrder", "Reserved", "OutOfStock", "SoldOut", "Discontinued"),
)
_AVAILABILITY = {word.lower(): word for word in _AVAILABILITIES} | {
    "oos": "OutOfStock",
    "available": "InStock",
    "availablefororder": "BackOrder",
    "onbackorder": "BackOrder",
}
_CONDITION = {
    f"{word.lower()}{ending}": word
    for word in ("New", "Used", "Refurbished", "Damaged")
    for ending in ("", "condition")
}
_NOT_THE_PRICE = re.compile(r"Strikethrough|ListPrice|MSRP|SRP|RRP|Invoice|MinimumAdvertised|Delivery|Payment")
_CONDITIONAL = ("validForMemberTier", "referenceQuantity", "priceComponentType")
_DURATION = re.compile(r"P(?=.*\d)(?:\d{1,4}[YMD]){0,3}(?:T(?:\d{1,6}[HMS]){1,3})?")
_CODE_KEYS = {"gtin": ("gtin", "gtin13", "gtin12", "gtin14", "gtin8"), "isbn": ("isbn",)}
_MAX_OFFERS = 500


@dataclass(frozen=True)
class _Price:
    amount: Decimal
    currency: str | None


def facts_of(page: ParsedPage, title: str | None) -> dict[str, str]:
    """From JSON-LD, else microdata, else Open Graph. A price and its currency always come from the same one."""
    subjects = Subjects(page, title)
    found = [subjects.among(page.json_ld), subjects.among(page.microdata)]
    sources = [items for items in found if items]
    # A listing's Open Graph tags often describe its first item.
    if None not in found or page.meta.get("og:type", "").lower().endswith(("product", "product.item")):
        sources += _open_graph(page.meta)
    offers = [_offers(page, items) for items in sources]
    items = [item for source in sources for item in source]
    facts = {
        **next(filter(None, (_price_facts(page, source) for source in offers)), {}),
        "availability": next(filter(None, map(_availability, offers)), None),
        "condition": _condition([*items, *(offer for source in offers for offer in source)]),
        **next(filter(None, (_rating_facts(page, item) for item in items)), {}),
        **_other_facts(items),
    }
    return {name: value for name, value in facts.items() if value}


def _open_graph(meta: dict[str, str]) -> list[list[Item]]:
    def first(*names: str) -> str | None:
        return next(
            filter(None, (meta.get(f"{prefix}:{name}") for name in names for prefix in ("product", "og"))), None
        )

    offer = {
        "price": first("sale_price:amount", "price:amount", "product:price:amount"),
        "priceCurrency": first("sale_price:currency", "price:currency", "product:price:currency"),
        "availability": first("availability"),
        "itemCondition": first("condition"),
    }
    return [[{"offers": offer}]] if any(offer.values()) else []


def _offers(page: ParsedPage, items: list[Item]) -> list[Item]:
    """The offers of the items and their variants; of a variant that the address names, only its own."""
    offers = list(items)  # Sloppy markup sets the price on the product itself.
    for offer in offers:  # It grows, since variants hold offers and offers hold offers.
        if len(offers) >= _MAX_OFFERS:
            break
        for key in ("offers", "Offers", "offer", "hasVariant"):
            for inner in page.resolved(offer.get(key))[: max(0, _MAX_OFFERS - len(offers))]:
                offers.append({key: offer[key] for key in ("priceCurrency",) if key in offer} | inner)
    if page.url and "?" in page.url:
        named = [
            offer
            for offer in offers
            if "price" in offer and (url := text_of(offer.get("url"))) and absolute(url, page.url) == page.url
        ]
        return named or offers
    return offers


def _price_facts(page: ParsedPage, offers: list[Item]) -> dict[str, str | None]:
    priced = [(offer, price) for offer in offers for price in _prices(page, offer)]
    # Shops write 0 for "ask us"; a program or an event can really be free.
    if any(price.amount for _, price in priced) or any("Product" in types_of(offer) for offer in offers):
        priced = [(offer, price) for offer, price in priced if price.amount]
    if not priced or not (priced[0][1].amount or any(map(types_of, offers))):
        return {}
    currency = next((price.currency for _, price in priced if price.currency), None)
    amounts = [price.amount for _, price in priced if price.currency in (currency, None)]
    return {
        "price": money.plain(min(amounts)),
        "max_price": money.plain(max(amounts)) if max(amounts) > min(amounts) else None,
        "currency": currency,
    }


def _prices(page: ParsedPage, offer: Item) -> list[_Price]:
    if own := list(_stated_prices(page, offer, offer, ("price", "lowPrice", "highPrice"))):
        return own
    specifications = [
        specification
        for specification in page.resolved(listed(offer.get("priceSpecification"))[:20])
        if not _NOT_THE_PRICE.search(
            " ".join([text_of(specification.get("priceType")) or "", *types_of(specification)])
        )
    ]
    for_everyone = [entry for entry in specifications if not any(key in entry for key in _CONDITIONAL)]
    return [
        price
        for specification in for_everyone or specifications[:1]
        for price in _stated_prices(page, specification, offer, ("price", "minPrice", "maxPrice"))
    ]


def _stated_prices(page: ParsedPage, holder: Item, offer: Item, keys: Iterable[str]) -> Iterator[_Price]:
    declared = money.currency_code(text_of(holder.get("priceCurrency") or offer.get("priceCurrency")) or "")
    for key in keys:
        values = listed(holder.get(key))
        # Several bare prices in one item belong to several things: a listing without items of its own.
        if not values or any(value != values[0] for value in values[2:10]) or not (text := _scalar(values[0])):
            continue
        currency = declared or money.currency_code(text)
        is_text = isinstance(values[0], str)
        is_shown = is_text and money.is_ambiguous(text) and _shows_as_thousands(page, text)
        for amount in money.amounts(text, currency if is_text else None, for_people=is_shown):
            yield _Price(amount, currency)


def _shows_as_thousands(page: ParsedPage, number: str) -> bool:
    """A price that visitors see as 1.299 or 1,299 is over a thousand; but $1.299 and £1.299 have three decimals."""
    text = page.opening_text
    return number.replace(".", ",") in text or (
        number in text and f"${number}" not in text and f"£{number}" not in text
    )


def _scalar(value: object) -> str | None:
    first = next(iter(listed(value)), None)
    if isinstance(first, dict):
        first = first.get("@value")
    return str(first) if type(first) in (int, float) else text_of(first)


def _fixed_word(value: Any, words: dict[str, str]) -> str | None:
    first = next(iter(listed(value)), None)
    text = text_of(first.get("@id") if isinstance(first, dict) else first) or ""
    return words.get(re.sub(r"[\s_-]", "", re.split("[/:#]", text.rstrip("/"))[-1].lower()))


def _availability(offers: list[Item]) -> str | None:
    """A product is in stock when any of its variants is."""
    words = {
        word
        for offer in offers
        if "availability" in offer
        for word in [_fixed_word(offer["availability"], _AVAILABILITY)]
    }
    return next((word for word in _AVAILABILITIES if word in words), None)


def _condition(items: list[Item]) -> str | None:
    words = {_fixed_word(item["itemCondition"], _CONDITION) for item in items if item.get("itemCondition")}
    return words.pop() if len(words) == 1 else None


def _rating_facts(page: ParsedPage, item: Item) -> dict[str, str | None]:
    for rating in page.resolved(item.get("aggregateRating"))[:1]:
        value, best = _score(rating.get("ratingValue")), _score(rating.get("bestRating"))
        if value and not (best and float(value) > float(best)):
            counts = {
                "review_count": _count(rating.get("reviewCount")),
                "rating_count": _count(rating.get("ratingCount")),
            }
            return {"rating": value, "best_rating": best, **counts}
    return {}


def _score(value: object) -> str | None:
    found = re.fullmatch(r"(\d{1,3}(?:[.,]\d{1,20})?)(?: ?/ ?\d{1,3})?", _scalar(value) or "")
    score = round(float(found[1].replace(",", ".")), 2) if found else 0
    return f"{score:g}" if score else None


def _count(value: object) -> str | None:
    found = re.fullmatch(r"\(?(\d{1,3}(?:[., ]\d{3}){1,3}|\d{1,10})(?:\.0)?\)?(?: \D{1,20})?", _scalar(value) or "")
    count = int(re.sub(r"\D", "", found[1])) if found else 0
    return str(count) if count else None


def _other_facts(items: list[Item]) -> dict[str, str | None]:
    def only(keys: Iterable[str]) -> str:
        """Variants differ in their codes, and an event's repeats in their dates."""
        values = {_scalar(item[key]) for key in keys for item in items if key in item}
        return (values.pop() or "") if len(values) == 1 else ""

    codes = {name: only(keys).replace("-", "") for name, keys in _CODE_KEYS.items()}
    duration = only(["totalTime"]) or only(["duration"])
    return {
        **{name: code for name, code in codes.items() if re.fullmatch("[0-9]{7,13}[0-9X]", code)},
        "start_date": iso_date(only(["startDate"])),
        "end_date": iso_date(only(["endDate"])),
        "duration": duration if _DURATION.fullmatch(duration) else None,
    }
