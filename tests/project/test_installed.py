"""The product installed outside the checkout, without its extras, on real saved pages."""

import json
import os

import pytest

from support.data import manifest, needs_data, saved, truths
from support.engines import Engines
from support.hosts.environments import built_once, make_environment, program, run
from support.pages import SCRIPT_ONLY
from support.web import Reply

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900), needs_data]


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def python(request, repository, wheel, run_folder):
    source = wheel if request.param == "wheel" else f"agentwebsearch @ git+{repository.as_uri()}"
    folder = run_folder / f"from-{request.param.replace(' ', '-')}"
    return program(built_once(folder, lambda folder: make_environment(folder, source)), "python")


@pytest.fixture
def answer(python, site, tmp_path):
    def answer(*arguments, **variables):
        environment = os.environ | {"AGENTWEBSEARCH_ALLOW_HOSTS": site.address, "NO_PROXY": "*"} | variables
        return json.loads(run(python, "-m", "agentwebsearch", *arguments, "--json", env=environment, cwd=tmp_path))

    return answer


def test_it_reads_articles_and_says_when_a_browser_is_needed(answer, site):
    truth = max(truths("articles"), key=lambda truth: len(truth["text"]))
    site["/article"], site["/app"] = Reply(saved(f"articles/html/{truth['id']}.html.gz")), SCRIPT_ONLY
    story, app = answer("read", site.url("/article"), site.url("/app"), "--format", "text")["pages"]
    assert (story["status"], story["backend"]) == ("ok", "direct")
    expected = set(truth["text"].split())
    assert len(expected & set(story["content"].split())) > 0.9 * len(expected)
    assert app["status"] == "needs_javascript"
    assert "install" in app["detail"]


@pytest.mark.parametrize("engine", ["duckduckgo", "duckduckgo_lite", "yahoo", "bing"])
def test_it_searches(answer, engine):
    usable = (entry for entry in manifest("serp") if entry["expected"] and entry["query"] and not entry.get("decoy"))
    capture = next(entry for entry in usable if entry["engine"] == engine and not entry.get("urls_replaced"))
    with Engines() as engines:
        engines[engine].answer = Reply(saved(f"serp/{capture['file']}"))
        found = answer("search", capture["query"], "--engine", engine, "--limit", "3", **engines.environment)
    assert [result["url"] for result in found["results"]] == [row["url"] for row in capture["expected"][:3]]
