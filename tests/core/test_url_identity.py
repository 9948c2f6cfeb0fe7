from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.core.url_identity import is_advert, page_key, unwrap
from support.engine_pages import bing_link, duckduckgo_link

PAGE = "https://example.org/café/a?id=1&q=x+y"


@pytest.mark.parametrize(
    "spelling",
    [
        "http://www.EXAMPLE.org:80/caf%C3%A9/a/?id=1&q=x%20y#part",
        "example.org/caf%c3%a9/a?q=x+y&id=1",
        " <https://example.org./café/a?utm_source=x&id=1&fbclid=2&q=x+y&gclid=3&msockid=4> ",
        duckduckgo_link(PAGE),
        bing_link(PAGE),
        "https://r.search.yahoo.com/_ylt=A;_ylu=B/RV=2/RU=https%3a%2f%2fexample.org%2fcaf%c3%a9%2fa%3fid%3d1%26q%3dx+y/RK=2/RS=x",
        "https://www.google.com/url?q=https://example.org/caf%25C3%25A9/a%3Fid%3D1%26q%3Dx%2By&sa=U",
        duckduckgo_link(bing_link(PAGE)),
    ],
)
def test_the_same_page(spelling):
    assert page_key(spelling) == page_key(PAGE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("example.org/a", "example.org/A"),
        ("example.org/a", "m.example.org/a"),
        ("example.org/a", "example.org:8080/a"),
        ("example.org/?id=1", "example.org/?id=2"),
        ("example.org/?ref=main", "example.org/?ref=dev"),
        ("example.org/#/a", "example.org/#/b"),
        ("example.org/#!a", "example.org/"),
        ("example.org/a%2Fb", "example.org/a/b"),
        ("example.org/?q=c%2B%2B", "example.org/?q=c++"),
        ("example.org/?q=%D6%D0", "example.org/?q=%CE%C4"),
        ("example.org/l/?uddg=https://a.org/", "a.org"),
    ],
)
def test_different_pages(one, other):
    assert page_key(one) != page_key(other)


def test_a_wrapper_round_what_is_no_web_address_stays_shut():
    for wrapped in ("https:" + duckduckgo_link("javascript:x"), "https://www.bing.com/ck/a?u=a1%FF"):
        assert unwrap(wrapped) == wrapped


def test_an_advert_is_known_inside_a_wrapper():
    assert is_advert("https:" + duckduckgo_link("https://duckduckgo.com/y.js?ad_domain=a.org"))
    assert not is_advert("https://example.org/bing.com/aclick")


@given(st.sampled_from(["", "example.org/", "bing.com/ck/a?u=a1", "duckduckgo.com/l/?uddg="]), st.text())
def test_any_text_has_a_key(start, rest):
    assert isinstance(page_key(start + rest), str)


WORD = st.text("abXY09-_é中 /?&=#%+", min_size=1, max_size=4)
ADDRESS = st.tuples(
    st.sampled_from(["example.org", "docs.example.org", "bücher.example", "example.org:8080"]),
    st.lists(WORD, max_size=2),
    st.dictionaries(st.sampled_from(["id", "page", "q"]), WORD),
)


@st.composite
def spelt(draw, address):
    """One of the ways in which an engine or a caller may write the address."""
    host, folders, parameters = address

    def one_of(*options):
        return draw(st.sampled_from(options))

    pairs = [f"{name}={quote(value, safe='')}" for name, value in parameters.items()]
    query = "&".join(draw(st.permutations([*pairs, *one_of([], ["utm_medium=a"], ["gclid=1", "fbclid=2"])])))
    path = "".join(f"/{quote(folder, safe='')}" for folder in folders).replace("%C3%A9", one_of("é", "%c3%a9"))
    origin = one_of("http://", "https://") + one_of("", "www.") + one_of(host, host.upper())
    url = f"{origin}{path}{one_of('', '/')}?{query}".removesuffix("?") + one_of("", "#", "#part-2")
    return one_of(url, url.partition("://")[2], bing_link(url), duckduckgo_link(url))


@given(ADDRESS, st.data())
def test_every_spelling_of_an_address_has_one_key(address, data):
    assert page_key(data.draw(spelt(address))) == page_key(data.draw(spelt(address)))


@given(
    st.lists(ADDRESS, min_size=2, max_size=8, unique_by=lambda at: (at[0], *at[1], *sorted(at[2].items()))), st.data()
)
def test_different_addresses_have_different_keys(addresses, data):
    assert len({page_key(data.draw(spelt(address))) for address in addresses}) == len(addresses)
