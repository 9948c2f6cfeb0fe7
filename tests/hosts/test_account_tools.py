"""The tools and the account-backed sources: what a model may spend, for how long, and how it is told the outcome."""

import json
import os
from typing import get_args
from unittest import mock

import pytest

from agentwebsearch import Client
from agentwebsearch.interfaces.mcp_server import HOST as MCP
from agentwebsearch.interfaces.tools import TOOLS, Host
from agentwebsearch.interfaces.tools.kagi_enriched_search import KAGI_ENRICHED_SEARCH, WORKFLOWS
from agentwebsearch.sources.kagi import enriched as kagi_enriched
from support.accounts import PAGE_TEXT, PUBLIC_PAGE, SOURCES, kagi
from support.hosts.replies import fenced, result_urls, unfenced
from support.web import Reply

QUERY = "tide tables"


@pytest.fixture
def signed_in(make_caller, accounts):
    return lambda host=None, **settings: make_caller(host, environment=os.environ | accounts.environment, **settings)


@pytest.mark.parametrize(
    ("tool", "sent"),
    [
        *(
            ("web_search", {"engines": name})
            for name in ("agy", "AGY_OAUTH", " Gemini", "kagi", "bing,codex", "brave_api", "tavily")
        ),
        ("web_search", {"engines": '["duckduckgo", "kagi"]'}),
        *(("web_read", {"urls": PUBLIC_PAGE, "via": name}) for name in ("agy", "KAGI", "codex ")),
        *(("web_research", {"worker": name}) for name in ("gemini", "Agy")),
    ],
)
def test_an_account_that_is_not_enabled_cannot_be_reached(signed_in, accounts, tool, sent):
    reply = signed_in()(tool, query=QUERY, **sent)
    assert reply.is_error
    assert "AGENTWEBSEARCH_ACCOUNTS" in reply.text
    assert not any(stand_in.visits for stand_in in accounts.stand_ins.values())
    assert not accounts["agy"].runs


@pytest.mark.parametrize("settings", [{"accounts": "Kagi"}, {"engines": "duckduckgo,kagi"}])
def test_an_enabled_account_searches_and_reads(signed_in, settings):
    call = signed_in(**settings)
    assert result_urls(call("web_search", query=QUERY, engines="kagi").text) == list(SOURCES)
    read = call("web_read", urls=PUBLIC_PAGE, via="kagi").text
    assert f"{PUBLIC_PAGE}: ok (kagi)" in read
    assert PAGE_TEXT in fenced(read)[0]


def test_a_grounded_answer_is_marked_as_a_models_and_cites_its_results(signed_in):
    (listing,) = fenced(signed_in(accounts="gemini")("web_search", query=QUERY, engines="gemini").text)
    assert listing.startswith("A model's answer, not page text:\nCafé opens at 9.[1] Tides turn twice a day.[1][2]\n")
    assert "Suggested searches: café & tides" in listing


@pytest.mark.parametrize(
    ("tool", "sent"),
    [
        ("web_search", {"engines": "codex"}),
        ("web_search", {"engines": "codex", "timeout": 120}),
        ("web_read", {"urls": PUBLIC_PAGE, "via": "codex"}),
    ],
)
def test_a_silent_service_gets_no_longer_than_the_host_allows(signed_in, accounts, tool, sent):
    accounts["codex"].then(Reply(delay=600))
    reply = signed_in(Host(max_seconds=1), accounts="codex")(tool, query=QUERY, **sent)
    assert "timeout" in reply.text
    assert not reply.is_error


@pytest.mark.parametrize(("order", "timeout"), [("agy,duckduckgo", 55), ("kagi,duckduckgo", None)])
def test_under_mcp_a_model_backed_source_is_given_55_seconds(signed_in, order, timeout):
    with mock.patch.object(Client, "search", autospec=True, side_effect=Client.search) as search:
        assert result_urls(signed_in(MCP, engines=order)("web_search", query=QUERY).text) == list(SOURCES)
    assert search.call_args.kwargs.get("timeout") == timeout


def test_the_kagi_tool_is_offered_only_with_a_key():
    offered = [{tool.name for tool in TOOLS if tool.is_offered({"KAGI_API_KEY": key})} for key in ("k", " ")]
    assert offered[0] - offered[1] == {"kagi_enriched_search"}
    assert list(KAGI_ENRICHED_SEARCH.schema["properties"]) == ["query", "workflow", "limit", "include_enrichment"]
    assert get_args(kagi_enriched.Workflow) == WORKFLOWS


def test_kagis_categories_share_the_reply_budget(signed_in, accounts):
    items = [kagi.item(f"https://example.org/{number}", snippet="PLANTED " * 60) for number in range(20)]
    accounts["kagi"].then(kagi.results(search=items, news=items, video=items, weather=[]))

    reply = signed_in()("kagi_enriched_search", query=QUERY, limit="20").text

    found = json.loads(*fenced(reply))
    assert len(reply) <= 10_000
    assert found.keys() == {"success", "query", "workflow", "web_results", "news", "videos", "omitted"}
    assert len(found["news"]) + found["omitted"]["news"] == 20
    assert "include_enrichment=false" in unfenced(reply)
    assert "PLANTED" not in unfenced(reply)


def test_a_refusal_by_kagi_is_an_answer_with_its_wait(signed_in, accounts):
    accounts["kagi"].then(kagi.error(429, "general.rate_limited", headers={"Retry-After": "120"}))
    reply = signed_in()("kagi_enriched_search", query=QUERY)
    assert not reply.is_error
    assert json.loads(reply.text).items() >= {"success": False, "status": "rate_limited", "retry_after": 120}.items()
    assert kagi.KEY not in reply.text
