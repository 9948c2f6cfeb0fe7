"""Pages that only point at another, by a meta refresh, a `Refresh` header or a plain script."""

import re

from agentwebsearch.core.urls import absolute, host_of, without_fragment
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Content, Verdict
from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.script_redirect import MAX_DELAY, script_target

MAX_OWN_CHARS = 500

_REFRESH = re.compile(r"""\s*(\d{1,9}(?:\.\d*)?|\.\d+)[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S)
_NO_WALL = ("ok", "partial", "needs_javascript", "unavailable")


def refresh_url(response: Response, page: ParsedPage | None, content: Content, verdict: Verdict) -> str | None:
    """Where to go on to, if the page is no wall and says little else."""
    if response.status >= 400 or verdict.status not in _NO_WALL:
        return None
    target = _target(response.headers.get("refresh", ""), response.url, response.url)
    if not target and page is not None and "refresh" in page.meta:
        target = _meta_target(page, response.url, verdict)
    if not target and page is None:
        return None
    # Link targets make Markdown longer than what a visitor reads.
    words = re.sub(r"\]\(\S*", "", content.text[: 20 * MAX_OWN_CHARS])
    if len(words) > MAX_OWN_CHARS:
        return None
    return target or (script_target(page) if page else None)


def _meta_target(page: ParsedPage, url: str, verdict: Verdict) -> str | None:
    base_element = page.tree.css_first("base[href]")
    base = absolute(base_element.attributes["href"] or "", url) if base_element else None
    for_scriptless = {node.mem_id for node in page.tree.css("noscript meta")}
    for node in page.tree.css('meta[http-equiv="refresh" i]'):
        target = _target(node.attributes.get("content") or "", base or url, url)
        if target and node.mem_id in for_scriptless and host_of(target) == host_of(url):
            # Within a site this leads to "please enable JavaScript", unless the page has nothing else to offer.
            is_forwarder = not page.blocks and verdict.status != "needs_javascript"
            target = target if is_forwarder else None
        if target:
            return target
    return None


def _target(instruction: str, base: str, url: str) -> str | None:
    refresh = _REFRESH.match(instruction)
    link = (refresh[2] or refresh[3] or refresh[4] or "").strip() if refresh else ""
    if not refresh or not link or float(refresh[1]) > MAX_DELAY:
        return None
    target = absolute(link, base)
    return target if target and without_fragment(target) != without_fragment(url) else None
