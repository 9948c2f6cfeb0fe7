import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.searching.links import is_advert, page_key, unwrap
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
