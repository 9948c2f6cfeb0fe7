"""Filling a batch from one engine at a time, with as few requests as will do."""

import itertools
from collections.abc import Sequence

from agentwebsearch.deadline import Deadline, Progress
from agentwebsearch.searching.ranking import Batch
from agentwebsearch.searching.walk import SLOW_SECONDS, Walk, only_doubtful

# Other calls take turns, start cool-downs and add to the ranking, so a waiting call looks up this often.
TICK_SECONDS = 0.05
# A call stops queueing for a better engine while there is still this long to ask a worse one.
RESERVE_SECONDS = 3.0


def fail_over(walks: Sequence[Walk], batch: Batch, deadline: Deadline, progress: Progress) -> None:
    """Page the best engine. Bring in the next at once when it fails or runs out, and beside it when it is slow."""
    try:
        while not batch.is_full and not deadline.expired:
            queueing = _start_next(walks, batch, deadline, progress)
            flying = [walk for walk in walks if walk.flight]
            if not queueing and all(walk.is_slow for walk in flying) and (doubtful := only_doubtful(walks)):
                doubtful[0].take_up()
                batch.ranking.makeshift = True
                continue
            if not flying and not queueing:
                return
            wait_briefly(walks, deadline)
            for walk in walks:
                if walk.flight and walk.flight.future.done():
                    hits = walk.collect()
                    batch.ranking.note(walk)
                    batch.ranking.makeshift |= walk.is_narrow and bool(hits) and walk is not walks[0]
                    batch.ranking.extend((hit, walk.name) for hit in hits)
    finally:
        for walk in walks:
            if walk.flight or not batch.is_full:
                walk.stop(deadline)


def wait_briefly(walks: Sequence[Walk], deadline: Deadline) -> None:
    if flights := [walk.flight.future for walk in walks if walk.flight]:
        deadline.wait_any(flights, TICK_SECONDS)
    else:
        deadline.sleep(TICK_SECONDS)


def _start_next(walks: Sequence[Walk], batch: Batch, deadline: Deadline, progress: Progress) -> bool:
    """Start one request, if one is due. Tells whether the call is queueing for an engine's turn."""
    flying = [walk for walk in walks if walk.flight]
    if any(walk.engine.account or not walk.is_slow for walk in flying):
        return False
    queueing = False
    worst_worth_asking = _LAST_RESORT
    for walk in _candidates(walks, batch):
        if walk.engine.account and (queueing or not _give_up_on(flying, deadline)):
            break
        if _standing(walk) > worst_worth_asking:
            continue
        wait = walk.start(deadline)
        if walk.flight:
            if not walk.pages and not walk.flight.future.done():
                progress(f"Asking {walk.name}{' in the browser' if walk.in_browser else ''}")
            return queueing
        if wait:
            queueing = True
            if walk.engine.account or (walk.pages and wait <= SLOW_SECONDS):
                break
            if wait + RESERVE_SECONDS <= deadline.remaining:
                worst_worth_asking = min(worst_worth_asking, _standing(walk))
    return queueing


def _give_up_on(flying: Sequence[Walk], deadline: Deadline) -> bool:
    """An account source is never raced: it waits until the engines before it have had their whole time."""
    for walk in flying:
        if walk.waited >= walk.engine.timeout:
            walk.stop(deadline)
    return not any(walk.flight for walk in flying)


def _candidates(walks: Sequence[Walk], batch: Batch) -> list[Walk]:
    """The engines that may be asked, best first. An account source neither tops up a batch nor is topped up."""
    in_batch = batch.engines
    accounts = [walk for walk in walks if walk.engine.account]
    in_charge = [walk for walk in accounts if walk.name in in_batch or (walk.pages and not walk.failure)]
    allowed = in_charge or [walk for walk in walks if not (walk.engine.account and in_batch)]
    if doubtful := only_doubtful(walks):
        # Doubt is worth a second opinion, but not a third, nor a request that is scarce or paid for.
        allowed = [walk for walk in allowed if len(doubtful) == 1 and _is_plain(walk)]
    ordered: list[Walk] = []
    for is_account, group in itertools.groupby(allowed, lambda walk: walk.engine.account):
        neighbours = list(group)
        ordered.extend(neighbours if is_account else _by_experience(neighbours))
    return sorted((walk for walk in ordered if walk.is_open and not walk.flight), key=lambda walk: not walk.pages)


def _is_plain(walk: Walk) -> bool:
    return not (walk.is_narrow or walk.engine.scarce or walk.engine.account)


def _by_experience(walks: list[Walk]) -> list[Walk]:
    """Engines whose pages are held go first. Those in doubt, then the tired, go after the other broad ones."""
    last_broad = max((at for at, walk in enumerate(walks) if not walk.is_narrow), default=len(walks))

    def place(at: int) -> float:
        walk = walks[at]
        if not walk.is_narrow and walk.source.holds(walk.query, in_browser=walk.in_browser):
            return -1
        if walk.source.health.is_at_allowance(walk.engine):
            return max(at, last_broad + 0.6)
        return max(at, last_broad + 0.3) if walk.source.health.is_unreliable else at

    return [walks[at] for at in sorted(range(len(walks)), key=place)]


_SPECIALIST, _BROAD, _SPARED, _LAST_RESORT = range(4)


def _standing(walk: Walk) -> int:
    """An engine that is merely busy is passed over only for one that stands as high."""
    if walk.is_narrow:
        return _LAST_RESORT
    if walk.engine.scarce or walk.source.health.is_unreliable or walk.source.health.is_at_allowance(walk.engine):
        return _SPARED
    return _SPECIALIST if walk.is_specialist else _BROAD
