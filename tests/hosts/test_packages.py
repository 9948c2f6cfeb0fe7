"""The Claude Code plugin, the Gemini extension and the MCP registry's entry, each installed as its users do it."""

import json
import os
import sys

import pytest

from support import pages
from support.data import ROOT
from support.gemini_cli import MODEL, GeminiCli, call, needs_node
from support.hosts import environments
from support.hosts.coding_agents import ClaudeCode, documented, write_our_settings
from support.hosts.mcp_host import Server, text_of

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]

PROSE = pages.paragraphs()[0]
SERVER = json.loads((ROOT / "server.json").read_text("utf-8"))


@pytest.fixture
def uvx(wheel_environment):
    """The variables with which `uvx` needs no network: installing the wheel has put every library in its cache."""
    wheel_environment("newest")
    return {**environments.UV_VARIABLES, "UV_OFFLINE": "1", "UV_PYTHON": sys.executable}


def find_github_here(home, repository):
    address = SERVER["repository"]["url"]
    forms = (f"{address}.git", address, f"{address.replace('https://github.com/', 'git@github.com:')}.git")
    rules = "".join(f"\tinsteadOf = {form}\n" for form in forms)
    (home / ".gitconfig").write_text(f'[url "{repository.as_uri()}"]\n{rules}')


@needs_node
def test_the_claude_code_plugin_brings_the_tools_and_the_skill(uvx, repository, engines, site, tmp_path):
    site["/article"] = pages.article()
    with ClaudeCode(tmp_path, sites=[engines, site], path=[environments.UV.parent]) as claude:
        claude.variables |= uvx
        write_our_settings(claude.home, engines, site)
        find_github_here(claude.home, repository)
        for manifest in ("plugin.json", "marketplace.json"):
            claude.run("claude", "plugin", "validate", "--strict", repository / ".claude-plugin" / manifest)

        claude.run(*documented("claude plugin install"))
        read, _ = claude.chat(
            ("mcp__plugin_agentwebsearch_web__web_read", {"urls": [site.url("/article")]}),
            ("Skill", {"skill": "agentwebsearch:web-research"}),
            command=documented("claude -p", containing="plugin"),
        )

    assert PROSE in read
    assert "Choosing angles" in json.dumps(claude.model.turns[-1])


@needs_node
def test_the_gemini_extension_brings_the_tools_and_the_skill(uvx, repository, engines, site, tmp_path):
    site["/article"] = pages.article()
    (project := tmp_path / "project").mkdir()
    with GeminiCli(tmp_path, sites=[engines, site]) as gemini:
        variables = gemini.environment | uvx | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        variables["PATH"] = f"{environments.UV.parent}{os.pathsep}{variables['PATH']}"
        write_our_settings(gemini.home, engines, site)
        gemini.model.script = [
            call("mcp_agentwebsearch_web_read", urls=[site.url("/article")]),
            call("activate_skill", name="web-research"),
            "Twice a day.",
        ]
        # From a folder, because for an address on GitHub it first asks GitHub's API.
        *install, _ = documented("gemini extensions install")[1:]
        for words in (
            ["extensions", "validate", repository],
            [*install, repository, "--consent"],
            ["-m", MODEL, "--approval-mode", "yolo", "-p", "Tides?"],
        ):
            environments.run(gemini.command, *words, env=variables, cwd=project)

        read, skill = (json.dumps(result["response"]) for result in gemini.model.tool_results)

    assert PROSE in read
    assert "Choosing angles" in skill


@pytest.mark.anyio
async def test_the_registrys_entry_starts_the_server(uvx, wheel, site, tmp_path):
    site["/article"] = pages.article()
    (package,) = SERVER["packages"]
    command = [
        environments.UV.with_stem(package["runtimeHint"]),
        *(word for argument in package["runtimeArguments"] for word in (argument["name"], argument["value"])),
        f"{package['identifier']}@{package['version']}",
        *(argument["value"] for argument in package["packageArguments"]),
    ]
    server = Server(command, tmp_path, site)
    server.variables |= uvx | {"UV_FIND_LINKS": str(wheel.parent)}

    async with server.client() as client:
        assert PROSE in text_of(await client.call_tool("web_read", {"urls": [site.url("/article")]}))
