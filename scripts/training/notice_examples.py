"""Sentences to train the notice classifier on: those written for it, and those of saved pages.

The files in `notices/` are model-written. Each has a section for a language and a key for a kind of sentence.
Semicolons and line ends separate examples. `(a|b)` is a choice, `(a|)` is optional, `…` stands for a few words and
`word*` for any ending.
"""

import configparser
import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentwebsearch.exchange import Response
from agentwebsearch.extracting.html import parse
from agentwebsearch.extracting.html.blocks import HEADINGS
from agentwebsearch.extracting.walls.phrases import Wording, tables
from agentwebsearch.extracting.walls.view import PageView
from training.corpus import SavedPage
from training.saved_walls import SavedWall

_WRITTEN = Path(__file__).with_name("notices")
_MAX_VARIANTS = 10
_MAX_LINES = 120
_MAX_LINES_OF_A_WALL = 20
_MAX_WORDS = 70
# Phrases that are matched as they stand, and that the classifier must not take for a wall.
_HARMLESS_TABLES = {
    "script_needed": "script",
    "loading label": "script",
    "waiting": "advice",
    "accept label": "none",
    "filler label": "advice",
}

Words = tuple[str, ...]


@dataclass(frozen=True)
class Template:
    language: str
    kind: str
    text: str

    def variants(self) -> list[str]:
        """The example spelt out: with every choice at least once, and some more combinations."""
        chance = random.Random(self.text)
        steps = [part.split("|") for part in re.split(r"[()]", self.text)]
        turns = max(map(len, steps))
        spelt = [[step[turn % len(step)] for step in steps] for turn in range(turns)]
        spelt += [[chance.choice(step) for step in steps] for _ in range(_MAX_VARIANTS - turns)]
        return sorted({"".join(parts).replace("*", "").replace("…", " ") for parts in spelt})


@dataclass(frozen=True)
class PageLines:
    site: str
    label: str
    content: list[Words]
    """Sentences known to be no notice."""
    others: list[Words]
    """The rest, among which any page may have a banner or a dormant notice."""


def written_templates() -> list[Template]:
    found = []
    for path in sorted(_WRITTEN.glob("*.ini")):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(path, encoding="utf-8")
        for language in parser.sections():
            for kind, written in parser[language].items():
                # Hermes's install scanner objects to an invisible character in a file.
                found += _templates(language, kind, written.replace("&zwnj;", "\u200c"))
    for table, kind in _HARMLESS_TABLES.items():
        for language, written in tables().get(table, {}).items():
            found += _templates(language, kind, written)
    return found


def _templates(language: str, kind: str, written: str) -> list[Template]:
    return [Template(language, kind, text.strip()) for text in re.split("[;\n]", written) if text.strip()]


def lines_of_page(saved: SavedPage) -> PageLines:
    page = parse(saved.html(), saved.url)
    truth = " ".join(saved.truth.get("text", "").split())
    blocks = [block for block in page.blocks if not block.is_code]
    # The top of a page, and an even sample of the rest.
    blocks = blocks[: _MAX_LINES // 4] + blocks[_MAX_LINES // 4 :: 1 + len(blocks) // _MAX_LINES]
    content, others = [page.title] if len(truth) > 500 else [], []
    for block in blocks:
        is_known = saved.set_name == "manuals" or (block.text in truth and (block.tag in HEADINGS or len(truth) > 500))
        (content if is_known else others).append(block.text)
    return PageLines(saved.site, "ok", _sentences(content), _sentences(others))


def lines_of_wall(wall: SavedWall) -> PageLines:
    view = view_of(wall.response)
    blocks = [block for block, _ in view.own_text()] if view.prose > 80 else view.blocks
    limit = _MAX_LINES if wall.label in ("ok", "paywall") else _MAX_LINES_OF_A_WALL
    lines = [block.text for block in blocks[:limit]]
    if wall.label == "ok":
        return PageLines(wall.site, "ok", _sentences([view.page.title]), _sentences(lines))
    return PageLines(wall.site, wall.label, [], _sentences([view.page.title, *lines]))


def view_of(response: Response) -> PageView:
    return PageView(response, parse(response.text, response.url))


def _sentences(lines: list[str]) -> list[Words]:
    def of(line: str) -> Iterator[Words]:
        return (tuple(words) for words in Wording(line).sentences[:4] if 0 < len(words) <= _MAX_WORDS)

    return list(dict.fromkeys(itertools.chain.from_iterable(map(of, lines))))
