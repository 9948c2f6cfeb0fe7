"""One client's research: from a caller's arguments to a worker, a time plan and a run."""

import math
from dataclasses import dataclass
from typing import Self

from pydantic import ValidationError

from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Deadline, Progress
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import UsageError
from agentwebsearch.reading.reader import Reader
from agentwebsearch.researching import models
from agentwebsearch.researching.angles import DEFAULT_ANGLES, checked_angles
from agentwebsearch.researching.investigation import CHECKING_SECONDS, batch_for_run, investigate
from agentwebsearch.researching.models import Report, ResearchRequest
from agentwebsearch.researching.parts import angles_from, parts_for
from agentwebsearch.researching.workers.agy import AgyWorker
from agentwebsearch.researching.workers.gemini_cli import GeminiRunner
from agentwebsearch.researching.workers.llm import ModelWorker
from agentwebsearch.researching.workers.searches import Searches
from agentwebsearch.researching.workers.web import ANGLE_SECONDS, PAGE_SECONDS, WebWorker
from agentwebsearch.settings import Settings

WORKERS = ("web", "gemini", "agy")

_RECONCILING_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class ResearchPlan:
    request: ResearchRequest
    uses_web: bool
    model: ModelWorker
    """Writes the synthesis, and unless `uses_web`, investigates too."""

    @classmethod
    def checked(
        cls,
        settings: Settings,
        question: object,
        *,
        angles: object = None,
        worker: object = None,
        max_concurrency: object = None,
        verify: object = None,
        semantic_synthesis: object = None,
        attempt_timeout: object = None,
        gemini: object = None,
    ) -> Self:
        """From a caller's arguments, where None means the default. Raises `UsageError`."""
        text = one_line(arguments.line("question", question, max_length=models.MAX_QUESTION_LENGTH) or "")
        if not text:
            raise UsageError("question is empty; say what to find out.")
        name = arguments.choice("worker", worker, WORKERS, "web")
        if not isinstance(gemini, GeminiRunner | None):
            raise UsageError("gemini must be a GeminiRunner.")
        try:
            request = ResearchRequest(
                question=text,
                angles=checked_angles(angles) or (angles_from(text) if name == "web" else list(DEFAULT_ANGLES)),
                timeout_seconds=arguments.seconds("attempt_timeout", attempt_timeout, models.ATTEMPT_SECONDS),
                max_concurrency=arguments.whole_number(
                    "max_concurrency", max_concurrency, models.DEFAULT_CONCURRENCY, low=1, high=models.MAX_CONCURRENCY
                ),
                semantic_synthesis=arguments.flag("semantic_synthesis", semantic_synthesis, False),
                # The web worker's quotes are cut from the pages, so there is nothing left to check.
                verify=arguments.flag("verify", verify, False) and name != "web",
            )
        except ValidationError as error:
            raise UsageError(f"{models.first_fault(error)}.") from None
        model = AgyWorker(settings) if name == "agy" else gemini or GeminiRunner(settings=settings)
        return cls(request=request, uses_web=name == "web", model=model)

    @property
    def rounds(self) -> int:
        return math.ceil(len(self.request.angles) / self.request.max_concurrency)

    @property
    def default_timeout(self) -> float:
        """Long enough for every step to use up its own limit."""
        request = self.request
        asking = self.model.retries.longest(request.timeout_seconds)
        angles = self.rounds * (ANGLE_SECONDS if self.uses_web else asking)
        return angles + request.verify * CHECKING_SECONDS + request.semantic_synthesis * asking + _RECONCILING_SECONDS


def research(plan: ResearchPlan, searches: Searches, reader: Reader, deadline: Deadline, progress: Progress) -> Report:
    request = plan.request
    if not plan.uses_web:
        batch = batch_for_run(reader, deadline, extractor="full")
        return investigate(request, plan.model, plan.model, batch, deadline, progress)
    searches.check_settings()
    batch = batch_for_run(reader, deadline, extractor="auto", page_seconds=PAGE_SECONDS)
    # The web worker returns what it has at any deadline, so the time is divided among the rounds of angles.
    seconds = min(ANGLE_SECONDS, deadline.remaining / plan.rounds)
    worker = WebWorker(parts_for(request.question, request.angles), searches, batch, seconds)
    return investigate(request, worker, plan.model, batch, deadline, progress)
