"""URLs, parsed once and by the WHATWG rules, so that we and a browser agree on the host."""

import contextlib
import functools
import re
from typing import TYPE_CHECKING

from ada_url import URL

from agentwebsearch.core import typed_urls
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_LENGTH = 8192
WEB_SCHEMES = ("http:", "https:")
SAVED_PAGE_ADVICE = "read a saved page with `agentwebsearch read --file PATH`, or with `extract`"

_USERINFO = re.compile(r"^((?:[a-z][a-z0-9+.-]*:[/\\]+)?)[^/?#\\]*@", re.IGNORECASE)
_USERINFO_AMONG_WORDS = re.compile(r"""((?<=[\s"'(<])https?://)[^\s/?#\\]*@""", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"localhost|.*\.localhost|[\d.]+|\[.*\]")
# The WHATWG rules allow these, but no name that resolves has one.
_IMPOSSIBLE_IN_HOST = re.compile(r"[,;\"'`(){}]")
_WEB_ADDRESS = "a web address; give one like https://example.org/page"


def parse_typed(typed: str) -> URL:
    """A web address as a person or a model typed it; the scheme may be missing. Raises `invalid_url` or `refused`.

    >>> parse_typed(" <Example.org/tides> ").href
    'https://example.org/tides'
    >>> parse_typed("[Tides](https:// example.org/?day=1&amp;port=2)").href
    'https://example.org/?day=1&port=2'
    """
    if len(typed) > MAX_URL_LENGTH:
        raise Failure("invalid_url", f"The URL has {len(typed):,} characters; the limit is {MAX_URL_LENGTH:,}.")
    if typed_urls.has_several(typed):
        raise Failure("invalid_url", "This is more than one address; give each as an item of its own.")
    address = typed_urls.repaired(typed)
    has_scheme = typed_urls.SCHEME.match(address)
    if doi := typed_urls.doi_in(address):
        raise _not_an_address(typed, f"a DOI; read https://doi.org/{one_line(doi, 200)}")
    if typed_urls.is_path(address):
        raise _not_an_address(typed, f"a path, not {_WEB_ADDRESS}, or {SAVED_PAGE_ADVICE}")
    try:
        url = URL(address if has_scheme else f"https://{address.removeprefix('//')}")
    except ValueError:
        raise _not_an_address(typed, f"not {_WEB_ADDRESS}") from None
    if url.protocol not in WEB_SCHEMES:
        advice = f"; {SAVED_PAGE_ADVICE}" if url.protocol == "file:" else ""
        raise Failure(
            "refused", f"Only http and https addresses are read, not {one_line(url.protocol, 20)} ones{advice}."
        )
    if _IMPOSSIBLE_IN_HOST.search(url.hostname):
        raise _not_an_address(typed, f"not {_WEB_ADDRESS}")
    # Development servers and bare addresses seldom have a certificate.
    if not has_scheme and (_LOCAL_HOST.fullmatch(url.hostname) or url.port == "80") and url.port != "8443":
        return url if re.search(r":443\b", address) else URL(f"http://{address.removeprefix('//')}")
    return url


def _not_an_address(typed: str, what_it_is: str) -> Failure:
    return Failure("invalid_url", f"'{one_line(without_credentials(typed), 80)}' is {what_it_is}.")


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
        return without_final_dots(URL(url)).hostname.strip("[]").rstrip(".")
    except ValueError:
        return ""


def without_final_dots(url: URL) -> URL:
    """Parsed again, because what remains of a name may be an address, as a resolver would find.

    >>> without_final_dots(URL("http://127.1../a")).href
    'http://127.0.0.1/a'
    """
    if not url.hostname.endswith("."):
        return url
    bare = URL(url.href)
    with contextlib.suppress(ValueError):
        bare.hostname = url.hostname.rstrip(".")
    return bare


def origin_of(url: str) -> str:
    return URL(url).origin


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_credentials(url: str) -> str:
    """The address as it may be shown. Works on what does not parse, too.

    >>> without_credentials("https://me:p@ss@example.org/a@b")
    'https://example.org/a@b'
    """
    if "@" in url and len(url) <= MAX_URL_LENGTH and _USERINFO.match(repaired := typed_urls.repaired(url)):
        url = repaired  # A mistyped address hides where its login is.
    url = _USERINFO_AMONG_WORDS.sub(r"\1", url)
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


def is_public_suffix(host: str) -> bool:
    return _suffixes()(host).suffix == host


@functools.cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
