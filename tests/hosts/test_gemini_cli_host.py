"""The real Gemini CLI as an MCP host: registered by the documented command, and driven by a scripted model."""

import json

import pytest

from support import pages
from support.gemini_cli import MODEL, GeminiCli, call, needs_node
from support.hosts import environments

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900), needs_node]


def test_its_model_searches_and_reads(wheel_environment, engines, site, tmp_path):
    site["/article"] = pages.article()
    server = environments.program(wheel_environment("newest"), "agent-web-search-mcp")
    (project := tmp_path / "project").mkdir()

    with GeminiCli(tmp_path, sites=[engines, site]) as gemini:
        variables = gemini.environment | engines.environment
        variables |= {"AGENTWEBSEARCH_ALLOW_HOSTS": site.address, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        gemini.model.script = [
            call("mcp_agentwebsearch_web_search", query="tide tables", limit=2),
            call("mcp_agentwebsearch_web_read", urls=[site.url("/article")]),
            "Twice a day.",
        ]
        for words in (["mcp", "add", "-s", "user", "--trust", "agentwebsearch", server], ["-m", MODEL, "-p", "Tides?"]):
            environments.run(gemini.command, *words, env=variables, cwd=project)

        searched, read = (json.dumps(result["response"]) for result in gemini.model.tool_results)

    assert "mcp_agentwebsearch_web_research" in gemini.model.offered_tools
    assert "2. tide tables, part 2" in searched
    assert pages.paragraphs()[0] in read
