"""The saved pages, and their folds."""

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentwebsearch.core.text import decode
from agentwebsearch.core.urls import site_of

SETS = ("mixed", "articles", "multilingual", "manuals")


@dataclass(frozen=True)
class SavedPage:
    set_name: str
    path: Path
    truth: dict[str, Any]

    @property
    def url(self) -> str | None:
        return self.truth.get("url") or None

    @property
    def kind(self) -> str:
        return str("documentation" if self.set_name == "manuals" else self.truth.get("type", "article"))

    @property
    def site(self) -> str:
        """Without its suffix, so that a shop's national sites count as one. A manual's is its package."""
        return self.truth.get("package") or site_of(self.url or "").partition(".")[0] or self.path.name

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


def folds_by_site(pages: Iterable[SavedPage], count: int, salt: str = "") -> dict[str, int]:
    """Each site's fold. The few manuals are dealt out in turn, so that six folds leave out one generator each."""
    is_manual = {page.site: page.set_name == "manuals" for page in pages}
    manuals = sorted(filter(is_manual.get, is_manual))
    return {
        site: (manuals.index(site) if site in manuals else zlib.crc32(f"{site}{salt}".encode()) // 7) % count
        for site in is_manual
    }
