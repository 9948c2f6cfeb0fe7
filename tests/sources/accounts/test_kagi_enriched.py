"""Kagi's search with every category kept, in the library and as `agentwebsearch kagi`."""

import json

import pytest

from agentwebsearch import UsageError
from support.accounts import SOURCES
from support.accounts.kagi import error, item

RENAMED = {
    "image": "images",
    "video": "videos",
    "listicle": "listicles",
    "adjacent_question": "adjacent_questions",
    "direct_answer": "direct_answers",
    "related_search": "related_searches",
    "code": "code_results",
}
KEPT = "news infobox interesting_finds interesting_news package_tracking weather web_archive podcast podcast_creator"
HEAD = {"success": True, "query": "tides", "workflow": "search"}
INFOBOX = item(SOURCES[0], "Harbour", props={"infobox": [{"header": "Opened", "value": "<b>1902</b><br>1950"}]})


@pytest.fixture
def kagi(accounts):
    return accounts["kagi"]


@pytest.fixture
def enriched(new_client):
    return lambda **options: new_client().kagi_enriched_search("tides", **options)


def categories(reply):
    return {name: len(items) for name, items in reply.items() if isinstance(items, list)}


def test_categories_have_the_old_plugins_names_and_empty_ones_are_left_out(kagi, enriched):
    kept = [*KEPT.split(), "public_records", "novelty"]
    kagi.extras = {name: [item(SOURCES[0])] for name in (*RENAMED, *kept, "success")} | {"hollow": [{}]}
    reply = enriched()
    assert reply.items() >= HEAD.items()
    assert list(reply) == [*HEAD, "web_results", *RENAMED.values(), *kept]
    assert kagi.visits[0].json == {"query": "tides", "workflow": "search", "limit": 10}


def test_items_are_plain_text_with_web_links_only(kagi, enriched):
    forecast = {"days": [{"sky": "sun &amp;\x1b rain", "high": 21}], "sort_group_id": "x"}
    kagi.extras |= {"infobox": [INFOBOX], "weather": [{"url": "javascript:x", "title": "Bergen", "props": forecast}]}
    reply = enriched()
    assert reply["infobox"][0]["facts"] == {"Opened": "1902; 1950"}
    assert reply["adjacent_questions"][0]["question"] == "Why tides?"
    assert reply["weather"] == [{"title": "Bergen", "props": {"days": [{"sky": "sun & rain", "high": 21}]}}]


@pytest.mark.parametrize(
    ("workflow", "main"),
    [(None, "web_results"), ("Images", "images"), ("videos", "videos"), ("news", "news"), ("podcasts", "podcast")],
)
def test_without_enrichment_only_the_workflows_category_stays(enriched, workflow, main):
    assert categories(enriched(workflow=workflow, include_enrichment=False)) == {main: 2}


def test_the_limit_is_for_each_category_and_goes_up_to_kagis_own(kagi, enriched):
    kagi.extras = {"news": [item(SOURCES[0])] * 150}
    assert categories(enriched(limit=1)) == {"web_results": 1, "news": 1}
    assert categories(enriched(limit=1024)) == {"web_results": 2, "news": 150}


@pytest.mark.parametrize("budget", [200, 600, 2000])
def test_a_budget_is_shared_out_and_what_does_not_fit_is_counted(kagi, enriched, budget):
    kagi.extras = {name: [item(SOURCES[0], "潮" * 40)] * 10 for name in ("news", "video")}
    reply = enriched(max_chars=budget)
    assert len(json.dumps(reply, ensure_ascii=False)) <= budget
    shown, omitted = categories(reply), reply["omitted"]
    assert sum(shown.values()) + sum(omitted.values()) == 22
    assert len(shown) == (3 if budget > 200 else 0)


@pytest.mark.parametrize("wrong", [{"limit": 1025}, {"limit": 0}, {"workflow": "maps"}, {"include_enrichment": "no"}])
def test_a_wrong_argument_costs_nothing(kagi, enriched, wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        enriched(**wrong)
    assert kagi.visits == []


def test_a_failure_is_a_reply(kagi, environment, enriched):
    kagi.then(error(429, "general.rate_limited", headers={"Retry-After": "30"}))
    assert enriched().items() >= {**HEAD, "success": False, "status": "rate_limited", "retry_after": 30}.items()
    del environment["KAGI_API_KEY"]
    assert "KAGI_API_KEY is not set" in enriched()["error"]


def test_the_command_shows_every_category(kagi, run):
    kagi.extras |= {"infobox": [INFOBOX], "weather": [{"title": "Bergen", "props": {"high": 21}}]}
    done = run("kagi", "tides")
    assert done.returncode == 0
    for line in ("## Web results", "1. Sailor's tides", "1. Why tides?", "   Opened: 1902; 1950", "   high: 21"):
        assert line in done.stdout.split("\n")


def test_the_command_prints_what_the_library_returns(run, enriched):
    done = run("kagi", "--json", "--workflow", "news", "--limit", 1, "--no-include-enrichment", "tides")
    assert json.loads(done.stdout) == enriched(workflow="news", limit=1, include_enrichment=False)


def test_the_command_fails_on_stderr(environment, run):
    environment["KAGI_API_KEY"] = "mistyped"
    done = run("kagi", "tides")
    assert (done.returncode, done.stdout) == (1, "")
    assert "login_required" in done.stderr
