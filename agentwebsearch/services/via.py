"""`read(via=NAME)`: pages as a service gets them. A service's code is imported only when it is asked."""

import dataclasses
import importlib
import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

from agentwebsearch import arguments
from agentwebsearch.deadline import Deadline, spawn
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.models import STATUSES_WITH_CONTENT
from agentwebsearch.reading.document import Document, Style, Verdict
from agentwebsearch.services.relayed import Relayed
from agentwebsearch.text import one_line

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher
    from agentwebsearch.settings import Settings

# Each is a package of `services` with a module `reading`, which has `read_pages(urls, access)`.
_DEFAULT_SECONDS = {"agy": 120.0, "kagi": 30.0, "codex": 120.0}
VIA_NAMES = tuple(_DEFAULT_SECONDS)

_SEARCH_ONLY = ("gemini", "agy-oauth", "agy_oauth")

_log = logging.getLogger(__name__)


def via_name(typed: object) -> str:
    """The service's own name, from any letter case. Raises `UsageError` unless it can read pages."""
    if (name := str(typed).strip().lower()) in _SEARCH_ONLY:
        raise UsageError(f"{name} can search but not read pages; drop via, or use one of {', '.join(VIA_NAMES)}.")
    return arguments.choice("via", str(typed), VIA_NAMES, "")


class ViaReader:
    """Thread-safe. A wrong name is a `UsageError`; nothing else is raised."""

    def __init__(self, settings: "Settings", fetcher: "Fetcher") -> None:
        self._settings = settings
        self._fetcher = fetcher

    def default_timeout(self, name: str) -> float:
        return _DEFAULT_SECONDS[via_name(name)]

    def read(self, name: str, urls: Sequence[str], style: Style, deadline: Deadline) -> list[Document]:
        """A judged document for each URL, in order. A URL that is private, or holds a credential, is not sent."""
        from agentwebsearch.reading.formats.outcome import leaving_time
        from agentwebsearch.searching.access import Access
        from agentwebsearch.services.privacy import sendable_url

        name = via_name(name)
        service = importlib.import_module(f"agentwebsearch.services.{name}.reading")
        with leaving_time(deadline) as network:
            vetted = [spawn(sendable_url, url, self._fetcher.dialer, network) for url in urls]
            deadline.wait_all(vetted)
            sent = list(dict.fromkeys(url.result() for url in vetted if url.done() and not url.exception()))
            access = Access(name=name, settings=self._settings, fetcher=self._fetcher, deadline=network)
            pages = dict(zip(sent, service.read_pages(sent, access), strict=True))
            documents = [spawn(self._document, name, url, pages, style, deadline) for url in vetted]
            deadline.wait_all(documents)
            late = _failed(deadline.failure(f"waiting for {name}"), name)
            return [document.result() if document.done() else late for document in documents]

    def _document(
        self, name: str, vetted: Future[str], pages: Mapping[str, Future[Relayed]], style: Style, deadline: Deadline
    ) -> Document:
        backend = None
        try:
            url = deadline.result(vetted, "checking the address")
            deadline.check(f"waiting for {name}")
            backend = name
            page = deadline.result(pages[url], f"waiting for {name}")
            return self._judged(page, page.final_url or url, name, style, deadline)
        except Failure as failure:
            return _failed(failure, backend)
        except Exception as error:
            # The message is left out: it may quote a request, and so a key.
            _log.debug("Reading through %s raised %s", name, type(error).__name__)
            detail = f"Reading through {name} failed with {type(error).__name__}; read the page without via."
            return _failed(Failure("unavailable", detail), backend)

    def _judged(self, page: Relayed, url: str, name: str, style: Style, deadline: Deadline) -> Document:
        from agentwebsearch.reading.pipeline import read_relayed_markdown
        from agentwebsearch.urls import parse_typed

        self._fetcher.dialer.guard.check_url(parse_typed(url))  # The service may have been redirected.
        document = read_relayed_markdown(page.markdown, url, style, deadline, backend=name)
        verdict = dataclasses.replace(document.verdict, browser_may_help=False)
        if verdict.status in STATUSES_WITH_CONTENT:
            verdict = dataclasses.replace(
                verdict,
                status="partial" if page.shortfall and verdict.status == "ok" else verdict.status,
                detail=" ".join(filter(None, (verdict.detail, page.shortfall, page.note))) or None,
            )
        title = one_line(page.title or "", 300) or document.content.title
        return dataclasses.replace(
            document,
            verdict=verdict,
            content=dataclasses.replace(document.content, title=title),
            content_type=page.content_type or document.content_type,
        )


def _failed(failure: Failure, backend: str | None) -> Document:
    status = "unavailable" if failure.status == "unrecognized" else failure.status
    return Document(
        backend=backend, verdict=Verdict(status=status, detail=failure.detail, retry_after=failure.retry_after)
    )
