"""Pages through Kagi's extraction, all in one request."""

import re
from collections.abc import Sequence
from concurrent.futures import Future

from ada_url import URL

from agentwebsearch.core.loose_json import objects_at, text_at, value_at
from agentwebsearch.core.secrets import quotable
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.deadline import spawn
from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.services.api import Reply
from agentwebsearch.services.kagi import api
from agentwebsearch.services.relayed import Relayed, page_failure

MAX_PAGES = 10

_LEAST_SECONDS, _MOST_SECONDS = 0.5, 10.0


def read_pages(urls: Sequence[str], access: Access) -> list[Future[Relayed]]:
    sent = list(dict.fromkeys(filter(None, map(_secure, urls))))
    batches = [sent[at : at + MAX_PAGES] for at in range(0, len(sent), MAX_PAGES)]
    replies = [spawn(_extract, batch, access) for batch in batches]

    def page(url: str) -> Relayed:
        secure = _secure(url)
        if secure is None:
            raise Failure("invalid_url", "Kagi reads only https addresses; read this one without via.")
        number = sent.index(secure) // MAX_PAGES
        markdown = _markdown(secure, batches[number], replies[number].result())
        note = None if secure == url else "Kagi reads only https, so this is the page at the https address."
        return Relayed(markdown=markdown, final_url=secure, note=note)

    return [spawn(page, url) for url in urls]


def _secure(url: str) -> str | None:
    """The https form of an address. A port that serves http does not serve https too."""
    parsed = URL(url)
    if parsed.protocol == "http:" and parsed.port:
        return None
    parsed.protocol = "https:"
    return parsed.href


def _extract(urls: Sequence[str], access: Access) -> Reply:
    # Kagi is to give up before we do, so that the pages that it has by then still arrive.
    seconds = round(min(max(access.deadline.remaining * 0.7, _LEAST_SECONDS), _MOST_SECONDS), 1)
    reply = api.call("/extract", {"pages": [{"url": url} for url in urls], "timeout": seconds}, access)
    if not isinstance(value_at(reply.json, "data"), list) and not api.errors_of(reply):
        raise reply.unrecognized()
    return reply


def _markdown(url: str, batch: Sequence[str], reply: Reply) -> str:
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
    raise page_failure(api.SERVICE, quotable(reason, reply.secrets) or fallback)


def _listed_error(url: str, batch: Sequence[str], reply: Reply) -> str:
    """The first of the reply's errors that is about this page, or about no page in particular."""
    for error in api.errors_of(reply):
        location, message = text_at(error, "location"), api.message_of(error)
        named = [word.rstrip(".,:;") for word in f"{location} {message}".split()]
        numbers = re.findall(r"pages\W(\d{1,2})", location)
        about = [page for at, page in enumerate(batch) if page in named or str(at) in numbers]
        if url in about or not about:
            return message
    return ""
