"""When two URLs are the same page, and where a search engine's redirect wrapper leads.

`page_address` is what a request for the page asks for, so it is safe as the key of a download. `page_key` builds on it
and also ignores what hardly ever changes the page, so it is right for removing duplicates from a list of links.
"""

import base64
import re
from urllib.parse import unquote

from ada_url import URL

from agentwebsearch.core.urls import absolute, parse_typed, without_fragment
from agentwebsearch.errors import Failure

_TRACKING = re.compile(
    r"utm_\w+|[gdfy]b?clid|[gw]braid|gclsrc|gad_(?:source|campaignid)|msclkid|msockid|twclid|ttclid|srsltid|igsh(?:id)?"
    r"|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|mkt_tok|ref_(?:src|url)|spm|spm_id_from|vd_source|ocid|guccounter|guce_\w+",
    re.IGNORECASE,
)
# A host and path, and the parameter that holds the target.
_WRAPPERS = (
    (re.compile(r"(?:\w+\.)?duckduckgo\.com/l/?"), "uddg"),
    (re.compile(r"(?:\w+\.)?bing\.com/news/apiclick\.aspx"), "url"),
    (re.compile(r"(?:www\.)?google\.[a-z]{2,3}(?:\.[a-z]{2})?/url"), "url"),
    (re.compile(r"(?:www\.)?google\.[a-z]{2,3}(?:\.[a-z]{2})?/url"), "q"),
    (re.compile(r"(?:www\.)?so\.com/link"), "url"),
)
_BING = re.compile(r"(?:\w+\.)?bing\.com/ck/a")
_YAHOO = re.compile(r"[\w.]+\.search\.yahoo\.com/.*?/?RU=(.+?)(?:/R[KS]=.*)?")
_ADVERT = re.compile(
    r"(?:[\w-]+\.)*(?:duckduckgo\.com/y\.js|bing\.com/acli?c?k|baidu\.com/baidu\.php|search\.brave\.com/a/"
    r"|e\.so\.com/|googleadservices\.com/|ad\.doubleclick\.net/|search\.yahoo\.com/(?:cbclk|rdclk))"
)
_OPAQUE = re.compile(r"https?://(?:www\.|m\.)?(?:baidu|so)\.com/link\?")
_MAX_NESTING = 3


def unwrap(url: str) -> str:
    """Where a search engine's redirect leads, if the address itself tells; otherwise the address.

    >>> unwrap("https://duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2Fa%2520b&rut=1")
    'https://example.org/a%20b'
    """
    for _ in range(_MAX_NESTING):
        target = absolute(_target(url))
        if target is None:
            break
        url = target
    return url


def is_advert(url: str) -> bool:
    """Whether the address, or the one that it wraps, counts a paid click."""
    return any(_ADVERT.match(address.partition("://")[2]) for address in (url, unwrap(url)))


def is_opaque(url: str) -> bool:
    """Whether the address is a redirect whose target only the engine knows."""
    return bool(_OPAQUE.match(unwrap(url)))


def page_address(url: str) -> str:
    """The normalised URL without its fragment, unless that is a single-page app's route. Anything else is unchanged.

    >>> page_address("Example.org/a#top"), page_address("example.org/#/a")
    ('https://example.org/a', 'https://example.org/#/a')
    """
    try:
        parsed = parse_typed(url)
    except Failure:
        return url
    return parsed.href if parsed.hash.startswith(("#/", "#!")) else without_fragment(parsed.href)


def page_key(url: str) -> str:
    """A key that is equal for two spellings of one page's address. It is for comparing, not for fetching.

    Scheme, `www.`, fragment (unless it is a route), trailing slash, tracking parameters, the order of the other
    parameters, percent escapes and redirect wrappers make no difference.

    >>> page_key("http://www.Example.org/a/?utm_source=x&b=2#top") == page_key("example.org/a?b=2")
    True
    >>> page_key("https://example.org/#/a") == page_key("https://example.org/#/b")
    False
    """
    try:
        target = unwrap(parse_typed(url).href)
    except Failure:
        return url.strip()
    parsed = URL(page_address(target))
    host = parsed.hostname.rstrip(".").removeprefix("www.") + (f":{parsed.port}" if parsed.port else "")
    pairs = [pair for pair in parsed.search[1:].split("&") if pair and not _TRACKING.fullmatch(pair.partition("=")[0])]
    pairs.sort(key=lambda pair: pair.partition("=")[0])
    query = "&".join(_unescaped(pair.replace("+", " ")) for pair in pairs)
    route = parsed.hash.rstrip("/").rstrip("#!")
    return f"{host}{_unescaped(parsed.pathname).rstrip('/')}?{query}{_unescaped(route)}"


def _unescaped(text: str) -> str:
    """Escapes of bytes that are not UTF-8 stay distinct, as do those of the characters that divide an address."""
    parts = re.split(r"(%(?:2[356Ff]|3[DdFf]))", text)
    return "".join(part.upper() if at % 2 else unquote(part, errors="surrogateescape") for at, part in enumerate(parts))


def _target(url: str) -> str:
    try:
        parsed = URL(url)
    except ValueError:
        return ""
    place = parsed.hostname + parsed.pathname
    # A `+` in a wrapped address is a plus, so this is not `parse_qs`.
    parameters = dict(pair.partition("=")[::2] for pair in parsed.search[1:].split("&"))
    if match := _YAHOO.fullmatch(place):
        return unquote(match[1])
    if _BING.fullmatch(place):
        try:
            return base64.urlsafe_b64decode(unquote(parameters.get("u", "")).removeprefix("a1") + "==").decode()
        except ValueError:
            return ""
    return next((unquote(parameters[key]) for at, key in _WRAPPERS if key in parameters and at.fullmatch(place)), "")
