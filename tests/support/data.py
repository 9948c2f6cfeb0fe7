"""Real saved pages. They belong to their publishers, so they live beside the checkout, not in it."""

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


def saved(path):
    return gzip.decompress((DATA / path).read_bytes())


def manifest(folder):
    """The entries of `serp` or `walls`; none when the data is absent, so that parametrised tests skip."""
    path = DATA / folder / "manifest.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() or REQUIRED else []


def truths(folder):
    return [json.loads(line) for line in saved(f"{folder}/truth.jsonl.gz").decode().split("\n") if line]
