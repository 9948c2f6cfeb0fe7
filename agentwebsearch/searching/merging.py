"""Filling a batch from several engines at once, merged by reciprocal rank."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agentwebsearch.core.url_identity import page_key
from agentwebsearch.deadline import Deadline, Progress
from agentwebsearch.searching.engine import Hit
from agentwebsearch.searching.failover import wait_briefly
from agentwebsearch.searching.ranking import Batch
from agentwebsearch.searching.walk import Walk, only_doubtful

# The constant of reciprocal rank fusion, as published: agreement counts for more than one high place.
DAMPING = 60
# Once another engine has answered, one that hangs gets this long, so that time is left for further pages.
STRAGGLER_SECONDS = 6.0


@dataclass(frozen=True)
class Vote:
    hit: Hit
    engine: str
    index: str
    rank: int


def merge(walks: Sequence[Walk], batch: Batch, deadline: Deadline, progress: Progress) -> None:
    """Add a page of every engine at a time. The ranking then does not depend on the size of a batch."""
    try:
        if not batch.is_full:
            progress(f"Asking {', '.join(walk.name for walk in walks)}")
        while not batch.is_full and not deadline.expired and any(walk.is_open for walk in walks):
            votes = _next_pages(walks, deadline)
            for walk in walks:
                batch.ranking.note(walk)
            batch.ranking.extend((vote.hit, vote.engine) for vote in fuse(votes))
            for walk in only_doubtful(walks):
                walk.take_up()
    finally:
        for walk in walks:
            if walk.flight or not (walk.was_tried and batch.is_full):
                walk.stop(deadline)
    batch.ranking.makeshift |= any(walk.failure for walk in walks)


def fuse(votes: Sequence[Vote]) -> list[Vote]:
    """The votes, those for the best page first. Of the engines that share an index, only the highest place counts."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    by_page: dict[str, list[Vote]] = defaultdict(list)
    for vote in sorted(votes, key=lambda vote: vote.rank):
        key = page_key(vote.hit.url)
        scores[key].setdefault(vote.index, 1 / (DAMPING + vote.rank))
        by_page[key].append(vote)
    best_first = sorted(by_page, key=lambda key: -sum(scores[key].values()))
    return [vote for key in best_first for vote in by_page[key]]


def _next_pages(walks: Sequence[Walk], deadline: Deadline) -> list[Vote]:
    pending = [walk for walk in walks if walk.is_open]
    votes: dict[str, list[Vote]] = {walk.name: [] for walk in walks}
    while pending and not deadline.expired:
        for walk in pending:
            if walk.flight is None:
                walk.start(deadline)
        wait_briefly(pending, deadline)
        for walk in list(pending):
            if walk.flight and walk.flight.future.done():
                first_rank = walk.admitted + 1
                index = walk.engine.index or walk.name
                votes[walk.name] = [
                    Vote(hit, walk.name, index, rank) for rank, hit in enumerate(walk.collect(), first_rank)
                ]
                pending.remove(walk)
            elif walk.failure or _straggles(walk, walks):
                walk.stop(deadline)
                pending.remove(walk)
    return [vote for cast in votes.values() for vote in cast]


def _straggles(walk: Walk, walks: Sequence[Walk]) -> bool:
    is_late = walk.is_slow and walk.waited >= STRAGGLER_SECONDS
    return is_late and not walk.engine.account and not walk.in_browser and any(other.admitted for other in walks)
