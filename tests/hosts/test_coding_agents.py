"""Real Claude Code, Codex and OpenCode, set up with the commands of docs/mcp.md and driven by a scripted model."""

import json
import secrets

import pytest

from agentwebsearch.interfaces.mcp_access import TOKEN_VARIABLE
from agentwebsearch.interfaces.mcp_server import INSTRUCTIONS
from support.gemini_cli import needs_node
from support.hosts import environments, long_pages
from support.hosts.coding_agents import ClaudeCode, Codex, OpenCode, documented, manual, write_our_settings
from support.hosts.loopback import Relay
from support.hosts.mcp_host import Server
from support.hosts.replies import result_urls

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900), needs_node]


@pytest.fixture
def our_program(wheel_environment):
    return environments.program(wheel_environment("newest"), "agent-web-search-mcp")


@pytest.fixture(params=[ClaudeCode, Codex, OpenCode])
def agent(request, our_program, engines, site, tmp_path):
    long_pages.publish(site)
    with request.param(tmp_path, sites=[engines, site], path=[our_program.parent]) as agent:
        write_our_settings(agent.home, engines, site)
        yield agent


def search_and_read(agent, site):
    if isinstance(agent, Codex):
        agent.require_our_server()
    searched, *read = agent.chat(
        (f"{agent.tool_prefix}web_search", {"query": "tide tables", "limit": 3}),
        *long_pages.reading_script(f"{agent.tool_prefix}web_read", site),
    )
    assert "3. tide tables, part 3" in searched
    assert len(result_urls(searched)) == 3
    long_pages.assert_uncut(read)


def test_the_tools_are_there_on_the_first_turn_and_replies_arrive_uncut(agent, site):
    agent.run(*documented(f"{agent.program} mcp add"))

    search_and_read(agent, site)

    first_request = json.dumps(agent.model.turns[0])
    assert "web_research" in first_request
    assert INSTRUCTIONS in first_request
    assert f"| {agent.version} |" in manual()


def test_over_http_with_a_token(agent, our_program, engines, site, tmp_path):
    server = Server([our_program], tmp_path, engines, site)
    server.variables[TOKEN_VARIABLE] = agent.variables[TOKEN_VARIABLE] = secrets.token_urlsafe()

    with server.over_http() as running:
        agent.sites.append(Relay(running.port))
        command = documented(f"{agent.program} mcp add", containing="http://")
        agent.run(*(word.replace(":8765/", f":{running.port}/") for word in command))
        search_and_read(agent, site)
