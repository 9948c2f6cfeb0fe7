"""Real saved responses: the parsers, the generic parser and the check for decoys."""

import functools
import html
import re

import pytest

from agentwebsearch import Settings, registry
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.exchange import Response
from agentwebsearch.searching.cleaning import clean_page
from agentwebsearch.searching.decoys import judge
from agentwebsearch.searching.engine import Cursor, load_engine
from agentwebsearch.searching.markup import parse_html
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.recovery import recover
from support.data import manifest, needs_data, saved, saved_cases
from support.engines import statuses
from support.web import Reply

pytestmark = needs_data

CAPTURES = {entry["file"]: entry for entry in manifest("serp") if entry["engine"] in registry.KEYLESS}
WITH_RESULTS = [file for file, entry in CAPTURES.items() if entry["expected"]]
PAGES = [file for file, entry in CAPTURES.items() if file.endswith("html.gz") and not entry.get("urls_replaced")]
# The capture whose URLs were replaced has also lost the spaces round its bold words.
GOOD = [file for file in WITH_RESULTS if not (CAPTURES[file].get("decoy") or CAPTURES[file].get("urls_replaced"))]
TYPES = {"html": "text/html", "xml": "application/xml", "json": "application/json"}
STATUSES = {"results": {"ok"}, "empty": {"no_results"}, "challenge": {"captcha", "rate_limited", "consent_required"}}


@functools.cache
def hits_of(file):
    engine = load_engine(CAPTURES[file]["engine"], Settings())
    response = Response(url="https://example.org/", body=saved(f"serp/{file}"))
    return clean_page(engine.parse(response, SearchQuery(text="example"), Cursor())).hits


@pytest.mark.parametrize("file", saved_cases(WITH_RESULTS, at_least=28))
def test_titles_and_links(file):
    expected = [(" ".join(html.unescape(row["title"]).split()), row["url"]) for row in CAPTURES[file]["expected"]]
    assert [(hit.title, page_key(hit.url)) for hit in hits_of(file)] == [(t, page_key(url)) for t, url in expected]


@pytest.mark.parametrize("file", saved_cases(CAPTURES, at_least=41))
def test_status(make_search, engines, file):
    entry, name = CAPTURES[file], CAPTURES[file]["engine"]
    kind = f"{TYPES[file.split('.')[-2]]}; charset=utf-8"
    engines[name].answer = Reply(saved(f"serp/{file}"), entry["http_status"], content_type=kind)
    search = make_search(urls={"searxng": engines.url("/searxng")})
    response = search(entry["query"] or "example", engines=name, limit=1)
    assert statuses(response)[name] in ({"off_topic"} if entry.get("decoy") else STATUSES[entry["state"]])


@pytest.mark.parametrize("file", saved_cases(PAGES, at_least=30))
def test_the_generic_parser_finds_the_same_results_and_none_on_a_wall(file):
    entry = CAPTURES[file]
    origin = load_engine(entry["engine"], Settings()).origin
    hits = recover(parse_html(saved(f"serp/{file}").decode()), origin, entry["query"] or "example")
    assert [page_key(hit.url) for hit in hits] == [page_key(row["url"]) for row in entry["expected"]]


def test_a_capture_is_a_decoy_for_the_other_captures_queries():
    """A few pairs do share their subject, such as Hanoi's weather."""
    queries = {entry["query"] for entry in CAPTURES.values() if re.fullmatch(r"[^:]+ [^:]+", entry["query"] or "")}
    pairs = [(query, file) for query in queries for file in WITH_RESULTS if query != CAPTURES[file]["query"]]
    passed = [(query, file) for query, file in pairs if judge(query, hits_of(file), suspect=True) != "off_topic"]
    assert len(passed) < 0.03 * len(pairs), passed


@pytest.mark.parametrize("file", saved_cases(GOOD, at_least=25))
def test_a_typo_in_every_word_does_no_harm(file):
    misspelt = re.sub(r"\b([a-z]{2})([a-z])([a-z])", r"\1\3\2", (CAPTURES[file]["query"] or "").lower())
    assert judge(misspelt, hits_of(file), suspect=True) == "on_topic"


REDESIGNS = {
    "no bold words": (r"</?(?:b|strong|em)(?:\s[^>]*)?>", ""),
    "no data attributes": (r"""\sdata-(?!mdurl)[\w-]+=(["']).*?\1""", ""),
    "no lists or paragraphs": (r"<(/?)(?:li|ol|ul|p)(?=[\s>])", r"<\1div"),
    "indented": ("><", ">\n  <"),
}


@pytest.mark.parametrize("redesign", REDESIGNS)
def test_the_generic_parser_survives_more_than_new_names(redesign):
    for file in set(PAGES) & set(WITH_RESULTS):
        entry = CAPTURES[file]
        markup = re.sub(*REDESIGNS[redesign], saved(f"serp/{file}").decode())
        hits = recover(parse_html(markup), load_engine(entry["engine"], Settings()).origin, entry["query"])
        assert [page_key(hit.url) for hit in hits] == [page_key(row["url"]) for row in entry["expected"]], file
