"""The worker that asks the user's Antigravity CLI."""

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.researching.workers.json_answers import Answer, usage_in
from agentwebsearch.researching.workers.llm import ModelWorker, TransientFailure
from agentwebsearch.researching.workers.prompts import RULES
from agentwebsearch.settings import Settings
from agentwebsearch.sources.agy.runner import AgyRunner


class AgyWorker(ModelWorker):
    name = "agy"

    def __init__(self, settings: Settings) -> None:
        self._runner = AgyRunner(settings)
        self._ban: Failure | None = None

    def ask(self, prompt: str, deadline: Deadline, *, may_search: bool) -> Answer:
        if self._ban:
            raise Failure(self._ban.status, self._ban.detail)
        try:
            answer = self._runner.ask(prompt, deadline, instructions=RULES)
        except Failure as failure:
            if failure.status == "blocked":  # Google has barred the account: the waiting angles must not ask again.
                self._ban = failure
            if failure.status == "unavailable":
                raise TransientFailure(failure.status, failure.detail) from None
            raise
        return Answer(text=answer.text, usage=usage_in(dict(answer.usage)), searched=answer.used_tool)
