"""Every option of the tools gives the same result through the library, the CLI, the plugin and MCP.

Research has test_research_tool.py.
"""

import json
import subprocess

import pytest

from agentwebsearch import Client, Settings
from agentwebsearch.interfaces.tools import TOOLS
from support import pages
from support.accounts import PUBLIC_PAGE
from support.hosts import environments, loopback
from support.hosts.mcp_host import Server, text_of
from support.hosts.replies import content, fenced, unfenced
from support.web import Reply, json_reply

PARAMETERS = {tool.name: tool.parameters for tool in TOOLS if tool.name != "web_research"}
SLOW_SECONDS = 3


def searxng(site):
    """Its snippets tell what it was asked, so that every filter shows in the results."""

    def answer(visit):
        asked = " ".join(f"{name}={value}" for name, value in sorted(visit.query.items()))
        numbers = range(6 if visit.query["pageno"] == "1" else 0)
        reply = json_reply(
            {"results": [{"url": site.url(f"/{n}"), "title": f"Tide {n}", "content": asked} for n in numbers]}
        )
        reply.delay = SLOW_SECONDS if "slow" in asked else 0
        return reply

    return answer


@pytest.fixture
def variables(site, engines, accounts, tmp_path):
    """Fills the site, and gives the settings that all four get. None of them has a browser."""
    link = '<a href="/moon">the moon</a>'
    site["*"] = lambda visit: pages.article(texts=[f"The tide follows {link}.", *pages.paragraphs(3, visit.path)])
    site["/long"] = pages.article(texts=[*pages.paragraphs(20), f"A lighthouse keeper watches {link} all night."])
    site["/slow"] = Reply(pages.article(), delay=SLOW_SECONDS)
    site["/robots.txt"] = Reply(status=404)
    site["/search"] = searxng(site)
    return {
        **engines.environment,
        **accounts.environment,
        "AGENTWEBSEARCH_SEARXNG_URL": site.origin,
        "AGENTWEBSEARCH_ENGINES": "searxng",
        "AGENTWEBSEARCH_ACCOUNTS": "kagi,agy",
        "AGENTWEBSEARCH_ALLOW_HOSTS": site.address,
        "AGENTWEBSEARCH_CHROMIUM": str(tmp_path / "absent"),
    }


@pytest.fixture
def calls(site):
    url = site.url
    filters = {"freshness": "week", "category": "news", "language": "de", "region": "AT", "safe_search": "strict"}
    domains = {"include_domains": ["site1.example.org", "example.net"], "engines": ["duckduckgo"]}
    return [
        ("web_search", {"query": "tide", "limit": 2, "offset": 1, "exclude_urls": [url("/2")], **filters}),
        ("web_search", {"query": "harbour tide", "read": 2, "max_chars": 600}),
        ("web_search", {"query": "tide charts", "exclude_domains": ["site1.example.org"], "engines": ["duckduckgo"]}),
        ("web_search", {"query": "tide", "read": 1, "backend": "headless_browser"}),
        ("web_search", {"query": "tide tables", **domains}),
        ("web_search", {"query": "lighthouse keeper", "site": url("/long")}),
        ("web_search", {"query": "slow tide", "timeout": 1}),
        ("web_read", {"urls": [url("/long")], "start": 900, "max_chars": 700}),
        ("web_read", {"urls": [url("/long")], "query": "lighthouse keeper", "links": False}),
        ("web_read", {"urls": [url("/a"), url("/b")], "format": "text", "extractor": "full"}),
        ("web_read", {"urls": [url("/c")], "backend": "headless_browser"}),
        ("web_read", {"urls": [url("/slow")], "timeout": 1}),
        ("web_read", {"urls": [PUBLIC_PAGE], "via": "kagi"}),
        ("kagi_enriched_search", {"query": "tides", "workflow": "news", "limit": 1, "include_enrichment": False}),
    ]


@pytest.fixture
def plain_calls(site):
    """Each tool with only what it requires, and then with null for all the rest."""
    required = {
        "web_search": {"query": "tide"},
        "web_read": {"urls": [site.url("/a")]},
        "kagi_enriched_search": {"query": "tides"},
    }
    nulls = {tool: dict.fromkeys(parameter.name for parameter in PARAMETERS[tool]) for tool in required}
    return [*required.items(), *((tool, nulls[tool] | options) for tool, options in required.items())]


