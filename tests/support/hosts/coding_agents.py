"""Real Claude Code, Codex and OpenCode, each with a home of its own and a scripted model."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess

from support.data import ROOT
from support.hosts import environments, loopback
from support.hosts.chat_model import ChatModel
from support.hosts.messages_model import MessagesModel
from support.hosts.responses_model import ResponsesModel
from support.web import closed_port


def manual():
    return (ROOT / "docs" / "mcp.md").read_text("utf-8")


def documented(start, containing=""):
    """The words of the first such command in docs/mcp.md: between backticks, or on a line of its own."""
    commands = re.findall(rf"(?:^|`)({re.escape(start)}[^`\n]*)", manual(), re.MULTILINE)
    return shlex.split(next(command for command in commands if containing in command), comments=True)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_our_settings(home, engines, site):
    """Points our server at the stand-ins. The file reaches it in every host, which variables do not."""
    lines = [f'{name}_url = "{url}"' for name, url in engines.urls.items()]
    text = "\n".join([f'allow_hosts = ["{site.address}"]', *lines])
    for folder in (".config", "Library/Application Support", "."):  # Linux, macOS and Windows.
        write(home / folder / "agentwebsearch" / "config.toml", text)


class CodingAgent(contextlib.ExitStack):
    """It can reach its `model` and its `sites`, and finds programs in the folders of `path` first."""

    program: str
    package: str
    version: str
    install_script: str | None = None
    """What npm would have run: it puts the binary for this system in place."""
    model_type: type
    tool_prefix: str
    one_turn: str
    """How the documented command starts that runs a prompt without a terminal."""

    def __init__(self, folder, *, sites=(), path=()):
        super().__init__()
        self.model = self.enter_context(self.model_type())
        self.sites = [self.model, *sites]
        self.home, self.project = folder / "own home", folder / "project"
        self.home.mkdir()
        self.project.mkdir()
        self._command = shutil.which(self.program, path=self._install() / "node_modules" / ".bin")
        # Where there are no namespaces, this keeps a host from calling home.
        nowhere = f"http://{self.enter_context(closed_port()).address}"
        self.variables = loopback.scratch_environment(self.home) | {
            "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
            "HTTPS_PROXY": nowhere,
            "NO_PROXY": "127.0.0.1",
        }
        self.configure()

    def configure(self):
        raise NotImplementedError

    def run(self, program, *words):
        """What the command printed, on either stream."""
        assert program == self.program
        with loopback.confined([self._command, *words], self.sites) as command:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, env=self.variables, cwd=self.project, encoding="utf-8", **streams)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def chat(self, *script, command=None):
        """What the model received for each step. Hosts exit with 0 even when a tool was missing or refused."""
        self.model.script = script
        printed = self.run(*(command or documented(self.one_turn)))
        assert self.model.turns, printed
        assert len(self.model.replies) == len(script), printed
        return self.model.replies

    def _install(self):
        def install(folder):
            options = ["--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts"]
            environments.run(shutil.which("npm"), "install", *options, f"{self.package}@{self.version}")
            if self.install_script:
                package = folder / "node_modules" / self.package
                with loopback.confined([shutil.which("node"), self.install_script], []) as command:
                    environments.run(*command, cwd=package, env=os.environ | {"npm_config_offline": "true"})

        return environments.built_once(environments.CACHE / f"{self.program}-{self.version}", install)


class ClaudeCode(CodingAgent):
    program, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"
    install_script = "install.cjs"
    model_type = MessagesModel
    tool_prefix = "mcp__agentwebsearch__"
    one_turn = "claude -p"

    def configure(self):
        self.variables |= {
            "ANTHROPIC_BASE_URL": self.model.origin,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        for name in ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_TIMEOUT"):
            self.variables[name] = documented(f"{name}=")[0].partition("=")[2]


class Codex(CodingAgent):
    """With a model that it does not know, for which it cuts a reply soonest: above 12,000 bytes."""

    program, package, version = "codex", "@openai/codex", "0.177.3"
    model_type = ResponsesModel
    tool_prefix = "mcp__agentwebsearch."
    one_turn = "codex exec"

    def configure(self):
        environments.git(self.project, "init")  # It works only in a repository.
        self.variables["DUMMY_KEY"] = "dummy"
        self.settings = self.home / ".codex" / "config.toml"
        write(
            self.settings,
            f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url("/v1")}"
            wire_api = "responses"
            env_key = "DUMMY_KEY"
            """,
        )

    def require_our_server(self):
        """Adds the manual's lines to the entry that `codex mcp add` has made."""
        heading, lines = re.search(r"```toml\n(\[mcp_servers.*?\]\n)(.*?)```", manual(), re.DOTALL).groups()
        added = "".join(line for line in lines.splitlines(keepends=True) if not line.startswith("command"))
        write(self.settings, self.settings.read_text("utf-8").replace(heading, heading + added))


class OpenCode(CodingAgent):
    program, package, version = "opencode", "opencode-ai", "1.19.5"
    install_script = "postinstall.mjs"
    model_type = ChatModel
    tool_prefix = "agentwebsearch_"
    one_turn = "opencode run"

    def configure(self):
        features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        self.variables |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in features} | {"npm_config_offline": "true"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url("/v1"), "apiKey": "dummy"},
            "models": {"scripted": {"tool_call": True, "limit": {"context": 200_000, "output": 4000}}},
        }
        settings = {"model": "scripted/scripted", "provider": {"scripted": provider}}
        write(self.home / ".config" / "opencode" / "opencode.json", json.dumps(settings))
