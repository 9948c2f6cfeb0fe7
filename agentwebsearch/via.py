"""`read(via=NAME)`: pages as a service gets them. A service's code is imported only when it is asked."""

import dataclasses
import logging
import re
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from agentwebsearch import arguments, registry
from agentwebsearch.core.http_status import known_status
from agentwebsearch.deadline import Deadline, spawn
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.fetching.access import Access
from agentwebsearch.fetching.privacy import sendable_url
from agentwebsearch.models import STATUSES_WITH_CONTENT, Status
from agentwebsearch.reading.document import Document, Style, Verdict
from agentwebsearch.reading.formats.base import with_margin
from agentwebsearch.reading.pipeline import read_relayed_markdown
from agentwebsearch.text import one_line
from agentwebsearch.urls import parse_typed

if TYPE_CHECKING:
    from agentwebsearch.fetching.fetcher import Fetcher
    from agentwebsearch.settings import Settings


# What services say of a page that they could not get, the most telling first.
_REASONS: tuple[tuple[str, Status], ...] = (
    (r"captcha|challenge|verify (?:that )?you are", "captcha"),
    (r"too many requests|rate.?limit", "rate_limited"),
    (r"not found", "not_found"),
    (r"paywall|subscri", "paywall"),
    (r"\b(?:log|sign)[ -]?in\b", "login_required"),
    (r"forbidden|robots|blocked|denied", "blocked"),
    (r"time[d ]*out|deadline exceeded", "timeout"),
    (r"unsupported|content.type", "unsupported_type"),
    (r"too (?:large|big)", "too_large"),
)
_AS_PAGE_STATUS: dict[Status, Status] = {"unrecognized": "unavailable", "cooling_down": "rate_limited"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class RelayedPage:
    markdown: str
    final_url: str | None = None
    title: str | None = None
    content_type: str | None = None
    note: str | None = None
    """What the reader must know about this copy."""
    shortfall: str | None = None
    """Why it is not the whole page."""


def page_failure(service: str, reason: str) -> Failure:
    """For a page that the service could not get. `reason` is in its words, already fit to quote.

    >>> page_failure("Kagi", "HTTP 404").status, page_failure("Kagi", "no idea at https://a.org/login").status
    ('not_found', 'unavailable')
    """
    words = re.sub(r"https?://\S+", "", reason.lower())
    by_code = {known_status(int(code)) for code in re.findall(r"\b4\d\d\b", words)}
    found = (status for pattern, status in _REASONS if status in by_code or re.search(pattern, words))
    status: Status = next(found, "unavailable")
    detail = f"{service} could not read the page ({reason or 'no reason given'})"
    return Failure(status, f"{detail}; read it without via, or use another source.")


class ViaService:
    """A service that reads pages in our place. Define `read_page`, or `read_pages` if it takes several at once.

    Wrap each call to the service in `access.obeying_cooldown()`.
    """

    timeout: ClassVar[float] = 120.0
    """The default timeout of a call."""
    max_concurrency: ClassVar[int] = 3

    def __init__(self, settings: "Settings") -> None:
        self.settings = settings

    def read_page(self, url: str, access: Access) -> RelayedPage:
        raise NotImplementedError

    def read_pages(self, urls: Sequence[str], access: Access) -> list[Future[RelayedPage]]:
        slots = threading.Semaphore(self.max_concurrency)

        def read(url: str) -> RelayedPage:
            with slots:  # Whoever holds one is bound by the same deadline.
                access.deadline.check("waiting for the pages before it")
                return self.read_page(url, access)

        return [spawn(read, url) for url in urls]


def via_name(typed: object) -> str:
    """The service's own name, from any letter case. Raises `UsageError` unless it can read pages."""
    name = registry.known_name(str(typed))
    if name in registry.ACCOUNTS and name not in registry.VIA:
        raise UsageError(f"{name} can search but not read pages; drop via, or use one of {', '.join(registry.VIA)}.")
    return arguments.choice("via", str(typed), registry.VIA, "")


class ViaReader:
    """Thread-safe. Takes the names that `via_name` gives, and raises nothing."""

    def __init__(self, settings: "Settings", fetcher: "Fetcher") -> None:
        self._settings = settings
        self._fetcher = fetcher

    def default_timeout(self, name: str) -> float:
        return self._service(name).timeout

    def read(self, name: str, urls: Sequence[str], style: Style, deadline: Deadline) -> list[Document]:
        """A judged document for each URL, in order. A URL that is private, or holds a credential, is not sent."""
        service = self._service(name)
        with with_margin(deadline) as network:
            vetted = [spawn(sendable_url, url, self._fetcher.dialer, network) for url in urls]
            deadline.wait_all(vetted)
            sent = list(dict.fromkeys(url.result() for url in vetted if url.done() and not url.exception()))
            access = Access(name=name, settings=self._settings, fetcher=self._fetcher, deadline=network)
            pages = dict(zip(sent, service.read_pages(sent, access), strict=True))
            documents = [spawn(self._document, name, url, pages, style, deadline) for url in vetted]
            deadline.wait_all(documents)
            late = _failed(deadline.failure(f"waiting for {name}"), name)
            return [document.result() if document.done() else late for document in documents]

    def _service(self, name: str) -> ViaService:
        return registry.load(registry.VIA[name], ViaService, self._settings)

    def _document(
        self, name: str, vetted: Future[str], pages: Mapping[str, Future[RelayedPage]], style: Style, deadline: Deadline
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

    def _judged(self, page: RelayedPage, url: str, name: str, style: Style, deadline: Deadline) -> Document:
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
    status = _AS_PAGE_STATUS.get(failure.status, failure.status)
    return Document(
        backend=backend, verdict=Verdict(status=status, detail=failure.detail, retry_after=failure.retry_after)
    )
