"""Evidence from outside the body: the HTTP status, and where the redirects led."""

import re

from ada_url import URL

from agentwebsearch.core import http_status
from agentwebsearch.core.urls import absolute
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.walls.detections import Detection, Kind
from agentwebsearch.models import Status

_KINDS: dict[Status, Kind] = {
    "login_required": "login",
    "paywall": "paywall",
    "blocked": "refusal",
    "not_found": "missing",
    "unavailable": "outage",
    "rate_limited": "rate_limit",
}
# Refusals that a browser would meet too.
_FINAL_REFUSALS: dict[int, Kind] = {451: "region", 999: "ban"}

_SEGMENT_END = r"(?:\.[a-z]{2,5})?(?:[/;]|$)"
_ADDRESSES: dict[Kind, re.Pattern[str]] = {
    "challenge": re.compile(
        r"^(?:captcha|challenge)\.|/(?:[a-z]{0,8}[-_]?captcha|anti[-_]?(?:bot|spider)|bot[-_]?check|are-?you-?(?:a-?)?"
        rf"(?:human|robot)|human[-_]?(?:check|verification)){_SEGMENT_END}"
    ),
    "consent": re.compile(
        r"^(?:consent|myprivacy|cookiewall)\.|/(?:(?:cookie|privacy|collect)[-_]?(?:consent|wall|gate)|consent"
        rf"|zustimmung|age[-_]?(?:gate|check|verification)){_SEGMENT_END}"
    ),
    "login": re.compile(
        r"^(?:login|signin|sso|auth|idp|passport)\.|/(?:(?:wp-|service|user|u)?(?:log|sign)[-_]?(?:in|on)(?:_form)?"
        rf"|authwall|authorize|sso|saml2?|sessions?/new|anmelden|connexion|inloggen){_SEGMENT_END}"
    ),
    "missing": re.compile(rf"/(?:(?:error|page)?[-_]?404|(?:page)?[-_]?not[-_]?found){_SEGMENT_END}$"),
}
_RETURN_TO = re.compile(r"[?&][-\w.]{0,20}(?:next|continue|redir|return|back|dest|goto|service|came_from)[-\w]{0,20}=")
_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|home|default)(?:\.[a-z]{3,4})?/?)?")
_DEEP = re.compile(r"[^/]/[^/]|\w-\w+-\w|\d{4}|\.html?$")
_ALIAS_OF_HOME = re.compile(r"index|home|default|main|start|welcome|latest|stable|current|lang|locale|logout|page/1/?$")


def by_status(code: int) -> Detection | None:
    if 200 <= code < 300:
        return None
    status, reason = http_status.meaning(code)
    next_step = "check the address" if code < 400 or code in http_status.BAD_REQUESTS else None
    return Detection(_FINAL_REFUSALS.get(code, _KINDS[status]), f"{reason} (HTTP {code})", next_step)


def kind_of_address(url: str) -> Kind | None:
    """The wall that an address is named for. Documents about walls have such names too, so this proves nothing."""
    if not absolute(url):
        return None
    address = URL(url)
    place = f"{address.hostname}{address.pathname}".lower()
    return next((kind for kind, pattern in _ADDRESSES.items() if pattern.search(place)), None)


def redirected_to(response: Response) -> Kind | None:
    """The kind of wall that the final URL names, if we saw a redirect to it or it has a return parameter."""
    kind = kind_of_address(response.url)
    if kind is None:
        return None
    was_redirected = bool(response.redirected_from) and kind_of_address(response.redirected_from[0]) != kind
    return kind if was_redirected or _RETURN_TO.search(response.url.lower()) else None


def is_home(url: str) -> bool:
    return bool(absolute(url)) and not URL(url).search and bool(_HOME.fullmatch(URL(url).pathname.lower()))


def redirected_home(response: Response) -> Detection | None:
    """Many sites answer a dead link with a redirect to their home page."""
    if not response.redirected_from or not absolute(response.redirected_from[0]) or not absolute(response.url):
        return None
    asked, final = URL(response.redirected_from[0]), URL(response.url)
    path = asked.pathname.lower()
    if asked.host.removeprefix("www.") != final.host.removeprefix("www.") or not _HOME.fullmatch(
        final.pathname.lower()
    ):
        return None
    # `/?p=12` and `/#/docs` are pages of their own.
    if final.search not in ("", asked.search) or final.hash not in ("", asked.hash):
        return None
    if _HOME.fullmatch(path) or _ALIAS_OF_HOME.search(path) or not _DEEP.search(path):
        return None
    return Detection("missing", "The site redirected this address to its home page, so the page is probably gone")
