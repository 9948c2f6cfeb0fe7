"""Cancels calls on very large inputs at several moments, and measures the CPU time that is spent afterwards.

The exit status is 1 if any goes on for over a second, or leaves a process behind.
"""

import argparse
import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator

from agentwebsearch import Cancellation, Client, Settings
from agentwebsearch.core.deadline import spawn
from support import pages
from support.processes import descendants
from support.web import Reply, Site

MOST_SECONDS = 1.0
_SHARES = (0.2, 0.5, 0.8)  # Of the time that the whole call takes.
_IDLE_SECONDS = 0.3

Call = Callable[[Client, Cancellation], str]
"""Returns the statuses."""


def repeated(unit: str, size: int) -> str:
    return unit * (size // len(unit))


def cases(web: Site) -> Iterator[tuple[str, Call]]:
    def read(reply: Reply | str, count: int = 1) -> Call:
        web["*"] = reply
        urls = [web.url(f"/page/{number}") for number in range(count)]
        return lambda client, cancel: " ".join(
            page.status for page in client.read(urls, query="harbour tide", backend="direct", cancel=cancel).pages
        )

    prose = "".join(f"{text}\n\n" for text in pages.paragraphs(50))
    yield "three texts of 28 MiB", read(Reply(repeated(prose, 28 * 2**20), content_type="text/plain"), 3)
    yield "9 MB of Markdown", read(Reply(repeated(prose, 9_000_000), content_type="text/markdown"))
    yield "9 MB of HTML", read(pages.article(texts=pages.paragraphs(50) * 600))
    rules = "".join(f".c{number} p {{ display: none }}" for number in range(330_000))
    yield "9 MB of CSS", read(pages.article(head=f"<style>{rules}</style>"))
    graph = json.dumps({"@graph": [{"@type": "Article", "headline": f"Tide {number}"} for number in range(190_000)]})
    yield "9 MB of JSON-LD", read(pages.article(head=f'<script type="application/ld+json">{graph}</script>'))
    web["*"] = "<div>" * 40_000
    yield (
        "an engine's 40,000 nested elements",
        lambda client, cancel: client.search("tides", backend="direct", cancel=cancel).engines[0].status,
    )


def seconds_after_cancelling(call: Call, settings: Settings, delay: float) -> float:
    """CPU seconds until the call has returned and its threads are idle."""
    cancellation = Cancellation()
    with Client(settings) as client:
        running = spawn(call, client, cancellation)
        with contextlib.suppress(TimeoutError):
            running.result(delay)
        began = time.process_time()
        cancellation.cancel()
        running.result()
        while True:
            before = time.process_time()
            time.sleep(_IDLE_SECONDS)
            if time.process_time() - before < _IDLE_SECONDS / 30:
                return before - began


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    failed = False
    with Site() as web:
        environment = {"AGENTWEBSEARCH_ENGINES": "bing", "AGENTWEBSEARCH_BING_URL": f"http://{web.address}"}
        settings = Settings(environment=environment, allow_hosts=[web.address])
        for name, call in cases(web):
            began = time.monotonic()
            with Client(settings) as client:
                statuses = call(client, Cancellation())
            whole = time.monotonic() - began
            seconds = [seconds_after_cancelling(call, settings, whole * share) for share in _SHARES]
            left = len(descendants())
            after = ", ".join(f"{one:.2f}" for one in seconds)
            print(f"{name}: {statuses} in {whole:.1f} s; once cancelled {after} s, {left} processes left", flush=True)
            failed |= max(seconds) > MOST_SECONDS or left > 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
