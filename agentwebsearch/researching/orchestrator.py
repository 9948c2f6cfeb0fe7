"""The awaitable interface, in which the worker and the synthesizer can be anyone's."""

import asyncio
import contextlib
from typing import Protocol

from agentwebsearch.core.deadline import Deadline, Progress, no_progress
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.reading.reader import Reader
from agentwebsearch.researching.awaiting import in_thread, on_loop
from agentwebsearch.researching.investigation import batch_for_run, investigate
from agentwebsearch.researching.models import Report, ResearchRequest, WorkerInput, WorkerResult
from agentwebsearch.researching.workers import status_of
from agentwebsearch.researching.workers.gemini_cli import GeminiRunner, GeminiSemanticSynthesizer
from agentwebsearch.researching.workers.llm import Retries
from agentwebsearch.settings import Settings


class WorkerRunner(Protocol):
    async def run(self, worker_input: WorkerInput, timeout_seconds: float) -> WorkerResult:
        """Investigate one angle. `timeout_seconds` bounds each attempt."""


class SemanticSynthesizer(Protocol):
    async def synthesize(self, question: str, deterministic_result: Report, timeout_seconds: float) -> Report:
        """The report with another summary, and findings that each carry the evidence of those they replace."""


class ResearchOrchestrator:
    """Without arguments, the Gemini CLI does both jobs. `settings` also govern the reading of cited pages."""

    def __init__(
        self,
        runner: WorkerRunner | None = None,
        synthesizer: SemanticSynthesizer | None = None,
        *,
        settings: Settings | None = None,
    ) -> None:
        self._settings = settings or Settings()
        gemini = runner if isinstance(runner, GeminiRunner) else GeminiRunner(settings=self._settings)
        self.runner = runner or gemini
        self.synthesizer = synthesizer or GeminiSemanticSynthesizer(gemini)

    async def run(self, request: ResearchRequest, *, progress: Progress | None = None) -> Report:
        """The runner and the synthesizer are awaited on the caller's loop. Cancelling this cancels them."""
        adapter = _BlockingAdapter(self.runner, self.synthesizer, asyncio.get_running_loop())

        def work(deadline: Deadline) -> Report:
            with contextlib.closing(Fetcher(self._settings)) as fetcher:
                batch = batch_for_run(Reader(fetcher), deadline, extractor="full")
                return investigate(request, adapter, adapter, batch, deadline, progress or no_progress)

        return await in_thread(work)


class _BlockingAdapter:
    """The caller's awaitables, as the blocking worker and synthesizer that a run takes."""

    def __init__(self, runner: WorkerRunner, synthesizer: SemanticSynthesizer, loop: asyncio.AbstractEventLoop) -> None:
        self.name = runner.name if isinstance(runner, GeminiRunner) else "custom"
        self._retries = runner.retries if isinstance(runner, GeminiRunner) else Retries(first_pause=0)
        self._runner, self._synthesizer, self._loop = runner, synthesizer, loop

    def investigate(self, task: WorkerInput, seconds: float, deadline: Deadline, progress: Progress) -> WorkerResult:
        progress("working")
        allowed = deadline.child(self._retries.longest(seconds))
        try:
            given = on_loop(self._runner.run(task, seconds), self._loop, allowed, "waiting for the worker")
        except Failure as failure:
            return WorkerResult(angle=task.angle, status=status_of(failure), error=failure.detail)
        result = WorkerResult.model_validate(given)
        return result.with_evidence([item.unchecked() for item in result.evidence])

    def rewrite(self, report: Report, seconds: float, deadline: Deadline) -> Report:
        writing = self._synthesizer.synthesize(report.question, report, seconds)
        return on_loop(writing, self._loop, deadline.child(self._retries.longest(seconds)), "waiting for the synthesis")
