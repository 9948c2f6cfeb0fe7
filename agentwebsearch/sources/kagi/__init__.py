"""Kagi's search and page extraction. Each page of results is one billed request."""

import re
from collections.abc import Sequence
from concurrent.futures import Future

from ada_url import URL

from agentwebsearch.core.deadline import spawn
from agentwebsearch.core.loose_json import Json, objects_at, text_at, value_at, without_empty
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Access, AccountEngine, Cursor, Failure, Hit, ResultPage, SearchQuery, redacted_line
from agentwebsearch.reading.via import RelayedPage, ViaService, page_failure
from agentwebsearch.sources.kagi import api

_LAST_PAGE = 10
_LENSES = {"papers": "2", "code": "15"}
MAX_PAGES = 10

_LEAST_SECONDS, _MOST_SECONDS = 0.5, 10.0


class Kagi(AccountEngine):
    categories = frozenset({"web", "news", "code", "papers"})
    filters = frozenset({"freshness", "region", "safe_search"})
    timeout = api.SEARCH_SECONDS

    def check(self) -> None:
        api.api_key(self.settings)

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        loses_lens = query.category in _LENSES and (query.include_domains or query.exclude_domains)
        return [*super().ignored_filters(query), *(["category"] if loses_lens else [])]

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        found = api.search(_body(query, cursor), access)
        wanted = ("news", "search") if query.category == "news" else ("search",)
        stand_ins = api.FALLBACK_CATEGORIES if cursor.page == 1 else ()
        category = next((name for name in (*wanted, *stand_ins) if name in found), None)
        suggestions = [api.words_at(item, "title") for item in found.get("related_search", ())]
        if category is None:
            return ResultPage(suggestions=suggestions)
        is_wanted = category in wanted
        return ResultPage(
            hits=[_hit(item) for item in found[category]],
            more=is_wanted and cursor.page < _LAST_PAGE,
            suggestions=suggestions,
            note=None if is_wanted else f"Kagi gave no web results, so these are from its category {category}.",
        )


def _body(query: SearchQuery, cursor: Cursor) -> Json:
    """It has no `limit`: that only trims a page which is paid for in full, and the next batch can use the rest."""
    filters = {
        "region": query.region and query.region.upper(),
        "after": query.since and query.since.date().isoformat(),
    }
    lens = {"sites_included": list(query.include_domains), "sites_excluded": list(query.exclude_domains)}
    optional = {
        "filters": without_empty(filters),
        "lens": without_empty(lens),
        "lens_id": None if without_empty(lens) else _LENSES.get(query.category),
    }
    return {
        "query": query.text,
        "workflow": "news" if query.category == "news" else "search",
        "page": cursor.page,
        "safe_search": query.safe_search != "off",
        **without_empty(optional),
    }


def _hit(item: Json) -> Hit:
    return Hit(
        url=text_at(item, "url"),
        title=api.words_at(item, "title"),
        snippet=api.words_at(item, "snippet"),
        published=text_at(item, "time") or None,
    )


class KagiVia(ViaService):
    """Pages through Kagi's extraction, all in one request."""

    timeout = 30.0

    def read_pages(self, urls: Sequence[str], access: Access) -> list[Future[RelayedPage]]:
        sent = list(dict.fromkeys(filter(None, map(_secure, urls))))
        batches = [sent[at : at + MAX_PAGES] for at in range(0, len(sent), MAX_PAGES)]
        replies = [spawn(_extract, batch, access) for batch in batches]

        def page(url: str) -> RelayedPage:
            secure = _secure(url)
            if secure is None:
                raise Failure("invalid_url", "Kagi reads only https addresses; read this one without via.")
            number = sent.index(secure) // MAX_PAGES
            markdown = _markdown(secure, batches[number], replies[number].result())
            note = None if secure == url else "Kagi reads only https, so this is the page at the https address."
            return RelayedPage(markdown=markdown, final_url=secure, note=note)

        return [spawn(page, url) for url in urls]


def _secure(url: str) -> str | None:
    """The https form of an address. A port that serves http does not serve https too."""
    parsed = URL(url)
    if parsed.protocol == "http:" and parsed.port:
        return None
    parsed.protocol = "https:"
    return parsed.href


def _extract(urls: Sequence[str], access: Access) -> ServiceReply:
    # Kagi is to give up before we do, so that the pages that it has by then still arrive.
    seconds = round(min(max(access.deadline.remaining * 0.7, _LEAST_SECONDS), _MOST_SECONDS), 1)
    with access.obeying_cooldown():
        reply = api.call("/extract", {"pages": [{"url": url} for url in urls], "timeout": seconds}, access)
    if not isinstance(value_at(reply.json, "data"), list) and not api.errors_of(reply):
        raise reply.unrecognized()
    return reply


def _markdown(url: str, batch: Sequence[str], reply: ServiceReply) -> str:
    """The reply keeps no order, may spell an address otherwise, and may leave a page out."""
    pages = objects_at(reply.json, "data")
    same = [page for page in pages if text_at(page, "url") == url]
    alike = [
        page for page in pages if text_at(page, "url") not in batch and page_key(text_at(page, "url")) == page_key(url)
    ]
    page = next(iter(same + alike), None)
    if text_at(page, "markdown").strip():
        return text_at(page, "markdown")
    reason = text_at(page, "error") or _listed_error(url, batch, reply)
    fallback = "it found no text" if page else "its reply leaves the page out"
    raise page_failure(api.SERVICE, redacted_line(reason, reply.secrets) or fallback)


def _listed_error(url: str, batch: Sequence[str], reply: ServiceReply) -> str:
    """The first of the reply's errors that is about this page, or about no page in particular."""
    for error in api.errors_of(reply):
        location, message = text_at(error, "location"), api.message_of(error)
        named = [word.rstrip(".,:;") for word in f"{location} {message}".split()]
        numbers = re.findall(r"pages\W(\d{1,2})", location)
        about = [page for at, page in enumerate(batch) if page in named or str(at) in numbers]
        if url in about or not about:
            return message
    return ""
