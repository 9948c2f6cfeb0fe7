"""Which blocks of a page its reference text contains. The data gives text, and the model needs blocks."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from agentwebsearch.extracting.html.model.shape import Floats

_RUN = 4
_LONG = 6


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def from_text(texts: Sequence[str], reference: str) -> Floats:
    """For each block, the share of it that is in the reference.

    Long blocks are matched by runs of words. Short ones, which could match anywhere, may only take what the long ones
    left. When a text occurs more often on the page than in the reference, the copies nearest to other content win.
    """
    wanted = words(reference)
    blocks = [tuple(words(text)) for text in texts]
    starts: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for size in range(1, _LONG):
        for at in range(len(wanted) - size + 1):
            starts[tuple(wanted[at : at + size])].append(at)
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, block in enumerate(blocks):
        copies[block].append(at)

    labels, is_taken = np.zeros(len(blocks)), np.zeros(len(wanted), bool)
    allowed: dict[tuple[str, ...], int] = {}
    for block in sorted((block for block in copies if len(block) >= _LONG), key=len, reverse=True):
        labels[copies[block]], allowed[block] = _match_long(block, len(copies[block]), starts, is_taken)
    is_lone_match = np.array([len(copies[block]) == 1 for block in blocks]) * labels
    closeness = _closeness(is_lone_match)
    for block in sorted((block for block in copies if 0 < len(block) < _LONG), key=len, reverse=True):
        free = [at for at in starts.get(block, ()) if not is_taken[at : at + len(block)].any()][: len(copies[block])]
        for at in free:
            is_taken[at : at + len(block)] = True
        labels[copies[block]], allowed[block] = 1, len(free)
    for block, count in allowed.items():
        labels[sorted(copies[block], key=lambda at: -closeness[at])[count:]] = 0
    is_tiny = np.array([len(block) < 3 for block in blocks])
    labels[is_tiny & (closeness < 0.02)] = 0
    return labels


def _match_long(
    block: tuple[str, ...], copies: int, starts: dict[tuple[str, ...], list[int]], is_taken: np.ndarray
) -> tuple[float, int]:
    is_found = np.zeros(len(block), bool)
    taken, counts = [], []
    for at in range(len(block) - _RUN + 1):
        free = [start for start in starts.get(block[at : at + _RUN], ()) if not is_taken[start + 1]]
        if free:
            is_found[at : at + _RUN] = True
            following = [start for start in free if taken and start == taken[-1] + 1]
            taken += free[:copies] if copies > 1 else following or free[:1]
            counts.append(len(free))
    share = float(is_found.mean())
    if share < 0.35:
        return 0.0, copies
    for start in taken:
        is_taken[start : start + _RUN] = True
    return min(1.0, share / 0.9), int(np.median(counts))


def _closeness(is_content: Floats) -> Floats:
    kernel = 0.7 ** np.abs(np.arange(-20, 21))
    return np.convolve(np.pad(is_content, 20), kernel, "valid")
