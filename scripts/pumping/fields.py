"""Every field that a stranger fills, as a template and the call that takes it."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from unittest import mock

from agentwebsearch import Settings
from agentwebsearch.core.deadline import Clock, Deadline, Signal
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Request, Response
from agentwebsearch.extracting.document import Document, Style
from agentwebsearch.extracting.excerpt import pages_by_budget
from agentwebsearch.extracting.formats.sniffing import sniff
from agentwebsearch.extracting.html.limits import QUICK_SEARCH_STEPS
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.pipeline import read_in_process
from agentwebsearch.fetching.cooldowns import Cooldown
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.robots import Robots
from agentwebsearch.reading.batch import ReadResult
from agentwebsearch.researching.parts import angles_from, parts_for
from agentwebsearch.researching.workers.judging import Source, judge
from agentwebsearch.researching.workers.selection import select
from agentwebsearch.searching.engine import Cursor, load_engine
from agentwebsearch.searching.engine_runner import EngineRunner
from agentwebsearch.searching.health import Health
from agentwebsearch.searching.query import MAX_QUERY_LENGTH, SearchQuery
from pumping import html_fields, worker_fields
from pumping.templates import grown
from support import pages
from support.engine_pages import DIALECTS, Row
from support.web import Reply

URL = "https://example.org/tides"
_SECONDS = 600
_SETTINGS = Settings(environment={})
_TEXTS = pages.paragraphs(3)


def _feed(entry: str, channel: str = "") -> str:
    return f'<rss version="2.0"><channel><title>Tides</title>{channel}<item>{entry}</item></channel></rss>'


def _notebook(kind: str, source: str, outputs: str = "") -> str:
    return f'{{"cells": [{{"cell_type": "{kind}", "source": [{source}], "outputs": [{outputs}]}}]}}'


DOCUMENTS = {
    ("markdown", "text/markdown"): {
        "paragraph": "# Tides\n\na§b",
        "heading": "# a§b\n\nc",
        "front matter": "---\ntitle: a§b\ndate: 2§b\n---\n\nc",
        "link": '[a§b](/a§b "a§b")',
        "code": "```a§b\na§b\n```",
        "cell": "|a|b|\n|-|-|\n|a§b|c|",
        "html": '<div title="a§b">\n\na <b title="a§b">c',
        "headings": "⟦## Tides\n\n⟧",
        "items": "⟦- a ¤\n⟧",
        "nested items": "⟦- ⟧a",
        "nested quotes": "⟦> ⟧a",
        "open links": "⟦[a](⟧",
        "open pictures": "⟦![a⟧",
        "open tags": "a ⟦<a <!-- ⟧",
        "hidden tags": "a ⟦<span hidden>b ⟧",
        "components": '⟦<Tab title="a">\n\nb\n\n⟧',
        "references": "⟦[a][¤] ⟧\n\n⟦[¤]: /a\n⟧",
        "one reference": "⟦[a][b] ⟧\n\n[b]: /⟦aaaaaaa⟧",
        "ragged table": "⟦|a⟧|\n⟦|-⟧|\n⟦|b\n⟧",
    },
    ("text", "text/plain"): {"text": "a§b", "colours": "⟦\x1b[1;1⟧", "joiners": "a⟦\u200d\u200b⟧"},
    ("json", "application/json"): {"string": '{"a": "§"}', "escapes": '["⟦\\u00e9\\\\⟧"]', "nesting": "⟦[⟧⟦]⟧"},
    ("xml", "application/xml"): {"text": '<?xml version="1.0"?><a>§</a>', "prologue": "⟦<?a <!-- ⟧<a/>"},
    ("notebook", "application/json"): {
        "code": _notebook("code", '"a§b"', '{"output_type": "stream", "text": "a§b"}'),
        "lines": _notebook("markdown", '⟦"a ¤\\n",⟧"b"'),
        "cells": '{"cells": [⟦{"cell_type": "markdown", "source": "# a"},⟧{"cell_type": "code", "source": "a"}]}',
    },
    ("feed", "application/rss+xml"): {
        "title": _feed("<title>a§b</title>"),
        "author": _feed("<author>a§b</author>"),
        "date": _feed("<pubDate>1§b</pubDate>"),
        "link": _feed("<link>http://example.org/§b</link>"),
        "body": _feed("<description>a§b</description>"),
        "categories": _feed("⟦<category>c¤</category>⟧"),
        "keywords": _feed('<media:keywords xmlns:media="http://search.yahoo.com/mrss/">⟦k¤,⟧</media:keywords>'),
        "enclosures": _feed('⟦<enclosure url="http://example.org/¤"/>⟧'),
        "mail address": _feed("<author><name>a§b</name><email>a@§</email></author>"),
        "authors": _feed("⟦<author>a¤</author>⟧"),
        "attributes": _feed('<title ⟦a¤="b" ⟧>a</title>'),
        "namespaces": _feed('⟦<a xmlns:n¤="u¤"/>⟧'),
        "nesting": _feed("⟦<a>b⟧⟦</a>⟧"),
        "broken": _feed("<title>⟦&a <b ⟧</title>"),
        "entries": _feed("⟦<title>a ¤</title></item><item>⟧"),
        "base": _feed("⟦<link>a</link></item><item>⟧").replace("<channel>", '<channel xml:base="/⟦aaaaaaaaaaaa⟧/">'),
    },
    ("csv", "text/csv"): {
        "cell": 'a,b\n"a§b",c\n',
        "rows": "a,b\n⟦¤,c\n⟧",
        "columns": "⟦a,⟧b\n⟦1,⟧2\n",
        "ragged": "⟦a,⟧b\n⟦1\n⟧",
        "quotes": "a,b\n⟦,\"a' ⟧",
    },
}
HEADERS = (
    *("content-type", "content-disposition", "content-language", "content-length", "content-range", "link"),
    *("refresh", "retry-after", "server", "set-cookie", "www-authenticate"),
)
ROBOTS = {
    "path": "User-agent: *\nDisallow: /a§b",
    "agent": "User-agent: a§b\nDisallow: /",
    "rules": "User-agent: *\n⟦Disallow: /a¤*b\n⟧",
    "wildcards": "User-agent: *\nDisallow: /⟦*a⟧b$",
    "agents and rules": "⟦User-agent: a¤\n⟧⟦Disallow: /a¤\n⟧",
}
SEARCHED = {
    "paragraph": "# Tides\n\nThe tide is §b.",
    "paragraphs": "⟦The harbour tide rises ¤ metres in May.\n\n⟧",
    "headings": "⟦## Tide ¤\n\nThe tide.\n\n⟧",
    "heading over many": "## ⟦tide ¤ ⟧\n\n⟦The tide.\n\n⟧",
    "rows": "|tide|⟦height ⟧|\n|-|-|\n⟦|tide|¤|\n⟧",
    "one word": "⟦tide ⟧",
}
_ENGINE_PAGES = {
    "nesting": "⟦<div>⟧",
    "links": '⟦<div><h3><a href="https://e¤.example/">Tide tables ¤</a></h3><p>The tide tables of port ¤.</p></div>⟧',
    "nested links": '⟦<div><a href="https://e¤.example/">Tide tables ¤</a> of the port⟧',
    "options": "<select>⟦<option>a⟧",
    "scripts": "<body>⟦<script></script><svg></svg>⟧",
}


@dataclass(frozen=True)
class Field:
    name: str
    template: str
    take: Callable[[str], object]
    most_chars: int | None = None
    """Where a longer one is refused before anything reads it."""

    def call(self, filler: str, size: int) -> Callable[[], object]:
        return partial(self.take, grown(self.template, filler, size))


class _Replay(Fetcher):
    """A fetcher that has one answer."""

    response: Response

    def fetch(self, request: Request, deadline: Deadline) -> Response:
        return self.response


def _response(body: str, media_type: str, headers: Mapping[str, str] | None = None, status: int = 200) -> Response:
    all_headers = {"content-type": f"{media_type}; charset=utf-8", **(headers or {})}
    return Response(url=URL, status=status, headers=all_headers, body=body.encode())


def _document(response: Response, style: Style, deadline: Deadline) -> Document:
    """In this process, where its cost can be seen. Raises `DeepNesting` where a read would turn to a worker."""
    return read_in_process(response, style, deadline, body_type=sniff(response), max_steps=QUICK_SEARCH_STEPS)


def _read(response: Response, query: str | None = None, style: str = "markdown") -> None:
    options = ReadOptions.checked(query=query, start=None, max_chars=10_000, format=style, extractor=None, links=None)
    with Deadline(_SECONDS) as deadline:
        document = _document(response, options.style, deadline)
        if "in the parser" in (document.verdict.detail or ""):
            raise RuntimeError(document.verdict.detail)
        pages_by_budget([(URL, document)], options, [options.max_chars], deadline)


def _read_body(media_type: str, body: str, query: str | None = None, style: str = "markdown") -> None:
    _read(_response(body, media_type), query, style)


def _read_without_worker(media_type: str, build: Callable[[str], bytes], text: str) -> None:
    with contextlib.ExitStack() as patches:
        for module in worker_fields.WORKER_CALLERS:
            patches.enter_context(mock.patch(f"{module}.read_in_worker", worker_fields.read_without_worker))
        _read(Response(url=URL, headers={"content-type": media_type}, body=build(text)))


def _read_with_header(name: str, value: str) -> None:
    for status in (200, 403):
        _read(_response(pages.article(texts=_TEXTS), "text/html", {name: value.replace("\n", " ")}, status))


def _replaying(response: Response) -> _Replay:
    fetcher = _Replay(_SETTINGS)
    fetcher.response = response
    return fetcher


def _check_robots(rules: str) -> None:
    with contextlib.suppress(Failure):
        Robots(_replaying(_response(rules, "text/plain"))).check(f"{URL}/{'a' * 200}", Deadline(_SECONDS))


def _search(name: str, media_type: str, body: str, words: str = "tide tables") -> None:
    health, fetcher = Health(Cooldown(name, Clock())), _replaying(_response(body, media_type))
    runner = EngineRunner(name, load_engine(name, _SETTINGS), health, fetcher, Signal())
    with contextlib.suppress(Failure):
        runner.ask(SearchQuery(text=words), Cursor(), Deadline(_SECONDS))


def _answer(name: str, rows: list[Row]) -> tuple[str, str]:
    written = DIALECTS[name].write(rows, "tide tables", 10)
    reply = written if isinstance(written, Reply) else Reply(written)
    return reply.content_type.partition(";")[0], reply.body


def _search_row(name: str, text: str) -> None:
    """The text as one result's title, another's snippet and a third's address."""
    part = text[: len(text) // 3] + "b"
    rows = [Row(f"{URL}/1", part, "Tide tables"), Row(f"{URL}/2", "Tide tables", part), Row(f"{URL}/{part}", "Tides")]
    _search(name, *_answer(name, rows))


def _search_rows(name: str, lines: str) -> None:
    _search(name, *_answer(name, [Row(f"{URL}/{at}", line, line) for at, line in enumerate(lines.splitlines())]))


def _research(markdown: str) -> None:
    question = "How high is the harbour tide?"
    (part,) = parts_for(question, angles_from(question)).values()
    document = _document(_response(markdown, "text/markdown"), Style(format="text"), Deadline(_SECONDS))
    both = [ReadResult(f"{URL}/{number}", document) for number in range(2)]
    select(judge(part, [Source(part, page, "", rank) for rank, page in enumerate(both)]))


def fields() -> Iterator[Field]:
    yield from _page_fields()
    yield from _search_fields()


def _page_fields() -> Iterator[Field]:
    read_html = partial(_read_body, "text/html")
    for name, part in html_fields.HEAD.items():
        yield Field(f"html/{name}", pages.article(texts=_TEXTS, head=part), read_html)
    for name, part in html_fields.BODY.items():
        yield Field(f"html/{name}", pages.article(texts=_TEXTS).replace("</article>", f"{part}</article>"), read_html)
        if name.startswith("link/"):
            yield Field(f"links/{name[5:]}", f"<!doctype html>{part}", partial(read_html, style="links"))
    for name, page in html_fields.PAGES.items():
        yield Field(f"html/{name}", page, read_html)
    for (kind, media_type), templates in DOCUMENTS.items():
        for name, template in templates.items():
            yield Field(f"{kind}/{name}", template, partial(_read_body, media_type))
    for name, template in worker_fields.OPENAPI.items():
        yield Field(f"openapi/{name}", template, partial(_read_without_worker, "text/plain", str.encode))
    for name, (template, build) in worker_fields.PDF.items():
        yield Field(f"pdf/{name}", template, partial(_read_without_worker, "application/pdf", build))
    for name, (template, build) in worker_fields.OFFICE.items():
        yield Field(name, template, partial(_read_without_worker, "application/octet-stream", build))
    for name in HEADERS:
        yield Field(f"header/{name}", "next§b", partial(_read_with_header, name), 65_536)
    for name, template in ROBOTS.items():
        yield Field(f"robots/{name}", template, _check_robots)


def _search_fields() -> Iterator[Field]:
    for name in DIALECTS:
        yield Field(f"engine/{name}/result", "Tide §", partial(_search_row, name))
        yield Field(f"engine/{name}/results", f"⟦Tide tables ¤ {'of the port ' * 10}\n⟧", partial(_search_rows, name))
    for name, template in _ENGINE_PAGES.items():
        yield Field(f"engine/page/{name}", template, partial(_search, "bing", "text/html"))
    snippet = json.dumps({"query": {"search": [{"title": "Tides", "snippet": "⟦<div>⟧"}]}}, ensure_ascii=False)
    yield Field("engine/snippet/nesting", snippet, partial(_search, "wikipedia", "application/json"))
    for name, template in DOCUMENTS["feed", "application/rss+xml"].items():
        yield Field(f"engine/feed/{name}", template, partial(_search, "bing_news", "application/xml"))
    for name, template in SEARCHED.items():
        yield Field(f"passages/{name}", template, partial(_read_body, "text/markdown", query="harbour tide height"))
        yield Field(f"research/{name}", template, _research)
    article = pages.article(texts=_TEXTS)
    results = _answer("bing", [Row(f"{URL}/{at}", "Tide tables", text) for at, text in enumerate(_TEXTS)])
    yield Field("query/read", "tide §b", lambda words: _read_body("text/html", article, words[:2000]), 2000)
    yield Field("query/search", "tide §b", partial(_search, "bing", *results), MAX_QUERY_LENGTH)
