"""The workers that investigate an angle, and what a run asks of them."""

from typing import Protocol

from agentwebsearch.core.deadline import Deadline, Progress
from agentwebsearch.errors import Failure
from agentwebsearch.researching.models import WorkerInput, WorkerResult, WorkerStatus


class Worker(Protocol):
    name: str

    def investigate(self, task: WorkerInput, seconds: float, deadline: Deadline, progress: Progress) -> WorkerResult:
        """Blocks, and is called from several threads at once. `seconds` bounds one attempt, `deadline` all of them."""


def status_of(failure: Failure) -> WorkerStatus:
    return "timed_out" if failure.status == "timeout" else "failed"
