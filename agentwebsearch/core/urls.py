"""URLs, parsed once and by the WHATWG rules, so that we and a browser agree on the host."""

import functools
import re
from typing import TYPE_CHECKING

from ada_url import URL

from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_LENGTH = 8192
WEB_SCHEMES = ("http:", "https:")

# In `example.org:8080/a` and `localhost:8080` what precedes the colon is a host, not a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_USERINFO = re.compile(r"^((?:[a-z][a-z0-9+.-]*:[/\\]+)?)[^/?#\\]*@", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"localhost|.*\.localhost|[\d.]+|\[.*\]")


def parse_typed(typed: str) -> URL:
    """A web address as a person or a model typed it; the scheme may be missing. Raises `invalid_url` or `refused`.

    >>> parse_typed(" <Example.org/tides> ").href
    'https://example.org/tides'
    """
    if len(typed) > MAX_URL_LENGTH:
        raise Failure("invalid_url", f"The URL has {len(typed):,} characters; the limit is {MAX_URL_LENGTH:,}.")
    address = typed.strip().strip("\ufeff\u200b")
    if address[:1] + address[-1:] in ("<>", '""', "''", "``"):
        address = address[1:-1].strip()
    has_scheme = _SCHEME.match(address)
    try:
        if not has_scheme and address.startswith(("/", ".", "~", "\\")) and not address.startswith("//"):
            raise ValueError("a path")
        url = URL(address if has_scheme else f"https://{address.removeprefix('//')}")
    except ValueError:
        shown = one_line(without_credentials(typed), 80)
        raise Failure(
            "invalid_url", f"'{shown}' is not a web address; give one like https://example.org/page."
        ) from None
    if url.protocol not in WEB_SCHEMES:
        raise Failure("refused", f"Only http and https addresses are read, not {one_line(url.protocol, 20)} ones.")
    # Development servers and bare addresses seldom have a certificate.
    if not has_scheme and (_LOCAL_HOST.fullmatch(url.hostname) or url.port == "80") and url.port != "8443":
        return url if re.search(r":443\b", address) else URL(f"http://{address.removeprefix('//')}")
    return url


def absolute(link: str, base: str | None = None) -> str | None:
    """The http(s) address that a link in a page leads to, or None."""
    try:
        href: str = (URL(link, base) if base else URL(link)).href
    except ValueError:
        return None
    return href if href.startswith(("http:", "https:")) else None


def host_of(url: str) -> str:
    """The host name in lower-case ASCII, without brackets or a final dot; empty if there is none."""
    try:
        return URL(url).hostname.strip("[]").rstrip(".")
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    return URL(url).origin


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_credentials(url: str) -> str:
    """The address as it may be shown. Works on what does not parse, too.

    >>> without_credentials("https://me:p@ss@example.org/a@b")
    'https://example.org/a@b'
    """
    return _USERINFO.sub(r"\1", url.strip())


def site_of(url: str) -> str:
    """The registrable domain, from the bundled suffix list; the host itself when it has none.

    >>> site_of("https://news.bbc.co.uk/a")
    'bbc.co.uk'
    """
    host = host_of(url)
    return _suffixes()(host).top_domain_under_public_suffix or host


def has_public_suffix(host: str) -> bool:
    """Whether the name is, or ends in, something like `org` or `co.uk`."""
    return bool(_suffixes()(host).suffix)


@functools.cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
