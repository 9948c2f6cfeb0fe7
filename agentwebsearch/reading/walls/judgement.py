"""Weighs the evidence about one response."""

from typing import TYPE_CHECKING

from agentwebsearch.exchange import Response
from agentwebsearch.reading.document import Content, Verdict

if TYPE_CHECKING:
    from agentwebsearch.reading.html import ParsedPage

_CHALLENGE_HEADERS = {"cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF", "x-vercel-mitigated": "Vercel"}
_CHALLENGE_MARKS = {b"_cf_chl_opt": "Cloudflare", b"gokuProps": "AWS WAF", b"anubis_challenge": "Anubis"}


def judge(response: Response, page: "ParsedPage | None" = None, content: Content | None = None) -> Verdict:
    """Whether the response is the content. `page` is None for what is not HTML."""
    vendors = [
        name for key, name in _CHALLENGE_HEADERS.items() if response.headers.get(key) in ("challenge", "captcha")
    ]
    if page is not None and (content is None or len(content.text) < 1500):
        vendors += [name for mark, name in _CHALLENGE_MARKS.items() if mark in response.body]
    if vendors:
        return Verdict(status="captcha", detail=f"{vendors[0]} asked for a human check; use another source.")
    code = response.status
    answer = f"The site answered HTTP {code}"
    if code == 429:
        detail = f"{answer}; wait, or use another source."
        return Verdict(status="rate_limited", detail=detail, retry_after=response.retry_after)
    if code in (401, 511):
        return Verdict(status="login_required", detail=f"{answer}; use a source that needs no account.")
    if code in (404, 410):
        return Verdict(status="not_found", detail=f"{answer}; check the address, or search for the page.")
    if code >= 500:
        return Verdict(status="unavailable", detail=f"{answer}; try again later.", retry_after=response.retry_after)
    if code >= 400:
        return Verdict(status="blocked", detail=f"{answer}; use another source.", browser_may_help=code == 403)
    return Verdict()
