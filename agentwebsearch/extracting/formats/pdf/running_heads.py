"""Removing what repeats at the head and foot of the pages. Words that stand nowhere else are kept once."""

import re
from collections import defaultdict

from agentwebsearch.core.text import letters_of, words
from agentwebsearch.extracting.formats.pdf.page_block import PageBlock

_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)|\b[ivxl]{1,7}\b")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_PLACE_POINTS = 6


def without_running_heads(pages: dict[int, list[PageBlock]], body_size: float) -> dict[int, list[PageBlock]]:
    candidates = [
        (number, block, block.margin // _PLACE_POINTS)
        for number, blocks in pages.items()
        for block in blocks
        if block.margin is not None
    ]
    enough = 2 if len(pages) <= 4 else 3
    counting = defaultdict(set)
    for number, block, place in candidates:
        for match in _NUMBER.finditer(block.plain):
            for near in (place - 1, place, place + 1):
                counting[near, _value(match[0]) - number].add(number)

    repeats = defaultdict(list)
    for number, block, place in candidates:
        own = [m for m in _NUMBER.finditer(block.plain) if len(counting[place, _value(m[0]) - number]) >= enough]
        is_large = block.font.size > body_size * 1.15 and block.margin != 0
        rest = block.plain[: own[-1].start()] + " " + block.plain[own[-1].end() :] if own else block.plain
        if not is_large or not letters_of(rest):
            repeats[letters_of(rest)].append((number, block, place, rest if own else None))

    dropped = set()
    for letters, found in repeats.items():
        places = defaultdict(set)
        for number, _, place, _ in found:
            for near in (place - 1, place, place + 1):
                places[near].add(number)
        is_kept_once = False
        for number, block, place, numbered in found:
            recurs = letters and block.kind != "code" and _is_regular(number, places[place], enough)
            if numbered is None and not recurs:
                continue
            if is_kept_once or _stands_nearby(block.plain if numbered is None else numbered, block, number, pages):
                dropped.add(id(block))
            else:
                is_kept_once, block.is_uniform = True, False
    return {number: [block for block in blocks if id(block) not in dropped] for number, blocks in pages.items()}


def _is_regular(number: int, numbers: set[int], enough: int) -> bool:
    """On enough pages nearby. A subheading may open a page now and then by chance."""
    return sum(number + step in numbers for step in range(-4, 5)) >= enough


def _stands_nearby(text: str, head: PageBlock, number: int, pages: dict[int, list[PageBlock]]) -> bool:
    """Whether it only repeats a title on this page or the two before."""
    wanted = {word for word in words(text) if word != "page"}
    near = (block for at in range(number - 2, number + 1) for block in pages.get(at, ()))
    titles = (block.plain for block in near if block.font.size > head.font.size or block.font.bold > head.font.bold)
    return wanted <= set(words(" ".join(titles)))


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN[letter] for letter in number]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))
