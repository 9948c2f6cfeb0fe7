"""What becomes of input on which work or output could grow as the square. `scripts/pump.py` measures its cost."""

import json
import unicodedata

import feedparser
import pytest

import agentwebsearch
from agentwebsearch.core.text import fold, normalized
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.formats.feed_limits import within_limits
from agentwebsearch.extracting.html.limits import check_markup
from agentwebsearch.searching.markup import parse_feed, parse_html
from support import pages
from support.web import Reply


def feed(*entries):
    items = "".join(f"<item><title>Tide {at}</title>{entry}</item>" for at, entry in enumerate(entries))
    return f'<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>{items}</channel></rss>'


@pytest.mark.parametrize("tag", ['b title="{}"', 'a href="/{}"', "A HREF=/{}", "font face='{}'"])
def test_a_long_attribute_that_every_paragraph_would_copy_is_refused(tag):
    page = agentwebsearch.extract(f"<!doctype html><p><{tag.format('a' * 100_000)}>" + "<p>tide" * 5000)
    assert page.status == "too_large"
    assert "long attributes" in page.detail


def test_long_attributes_that_are_closed_are_read():
    long = f'<b title="{"a" * 100_000}">High</b> <a href="data:,{"a" * 100_000}">water</a>'
    page = agentwebsearch.extract(f"<!doctype html><p>{long}" + "<p>tide" * 2000, extractor="full")
    assert page.content.startswith("**High** water\n\ntide")


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (f'<base href="https://example.org/{"b" * 40_000}/">', "<a href=x>tide</a> " * 1000),
        (f'<base href="https://example.org/{"b" * 1500}/">', "<a href=x>tide</a> " * 1000),
        ("", f'<a href="https://example.org/{"b" * 1500}">' + "<p>tide</p>" * 1000),
        ("", f'<a href="https://example.org/{"b" * 20_000}">' + "<p>tide</p>" * 1000),
    ],
    ids=["huge base", "long base", "long link", "huge link"],
)
def test_a_long_address_is_not_written_over_and_over(head, body):
    markup = f"<!doctype html>{head}<body>{body}"
    page = agentwebsearch.extract(markup, extractor="full")
    assert page.content.count("tide") == 1000
    assert page.total_chars < 10 * len(markup)


def test_a_long_glossary_without_end_tags_is_not_taken_for_deep_nesting():
    check_markup("<dl>" + "<dt>tide<dd>water" * 15_000 + "</dl><table><tr>" + "<th>tide<td>water" * 15_000)


def test_a_few_links_keep_a_long_base():
    base = f"https://example.org/{'b' * 1500}/"
    page = agentwebsearch.extract(f'<!doctype html><base href="{base}"><p>See <a href=x>tides</a>.')
    assert page.content == f"See [tides]({base}x)."


def test_long_runs_of_marks_and_signs_fold_as_short_ones_do():
    assert fold("Cafe" + "\u0301\u0316" * 100_000 + " É") == "cafe e"
    text = ("Ｃafé ﬁn " + "─" * 250 + " ｶﾞ 한국 ") * 10
    assert normalized("NFKC", text) == unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize(
    "excess",
    [
        "".join(f"<category>c{at}</category>" for at in range(5000)),
        "".join(f'<category term="c{at}"/>' for at in range(5000)),
        f"<media:keywords>{','.join(map(str, range(50_000)))}</media:keywords>",
        f"<author><![CDATA[{'a' * 100_000}]]></author>",
        f'<link xml:base="/{"a" * 100_000}/">https://example.org/</link>',
    ],
    ids=["categories", "terms", "keywords", "author", "base"],
)
def test_a_feed_loses_only_its_excess(excess):
    text = feed(f"{excess}<description>High water.</description>", "<category>moon</category>")
    assert len(within_limits(text)) < 3000
    assert not feedparser.parse(within_limits(text).encode()).bozo
    assert "High water." in agentwebsearch.extract(text).content
    assert parse_feed(Response(url="", body=text.encode())).entries[1].tags[0].term == "moon"


def test_an_ordinary_feed_is_left_as_it_is():
    quoted = f"<description><![CDATA[<author>{'a' * 2000}</author>]]></description>"
    text = feed(*[f"<author>Ann</author><category>moon</category>{quoted}"] * 200)
    assert within_limits(text) == text


def test_a_feed_with_a_crowded_element_is_refused():
    crowded = " ".join(f'a{at}="b"' for at in range(5000))
    assert agentwebsearch.extract(feed(f"<link {crowded}/>")).status == "too_large"


@pytest.mark.parametrize("markup", ["<div>" * 20_000, "<p>a" * 50_000, "a" * 6_000_000], ids=["deep", "many", "long"])
def test_an_engines_page_beyond_any_real_one_is_refused(markup):
    with pytest.raises(Failure, match=r"too (large|much)"):
        parse_html(pages.article(extra=markup))


@pytest.mark.parametrize(("agent", "status"), [("*", "refused"), ("AgentWebSearch # us", "refused"), ("bot", "ok")])
def test_a_robots_group_of_many_agents_still_applies_to_those_it_names(make_client, site, agent, status):
    agents = "".join(f"User-agent: bot{at}\n" for at in range(5000))
    rules = "".join(f"Disallow: /{at}$\n" for at in range(5000))
    site["/robots.txt"] = Reply(f"User-agent: {agent}\n{agents}{rules}", content_type="text/plain")
    site["/7"] = pages.article()
    client = make_client(allow_hosts=[site.address], respect_robots=True)
    assert client.read(site.url("/7")).pages[0].status == status


@pytest.mark.parametrize("key", ["properties", "enum"])
def test_a_vast_schema_is_written_once_however_many_operations_use_it(key):
    names = [f"port{at}" for at in range(600)]
    schema = {"type": "array", "items": {"$ref": "#/components/schemas/Ports"}}
    operation = {"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}}
    specification = {
        "openapi": "3.0.0",
        "paths": {f"/tides/{at}": operation for at in range(20)},
        "components": {"schemas": {"Ports": {key: names if key == "enum" else {name: {} for name in names}}}},
    }
    content = agentwebsearch.extract(json.dumps(specification)).content
    assert content.count("array of `Ports`, described under its name") == 20
    assert content.count("port599") == 1
