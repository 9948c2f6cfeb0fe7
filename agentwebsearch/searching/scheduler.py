"""Which engine is asked when, until a batch is full.

Several engines named in one call are merged: each gives a page at a time. Otherwise the search fails over:

1. Ask one engine at a time, in the order of `_candidates`, and page it until it fails or runs out.
2. When its request is slow, ask the next engine as well, and take whichever answers. A third follows sooner.
3. When an engine's turn is more than a moment away, ask another of the same or a better `Tier`. Wait rather than ask
   a worse one, for as long as time allows.
4. An account source is never raced, never tops up a batch, and is never topped up.
5. A first page that may be decoys is withheld for one second opinion, and used if that is no better.

Between decisions the call sleeps until a request starts or ends, the ranking grows, or a known moment comes.
"""

import itertools
import math
import threading
from collections.abc import Iterable, Sequence
from enum import IntEnum

from agentwebsearch.core.deadline import Clock, Deadline, Progress, Signal
from agentwebsearch.searching.engine import Hit
from agentwebsearch.searching.pager import EnginePager, is_proven_empty
from agentwebsearch.searching.ranking import Batch, Vote, fuse

# A call stops waiting for a better engine's turn while there is still this long to ask a worse one.
RESERVE_SECONDS = 3.0
SHORT_WAIT_SECONDS = 1.8
# Another engine would hardly answer sooner, and would be one more party that sees the query.
BRIEF_WAIT_SECONDS = 0.6
# In a merge, once another engine has answered, one that hangs gets this long, so that time is left for further pages.
STRAGGLER_SECONDS = 6.0


class Tier(IntEnum):
    """How good a substitute an engine is, best first."""

    SPECIALIST = 0
    BROAD = 1
    LIMITED = 2  # Scarce, at its allowance or lately unreliable.
    NARROW = 3


class Preference(IntEnum):
    """What an engine's recent use does to its place in the configured order, earliest first."""

    CACHED = 0
    NORMAL = 1
    UNRELIABLE = 2
    AT_ALLOWANCE = 3


