import subprocess
import sys

import pytest

from agentwebsearch import Settings, registry
from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import AccountEngine, Hit, ResultPage, load_engine
from support.engine_pages import DIALECTS
from support.engines import in_process, statuses, titles


def test_every_keyless_engine_loads_and_has_a_stand_in():
    assert not any(load_engine(name, Settings()).account for name in registry.KEYLESS)
    assert registry.KEYLESS.keys() == DIALECTS.keys(), "each needs a `Dialect` in tests/support/engine_pages.py"


def test_listing_the_names_imports_no_engine():
    program = (
        "import sys; from agentwebsearch import registry;"
        "assert 'kagi' in registry.account_names() and 'yahoo' in registry.keyless_names(); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not [name for name in modules if name.startswith(("requests", "selectolax", "agentwebsearch.sources"))]


def test_a_package_adds_engines_but_cannot_replace_ours(plug, search):
    plug(tidal=in_process("ab"), paid=in_process("a", base=AccountEngine), yahoo=in_process("x"))
    assert titles(search(engines="Tidal")) == "ab"
    assert ("tidal" in registry.keyless_names(), "paid" in registry.keyless_names()) == (True, False)
    assert "paid" in registry.account_names()
    assert type(load_engine("yahoo", Settings())).__name__ == "Yahoo"


def fails(*_):
    raise RuntimeError("private words")


@pytest.mark.parametrize(
    ("broken", "status"),
    [
        ("no_such_module:Engine", "not_configured"),
        ("builtins:str", "not_configured"),
        ("agentwebsearch.searching.engine:AccountEngine", "not_configured"),
        (in_process("a", check=fails), "unrecognized"),
        (in_process(fails, ignored_filters=fails), "unrecognized"),
        (in_process(SystemExit(1)), "unrecognized"),
        (in_process(ResultPage(hits=[Hit(url="file:///notes")])), "unrecognized"),
        (in_process(Failure("too_large", "Big.")), "unavailable"),
    ],
)
def test_a_broken_engine_costs_only_itself(plug, make_search, broken, status):
    plug(broken=broken, sound=in_process("ab"))
    response = make_search("broken,sound")()
    assert (titles(response), statuses(response)) == ("ab", {"broken": status, "sound": "ok"})
    assert "private words" not in str(response)


def test_so_does_a_package_with_malformed_metadata(plug):
    other = plug(sound=in_process("ab")).with_name("other-1.dist-info")
    other.mkdir()
    (other / "entry_points.txt").write_text("[agentwebsearch.engines]\nno equals sign")
    assert "sound" in registry.keyless_names()


def test_results_are_web_addresses_with_short_visible_text(plug, search):
    hits = [
        Hit(url="javascript:alert(1)", title="script"),
        Hit(url="https://example.org/" + "a" * 5000, title="endless"),
        Hit(url="https://www.bing.com/aclick?u=1", title="advert"),
        Hit(url="https://me:word@example.org/a b", title="Ti\u200bde\n\x1b[2J" + "s" * 999, snippet="x " * 999),
        Hit(url="https://example.org/b", title="b", published="yesterday"),
    ]
    plug(one=in_process(ResultPage(hits=hits)))
    long, undated = search(engines="one").results
    assert (long.url, long.title[:9], undated.published) == ("https://example.org/a%20b", "Tide [2Js", None)
    assert len(long.title) <= 250
    assert len(long.snippet) <= 500
