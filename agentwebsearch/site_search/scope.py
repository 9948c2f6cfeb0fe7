"""Which addresses belong to the part of a site that is searched, and when two of them are one page."""

import re
from dataclasses import dataclass
from typing import Self

from ada_url import URL

from agentwebsearch.core import arguments
from agentwebsearch.core.url_identity import page_address, page_key
from agentwebsearch.core.urls import MAX_URL_LENGTH, parse_typed
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.searching.query import SearchQuery

_PAGE_FILE = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|mdx?|txt|xml)$", re.IGNORECASE)
_SPELLING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?$")


def checked_site(value: object, query: SearchQuery) -> str | None:
    """A caller's `site` as an absolute URL; None if it is left out. Raises `UsageError`.

    >>> checked_site("site:Example.org/docs/*", SearchQuery(text="tides"))
    'https://example.org/docs/'
    """
    typed = arguments.line("site", value, max_length=MAX_URL_LENGTH)
    if not typed:
        return None
    if query.engines:
        raise UsageError("With site, the site itself is searched; leave engines out, or use include_domains.")
    try:
        url = parse_typed(re.sub(r"^(?i:site:)?\s*(?:\*\.)?", "", typed).rstrip("*"))
    except Failure as failure:
        raise UsageError(f"site takes one URL. {failure.detail}") from None
    return page_address(url.href)


@dataclass(frozen=True)
class Scope:
    """A host, with or without `www.`, and a path on it."""

    url: str
    """Ends in a slash."""

    @classmethod
    def of(cls, url: str) -> Self:
        """What is below an address; if that names a file, below its folder.

        >>> Scope.of("https://a.org/v3.1?x=1").url, Scope.of("https://a.org/docs/intro.html").url
        ('https://a.org/v3.1/', 'https://a.org/docs/')
        """
        parsed = URL(url)
        path = parsed.pathname.rpartition("/")[0] if _PAGE_FILE.search(parsed.pathname) else parsed.pathname
        return cls(f"{parsed.origin}{path.rstrip('/')}/")

    @property
    def origin(self) -> str:
        return URL(self.url).origin

    @property
    def is_whole_host(self) -> bool:
        return URL(self.url).pathname == "/"

    def path_of(self, url: str) -> str | None:
        """What follows the scope in a page's key, or None if the page is outside. It is equal for one page's URLs.

        >>> [Scope("https://a.org/doc/").path_of(f"http://www.a.org/{path}") for path in ("doc", "doc/b.md", "docker")]
        ['', '/b', None]
        """
        own = page_key(self.url).removesuffix("?")
        place, _, query = page_key(url).partition("?")
        place = place if place == own else _SPELLING.sub("", place, count=1)
        if not f"{place}/".startswith(f"{own}/"):
            return None
        return place.removeprefix(own) + (f"?{query}" if query else "")
