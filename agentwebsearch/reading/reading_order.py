"""Which results of a search to read first, so that each part of the question has a page."""

import math
from collections.abc import Sequence

from agentwebsearch.core.questions import split_question
from agentwebsearch.models import SearchResult

_LEAST_GAIN = 1.5
"""How many times better a lower result must match a part to be read in place of a higher one."""


def reading_order(query: str, results: Sequence[SearchResult], count: int) -> list[SearchResult]:
    """The ranking, but for a result that moves into the first `count` because they neglect its part of the query."""
    parts = split_question(query)
    if len(parts) == 1 or not 1 < count < len(results):
        return list(results)
    needed = {0}
    for scores in _scores_by_part(parts, results):
        usual = max(sorted({*range(count), *needed}), key=scores.__getitem__)
        best = max(range(len(results)), key=scores.__getitem__)
        if scores[best] and len(needed) < count:
            needed.add(best if scores[best] >= _LEAST_GAIN * scores[usual] else usual)
    order = sorted(range(len(results)), key=lambda at: at not in needed)
    return [results[at] for at in (*sorted(order[:count]), *order[count:])]


def _scores_by_part(parts: Sequence[str], results: Sequence[SearchResult]) -> list[list[float]]:
    """For each part, how much of its words each result's title, address and snippet have. Rare words count more."""
    from agentwebsearch.extracting.passages.matching import Matcher, NormalisedTexts

    texts = NormalisedTexts([f"{result.title} {result.url} {result.snippet}" for result in results])
    by_part = []
    for part in parts:
        scores = [0.0] * len(results)
        for holders in Matcher(part, texts).word_holders.values():
            for at in holders:
                scores[at] += math.log1p(len(results) / len(holders))
        by_part.append(scores)
    return by_part
