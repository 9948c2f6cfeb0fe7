"""The research tool: its options, and the same report from the library, MCP and Hermes."""

import json
import os

import pytest

from agentwebsearch import Client, Settings
from support.accounts.agy import searched
from support.engines import Row
from support.hosts import environments
from support.hosts.mcp_host import Server, text_of
from support.hosts.replies import fenced
from support.pages import article, paragraphs

QUESTION = "When does the spring tide peak at Westhaven?"
FACT = "The spring tide at Westhaven peaks two days after the full moon."
ASKED = {"question": QUESTION, "angles": ["Peak: spring tide peak"]}


@pytest.fixture(autouse=True)
def one_page(site, engines):
    site["/tides"] = article(texts=[FACT, *paragraphs(20)])
    engines["duckduckgo"].rows = [Row(site.url("/tides"), "Spring tide peak at Westhaven", FACT)]


def test_the_reply_quotes_and_keeps_to_its_budget(make_caller):
    call = make_caller(engines="duckduckgo")
    usual, short = (call("web_research", question=QUESTION, max_chars=size).text for size in (None, 2000))
    assert "complete. 1 of 1 parts answered" in usual
    assert FACT in usual
    assert FACT in short
    assert len(*fenced(short)) <= 2000


@pytest.mark.parametrize(("verify", "paths"), [(None, []), (True, ["/tides"])])
def test_a_models_quotes_are_checked_only_on_request(make_caller, accounts, site, verify, paths):
    evidence = [{"type": "quote", "claim": FACT, "quote": FACT, "url": site.url("/tides")}]
    output = {"angle_name": "Peak", "answer": FACT, "key_findings": [FACT], "evidence": evidence}
    accounts["agy"].play(searched(json.dumps(output)))
    call = make_caller(accounts="agy", environment=os.environ | accounts.environment)
    assert FACT in call("web_research", **ASKED, worker="agy", verify=verify).text
    assert [path for path in site.paths if path != "/robots.txt"] == paths


@pytest.mark.installs
@pytest.mark.timeout(900)
@pytest.mark.anyio
async def test_both_hosts_give_the_librarys_report(hermes, wheel_environment, engines, site, tmp_path):
    variables = engines.environment | {
        "AGENTWEBSEARCH_ENGINES": "duckduckgo",
        "AGENTWEBSEARCH_ALLOW_HOSTS": site.address,
    }
    with Client(Settings(environment=variables)) as client:
        findings = client.research(**ASKED).findings
    hermes.variables.update(variables)
    server = Server(
        [environments.program(wheel_environment("newest"), "agent-web-search-mcp")], tmp_path, engines, site
    )
    server.variables.update(variables)
    (from_plugin,) = hermes.chat(("agent_web_research", ASKED)).replies
    async with server.client() as client:
        from_mcp = text_of(await client.call_tool("web_research", ASKED))
    assert FACT in [finding.finding for finding in findings]
    assert all(finding.finding in reply for finding in findings for reply in (from_plugin, from_mcp))