class Scheduler:
    """Fills one batch, once. `changes` is shared by all of a client's searches."""

    def __init__(
        self,
        pagers: Sequence[EnginePager],
        batch: Batch,
        deadline: Deadline,
        progress: Progress,
        clock: Clock,
        changes: Signal,
    ) -> None:
        self._pagers = pagers
        self._batch = batch
        self._deadline = deadline
        self._progress = progress
        self._clock = clock
        self._changes = changes
        self._started = clock()
        self._woken = threading.Event()
        self._merges = len(pagers) > 1 and bool(batch.query.engines)

    def run(self) -> None:
        try:
            with self._changes.notifying(self._woken.set), self._deadline.on_cancel(self._woken.set):
                (self._merge if self._merges else self._fail_over)()
        finally:
            for pager in self._pagers:
                if pager.request or not self._batch.is_full or (self._merges and not pager.was_tried):
                    pager.stop(self._deadline)
        self._batch.ranking.is_degraded |= self._is_degraded()

    def _fail_over(self) -> None:
        while not self._is_over():
            next_threshold = self._next_threshold()
            next_turn = self._start_best()
            pending = self._pending()
            if next_turn == math.inf and all(pager.is_slow for pager in pending):
                if withheld := self._withheld():
                    withheld[0].accept_doubtful()
                    continue
                if not pending:
                    return
            self._sleep(min(next_threshold, next_turn))
            for pager in filter(lambda pager: pager.has_reply, pending):
                hits = pager.collect()
                self._batch.ranking.is_degraded |= self._is_degraded()  # Before another call can take these hits.
                self._publish([pager], ((hit, pager.name) for hit in hits))

    def _start_best(self) -> float:
        """Start one request, if one is due. Returns the seconds until a turn that is worth waiting for, or infinity."""
        pending, next_turn, worst_tier = self._pending(), math.inf, Tier.NARROW
        if any(pager.engine.account or not pager.is_slow for pager in pending):
            return next_turn
        for pager in self._candidates():
            if pager.engine.account and (next_turn < math.inf or not self._abandon_overdue(pending)):
                break
            if _tier(pager) > worst_tier:
                continue
            wait = pager.start(self._deadline, is_second=len(pending) == 1)
            if pager.request:
                if not pager.pages and not pager.has_reply:
                    self._progress(f"Asking {pager.name}{' in the browser' if pager.in_browser else ''}")
                break
            if wait:
                next_turn = min(next_turn, wait)
                if pager.engine.account or self._is_worth_waiting(pager, wait):
                    break
                if wait + RESERVE_SECONDS <= self._deadline.remaining:
                    worst_tier = min(worst_tier, _tier(pager))
        return next_turn

    def _is_worth_waiting(self, pager: EnginePager, wait: float) -> bool:
        """Whether to wait for this engine's turn though an equal one could be asked now."""
        if pager.pages:  # Another engine would start over.
            return wait <= SHORT_WAIT_SECONDS
        # Counted from the start of the call, or a burst of calls would all queue for one engine.
        total = self._clock() - self._started + wait
        return total <= (SHORT_WAIT_SECONDS if pager.answered_last else BRIEF_WAIT_SECONDS)

    def _candidates(self) -> list[EnginePager]:
        """The engines that may be asked now: first those already being paged, then by `_by_preference`."""
        in_batch = self._batch.engines
        accounts = [pager for pager in self._pagers if pager.engine.account]
        answering = [
            pager for pager in accounts if pager.name in in_batch or (pager.has_answered and not pager.failure)
        ]
        allowed = answering or [pager for pager in self._pagers if not (pager.engine.account and in_batch)]
        if withheld := self._withheld():
            allowed = [pager for pager in allowed if len(withheld) == 1 and _can_give_second_opinion(pager)]
        ordered: list[EnginePager] = []
        for is_account, group in itertools.groupby(allowed, lambda pager: pager.engine.account):
            run = list(group)
            ordered += run if is_account else _by_preference(run)  # No engine moves past an account source.
        idle = (pager for pager in ordered if pager.is_open and not pager.request)
        return sorted(idle, key=lambda pager: not pager.pages)

    def _abandon_overdue(self, pending: Sequence[EnginePager]) -> bool:
        """Stop the requests that have had their engine's whole timeout. Tells whether none is left."""
        for pager in pending:
            if pager.waited >= pager.engine.timeout:
                pager.stop(self._deadline)
        return not self._pending()

    def _merge(self) -> None:
        """A page of every engine at a time, so that the ranking does not depend on the size of a batch."""
        if not self._batch.is_full:
            self._progress(f"Asking {', '.join(pager.name for pager in self._pagers)}")
        while not self._is_over() and any(pager.is_open for pager in self._pagers):
            votes = self._next_page_of_each()
            self._publish(self._pagers, ((vote.hit, vote.engine) for vote in fuse(votes)))
            for pager in self._withheld():
                pager.accept_doubtful()

    def _next_page_of_each(self) -> list[Vote]:
        votes: dict[EnginePager, list[Vote]] = {}
        while waiting := [pager for pager in self._pagers if pager.is_open and pager not in votes]:
            if self._deadline.expired:
                break
            next_threshold = self._next_threshold()
            for pager in filter(self._is_straggler, waiting):
                pager.stop(self._deadline)
            turns = [pager.start(self._deadline) for pager in waiting if pager.is_open and not pager.request]
            if any(pager.is_open for pager in waiting):
                self._sleep(min([next_threshold, *filter(None, turns)]))
            for pager in filter(lambda pager: pager.has_reply, waiting):
                index, first_rank = pager.engine.index or pager.name, pager.admitted + 1
                votes[pager] = [
                    Vote(hit, pager.name, index, rank) for rank, hit in enumerate(pager.collect(), first_rank)
                ]
        return [vote for pager in self._pagers for vote in votes.get(pager, ())]

    def _is_straggler(self, pager: EnginePager) -> bool:
        is_late = pager.is_slow and pager.waited >= STRAGGLER_SECONDS and not pager.has_reply
        is_expected = pager.engine.account or pager.in_browser
        return is_late and not is_expected and any(other.admitted for other in self._pagers)

    def _is_over(self) -> bool:
        return self._batch.is_full or self._deadline.expired

    def _pending(self) -> list[EnginePager]:
        return [pager for pager in self._pagers if pager.request]

    def _withheld(self) -> list[EnginePager]:
        """Those with a withheld page, the most credible first. Empty once one is accepted or another did better."""
        if any(pager.admitted or pager.accepts_doubtful for pager in self._pagers) or is_proven_empty(self._pagers):
            return []
        return sorted((p for p in self._pagers if p.is_withheld), key=lambda pager: pager.engine.serves_decoys)

    def _is_degraded(self) -> bool:
        """Whether the ranking has a substitute for what was asked for, so that a new search should not reuse it."""
        if self._merges:
            return any(pager.failure for pager in self._pagers)
        fell_back = any(pager.is_narrow and pager.admitted for pager in self._pagers[1:])
        return fell_back or any(p.accepts_doubtful or (p.engine.account and p.failure) for p in self._pagers)

    def _publish(self, pagers: Iterable[EnginePager], hits: Iterable[tuple[Hit, str]]) -> None:
        for pager in pagers:
            self._batch.ranking.record(pager)
        self._batch.ranking.extend(hits)
        self._changes.send()

    def _next_threshold(self) -> float:
        """Seconds until a pending request becomes slow, a straggler or overdue.

        Take it before deciding anything, or a threshold that passes in between would be missed.
        """
        limits = ((p, limit) for p in self._pending() for limit in (p.slow_after, STRAGGLER_SECONDS, p.engine.timeout))
        return min((left for pager, limit in limits if (left := limit - pager.waited) > 0), default=math.inf)

    def _sleep(self, seconds: float) -> None:
        self._clock.wait(self._woken, min(seconds, self._deadline.remaining))
        self._woken.clear()  # Before anything is looked at, so that no change goes unnoticed.


def _by_preference(pagers: list[EnginePager]) -> list[EnginePager]:
    """The configured order, re-sorted by `Preference`. Narrow engines at its end stay there."""
    end = max((at + 1 for at, pager in enumerate(pagers) if not pager.is_narrow), default=len(pagers))
    return sorted(pagers[:end], key=_preference) + pagers[end:]


def _preference(pager: EnginePager) -> Preference:
    if not pager.is_narrow and pager.runner.has_cached(pager.query, in_browser=pager.in_browser):
        return Preference.CACHED
    if pager.runner.health.is_at_allowance(pager.engine):
        return Preference.AT_ALLOWANCE
    return Preference.UNRELIABLE if pager.runner.health.is_unreliable else Preference.NORMAL


def _tier(pager: EnginePager) -> Tier:
    health = pager.runner.health
    if pager.is_narrow:
        return Tier.NARROW
    if pager.engine.scarce or health.is_unreliable or health.is_at_allowance(pager.engine):
        return Tier.LIMITED
    return Tier.SPECIALIST if pager.is_specialist else Tier.BROAD


def _can_give_second_opinion(pager: EnginePager) -> bool:
    """Whether it may check doubtful hits. That is not worth a scarce or paid request, and needs a broad engine."""
    return not (pager.is_narrow or pager.engine.scarce or pager.engine.account)
