"""A worker and a synthesizer made of any program that puts a prompt to a model."""

import abc
from dataclasses import dataclass, field
from typing import Generic

from pydantic import BaseModel, Field

from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Deadline, Progress, no_progress
from agentwebsearch.core.text import visible
from agentwebsearch.errors import Failure
from agentwebsearch.researching.models import (
    Finding,
    Line,
    Report,
    WorkerInput,
    WorkerOutput,
    WorkerResult,
    without_escapes,
)
from agentwebsearch.researching.workers import status_of
from agentwebsearch.researching.workers.json_answers import Answer, InvalidOutput, Schema, parse
from agentwebsearch.researching.workers.prompts import research_prompt, synthesis_prompt

MAX_RETRIES = 10
MAX_RAW_CHARS = 50_000

_CONFIDENCE_FROM_MEMORY = 0.1


class TransientFailure(Failure):
    """Another attempt may well succeed."""


@dataclass(frozen=True, kw_only=True)
class Retries:
    count: int = 2
    first_pause: float = 1.0
    multiplier: float = 2.0
    longest_pause: float = 10.0

    def __post_init__(self) -> None:
        arguments.whole_number("max_retries", self.count, 0, high=MAX_RETRIES)

    def pause_after(self, attempt: int) -> float:
        return max(0.0, min(self.first_pause * self.multiplier**attempt, self.longest_pause))

    def longest(self, seconds: float) -> float:
        """How long all attempts of `seconds` each can take, with the pauses and a moment to clean up."""
        return seconds * (self.count + 1.25) + sum(map(self.pause_after, range(self.count)))


@dataclass
class _Attempts(Generic[Schema]):
    """What came of asking until the answer was good."""

    value: Schema | None = None
    failure: Failure | None = None
    answers: list[Answer] = field(default_factory=list)


class _Rewording(BaseModel):
    finding: Line
    based_on: list[int]


class _Synthesis(BaseModel):
    summary: Line
    findings: list[_Rewording] = Field(default_factory=list, max_length=100)


class ModelWorker(abc.ABC):
    name: str
    retries = Retries()

    @abc.abstractmethod
    def ask(self, prompt: str, deadline: Deadline, *, may_search: bool) -> Answer:
        """One attempt. Raises `Failure`."""

    def investigate(self, task: WorkerInput, seconds: float, deadline: Deadline, progress: Progress) -> WorkerResult:
        progress(f"asking {self.name}")
        tried = self._ask_for(WorkerOutput, research_prompt(task), seconds, deadline, progress)
        result = WorkerResult(angle=task.angle, status="succeeded", output=tried.value)
        for answer in tried.answers:
            result.raw_text = visible(without_escapes(answer.text[:MAX_RAW_CHARS]))
            result.usage = answer.usage.plus(result.usage) if answer.usage else result.usage
        if tried.failure:
            result.status = "invalid_json" if isinstance(tried.failure, InvalidOutput) else status_of(tried.failure)
            result.error = tried.failure.detail
            return result
        evidence = [item.unchecked() for item in result.evidence]
        if tried.answers[-1].searched is False:
            result.limitations = [f"{task.angle.name}: no search succeeded, so this is from the model's memory."]
            evidence = [item.model_copy(update={"confidence": _CONFIDENCE_FROM_MEMORY}) for item in evidence]
        return result.with_evidence(evidence)

    def rewrite(self, report: Report, seconds: float, deadline: Deadline) -> Report:
        tried = self._ask_for(_Synthesis, synthesis_prompt(report), seconds, deadline, no_progress)
        if tried.value is None:
            raise tried.failure or InvalidOutput("it is empty")
        numbered = dict(enumerate(report.findings, 1))
        findings = [
            Finding(
                finding=one.finding,
                evidence=[item for number in one.based_on if number in numbered for item in numbered[number].evidence],
            )
            for one in tried.value.findings
        ]
        return report.model_copy(update={"summary": tried.value.summary, "findings": findings})

    def _ask_for(
        self, schema: type[Schema], prompt: str, seconds: float, deadline: Deadline, progress: Progress
    ) -> _Attempts[Schema]:
        tried: _Attempts[Schema] = _Attempts()
        reminder = ""
        for attempt in range(self.retries.count + 1):
            try:
                with deadline.child(seconds) as allowed:
                    tried.answers.append(self.ask(reminder + prompt, allowed, may_search=schema is WorkerOutput))
                return _Attempts(parse(tried.answers[-1].text, schema), None, tried.answers)
            except Failure as failure:
                tried.failure = failure
            if not isinstance(tried.failure, InvalidOutput | TransientFailure) or attempt == self.retries.count:
                break
            if isinstance(tried.failure, InvalidOutput):
                reminder = f"This is a second try. {tried.failure.detail}\n\n"
            progress(f"trying again ({'invalid JSON' if reminder else tried.failure.status})")
            if not deadline.sleep(self.retries.pause_after(attempt)):
                break
        return tried
