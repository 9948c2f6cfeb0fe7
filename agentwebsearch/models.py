"""What callers get back. `to_dict()` gives what `--json` prints."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

Backend = Literal["auto", "direct", "headless_browser"]
Format = Literal["markdown", "text", "links"]
Extractor = Literal["auto", "trafilatura", "full"]
Freshness = Literal["day", "week", "month", "year"]
SafeSearch = Literal["off", "moderate", "strict"]
Category = Literal["web", "news", "code", "papers"]

SharedStatus = Literal[
    "ok", "captcha", "blocked", "rate_limited", "consent_required", "login_required", "timeout", "unavailable"
]
EngineStatus = Literal[SharedStatus, "no_results", "off_topic", "unrecognized", "cooling_down", "not_configured"]
PageStatus = Literal[
    SharedStatus,
    "partial",
    "paywall",
    "not_found",
    "needs_javascript",
    "unsupported_type",
    "too_large",
    "refused",
    "invalid_url",
]
Status = Literal[EngineStatus, PageStatus]

STATUSES_WITH_CONTENT: frozenset[Status] = frozenset({"ok", "partial", "paywall"})
STATUSES_WITHOUT_WALL: frozenset[Status] = frozenset({"ok", "partial", "needs_javascript"})


@dataclass(frozen=True, kw_only=True)
class Record:
    """A result that converts to plain data."""

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


@dataclass(frozen=True, kw_only=True)
class OutlineEntry(Record):
    """A heading of a page. Pass `start` to `read` to begin there."""

    title: str
    level: int
    start: int


@dataclass(frozen=True, kw_only=True)
class Page(Record):
    """One page as read. `content` is empty unless the status is `ok`, `partial` or `paywall` (the visible teaser)."""

    url: str | None
    final_url: str | None = None
    status: Status
    detail: str | None = None
    http_status: int | None = None
    content_type: str | None = None
    backend: str | None = None
    title: str | None = None
    author: str | None = None
    published: str | None = None
    language: str | None = None
    content: str = ""
    start: int = 0
    next_start: int | None = None
    total_chars: int = 0
    fingerprint: str | None = None
    outline: list[OutlineEntry] = field(default_factory=list)
    retry_after: float | None = None
    hidden_chars: int = 0
    """Characters left out because people cannot see them."""
    omitted_chars: int = 0
    """Visible characters outside the main content. A query searches them too, and `extractor="full"` keeps them."""
    omitted_prose: bool = False
    """They hold prose, such as comments or reviews, and not only menus and notices."""
    next_url: str | None = None
    """The next page of this article, thread or list."""
    facts: dict[str, str] = field(default_factory=dict)
    """From the page's structured data, such as `price` and `currency`: numbers, dates, codes and fixed words."""


@dataclass(frozen=True, kw_only=True)
class ReadResponse(Record):
    """The pages, in the order asked."""

    pages: list[Page]


@dataclass(frozen=True, kw_only=True)
class SearchResult(Record):
    """One hit. `position` counts from 1 across batches."""

    title: str
    url: str
    snippet: str = ""
    engine: str
    engines: list[str] = field(default_factory=list)
    position: int
    published: str | None = None
    untitled: bool = False
    """The source gave no title, so `title` is the host's name."""
    domain_only: bool = False
    """The source named only the site, so `url` is its home page and not the page that was found."""


@dataclass(frozen=True, kw_only=True)
class Citation(Record):
    """The sources that a model gave for `answer[start:end]`, counted in characters."""

    start: int
    end: int
    urls: list[str]


@dataclass(frozen=True, kw_only=True)
class EngineReport(Record):
    """What became of asking one engine."""

    name: str
    status: Status
    detail: str | None = None
    backend: str | None = None
    retry_after: float | None = None
    ignored_filters: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SearchResponse(Record):
    """One batch of results. The status is `no_results` only when an engine itself said that nothing matched."""

    query: str
    status: Literal["ok", "no_results", "failed"]
    detail: str | None = None
    results: list[SearchResult] = field(default_factory=list)
    offset: int = 0
    next_offset: int | None = None
    engines: list[EngineReport] = field(default_factory=list)
    answer: str | None = None
    """A model's answer, when the source gives one. It is never page text."""
    citations: list[Citation] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    """Searches that the source suggests. Google's terms ask that they be shown with its answer."""
    pages: list[Page] = field(default_factory=list)
    skipped_pages: list[Page] = field(default_factory=list)
    """With `read=N`, the results that could not be read, each with its reason."""
