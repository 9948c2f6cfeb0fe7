"""Seeded property tests: whatever arrives, an engine gives tidy results or a status."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentwebsearch import Settings
from agentwebsearch.core.deadline import Clock, Deadline, Signal
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.cooldowns import Cooldown
from agentwebsearch.searching.decoys import judge
from agentwebsearch.searching.engine import Cursor, Hit, load_engine
from agentwebsearch.searching.engine_runner import EngineRunner
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.query import SearchQuery
from support.engine_pages import DIALECTS
from support.engines import rows_about
from support.web import Reply

PIECES = [b"<", b">", b'"', b"&#0;", b"</div>", b"<a href=", b"<table>", b"<!--", b"\xff", b"\x1b", b"null", b"%", b"]"]
DAMAGE = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 300), st.sampled_from(PIECES) | st.binary(max_size=12)),
    min_size=1,
    max_size=4,
)


class Replay:
    """A fetcher that has one answer."""

    settings = Settings(environment={})

    def __init__(self, body, content_type):
        self.response = Response(url="https://example.org/", body=body, headers={"content-type": content_type})

    def fetch(self, request, deadline):
        return self.response


@pytest.mark.parametrize("name", DIALECTS)
@settings(max_examples=30)
@given(damage=DAMAGE)
def test_a_damaged_answer_gives_tidy_results_or_a_status(name, damage):
    written = DIALECTS[name].write(rows_about("tide tables", 6), "tide tables", 10)
    reply = written if isinstance(written, Reply) else Reply(written)
    body = reply.body.encode()
    for place, length, filling in damage:
        at = int(place * len(body))
        body = body[:at] + filling + body[at + length :]
    engine, fetcher = load_engine(name, Settings(environment={})), Replay(body, reply.content_type)
    query = SearchQuery(text="tide tables")
    if engine.scraped:
        # Any HTML is some page, so these parsers may not lean on the net that catches an engine's exceptions.
        with contextlib.suppress(Failure):
            engine.refuse_wall(fetcher.response)
            engine.parse(fetcher.response, query, Cursor())
    runner = EngineRunner(name, engine, Health(Cooldown(name, Clock())), fetcher, Signal())
    try:
        status, hits = "ok", runner.ask(query, Cursor(), Deadline(30)).hits
    except Failure as failure:
        status, hits = failure.status, []
    assert status in ("ok", "unrecognized", "off_topic")
    assert all(hit.url.startswith("http") and hit.title == one_line(hit.title) for hit in hits)


@given(st.text(), st.lists(st.text(), max_size=5), st.booleans())
def test_any_query_and_any_titles_get_a_verdict(query, titles, suspect):
    hits = [Hit(url="https://example.org/", title=title) for title in titles]
    assert judge(query, hits, suspect=suspect) in ("on_topic", "unsure", "off_topic")


@given(st.text(st.characters(categories=["L", "N", "Zs"]), max_size=60), st.booleans())
def test_results_that_repeat_the_query_are_never_rejected(query, suspect):
    assert judge(query, [Hit(url="https://example.org/", title=query)] * 5, suspect=suspect) != "off_topic"
