"""Which engine of a default order last answered on this network, so that the next search begins with it."""

from collections.abc import Sequence

from agentwebsearch.exchange import MAX_RETRY_AFTER
from agentwebsearch.fetching.cooldowns import Cooldowns
from agentwebsearch.searching.pager import EnginePager

# Answers do not renew it, so the default order gets another chance. The cool-down file holds no time further ahead.
MEMORY_SECONDS = MAX_RETRY_AFTER


class LastAnswered:
    """The memory for one order of broad engines. Thread-safe.

    In the cool-down file it is one more name with a time, `answered:ORDER:ENGINE`, which any release can read.
    """

    def __init__(self, label: str, order: Sequence[str], cooldowns: Cooldowns) -> None:
        self._prefix = f"answered:{label}:"
        self._order = order
        self._clock = cooldowns.clock
        self._file = cooldowns.file
        self._learnt: tuple[str, float] | None = None

    @property
    def engine(self) -> str | None:
        """None while that is the first of the order anyway."""
        learnt = self._learnt
        name = learnt[0] if learnt and learnt[1] > self._clock() else next(iter(self._in_file()), None)
        return name if name in self._order[1:] else None

    def learn(self, pagers: Sequence[EnginePager]) -> None:
        """From a finished search. The leading engine keeps its place if it answered, or was only busy."""
        leader, *others = (pager for pager in pagers if pager.name in self._order)
        if _did_well(leader) or not (leader.was_tried or leader.runner.health.is_unreliable):
            return
        if name := next((pager.name for pager in others if _did_well(pager) and pager.admitted), None):
            self._learnt = name, self._clock() + MEMORY_SECONDS
            self._write(name)

    def _in_file(self) -> list[str]:
        """The newest first. Processes that learn at one moment can each leave a name."""
        times = self._file.times() if self._file else {}
        keys = sorted((key for key in times if key.startswith(self._prefix)), key=times.__getitem__, reverse=True)
        return [key.removeprefix(self._prefix) for key in keys]

    def _write(self, name: str) -> None:
        if self._file:
            for earlier in self._in_file():
                self._file.note(self._prefix + earlier, 0)
            self._file.note(self._prefix + name, MEMORY_SECONDS)


def _did_well(pager: EnginePager) -> bool:
    return pager.has_answered and not pager.failure
