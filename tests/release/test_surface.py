"""Everything that a release offered is still offered. Additions pass; removals and incompatible changes fail."""

import json
import os
import subprocess
import sys

import pytest

import agentwebsearch
from support.data import ROOT
from support.release import RELEASES, surface
from support.release.compatibility import breaking_changes
from support.web import json_reply

SNAPSHOTS = {path.parent.name: json.loads(path.read_text("utf-8")) for path in RELEASES.glob("*/surface.json")}

# As the manual of 0.1.0 taught people to write them.
OUTSIDE_ENGINES = """
import json

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request
from agentwebsearch.searching.engine import AccountEngine, Engine, Hit, ResultPage
from agentwebsearch.searching.scraped import ScrapedEngine


class Api(Engine):
    def request(self, query, cursor):
        return Request(url="https://almanac.example/api", params={"q": query.text, "page": cursor.page})

    def parse(self, response, query, cursor):
        return ResultPage(hits=[Hit(**row) for row in json.loads(response.text)])


class Scraped(ScrapedEngine):
    origin = "https://almanac.example"

    def request(self, query, cursor):
        return Request(url=f"{self.origin}/html", params={"q": query.text_with_site})

    def hits(self, page):
        return [Hit(url=link.attributes["href"], title=link.text()) for link in page.css("a")]


class Paid(AccountEngine):
    def search(self, query, cursor, access):
        if access.deadline.remaining <= 0 or not self.settings.url_for("paid"):
            raise Failure("not_configured", "Set it up.")
        response = access.fetch(Request(url="https://almanac.example/api"), cookies={})
        return ResultPage(hits=[Hit(**row) for row in json.loads(response.text)])
"""
ENTRY_POINTS = """
[agentwebsearch.engines]
api = outside_engines:Api
scraped = outside_engines:Scraped

[agentwebsearch.accounts]
paid = outside_engines:Paid
"""


@pytest.mark.timeout(600)  # `json` runs six commands in turn, which takes minutes on a crowded machine.
@pytest.mark.parametrize("part", surface.PARTS)
@pytest.mark.parametrize("version", sorted(SNAPSHOTS))
def test_nothing_released_is_removed_or_changed(version, part, tmp_path):
    released = SNAPSHOTS[version]
    changes = breaking_changes(released[part], surface.describe(part, ROOT, tmp_path, released["library"]))
    assert not changes, "\n".join(changes)


@pytest.mark.parametrize("version", sorted(SNAPSHOTS))
def test_every_released_export_is_still_listed(version):
    assert set(SNAPSHOTS[version]["library"]["agentwebsearch"]) <= set(agentwebsearch.__all__)


def test_the_first_release_is_recorded():
    assert "0.1.0" in SNAPSHOTS


@pytest.mark.parametrize("name", ["api", "scraped", "paid"])
def test_an_outside_engine_is_found_through_its_entry_point_group(name, site, tmp_path):
    (tmp_path / "outside_engines.py").write_text(OUTSIDE_ENGINES)
    (tmp_path / "outside-1.dist-info").mkdir()
    (tmp_path / "outside-1.dist-info" / "entry_points.txt").write_text(ENTRY_POINTS)
    site["/api"] = json_reply([{"url": "https://example.org/spring", "title": "Spring tide"}])
    site["/html"] = '<a href="https://example.org/spring">Spring tide</a>'
    command = [sys.executable, "-m", "agentwebsearch", "search", "spring tide", "--engine", name, "--json"]
    variables = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", f"AGENTWEBSEARCH_{name.upper()}_URL": site.origin}
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [result["url"] for result in json.loads(done.stdout)["results"]] == ["https://example.org/spring"]
