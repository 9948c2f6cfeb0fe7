"""The examples of docs/frameworks.md, unchanged, in the real frameworks at the versions that it names."""

import json
import os
import re

import pytest

from agentwebsearch.interfaces.tools import READ, RESEARCH, SEARCH
from support import pages
from support.data import ROOT
from support.hosts import environments, loopback
from support.hosts.chat_model import ChatModel
from support.hosts.replies import content, fenced, result_urls
from support.hosts.responses_model import ResponsesModel
from support.hosts.scripted_model import LAST_WORDS

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]

MANUAL = (ROOT / "docs" / "frameworks.md").read_text("utf-8")
PINS = re.findall(r"`(\S+==[\d.]+)`", MANUAL)
EXAMPLES = {
    f"{section.splitlines()[0]}, {'MCP' if 'agent-web-search-mcp' in code else 'functions'}": code
    for section in MANUAL.split("\n## ")
    for code in re.findall(r"```python\n(.*?)```", section, re.DOTALL)
}
FACT = "A spring tide comes when the sun and the moon are in line."


@pytest.fixture(scope="session")
def frameworks(wheel, run_folder):
    return environments.built_once(
        run_folder / "frameworks", lambda folder: environments.make_environment(folder, f"{wheel}[mcp]", *PINS)
    )


@pytest.fixture
def run(frameworks, engines, site, tmp_path):
    """Runs a program against a model, and gives what it printed."""
    site["/tides"] = pages.article(texts=[FACT, *pages.paragraphs(2)])
    # In the file, since a framework passes no variables of ours to an MCP server.
    (tmp_path / ".config" / "agentwebsearch").mkdir(parents=True)
    (tmp_path / ".config" / "agentwebsearch" / "config.toml").write_text(
        f'engines = ["duckduckgo"]\nduckduckgo_url = "{engines.urls["duckduckgo"]}"\nallow_hosts = ["{site.address}"]\n'
    )
    python = environments.program(frameworks, "python")

    def run(code, model):
        variables = loopback.scratch_environment(tmp_path) | {
            "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
            "OPENAI_BASE_URL": model.url("/v1"),
            "OPENAI_API_KEY": "dummy",
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
        }
        with loopback.confined([python, "-c", code], [model, engines, site]) as command:
            return environments.run(*command, env=variables, cwd=tmp_path)

    return run


def offered(model):
    """By name. The Chat API nests each tool, and the Responses API does not."""
    tools = [tool.get("function", tool) for tool in model.turns[0]["tools"]]
    return {tool["name"]: tool for tool in tools}


def test_the_manual_shows_each_framework_both_ways():
    assert len(EXAMPLES) == 6


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_searches_reads_and_is_told_of_a_wrong_call(run, site, example):
    is_strict = example == "OpenAI Agents SDK, functions"
    calls = [
        (SEARCH, {"query": "spring tide", "limit": 3}),
        (READ, {"urls": [site.url("/tides")], "max_chars": 1_000_000}),
        (SEARCH, {"query": "spring tide", "freshness": "hour"}),
        (SEARCH, {"query": "spring tide", "limit": 99}),
    ]
    with ResponsesModel() if example.startswith("OpenAI") else ChatModel() as model:
        model.script = [
            (tool.name, dict.fromkeys(tool.schema["properties"] if is_strict else ()) | sent) for tool, sent in calls
        ]
        printed = run(EXAMPLES[example], model)

    found, read, *wrong = model.replies
    assert printed.strip() == LAST_WORDS
    assert len(result_urls(found)) == 3
    assert content(fenced(read)[0]).startswith(FACT)
    assert "freshness must be one of day, week, month, year" in wrong[0]
    assert "limit must be a whole number, from 1 to 50" in wrong[1]
    for tool in (SEARCH, READ, RESEARCH):
        shown = offered(model)[tool.name]
        assert tool.description in shown["description"]
        assert shown["parameters"]["properties"].keys() == tool.schema["properties"].keys()
        assert all(json.dumps(each.description)[1:-1] in json.dumps(shown) for each in tool.parameters)
        assert bool(shown.get("strict")) == is_strict
    assert '"maximum": 50' in json.dumps(offered(model)["web_search"]["parameters"]["properties"]["limit"])


def test_pydantic_ai_wraps_the_library_itself(run, site):
    code = """
from pydantic_ai import Agent, Tool
from agentwebsearch import Client, extract, read, research, search

tools = [*map(Tool, (search, read, research, extract)), Tool(Client().read, name="method")]
Agent("openai-chat:scripted", tools=tools).run_sync("Go.")
"""
    with ChatModel() as model:
        model.script = [
            ("search", {"query": "spring tide", "limit": 2, "exclude_domains": ["example.net"]}),
            ("read", {"urls": [site.url("/tides")]}),
            ("method", {"urls": site.url("/tides")}),
            ("extract", {"body": pages.article(texts=[FACT, *pages.paragraphs(2)])}),
        ]
        run(code, model)

    found, *read = model.replies
    assert len(json.loads(found)["results"]) == 2
    assert [FACT in reply for reply in read] == [True] * 3
    assert "cancel" not in offered(model)["research"]["parameters"]["properties"]
