"""Heavy pages are read in a worker, a few at a time, and give what they would give in this process."""

import contextlib
import sys

import pytest

import agentwebsearch
from agentwebsearch.core.deadline import Cancellation, Deadline, spawn
from agentwebsearch.exchange import Response
from agentwebsearch.extracting import workload
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.extracting.queued_excerpt import to_pages
from support import pages
from support.processes import descendants, eventually

ARTICLE = pages.article(extra=pages.COMMENTS)
HEAVY = pages.article(extra="<p>The tide <b>turns</b>.</p>" * 100_000)
MEDIUM = pages.article(texts=pages.paragraphs(2500))


@pytest.fixture
def workers(monkeypatch):
    """The workers started so far."""
    started, start = [], workload.read_in_worker
    monkeypatch.setattr(workload, "read_in_worker", lambda *args, **kw: started.append(args) or start(*args, **kw))
    return started


@pytest.fixture
def all_heavy(monkeypatch):
    return lambda: monkeypatch.setattr("agentwebsearch.extracting.pipeline.weight_of", lambda *_: float("inf"))


@pytest.mark.parametrize(
    "body", [ARTICLE, pages.SELF_CLEARING_CHALLENGE, "# Tides\n\nTwice a *day*."], ids=["article", "wall", "markdown"]
)
def test_a_worker_gives_the_same_document(all_heavy, workers, body):
    response = Response(url="https://example.org/tides.md", body=body.encode())
    here = read_response(response, Style())
    all_heavy()
    assert read_response(response, Style()) == here
    assert len(workers) == 1


def test_without_an_interpreter_to_start_the_page_is_read_here(all_heavy, monkeypatch, tmp_path):
    all_heavy()
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert pages.paragraphs()[0] in agentwebsearch.extract(ARTICLE).content


def test_a_page_that_is_large_for_its_scripts_needs_no_worker(workers):
    assert agentwebsearch.extract(pages.article(extra=f"<script>{'a = 1;' * 700_000}</script>")).status == "ok"
    assert not workers


@pytest.mark.parametrize("element", ["style", 'script type="application/ld+json"'])
def test_styles_and_data_weigh_in_full(element):
    assert workload.weight_of(f"<{element}>{'a' * 3_000_000}".encode(), "html") > workload.HEAVY_WEIGHT


def test_a_small_page_that_would_hold_the_interpreter_goes_to_a_worker(workers):
    page = agentwebsearch.extract("<div>" * 12_000 + pages.paragraphs()[0])
    assert (page.content, len(workers)) == (pages.paragraphs()[0], 1)


def test_cancelling_kills_the_worker():
    cancellation, before = Cancellation(), set(descendants())
    reading = spawn(read_response, Response(url="", body=HEAVY.encode()), Style(), Deadline(100, cancellation))
    assert eventually(lambda: set(descendants()) - before)
    cancellation.cancel()
    assert "cancelled" in reading.result(30).verdict.detail
    assert not set(descendants()) - before


def test_large_pages_wait_their_turn_and_a_light_one_does_not(workers):
    with contextlib.ExitStack() as places:
        for queue in [workload._queues.medium] + [workload._queues.heavy] * workload.MAX_WORKERS:
            places.enter_context(queue.holding("", Deadline(100), "waiting"))
        assert agentwebsearch.extract(ARTICLE).status == "ok"
        for body in (MEDIUM, HEAVY):
            page = agentwebsearch.extract(body, timeout=0.2)
            assert page.status == "timeout"
            assert "behind other large pages" in page.detail
    assert not workers
    assert agentwebsearch.extract(MEDIUM).status == "ok"


@pytest.fixture
def heavy_query(monkeypatch):
    return lambda: monkeypatch.setattr("agentwebsearch.extracting.queued_excerpt._weight", lambda _: float("inf"))


def test_a_query_in_a_worker_finds_the_same_passages(heavy_query, workers):
    query = " ".join(pages.paragraphs()[2].split()[:6])
    here = agentwebsearch.extract(ARTICLE, query=query, max_chars=600)
    heavy_query()
    assert agentwebsearch.extract(ARTICLE, query=query, max_chars=600) == here
    assert here.content
    assert len(workers) == 1


def test_a_query_that_never_gets_its_turn_still_searches_the_beginning(workers):
    text = "The lighthouse is red.\n\n" + "The tide turns at noon, as it did the day before.\n\n" * 60_000
    with contextlib.ExitStack() as places:
        for _ in range(workload.MAX_WORKERS):
            places.enter_context(workload._queues.heavy.holding("", Deadline(100), "waiting"))
        document = read_response(Response(url="", headers={"content-type": "text/plain"}, body=text.encode()), Style())
        (page,) = to_pages([(None, document)], ReadOptions(query="lighthouse"), Deadline(0.1))
    assert "The lighthouse is red." in page.content
    assert page.next_start < page.total_chars
    assert not workers
