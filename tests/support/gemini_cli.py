"""The real Gemini CLI, talking to a scripted model on loopback.

    @needs_node                                  # With `pytest.mark.installs`.
    def test_it(tmp_path):
        with GeminiCli(tmp_path) as gemini:
            gemini.model.script = [call("google_web_search", query="tides"), "Twice a day."]
            subprocess.run([gemini.command, "-m", MODEL, "-p", "Tides?"], env=gemini.environment, cwd=...)

Where the system allows, `command` runs in a network namespace that holds only loopback. The model can be reached
there, and so can each `Site` in `sites`, at its usual address.
"""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from support.data import REQUIRED, ROOT
from support.hosts.loopback import confined
from support.web import Reply, Site, json_reply

VERSION = "0.72.0"
MODEL = "gemini-3-flash-preview"
KEY = "dummy"
TOKENS = {"promptTokenCount": 40, "candidatesTokenCount": 20, "totalTokenCount": 60}

QUIET_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def _has_node():
    node = shutil.which("node")
    if not node or not shutil.which("npm"):
        return False
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    return int(version.lstrip("v").partition(".")[0] or 0) >= 20


needs_node = pytest.mark.skipif(not _has_node() and not REQUIRED, reason="this host needs Node 20 or later")


def install():
    """The path of the `gemini` program, installed on first use."""
    folder = ROOT / ".cache" / f"gemini-cli-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            options = ["--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", "--omit=optional"]
            npm = shutil.which("npm") or "npm"
            subprocess.run([npm, "install", *options, f"@google/gemini-cli@{VERSION}"], check=True, timeout=600)
            (folder / "installed").touch()
    return folder / "node_modules" / ".bin" / ("gemini.cmd" if os.name == "nt" else "gemini")


def call(tool, **arguments):
    """A step of a script in which the model calls a tool."""
    return {"functionCall": {"name": tool, "args": arguments}}


def api_error(code, status, message):
    return json_reply({"error": {"code": code, "status": status, "message": message}}, code)


HANG = Reply(delay=600)


class Model(Site):
    """A synthetic Gemini API. `script` has a step for each turn of a conversation; the last step repeats.

    A step is a text, a `call`, a `Reply`, or a function from the request's body to one of these. `grounding` is what
    a Google search finds: a text or a `Reply`.
    """

    def __init__(self):
        super().__init__()
        self.script = [call("google_web_search", query="tides"), "Twice a day."]
        self.grounding = "The tide peaks twice a day."
        self["*"] = self._answer

    @property
    def turns(self):
        """The body of each request of a conversation."""
        return [visit.json for visit in self.visits if visit.path.endswith(":streamGenerateContent")]

    @property
    def offered_tools(self):
        tools = [tool for turn in self.turns for tool in turn.get("tools", [])]
        return {function["name"] for tool in tools for function in tool.get("functionDeclarations", [])}

    @property
    def tool_results(self):
        """What the CLI told the model about each call, in the latest conversation."""
        parts = [part for content in self.turns[-1]["contents"] for part in content["parts"]]
        return [part["functionResponse"] for part in parts if "functionResponse" in part]

    def _answer(self, visit):
        if visit.method != "POST" or not visit.path.startswith("/v1beta/models/"):
            return api_error(404, "NOT_FOUND", "No such method.")
        if visit.headers.get("x-goog-api-key") != KEY:
            return api_error(400, "INVALID_ARGUMENT", "API key not valid.")
        body = visit.json
        if visit.path.endswith(":streamGenerateContent"):
            turn = sum(content["role"] == "model" for content in body["contents"])
            step = self.script[min(turn, len(self.script) - 1)]
            step = step(body) if callable(step) else step
            if isinstance(step, Reply):
                return step
            return Reply(f"data: {json.dumps(_reply(step))}\n\n", content_type="text/event-stream")
        if not any("googleSearch" in tool for tool in body.get("tools", [])):
            return json_reply(_reply('{"complexity_reasoning": "Simple.", "complexity_score": 1}'))  # Model routing.
        if isinstance(self.grounding, Reply):
            return self.grounding
        sources = {"groundingChunks": [{"web": {"uri": "https://example.org/tides", "title": "example.org"}}]}
        return json_reply(_reply(self.grounding, groundingMetadata=sources))


def prompt_in(body):
    """All the text that the user's side has sent in a conversation."""
    parts = [part for content in body["contents"] if content["role"] == "user" for part in content["parts"]]
    return "\n".join(part["text"] for part in parts if "text" in part)


def _reply(step, **extra):
    content = {"role": "model", "parts": [{"text": step} if isinstance(step, str) else step]}
    return {"candidates": [{"content": content, "finishReason": "STOP", **extra}], "usageMetadata": TOKENS}


class GeminiCli(contextlib.ExitStack):
    """`command` to run, the whole `environment` to run it in, its scratch `home`, and the `model` that it talks to.

    `environment["PATH"]` finds the same command as `gemini`.
    """

    def __init__(self, folder, *, sites=()):
        super().__init__()
        program = install()
        self.model = self.enter_context(Model())
        self.home = Path(folder) / "home"
        (self.home / ".gemini").mkdir(parents=True)
        (self.home / ".gemini" / "settings.json").write_text(json.dumps(QUIET_SETTINGS))
        scratch = Path(folder) / "scratch"
        scratch.mkdir()
        command = self.enter_context(confined([program], [self.model, *sites]))
        if len(command) > 1:
            program = self._wrapped(command, Path(folder) / "bin")
        self.command = str(program)
        self.environment = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.origin,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NO_COLOR": "1",
        }

    def _wrapped(self, command, folder):
        folder.mkdir()
        (folder / "gemini").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / "gemini").chmod(0o755)
        return folder / "gemini"
