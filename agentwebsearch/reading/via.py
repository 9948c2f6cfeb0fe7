"""`read(via=NAME)`: pages as a service gets them. A service's code is imported only when it is asked."""

import dataclasses
import logging
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import ClassVar

from agentwebsearch import registry
from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Deadline, spawn, with_margin
from agentwebsearch.core.http_status import known_status
from agentwebsearch.core.text import joined, one_line
from agentwebsearch.core.urls import parse_typed
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.extracting.document import Document, Style, failed
from agentwebsearch.extracting.pipeline import read_relayed_markdown
from agentwebsearch.fetching.access import Access
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.privacy import sendable_url
from agentwebsearch.models import STATUSES_WITH_CONTENT, Status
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

    def __init__(self, settings: Settings) -> None:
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


def load_service(name: str, settings: Settings) -> ViaService:
    return registry.load(registry.VIA[name], ViaService, settings)


def read_via_service(
    name: str, urls: Sequence[str], style: Style, fetcher: Fetcher, deadline: Deadline
) -> list[Document]:
    """A judged document for each URL, in order. A URL that is private, or holds a credential, is not sent."""

    def document_for(checked_url: Future[str]) -> Document:
        backend = None
        try:
            url = deadline.result(checked_url, "checking the address")
            deadline.check(f"waiting for {name}")
            backend = name
            page = deadline.result(pages[url], f"waiting for {name}")
            fetcher.dialer.guard.check_url(parse_typed(page.final_url or url))  # The service may have been redirected.
            return _judged(page, page.final_url or url, name, style, deadline)
        except Failure as failure:
            return _failed(failure, backend)
        except Exception as error:
            # The message is left out: it may quote a request, and so a key.
            _log.debug("Reading through %s raised %s", name, type(error).__name__)
            detail = f"Reading through {name} failed with {type(error).__name__}; read the page without via."
            return _failed(Failure("unavailable", detail), backend)

    with with_margin(deadline) as network:
        checked = [spawn(sendable_url, url, fetcher.dialer, network) for url in urls]
        deadline.wait_all(checked)
        sent = list(dict.fromkeys(url.result() for url in checked if url.done() and not url.exception()))
        replies = load_service(name, fetcher.settings).read_pages(sent, Access(name, fetcher, network))
        pages = dict(zip(sent, replies, strict=True))
        documents = [spawn(document_for, url) for url in checked]
        deadline.wait_all(documents)
        late = _failed(deadline.failure(f"waiting for {name}"), name)
        return [document.result() if document.done() else late for document in documents]


def _judged(page: RelayedPage, url: str, name: str, style: Style, deadline: Deadline) -> Document:
    document = read_relayed_markdown(page.markdown, url, style, deadline, backend=name)
    verdict = document.verdict
    if verdict.status in STATUSES_WITH_CONTENT:
        status = "partial" if page.shortfall and verdict.status == "ok" else verdict.status
        verdict = dataclasses.replace(verdict, status=status, detail=joined(verdict.detail, page.shortfall, page.note))
    content = dataclasses.replace(document.content, title=one_line(page.title or "", 300) or document.content.title)
    content_type = page.content_type or document.content_type
    return dataclasses.replace(document, verdict=verdict, content=content, content_type=content_type)


def _failed(failure: Failure, backend: str | None) -> Document:
    status = _AS_PAGE_STATUS.get(failure.status, failure.status)
    return failed(Failure(status, failure.detail, retry_after=failure.retry_after), backend)
