"""The worker that asks the user's Gemini CLI, with search as its only tool."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Deadline, no_progress
from agentwebsearch.core.loose_json import parse_object, text_at
from agentwebsearch.core.process import Child
from agentwebsearch.core.secrets import redacted_line
from agentwebsearch.errors import Failure
from agentwebsearch.researching.awaiting import in_thread
from agentwebsearch.researching.models import ATTEMPT_SECONDS, Report, WorkerInput, WorkerResult, without_escapes
from agentwebsearch.researching.workers.gemini_sandbox import CREDENTIALS, SEARCH_TOOL, sandbox
from agentwebsearch.researching.workers.json_answers import Answer, unwrap, usage_in
from agentwebsearch.researching.workers.llm import ModelWorker, Retries, TransientFailure
from agentwebsearch.researching.workers.prompts import RULES
from agentwebsearch.settings import Settings

_MAX_ARGUMENTS = 100
_EXIT_SECONDS = 5.0
_STACK_LINE = re.compile(r"\s*at |\W*$")
# An API error ends the program with its HTTP status, modulo 256.
_HTTP_EXITS = {status % 256: status for status in (400, 401, 403, 404, 429, 500, 502, 503, 504)}
_SIGNED_OUT = re.compile(r"api.?key|authenticat|permission.denied|\b40[13]\b", re.IGNORECASE)
_RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|quota|resource.exhausted|too many requests", re.IGNORECASE)
_FOR_TODAY = re.compile(r"daily|per.?day", re.IGNORECASE)
_TRANSIENT = re.compile(
    r"\b50[0234]\b|overload|unavailable|temporar|try again|network|fetch failed|connection|econn|eai_again|socket hang",
    re.IGNORECASE,
)


class GeminiRunner(ModelWorker):
    """`args` replace our arguments, the policy among them, and the prompt then follows them instead of going to stdin.

    Each attempt runs in an empty folder of its own, unless `cwd` names one.
    """

    name = "gemini"

    def __init__(
        self,
        command: str | os.PathLike[str] = "gemini",
        args: Iterable[str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        max_retries: int = 2,
        initial_backoff_seconds: float = 1.0,
        backoff_multiplier: float = 2.0,
        max_backoff_seconds: float = 10.0,
        *,
        settings: Settings | None = None,
    ) -> None:
        self.command = os.fspath(command)
        self.args = None if args is None else arguments.strings("args", args, max_items=_MAX_ARGUMENTS)
        self.cwd = Path(cwd) if cwd else None
        self.retries = Retries(
            count=max_retries,
            first_pause=initial_backoff_seconds,
            multiplier=backoff_multiplier,
            longest_pause=max_backoff_seconds,
        )
        self._settings = settings or Settings()

    async def run(self, worker_input: WorkerInput, timeout_seconds: float = ATTEMPT_SECONDS) -> WorkerResult:
        return await in_thread(lambda deadline: self.investigate(worker_input, timeout_seconds, deadline, no_progress))

    def ask(self, prompt: str, deadline: Deadline, *, may_search: bool) -> Answer:
        program = self._program()
        # The program puts a file's text in place of `@name`, whatever the policy says.
        prompt = f"{RULES}\n\n{prompt}".replace("@", "\\@")
        with sandbox(self._settings, may_search=may_search, folder=self.cwd) as place:
            words, fed = (place.arguments, prompt) if self.args is None else _own_arguments(program, self.args, prompt)
            with Child([program, *words], deadline, environment=place.environment, folder=place.folder) as child:
                child.feed(fed)
                lines = [without_escapes(line) for line in child.lines()]
                exit_status = child.wait(_EXIT_SECONDS)
                answer = _read(lines)
                if exit_status or answer.error:
                    raise self._explained(exit_status, answer.error or _stderr_tail(child.stderr))
        return answer

    def _program(self) -> str:
        command = os.path.expanduser(self.command)  # noqa: PTH111 (a `Path` would drop a leading `./`)
        found = shutil.which(command, path=self._settings.environment.get("PATH", ""))
        if not found:
            raise Failure(
                "not_configured",
                f"The program {redacted_line(self.command)} was not found; install it with "
                "`npm install -g @google/gemini-cli`, or use the web worker, which needs nothing.",
            )
        return str(Path(found).absolute())

    def _explained(self, exit_status: int | None, message: str) -> Failure:
        secrets = [self._settings.environment.get(name, "") for name in CREDENTIALS]
        said = f"({redacted_line(message, secrets) or f'exit status {exit_status}'})"
        evidence = f"{_HTTP_EXITS.get(exit_status or 0, '')} {message}"
        if exit_status == 53:
            return Failure("unavailable", "The Gemini CLI used up its turns without an answer; narrow the angle.")
        if exit_status == 55:
            return Failure("not_configured", "The Gemini CLI does not trust its folder; trust it, or leave cwd unset.")
        if _RATE_LIMIT.search(evidence):
            kind = Failure if _FOR_TODAY.search(evidence) else TransientFailure
            return kind("rate_limited", f"Gemini's quota is used up for now {said}; wait, or lower max_concurrency.")
        if exit_status == 41 or _SIGNED_OUT.search(evidence):
            return Failure("login_required", f"The Gemini CLI is not signed in {said}; set a paid GEMINI_API_KEY.")
        kind = TransientFailure if _TRANSIENT.search(evidence) else Failure
        return kind("unavailable", f"The Gemini CLI failed {said}.")


class GeminiSemanticSynthesizer:
    """Has the Gemini CLI, without any tool, rewrite a report's summary and findings."""

    def __init__(self, runner: GeminiRunner | None = None) -> None:
        self.runner = runner or GeminiRunner()

    async def synthesize(self, question: str, deterministic_result: Report, timeout_seconds: float) -> Report:
        report = deterministic_result.model_copy(update={"question": question})
        return await in_thread(lambda deadline: self.runner.rewrite(report, timeout_seconds, deadline))


