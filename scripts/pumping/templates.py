"""Texts that grow. In a template, `§` stands for a long filler, `⟦…⟧` is repeated, and `¤` counts the repeats."""

import re
from collections.abc import Iterator

FILLERS = {
    "letters": "a",
    "digits": "1",
    "spaces": " ",
    "lines": "a\n",
    "blank lines": " \n",
    "words": "Tide w¤ ",
    "sentences": "By Al B. 3 May 2020, $1.50. ",
    "dashes": "a-",
    "dots": "1.",
    "paths": "/a,",
    "openers": "([{",
    "markup": "*_`\\",
    "accents": "\u0301\u0316",
    "han": "潮汐",
}
_REPEATED = re.compile("⟦(.*?)⟧", re.DOTALL)


def fillers_of(template: str) -> Iterator[str]:
    """The names of the fillers that make a difference to it."""
    return iter(FILLERS if "§" in template else ["repeats"])


def grown(template: str, filler: str, size: int) -> str:
    """The template with about `size` characters more, shared between its growing parts.

    >>> grown("<§>⟦[¤]⟧", "digits", 12)
    '<111111>[0][1]'
    """
    share = size // max(1, template.count("§") + template.count("⟦"))
    longest = max(map(len, _REPEATED.findall(template)), default=1)
    # Every part is repeated equally often, so that what one opens another closes.
    text = _REPEATED.sub(lambda part: _repeated(part[1], share // longest), template)
    unit = FILLERS.get(filler, " ")
    return text.replace("§", _repeated(unit, share // len(unit)))


def _repeated(unit: str, times: int) -> str:
    return "".join(unit.replace("¤", str(number)) for number in range(times)) if "¤" in unit else unit * times
