"""Arabic and Hebrew, which a PDF stores as they are seen and not as they are read."""

import itertools
import re
from dataclasses import replace

from agentwebsearch.extracting.formats.pdf.geometry import RIGHT_TO_LEFT, Word

_BRACKET = re.compile(r" ?[()] ?")
_STOP_ON_THE_LEFT = re.compile(r"([.,:;!])(\w.*)")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def reading_order(words: list[Word]) -> list[Word]:
    """Of words that stand from left to right. Latin and figures keep their direction."""
    directions = [_is_leftward(word) for word in words]
    is_main = directions.count(True) >= directions.count(False) or (
        directions[-1] is True and directions.count(True) > 1
    )
    strong = [(at, direction) for at, direction in enumerate(directions) if direction is not None]
    for (start, one), (end, other) in itertools.pairwise(strong):
        if one is other is False:
            directions[start:end] = [False] * (end - start)
    runs: list[list[Word]] = []
    leftward: list[bool] = []
    for at, (word, direction) in enumerate(zip(words, directions, strict=True)):
        if (
            runs
            and not direction
            and not leftward[-1]
            and (
                direction is directions[at - 1] is False
                or _belongs_to(words[at - 1], word, directions[at - 1] is False)
            )
        ):
            runs[-1].append(word)
        elif runs and direction and leftward[-1]:
            runs[-1].insert(0, word)
        else:
            runs.append([word])
            leftward.append(bool(direction))
    for run, is_leftward in zip(runs, leftward, strict=True):
        if is_main and not is_leftward and (stop := _STOP_ON_THE_LEFT.fullmatch(run[0].text)):
            run[0] = replace(run[0], text=stop[2])
            run[-1] = replace(run[-1], text=run[-1].text + stop[1])
        elif is_main and not is_leftward and run[0].text in ".,:;!" and len(run) > 1:
            sign = run.pop(0)
            run[-1] = replace(run[-1], text=run[-1].text + sign.text)
    return list(itertools.chain(*runs[::-1] if is_main else runs))


def _is_leftward(word: Word) -> bool | None:
    """None for figures and signs, which go with their neighbours."""
    if RIGHT_TO_LEFT.search(word.text):
        return True
    return False if any(map(str.isalpha, word.text)) else None


def _belongs_to(before: Word, word: Word, follows_latin: bool) -> bool:
    """Pieces that touch are one, and a number goes with the Latin word on its left."""
    return word.left - before.right < word.font.size * 0.12 or (follows_latin and word.text[0].isdecimal())


def with_brackets_righted(text: str) -> str:
    """Some producers store a mirrored bracket by its shape and some by its meaning, so a pair may face outwards."""
    brackets = "".join(found.strip() for found in _BRACKET.findall(text))
    if brackets != ")(" * (len(brackets) // 2):
        return text
    return _BRACKET.sub(lambda found: " (" if ")" in found[0] else ")" + " " * found[0].endswith(" "), text)
