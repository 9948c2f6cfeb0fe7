"""Google's opaque redirect links, and the sources that they stand for."""

import contextlib
import re
from collections.abc import Iterable

from agentwebsearch.core.deadline import spawn
from agentwebsearch.core.urls import absolute, has_public_suffix, host_of, without_credentials
from agentwebsearch.plugins import Access, Failure, Hit, Request

REDIRECT_HOST = "vertexaisearch.cloud.google.com"
MAX_RESOLVED = 30

_RESOLVING_SECONDS = 5.0
_REDIRECT_PATH = re.compile(rf"https?://{re.escape(REDIRECT_HOST)}(/grounding-api-redirect/.+)")
_DOMAIN = re.compile(r"(?:[\w-]{1,63}\.){1,10}[\w-]{2,63}")


def is_redirect(url: str) -> bool:
    return host_of(url) == REDIRECT_HOST


def site_hit(name: str) -> Hit | None:
    """The result for a source of which only the domain is known, if `name` is one.

    >>> site_hit("Example.org").url, site_hit("Tides"), site_hit("Node.js")
    ('https://example.org/', None, None)
    """
    url = absolute(f"https://{name}/") if _DOMAIN.fullmatch(name) else None
    if url is None or is_redirect(url) or not has_public_suffix(host_of(url)):
        return None
    return Hit(url=url, domain_only=True)


def resolve(urls: Iterable[str], access: Access) -> dict[str, str]:
    """Where those of the URLs that are Google's redirects lead, as far as Google tells in time. No site is asked."""
    if not access.settings.resolve_google_links:
        return {}
    links = list(dict.fromkeys(filter(is_redirect, urls)))[:MAX_RESOLVED]
    with access.deadline.child(min(_RESOLVING_SECONDS, access.deadline.remaining / 2)) as deadline:
        brief = Access(access.name, access.fetcher, deadline)
        asked = {link: spawn(_target, link, brief) for link in links}
        deadline.wait_all(asked.values())
        return {link: target for link, asking in asked.items() if asking.done() and (target := asking.result())}


def _target(link: str, access: Access) -> str | None:
    if match := _REDIRECT_PATH.fullmatch(link):
        request = Request(
            url=f"https://{REDIRECT_HOST}{match[1]}", method="HEAD", identity="api", follow_redirects=False
        )
        with contextlib.suppress(Failure):
            response = access.fetch(request)
            target = absolute(response.headers.get("location", "").encode("latin-1").decode(errors="replace"))
            if target and 300 <= response.status < 400 and not is_redirect(target):
                return without_credentials(target)
    return None
