"""Pages for tests. Real saved ones belong to their publishers, so they live beside the checkout, not in it."""

import gzip
import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
REQUIRED = bool(os.environ.get("AGENTWEBSEARCH_REQUIRE_DATA"))

needs_data = pytest.mark.skipif(
    not DATA.is_dir() and not REQUIRED, reason="the saved pages are not beside the checkout"
)


def sample(path):
    """A page of our own making, which every clone has."""
    return (ROOT / "tests" / "samples" / path).read_bytes()


def saved(path):
    return gzip.decompress((DATA / path).read_bytes())


def manifest(folder):
    """The entries of `serp` or `walls`; none when the data is absent. Parametrise through `saved_cases`."""
    path = DATA / folder / "manifest.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() or REQUIRED else []


def truths(folder):
    return [json.loads(line) for line in saved(f"{folder}/truth.jsonl.gz").decode().split("\n") if line]


def saved_cases(cases, *, at_least):
    """The cases made from a manifest. Without the data, that many skips, so that a run shows how much it left out."""
    if not DATA.is_dir() and not REQUIRED:
        return [pytest.param(None, id=f"absent-{number}", marks=needs_data) for number in range(at_least)]
    assert len(cases) >= at_least, f"only {len(cases)} of {at_least} saved cases were found"
    return cases