def _own_arguments(program: str, words: Sequence[str], prompt: str) -> tuple[Sequence[str], str]:
    """The arguments and the input. Windows runs a batch file through its shell, which would act on a prompt."""
    if Path(program).suffix.lower() in (".cmd", ".bat"):
        return (words[:-1] if words and words[-1] in ("-p", "--prompt") else words), prompt
    return [*words, prompt], ""


def _read(lines: Sequence[str]) -> Answer:
    """From our stream of events, or from whatever a wrapper printed."""
    events = [event for event in map(parse_object, lines) if event and "type" in event]
    return _read_events(events) if any(event["type"] == "init" for event in events) else unwrap("\n".join(lines))


def _read_events(events: Sequence[dict[str, Any]]) -> Answer:
    pieces: list[str] = []
    searches: set[str] = set()
    searched, usage, error = False, None, None
    for event in events:
        if event["type"] == "message" and event.get("role") == "assistant":
            pieces.append(text_at(event, "content"))
        elif event["type"] == "tool_use":
            pieces.clear()  # What it said before a search was not its answer.
            if event.get("tool_name") == SEARCH_TOOL:
                searches.add(text_at(event, "tool_id"))
        elif event["type"] == "tool_result":
            searched |= text_at(event, "tool_id") in searches and event.get("status") == "success"
        elif event["type"] == "result":
            usage = usage_in(event.get("stats"))
            if event.get("status") != "success":
                error = text_at(event, "error", "message") or "it reported failure"
    return Answer(text=without_escapes("".join(pieces)), usage=usage, searched=searched, error=error)


def _stderr_tail(stderr: str) -> str:
    lines = [line for line in without_escapes(stderr).splitlines() if not _STACK_LINE.match(line)]
    return unwrap(stderr).error or " ".join(lines[-2:])
