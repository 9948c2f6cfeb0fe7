"""The providers behind Hermes's built-in `web_search` and `web_extract`."""

import functools
from dataclasses import dataclass
from typing import Any

from agent.web_search_provider import WebSearchProvider

from agentwebsearch.core.deadline import Cancellation
from agentwebsearch.errors import AgentWebSearchError
from agentwebsearch.interfaces.remarks import cited_answer, facts_line, omission_line
from agentwebsearch.interfaces.tools.pages import status_line
from agentwebsearch.interfaces.tools.tool import explain
from agentwebsearch.interfaces.tools.web_search import search_notes
from agentwebsearch.models import STATUSES_WITH_CONTENT, Page, SearchResponse, SearchResult

from . import hermes_settings
from .runtime import HOST as TOOL_HOST
from .runtime import interruptibly, interruptibly_async, profile

HOST = TOOL_HOST.without_more_time()
"""Hermes's own web tools take no timeout."""

KEYLESS = "agentwebsearch"

# Newer Hermes gives up on an extraction after 120 s, and then hands its URLs to a third party.
_SERVICE_SECONDS = 110.0
# Newer Hermes hands a failed URL to third-party readers, unless its entry has this key.
_NO_RETRY = {"source": "agentwebsearch", "rule": "an unread page is not retried through a third party"}


@dataclass(frozen=True)
class Offer:
    """How a provider appears in `hermes tools`."""

    name: str
    label: str
    badge: str
    summary: str
    key_variable: str | None = None
    reads_pages: bool = False
    """The service itself reads them. Otherwise our reader does, which gives the page and not a model's retelling."""


OFFERS = (
    Offer(KEYLESS, "agentwebsearch", "free", "No key: asks search engines and vendors, and reads pages itself."),
    Offer("agy", "Google, through agy", "account", "Grounded answers from your Antigravity CLI."),
    Offer("agy-oauth", "Google, through an Antigravity login", "ban risk", "Against Google's terms; prefer gemini."),
    Offer("gemini", "Google, through the Gemini API", "paid", "Grounded answers.", "GEMINI_API_KEY"),
    Offer("kagi", "Kagi", "paid", "Kagi's search and extraction.", "KAGI_API_KEY", reads_pages=True),
    Offer("codex", "Codex search", "account", "Uses your Codex login; undocumented.", reads_pages=True),
    # Hermes has a provider of its own named tavily, which one of ours would silently replace.
    Offer("brave_api", "Brave Search API", "paid", "Brave's own index.", "BRAVE_API_KEY"),
)


class Provider(WebSearchProvider):  # type: ignore[misc]
    def __init__(self, offer: Offer) -> None:
        self._offer = offer

    @property
    def name(self) -> str:
        return self._offer.name

    @property
    def display_name(self) -> str:
        return self._offer.label

    def get_setup_schema(self) -> dict[str, Any]:
        offer = self._offer
        variables = [{"key": offer.key_variable, "prompt": f"API key for {offer.name}"}] if offer.key_variable else []
        return {"name": offer.label, "badge": offer.badge, "tag": offer.summary, "env_vars": variables}

    def supports_extract(self) -> bool:
        return True

    def is_available(self) -> bool:
        """An account is available only where the user has named it.

        A key or a login may be there for another purpose. Hermes must not fall back on it, and with no setting it
        hides its web tools as soon as two plugins' providers are available.
        """
        if self.name == KEYLESS:
            return True
        if self.name not in hermes_settings.chosen_backends().values():
            return False
        # Before the libraries are there nothing can be checked, and a no would send the query to another provider.
        return not profile().has_libraries() or self.obstacle() is None

    def obstacle(self) -> str | None:
        """Why the account cannot be used, with the remedy. Uses no network."""
        from agentwebsearch.searching.engine import load_engine

        try:
            load_engine(self.name, profile().settings()).check()
        except AgentWebSearchError as error:
            return HOST.note(str(error))
        return None

    def search(self, query: str, limit: int = 5, **_: object) -> dict[str, Any]:
        try:
            response = interruptibly(functools.partial(self._search, query, limit))
        except Exception as error:
            return {"success": False, "error": explain(error, HOST)}
        notes = " ".join(search_notes(response, HOST))
        if response.status == "failed":
            return {"success": False, "error": notes}
        extras = {
            "answer": response.answer and f"A model's answer, not page text: {cited_answer(response)}",
            "suggested_searches": response.suggestions,
            "notes": notes,
        }
        data = {name: extra for name, extra in extras.items() if extra}
        return {"success": True, "data": {**data, "web": [_hit(result) for result in response.results]}}

    async def extract(self, urls: list[str], **options: object) -> list[dict[str, Any]]:
        """A coroutine, because Hermes would move a plain function to a thread that no interruption reaches."""
        try:
            pages = await interruptibly_async(functools.partial(self._read, urls, options.get("format") == "text"))
        except Exception as error:
            problem = explain(error, HOST)
            return [_unread(url, problem) for url in urls]
        return [_entry(url, page) for url, page in zip(urls, pages, strict=True)]

    def _search(self, query: str, limit: int, cancel: Cancellation) -> SearchResponse:
        engines = None if self.name == KEYLESS else [self.name]
        return profile().client(cancel).search(query, limit=limit, engines=engines, cancel=cancel)

    def _read(self, urls: list[str], as_text: bool, cancel: Cancellation) -> list[Page]:
        """Whole pages: Hermes cuts a long one itself, and saves the rest for the model."""
        via, timeout = (self.name, _SERVICE_SECONDS) if self._offer.reads_pages else (None, None)
        client = profile().client(cancel)
        return client.read(
            urls, format="text" if as_text else "markdown", via=via, timeout=timeout, cancel=cancel
        ).pages


def all_providers() -> list[Provider]:
    return [Provider(offer) for offer in OFFERS]


def _hit(result: SearchResult) -> dict[str, Any]:
    hit = {"title": result.title, "url": result.url, "description": result.snippet, "position": result.position}
    remarks = {"published": result.published, "domain_only": result.domain_only}
    return hit | {name: remark for name, remark in remarks.items() if remark}


def _entry(url: str, page: Page) -> dict[str, Any]:
    if page.status not in STATUSES_WITH_CONTENT:
        origin = f"HTTP {page.http_status} from origin: " if page.http_status else ""
        return _unread(url, origin + HOST.note(f"{page.status}.", page.detail))
    # Hermes drops every other field, so this is the only place to say that a text is a teaser or a part.
    remarks = (
        status_line(page, HOST) if page.status != "ok" or page.detail else "",
        omission_line(page, f'call {HOST.name_of("web_read")} with extractor="full" or a query'),
        f"Facts: {facts_line(page)}" if page.facts else "",
        f"Next page: <{page.next_url}>" if page.next_url else "",
    )
    heading = "".join(f"[{remark}]\n\n" for remark in remarks if remark)
    return {"url": url, "title": page.title or "", "content": heading + page.content}


def _unread(url: str, error: str) -> dict[str, Any]:
    return {"url": url, "title": "", "content": "", "error": error, "blocked_by_policy": dict(_NO_RETRY)}