def through_library(variables, tool, options):
    with Client(Settings(environment=variables)) as client:
        result = getattr(client, tool.removeprefix("web_"))(**options)
    return result if isinstance(result, dict) else result.to_dict()


def command_line(tool, options):
    """Options are the keywords with dashes, and lists repeat in the singular."""
    words = ["kagi" if tool == "kagi_enriched_search" else tool.removeprefix("web_"), "--json"]
    for parameter in PARAMETERS[tool]:
        value, name = options.get(parameter.name), parameter.name.replace("_", "-")
        if parameter.required:
            words += value if parameter.type == "array" else [value]
        elif isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        elif isinstance(value, list):
            words += [f"--{name.removesuffix('s')}={item}" for item in value]
        elif value is not None:
            words.append(f"--{name}={value}")
    return words


def substance(tool, result):
    """What a result says, without its timings and its advice."""
    if tool == "kagi_enriched_search":
        return result
    return {
        "status": result.get("status"),
        "results": [(hit["position"], hit["title"], hit["url"], hit["snippet"]) for hit in result.get("results", ())],
        "pages": [(page["status"], page["content"]) for page in result["pages"] + result.get("skipped_pages", [])],
    }


def assert_reply_tells(reply, tool, expected):
    blocks = fenced(reply)
    if tool == "kagi_enriched_search":
        assert json.loads(*blocks) == expected
        return
    if expected["results"]:
        assert blocks.pop(0) == "\n".join("{}. {}\n{}\n{}".format(*result) for result in expected["results"])
    elif expected["status"]:
        assert reply.startswith(f"{expected['status']}.")
    assert [content(block) for block in blocks] == [text for _, text in expected["pages"] if text]
    assert all(status in unfenced(reply) for status, _ in expected["pages"])


def test_the_calls_use_every_option_and_each_makes_a_difference(calls, variables):
    assert {(tool, name) for tool, options in calls for name in options} == {
        (tool, parameter.name) for tool, parameters in PARAMETERS.items() for parameter in parameters
    }
    for tool, options in calls:
        with_all = substance(tool, through_library(variables, tool, options))
        # Without via the public page would be dialled; that only the service has its text shows the difference.
        for name in options.keys() - {"via", *(parameter.name for parameter in PARAMETERS[tool] if parameter.required)}:
            assert substance(tool, through_library(variables, tool, options | {name: None})) != with_all, (tool, name)


@pytest.mark.installs
@pytest.mark.timeout(900)
@pytest.mark.anyio
async def test_all_four_agree(calls, plain_calls, variables, hermes, wheel_environment, accounts, tmp_path):
    calls += plain_calls
    installed = wheel_environment("newest")
    hermes.reach(*accounts.stand_ins.values())
    hermes.variables.update(variables)
    server = Server([environments.program(installed, "agent-web-search-mcp")], tmp_path, *hermes.sites)
    server.variables.update(variables)

    def through_cli(tool, options):
        words = [environments.program(installed, "agentwebsearch"), *command_line(tool, options)]
        with loopback.confined(words, server.sites) as command:
            done = subprocess.run(command, env=server.variables, capture_output=True, encoding="utf-8")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    from_library = [substance(tool, through_library(variables, tool, options)) for tool, options in calls]
    from_cli = [substance(tool, through_cli(tool, options)) for tool, options in calls]
    from_plugin = hermes.chat(*((tool.replace("web_", "agent_web_"), options) for tool, options in calls)).replies
    async with server.client() as client:
        from_mcp = [text_of(await client.call_tool(tool, options)) for tool, options in calls]

    assert from_cli == from_library
    for (tool, _), expected, *replies in zip(calls, from_library, from_plugin, from_mcp, strict=True):
        for reply in replies:
            assert_reply_tells(reply, tool, expected)
    count = len(plain_calls) // 2
    assert from_library[-count:] == from_library[-2 * count : -count]
