"""The saved pages, and the measures by which a reading of them is scored."""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from agentwebsearch.text import decode
from agentwebsearch.urls import site_of

SETS = ("mixed", "articles", "multilingual")


@dataclass(frozen=True)
class SavedPage:
    set_name: str
    path: Path
    truth: dict[str, Any]

    @property
    def url(self) -> str | None:
        return self.truth["url"] or None

    @property
    def kind(self) -> str:
        return str(self.truth.get("type", "article"))

    @property
    def site(self) -> str:
        """Without its suffix, so that a shop's national sites count as one."""
        return site_of(self.url or "").partition(".")[0] or self.path.name

    def fold(self, folds: int, salt: str = "") -> int:
        return zlib.crc32(f"{self.site}{salt}".encode()) // 7 % folds

    def body(self) -> bytes:
        return gzip.decompress(self.path.read_bytes())

    def html(self) -> str:
        return decode(self.body(), None, self.url)


def saved_pages(data: Path, sets: Iterable[str] = SETS) -> list[SavedPage]:
    pages = []
    for name in sets:
        lines = gzip.decompress((data / name / "truth.jsonl.gz").read_bytes()).decode().split("\n")
        for truth in map(json.loads, filter(None, lines)):
            pages.append(SavedPage(name, data / name / "html" / f"{truth['id']}.html.gz", truth))
    return pages


def figures(readings: Iterable[tuple[SavedPage, str]]) -> dict[str, float]:
    """F1 for each set by its own measure, and for each type of page in `mixed`."""
    by_words: dict[str, list[float]] = defaultdict(list)
    by_runs: list[tuple[float, float]] = []
    snippets: Counter[tuple[str, bool]] = Counter()
    for page, text in readings:
        if page.set_name == "mixed":
            score = _f1(*_overlap(_runs(text.lower(), 1), _runs(page.truth["text"].lower(), 1)))
            by_words["mixed"].append(score)
            by_words[f"mixed/{page.kind}"].append(score)
        elif page.set_name == "articles":
            by_runs.append(_overlap(_runs(text, 4), _runs(page.truth["text"], 4)))
        else:
            spaced = " ".join(text.split())
            for side in ("with", "without"):
                snippets.update((side, " ".join(snippet.split()) in spaced) for snippet in page.truth[side])
    found = 2 * snippets["with", True]
    return {
        **{name: fmean(scores) for name, scores in sorted(by_words.items())},
        "articles": _f1(*map(fmean, zip(*by_runs, strict=True))),
        "multilingual": found / (found + snippets["with", False] + snippets["without", True]),
    }


def _runs(text: str, size: int) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(zip(*(words[start:] for start in range(size)), strict=False))


def _overlap(found: Counter[tuple[str, ...]], wanted: Counter[tuple[str, ...]]) -> tuple[float, float]:
    common = (found & wanted).total()
    return common / (found.total() or 1), common / (wanted.total() or 1)


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
