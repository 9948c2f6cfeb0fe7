"""Prices, stock and ratings from structured data. All pages are synthetic."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import extract
from agentwebsearch.extracting.passages.lookup import FROM_DATA
from support.pages import article, json_ld, paragraphs

URL = "https://shop.example/lamps/storm-lantern"
NAME = "Storm lantern"


def offer(price="24.50", currency="EUR", **more):
    return {"@type": "Offer", "price": price, "priceCurrency": currency, **more}


def product(offers, name=NAME, **more):
    return {"@type": "Product", "name": name, "offers": offers, **more}


def shop(*data, shown="", head="", extra="", title=NAME):
    texts = [*filter(None, [shown]), *paragraphs(3)]
    return article(title, texts, head=head + "".join(map(json_ld, data)), extra=extra)


def facts(*data, url=URL, **options):
    return extract(shop(*data, **options), url=url).facts


def marked(name, price, tag="div"):
    return (
        f'<{tag} itemscope itemtype="https://schema.org/Product"><b itemprop="name">{name}</b>'
        f'<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><span itemprop="price">{price}</span>'
        f'<link itemprop="availability" href="https://schema.org/PreOrder"></p></{tag}>'
    )


def test_a_product_gives_its_price_stock_and_rating():
    rating = {"ratingValue": "4,6", "bestRating": 5, "reviewCount": "1,204"}
    sold = offer(availability="http://schema.org/OutOfStock", itemCondition="UsedCondition")
    assert facts(product(sold, aggregateRating=rating, gtin13="4006381333931")) == {
        "price": "24.50",
        "currency": "EUR",
        "availability": "OutOfStock",
        "condition": "Used",
        "rating": "4.6",
        "best_rating": "5",
        "review_count": "1204",
        "gtin": "4006381333931",
    }


@pytest.mark.parametrize(
    ("written", "currency", "price"),
    [
        (24.5, "EUR", "24.50"),
        (24, "EUR", "24"),
        ("24.500000", "EUR", "24.50"),
        ("24,50", "EUR", "24.50"),
        ("2.450,00", "EUR", "2450.00"),
        ("2.450 €", "EUR", "2450"),
        ("$2,450.00", "USD", "2450.00"),
        ("2\u202f450,5", "EUR", "2450.50"),
        ("2'450.–", "CHF", "2450"),
        ("1,24,500", "INR", "124500"),
        ("245.000", "IDR", "245000"),
        ("2.450", "KWD", "2.45"),
        ("3.459", "USD", "3.459"),
        ("２４５０円", "JPY", "2450"),
        *((nonsense, "EUR", None) for nonsense in ("ask us", "-5", "1.2.3", "0", True, 1e300, float("nan"), [], {})),
    ],
)
def test_prices_as_people_write_them(written, currency, price):
    assert facts(product(offer(written, currency))).get("price") == price


def test_the_visible_price_settles_what_a_dot_means():
    assert facts(product(offer("2.450")), shown="Nur 2.450 €")["price"] == "2450"
    assert facts(product(offer("2.450")), shown="Nur 2,45 €")["price"] == "2.45"


VARIANTS = [product(offer(price, url=f"?size={price}"), f"{NAME}, size {price}") for price in (30, 20)]


@pytest.mark.parametrize(
    "data",
    [
        [product([offer(30), offer(20), offer(9, "GBP")])],
        [product({"@type": "AggregateOffer", "lowPrice": 20, "highPrice": 30, "priceCurrency": "EUR"})],
        [product({"priceSpecification": {"minPrice": 20, "maxPrice": 30, "priceCurrency": "EUR"}})],
        [{"@type": "ProductGroup", "name": NAME, "hasVariant": VARIANTS}],
        VARIANTS,
        [{"@graph": [product([{"@id": "#a"}, "#b"]), offer(20) | {"@id": "#a"}, offer(30) | {"@id": "#b"}]}],
        [{"@type": "ItemPage", "mainEntity": product([offer(20), offer(30)])}],
    ],
)
def test_several_prices_give_a_range(data):
    assert facts(*data) == {"price": "20", "max_price": "30", "currency": "EUR"}


def test_an_address_that_names_a_variant_gives_its_price():
    group = {"@type": "ProductGroup", "name": NAME, "hasVariant": VARIANTS}
    assert facts(group, url=f"{URL}?size=30") == {"price": "30", "currency": "EUR"}


def test_former_and_members_prices_are_not_the_price():
    specifications = [
        {"price": 40, "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": 19, "validForMemberTier": {"@id": "#gold"}},
        {"price": 25},
    ]
    assert facts(product({"priceCurrency": "EUR", "priceSpecification": specifications}))["price"] == "25"


def test_microdata():
    found = facts(extra=marked("Wick", "2 €", "aside") + marked(NAME, "1.024,50 €"))
    assert found == {"price": "1024.50", "currency": "EUR", "availability": "PreOrder"}


def test_open_graph():
    tags = {"product:price:amount": "24,50", "product:price:currency": "sek", "og:availability": "out of stock"}
    head = "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items())
    assert facts(head=head) == {"price": "24.50", "currency": "SEK", "availability": "OutOfStock"}


WICK, OIL = product(offer(2), "Wick"), product(offer(7), "Lantern oil")


@pytest.mark.parametrize(
    "data",
    [
        [WICK, product(offer()), OIL],
        [product(offer(), isRelatedTo=[WICK])],
        [product(offer(2), f"{NAME} wick", url="/wick"), product(offer())],
    ],
)
def test_a_related_product_does_not_lend_its_price(data):
    assert facts(*data) == {"price": "24.50", "currency": "EUR"}


@pytest.mark.parametrize(
    ("data", "extra"),
    [
        ([WICK, OIL], ""),
        ([{"@type": "ItemList", "itemListElement": [{"item": WICK}]}], ""),
        ([{"@type": "CollectionPage"}, WICK], ""),
        ([WICK | {"url": "/wick"}], ""),
        ([{"@type": "NewsArticle"}, WICK], ""),
        ([{"@type": "Organization", "name": "Chandlers", "aggregateRating": {"ratingValue": 5}}], ""),
        ([{"@type": "Product", "name": NAME}, WICK], ""),
        ([], marked("Wick", "2 €") + marked("Oil", "7 €")),
        ([], marked("Wick", "2 €", "aside")),
    ],
)
def test_what_a_page_only_lists_gives_no_facts(data, extra):
    assert facts(*data, extra=extra) == {}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["PLANTED", "5 PLANTED", "€ PLANTED"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["@id", "@value", "price"]), inner),
    max_leaves=3,
)
KEYS = """@id @type url price priceCurrency availability itemCondition priceSpecification offers hasVariant gtin isbn
    ratingValue bestRating reviewCount startDate totalTime dateModified mainEntity""".split()  # noqa: SIM905


@given(st.dictionaries(st.sampled_from(KEYS), JSON))
def test_no_data_brings_free_text_or_spoils_the_read(fields):
    data = product(offer() | fields, aggregateRating={"ratingValue": 4} | fields) | fields
    page = extract(shop(data), url=URL, extractor="full")
    assert page.status == "ok"
    assert "PLANTED" not in json.dumps(page.to_dict())


@pytest.mark.parametrize("query", ["price", "how much does it cost?", "Preis", "precio", "цена", "价格", "가격"])
def test_a_query_for_the_price_finds_the_visible_one(query):
    page = extract(shop(product(offer()), shown="Now 24,50 €", extra="<aside>Wick, 2,00 €</aside>"), query=query)
    assert "Now 24,50 €" in page.content
    assert "Wick" not in page.content
    assert FROM_DATA not in page.content
    assert "weak" not in page.detail


def test_a_price_is_found_outside_the_main_content_and_without_data():
    assert "Yours for £18" in extract(shop(extra="<footer>Yours for £18</footer>"), query="price").content


def test_other_mentions_of_prices_do_not_pad_the_price():
    footer = "<footer><p>€24.50</p><p>Price alert</p><p>€24.50</p></footer>"
    content = extract(shop(product(offer()), extra=footer), query="price").content
    assert (content.count("€24.50"), content.count("alert")) == (1, 0)


def test_what_only_the_data_says_is_marked_as_such():
    page = extract(shop(product(offer(availability="InStock"))), query="price and stock")
    assert page.content == f"{FROM_DATA} price: 24.50, currency: EUR, availability: InStock"


def test_a_query_for_stock_prefers_the_pages_words():
    page = extract(shop(product(offer(availability="SoldOut")), shown="Leider ausverkauft"), query="availability")
    assert "Leider ausverkauft" in page.content


def test_an_ordinary_query_with_the_word_price_brings_no_amounts():
    assert extract(shop(shown="It sold for $5."), query="emissions price policy").content == ""
