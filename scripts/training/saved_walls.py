"""The saved walls, and the pages that only look like one."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from agentwebsearch.core.urls import site_of
from agentwebsearch.exchange import Response

SETS = ("walls", "walls-more")


@dataclass(frozen=True)
class SavedWall:
    set_name: str
    name: str
    label: str
    response: Response
    is_set_aside: bool

    @property
    def site(self) -> str:
        """As `SavedPage.site`, so that one site has one fold in every set."""
        return site_of(self.response.url).partition(".")[0]


def sites_set_aside(sites: set[str]) -> set[str]:
    """Every third site, in the order of their names' SHA-256 digests."""
    return set(sorted(sites, key=lambda site: hashlib.sha256(site.encode()).hexdigest())[::3])


def saved_walls(data: Path, *, is_split: bool = False, with_set_aside: bool = False) -> list[SavedWall]:
    """A third of `walls-more` is for testing alone. `is_split` says that the folder already lacks it."""
    walls = []
    for name in SETS:
        entries = json.loads((data / name / "manifest.json").read_text(encoding="utf-8"))
        aside = set() if is_split or name != "walls-more" else sites_set_aside({entry["site"] for entry in entries})
        for entry in entries:
            if (is_aside := entry.get("site") in aside) and not with_set_aside:
                continue
            response = Response(
                url=entry["url"],
                status=entry["http_status"],
                headers={header.lower(): value for header, value in entry.get("headers", {}).items()},
                body=gzip.decompress((data / name / entry["file"]).read_bytes()),
            )
            walls.append(SavedWall(name, entry["file"], entry["label"], response, is_aside))
    return walls
