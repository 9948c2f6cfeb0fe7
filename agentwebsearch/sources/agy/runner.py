"""Running the user's Antigravity CLI with one tool, in an empty folder."""

import json
import math
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentwebsearch.core.loose_json import Json, number_at, objects_at, parse_object, text_at, value_at
from agentwebsearch.core.process import Child
from agentwebsearch.errors import OR_LONGER_TIMEOUT
from agentwebsearch.fetching.credentials import child_environment, home
from agentwebsearch.plugins import Deadline, Failure, Settings, StopForGood, redacted_line

SEARCH_TOOL = "search_web"
READ_TOOL = "read_url_content"
AGENT = "agentwebsearch"
OLDEST_VERSION = (1, 2, 1)

_VERSION_SECONDS = 10.0
_START_SECONDS = 45.0
_EXIT_SECONDS = 2.0
_AGENT_FILE = """\
---
name: {name}
description: Answers from the web, with one tool.
mainAgent: true
subagent: false
tools: [{tool}]
excludeDefaultComponents: true
inheritCustomizations: false
commandExecutionPolicy: "off"
mcpServers: []
---
{instructions}
"""
# Agent programs put a file's text in place of `@path`. The folder is empty, so only a path that leaves it can lead to
# a file, and `@types/node` or `https://example.org/@name/post` can stay as it is.
_FILE_MENTION = re.compile(r"""(?<!\\)\\*+@(?=["'~./\\$%]|[A-Za-z]+:[/\\]|(?:\\ |\S){0,4096}?[/\\]\.\.)""")
_ERROR_LINE = "AGY_ERROR:"
_TERMS = re.compile(r"TOS_VIOLATION|violation of (?:the )?terms", re.IGNORECASE)
_SIGNED_OUT = re.compile(r"authenticat|\b(?:sign|log)(?:ged|ed)?[ -]?(?:in|out)\b", re.IGNORECASE)
_QUOTA = re.compile(r"quota|RESOURCE_EXHAUSTED|rate.?limit|\b429\b", re.IGNORECASE)
_LATE = re.compile(r"timeout|timed out", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class AgyAnswer:
    text: str
    used_tool: bool
    """Whether a search, or the reading of a page, ran to its end. If not, the text is from the model's memory."""
    usage: Mapping[str, int] = field(default_factory=dict)
    """Counts of tokens, such as `input_tokens`, `output_tokens` and `total_tokens`."""


class AgyRunner:
    """Thread-safe; each `ask` is a process of its own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._environment = child_environment(settings)
        self._vetted: set[str] = set()

    def program(self) -> str:
        """Where agy is. Raises `not_configured`. Runs nothing."""
        for path in (self._settings.environment.get("PATH", ""), str(home(self._settings) / ".local" / "bin")):
            if found := shutil.which("agy", path=path):
                return str(Path(found).absolute())
        raise Failure(
            "not_configured",
            "The Antigravity CLI is neither on PATH nor at ~/.local/bin/agy; install it and run `agy` once to sign in.",
        )

    def ask(self, prompt: str, deadline: Deadline, *, instructions: str, tool: str = SEARCH_TOOL) -> AgyAnswer:
        """The model's answer, never empty. `instructions` is its system prompt. Raises `Failure`."""
        program = self.program()
        with tempfile.TemporaryDirectory(prefix="agentwebsearch-agy-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch).resolve()
            self._refuse_old_version(program, folder, deadline)
            agent_file = folder / ".agents" / "agents" / AGENT / "agent.md"
            agent_file.parent.mkdir(parents=True)
            agent_file.write_bytes(_AGENT_FILE.format(name=AGENT, tool=tool, instructions=instructions).encode())
            command = self._command(program, folder, deadline)
            with Child(command, deadline, environment=self._environment, folder=folder) as child:
                _await_start(child, deadline)
                content = _FILE_MENTION.sub(r"\\@", prompt)
                child.feed(json.dumps({"event": "user", "message": {"content": content}}) + "\n")
                return _await_answer(child, tool)

    def _command(self, program: str, folder: Path, deadline: Deadline) -> list[str]:
        model = self._settings.model_for("agy")
        return [
            program,
            *("--agent", AGENT),
            *("--add-dir", str(folder)),
            "--sandbox",
            "--disable-slash-commands",
            *("--input-format", "stream-json"),
            *("--output-format", "stream-json"),
            *("--print-timeout", f"{max(1, math.ceil(deadline.remaining))}s"),
            *(("--model", model) if model else ()),
        ]

    def _refuse_old_version(self, program: str, folder: Path, deadline: Deadline) -> None:
        """Older releases do not keep an agent to its tools."""
        if program in self._vetted:
            return
        with Child([program, "--version"], deadline, environment=self._environment, folder=folder) as child:
            child.feed("")
            printed = " ".join(child.lines(_VERSION_SECONDS))
        version = re.search(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", printed[:1000])
        if version and tuple(map(int, version.groups())) < OLDEST_VERSION:
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise Failure(
                "not_configured", f"agy {version[0]} cannot be kept to one tool; update it to {oldest} or later."
            )
        self._vetted.add(program)


def _events(child: Child, within: float | None = None) -> Iterator[Json]:
    return filter(None, map(parse_object, child.lines(within)))


def _await_start(child: Child, deadline: Deadline) -> None:
    """The prompt is withheld until agy has shown that it runs our agent, and asks before it acts."""
    try:
        first = next((e for e in _events(child, _START_SECONDS) if e.get("event") in ("init", "result")), {})
    except Failure as failure:
        if failure.status != "timeout" or deadline.expired:
            raise
        detail = f"agy did not start within {_START_SECONDS:.0f} s; run `agy` in a terminal to see what it waits for."
        raise Failure("timeout", detail) from None
    if first.get("event") != "init":
        raise _failure(child, first.get("result"))
    if text_at(first, "init", "agent") != AGENT:
        raise Failure("not_configured", "agy did not load our restricted agent, so it was stopped; update agy.")
    if text_at(first, "init", "permission_mode") == "always-proceed":
        raise Failure(
            "not_configured",
            "agy is set to approve every action (always-proceed), so a web page could make it run commands; "
            "set its tool permission back to request-review.",
        )


def _await_answer(child: Child, tool: str) -> AgyAnswer:
    used_tool, tool_error, result = False, "", None
    for event in _events(child):
        if event.get("event") == "result":
            result = event.get("result")
            break
        step = event.get("step_update")
        name = text_at(step, "tool_name") or text_at(step, "tool_info", "name")
        if name and name != tool:
            detail = f"agy began to use the tool {redacted_line(name)}, which it was not given, so it was stopped"
            raise Failure("unavailable", f"{detail}; use another source.")
        if name and value_at(step, "tool_info", "error"):
            tool_error = text_at(step, "tool_info", "error", "message") or "no reason given"
        elif name and text_at(step, "state") == "DONE":
            used_tool = True

    if text_at(result, "status") != "SUCCESS" or text_at(result, "finished_reason") or child.wait(_EXIT_SECONDS):
        raise _failure(child, result)
    text = text_at(result, "response").strip()
    if (denied := objects_at(result, "denied_actions")) and not (text and used_tool):
        action = redacted_line(text_at(denied[0], "action")) or tool
        raise Failure("not_configured", f"agy was denied the action {action}; grant it in agy's permissions.")
    if tool_error and not used_tool:
        raise ToolFailed(tool, redacted_line(tool_error))
    if not text:
        raise Failure("unavailable", "agy finished without an answer; try again, or use another source.")
    return AgyAnswer(text=text, used_tool=used_tool, usage=_usage(value_at(result, "usage")))


class ToolFailed(Failure):
    def __init__(self, tool: str, reason: str) -> None:
        super().__init__("unavailable", f"agy's {tool} failed ({reason}); try again, or use another source.")
        self.reason = reason


def _usage(counts: object) -> dict[str, int]:
    names = counts if isinstance(counts, dict) else {}
    return {name: int(count) for name in names if (count := number_at(counts, name)) is not None}


def _failure(child: Child, result: object) -> Failure:
    """Why a run gave no answer, from its result, its exit status and its error output."""
    exit_status = child.wait(_EXIT_SECONDS)
    lines = [line.strip() for line in child.stderr.splitlines() if line.strip()]
    reported = next((line.removeprefix(_ERROR_LINE) for line in reversed(lines) if line.startswith(_ERROR_LINE)), "")
    fields = parse_object(reported)
    reason = text_at(result, "finished_reason")
    message = text_at(result, "error") or text_at(fields, "message") or text_at(fields, "error", "message") or reported
    # Without a report of the error, it is among the last lines. Earlier ones are chatter about anything.
    message = message or (" ".join(lines[-3:]) if exit_status else "")
    evidence = f"{message} {reported} {reason}"
    ending = f"exit status {exit_status}" if exit_status else reason or text_at(result, "status") or "no result"
    said = f"({redacted_line(message) or redacted_line(ending)})"

    if _TERMS.search(evidence):
        return StopForGood("blocked", f"Google has barred this account from Antigravity {said}; use another source.")
    if _QUOTA.search(evidence):
        return Failure("rate_limited", f"agy's quota is used up for now {said}; wait, or use another source.")
    if _SIGNED_OUT.search(evidence):
        return Failure("login_required", f"agy is not signed in {said}; run `agy` in a terminal and sign in.")
    if exit_status == 2:
        return Failure("not_configured", f"agy did not understand our request {said}; update agy.")
    if _LATE.search(evidence):
        return Failure("timeout", f"agy ran out of time {said}; try again{OR_LONGER_TIMEOUT}.")
    if exit_status == 1 and "model" in message.lower():
        return Failure("not_configured", f"agy cannot use its model {said}; set AGENTWEBSEARCH_AGY_MODEL to another.")
    return Failure("unavailable", f"agy gave no answer {said}; try again, or use another source.")
