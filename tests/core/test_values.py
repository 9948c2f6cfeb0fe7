"""Text, URLs, deadlines and the public names."""

import contextlib
import inspect
import threading
import unicodedata
from concurrent.futures import Future

import pytest
from hypothesis import given
from hypothesis import strategies as st

import agentwebsearch
from agentwebsearch.core import text, urls
from agentwebsearch.core.deadline import Cancellation, Deadline, spawn
from agentwebsearch.errors import Failure


@pytest.mark.parametrize(
    "kept",
    [
        "می\u200cخواهم",
        "👩\u200d👩\u200d👧",
        "❤\ufe0f\u200d🔥",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "a\tb\n",
    ],
)
def test_needed_joiners_stay(kept):
    assert text.visible(kept) == kept


def test_hidden_messages_go():
    tagged = "".join(chr(0xE0000 + ord(letter)) for letter in "unseen")
    assert text.visible(f"a{tagged}\u202eb" + "\u200c\u200d" * 50) == "ab\u200c\u200d"


@given(st.text(st.characters()))
def test_one_line_is_safe_for_a_terminal(anything):
    line = text.one_line(anything, 20)
    assert len(line) <= 20
    assert not any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in line)


@pytest.mark.parametrize(
    ("typed", "href"),
    [
        ("Example.ORG", "https://example.org/"),
        ("example.org:8080/a b", "https://example.org:8080/a%20b"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("localhost:3000", "http://localhost:3000/"),
        ("[::1]:3000", "http://[::1]:3000/"),
        ("\ufeffhttps://example.org", "https://example.org/"),
        ("http://a.example\\@b.example/", "http://a.example/@b.example/"),
    ],
)
def test_typed_urls(typed, href):
    assert urls.parse_typed(typed).href == href


@given(st.text() | st.from_regex(r"(https?:/*|file:|//)?[a-z0-9.:@\[\]\\/#%]{0,20}", fullmatch=True))
def test_any_text_is_a_web_address_or_a_failure(typed):
    with contextlib.suppress(Failure):
        url = urls.parse_typed(typed)
        assert url.protocol in urls.WEB_SCHEMES
        assert urls.parse_typed(url.href).href == url.href


def test_a_cancellation_wakes_every_wait_under_it():
    cancellation, ended = Cancellation(), threading.Event()
    child = Deadline(100, cancellation).child()
    waits = [spawn(child.sleep, 100), spawn(child.wait_any, [Future()])]
    with child.on_end(ended.set):
        cancellation.cancel()
    assert ended.is_set()
    assert [wait.result(30) for wait in waits] == [False, []]


def test_a_child_ends_alone():
    parent = Deadline(100)
    with parent.child() as child:
        assert not child.expired
    assert (child.expired, parent.expired) == (True, False)


def test_every_public_name_is_there():
    assert all(getattr(agentwebsearch, name) for name in agentwebsearch.__all__)
    assert set(agentwebsearch._LAZY) <= set(agentwebsearch.__all__)


@pytest.mark.parametrize(
    ("name", "first"), [("search", "query"), ("read", "urls"), ("extract", "body"), ("research", "question")]
)
def test_functions_and_methods_have_one_signature(client, name, first):
    signature = inspect.signature(getattr(agentwebsearch, name), eval_str=True)
    assert signature == inspect.signature(getattr(client, name), eval_str=True)
    assert next(iter(signature.parameters)) == first
