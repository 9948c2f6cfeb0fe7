"""One search's arguments, checked."""

import dataclasses
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Self, get_args

from agentwebsearch import registry
from agentwebsearch.core import arguments
from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import host_of, is_public_suffix, parse_typed
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.models import Backend, Category, Freshness, SafeSearch
from agentwebsearch.searching.language_tags import LanguageTag, parse_tag, tag_for
from agentwebsearch.searching.operators import Operators, is_domain, parse_operators

DEFAULT_LIMIT = 10
MAX_LIMIT = 100
MAX_OFFSET = 1000
MAX_QUERY_LENGTH = 2000
MAX_EXCLUDED_URLS = 2000
MAX_DOMAINS = 100

_DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}
# An engine is told of a few domains only: a long chain of operators would crowd out the words.
_MAX_SITE_OPERATORS = 5
_INCLUDED_SITE = re.compile(r'(?<!-)site:(?:\*\.)?([^\s()"]+)')
# Without a scheme, only endings that no file or identifier has: `setup.py` and `System.Net` are no sites.
_ADDRESS = re.compile(
    r"(?<!\S)(?:https?://|(?=www\.|[a-z0-9.-]+\.(?:com|org|edu|gov)(?![^\s/])|docs\.[a-z0-9-]+\.))([\w.:/~%-]+)"
)


class ModelsChoice(tuple[str, ...]):
    """The `engines` of a call that a model made through the agent tools."""


@dataclass(frozen=True, kw_only=True)
class SearchQuery:
    """What to search for. `language` is like `de` and `region` like `ch`, both in lower case."""

    text: str
    limit: int = DEFAULT_LIMIT
    offset: int = 0
    exclude_urls: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    backend: Backend = "auto"
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    freshness: Freshness | None = None
    language: str | None = None
    script: str | None = None
    """`hans` or `hant`, if the caller's tag for Chinese told which."""
    region: str | None = None
    safe_search: SafeSearch = "moderate"
    category: Category = "web"
    by_model: bool = False
    """A model chose `engines`, so naming a vendor there is not the user's consent to send their key."""

    @classmethod
    def checked(
        cls,
        query: object,
        *,
        limit: object = None,
        offset: object = None,
        exclude_urls: object = None,
        engines: object = None,
        backend: object = None,
        include_domains: object = None,
        exclude_domains: object = None,
        freshness: object = None,
        language: object = None,
        region: object = None,
        safe_search: object = None,
        category: object = None,
    ) -> Self:
        """From a caller's arguments, where None means the default. Raises `UsageError`."""
        text = one_line(arguments.line("query", query, max_length=MAX_QUERY_LENGTH) or "")
        if not text:
            raise UsageError("query is empty; give the words to search for.")
        tag = _language(language)
        return cls(
            text=text,
            limit=arguments.whole_number("limit", limit, DEFAULT_LIMIT, low=1, high=MAX_LIMIT),
            offset=arguments.whole_number("offset", offset, 0, high=MAX_OFFSET),
            exclude_urls=tuple(
                filter(None, arguments.strings("exclude_urls", exclude_urls, max_items=MAX_EXCLUDED_URLS))
            ),
            engines=_engines(engines),
            backend=arguments.choice("backend", backend, get_args(Backend), "auto"),
            include_domains=_domains("include_domains", include_domains),
            exclude_domains=_domains("exclude_domains", exclude_domains),
            freshness=arguments.choice("freshness", freshness, get_args(Freshness), None),
            language=tag.language if tag else None,
            script=tag.script if tag else None,
            region=_region(region) or _region(tag and tag.region),
            safe_search=arguments.choice("safe_search", safe_search, get_args(SafeSearch), "moderate"),
            category=arguments.choice("category", category, get_args(Category), "web"),
            by_model=isinstance(engines, ModelsChoice),
        )

    @cached_property
    def operators(self) -> Operators:
        return parse_operators(self.text)

    @cached_property
    def language_tag(self) -> LanguageTag | None:
        """`language` with its script and region. Without `language`, that of a Chinese, Japanese or Korean query."""
        return tag_for(self.text, self.language, self.script, self.region)

    @property
    def words(self) -> str:
        """The text without its `site:` operators, for engines that know none. Never empty."""
        return self.operators.words or " ".join(site.host for site in self.operators.included) or self.text

    @property
    def included_hosts(self) -> list[str]:
        """For an API's list of domains: those of the `site:` operators, else `include_domains`.

        Empty if one is a bare suffix such as `edu`, which such lists do not take.
        """
        hosts = list(dict.fromkeys(site.host for site in self.operators.included)) or list(self.include_domains)
        return hosts if all("." in host for host in hosts) else []

    @property
    def excluded_hosts(self) -> list[str]:
        """The same for the domains that are excluded as a whole. An API may take `www.a.org` for all of `a.org`."""
        whole = (site.host for site in self.operators.excluded if not site.path and not site.host.startswith("www."))
        return [host for host in dict.fromkeys((*whole, *self.exclude_domains)) if "." in host]

    @property
    def named_site(self) -> str | None:
        """The host, perhaps with a path, if the query names exactly one: by operator, filter or address.

        >>> [SearchQuery(text=f"tides {site}").named_site for site in ("site:a.org/Sea", "docs.a.org", "setup.py")]
        ['a.org/Sea', 'docs.a.org', None]
        """
        named = _INCLUDED_SITE.findall(self.operators.text) if self.operators.included else self.include_domains
        sites = {site.rstrip("*/.") for site in named or _ADDRESS.findall(self.words)}
        site = sites.pop() if len(sites) == 1 else ""
        return site if _is_one_site(site) else None

    @property
    def restricts_sites(self) -> bool:
        return bool(self.include_domains or self.exclude_domains or self.operators.included or self.operators.excluded)

    @property
    def text_with_sites(self) -> str:
        """The words with the domain filters as `site:` operators, for engines that know them.

        >>> SearchQuery(text="tides", include_domains=("a.org", "b.org"), exclude_domains=("x.a.org",)).text_with_sites
        'tides (site:a.org OR site:b.org) -site:x.a.org'
        """
        included = [f"site:{domain}" for domain in self.include_domains]
        if len(included) > 1:
            included = [f"({' OR '.join(included)})"] if len(included) <= 2 * _MAX_SITE_OPERATORS else []
        excluded = [f"-site:{domain}" for domain in self.exclude_domains[:_MAX_SITE_OPERATORS]]
        return " ".join([self.operators.text, *included, *excluded])

    @property
    def text_with_site(self) -> str:
        """The same, for engines that know one `site:` and neither `OR` nor its negation."""
        text = self.operators.text
        adds_site = len(self.include_domains) == 1 and not self.operators.included
        return f"{text} site:{self.include_domains[0]}" if adds_site else text

    @property
    def since(self) -> datetime | None:
        """The oldest moment that `freshness` admits."""
        return datetime.now(UTC) - timedelta(days=_DAYS[self.freshness]) if self.freshness else None

    @property
    def filters(self) -> list[str]:
        """The names of the filters in use that only an engine can apply."""
        in_use = {
            "freshness": self.freshness,
            "language": self.language,
            "region": self.region,
            "safe_search": self.safe_search != "moderate",
        }
        return [name for name, value in in_use.items() if value]

    def admits(self, url: str) -> bool:
        """Whether the address passes the domain filters and the `site:` operators. A domain covers its subdomains."""
        included, excluded = self.operators.included, self.operators.excluded
        if any(site.covers(url) for site in excluded) or (included and not any(site.covers(url) for site in included)):
            return False
        host = f".{host_of(url)}"
        if any(host.endswith(f".{domain}") for domain in self.exclude_domains):
            return False
        return not self.include_domains or any(host.endswith(f".{domain}") for domain in self.include_domains)

    def without_batch(self) -> Self:
        """What all the batches of one search have in common."""
        return dataclasses.replace(self, limit=DEFAULT_LIMIT, offset=0, exclude_urls=())


def _is_one_site(address: str) -> bool:
    """Not a bare suffix, such as `edu` or `ac.uk`."""
    host = host_of(f"https://{address}")
    return "." in host and not is_public_suffix(host)


def _listed(name: str, value: object, max_items: int) -> list[str]:
    items = arguments.strings(name, value, max_items=max_items)
    parts = [part for item in items for part in re.split(r"[,\s]+", item) if part]
    return list(arguments.strings(name, parts, max_items=max_items))


def _engines(value: object) -> tuple[str, ...]:
    names = []
    for typed in _listed("engines", value, max_items=50):
        name = registry.known_name(typed)
        if name is None:
            known = ", ".join(registry.keyless_names() + registry.account_names())
            raise UsageError(f"engines has no {one_line(typed, 40)!r}; there are {known}.")
        names.append(name)
    return tuple(dict.fromkeys(names))


def _domains(name: str, value: object) -> tuple[str, ...]:
    domains = []
    for typed in _listed(name, value, MAX_DOMAINS):
        try:
            domain = host_of(parse_typed(typed.removeprefix("site:").lstrip("*.")).href)
        except Failure:
            domain = ""
        if domain.count(".") > 1:
            domain = domain.removeprefix("www.")
        if not is_domain(domain):
            raise UsageError(f"{name} takes domains such as example.org or edu; got {one_line(typed, 60)!r}.")
        domains.append(domain)
    return tuple(dict.fromkeys(domains))


def _language(value: object) -> LanguageTag | None:
    typed = arguments.line("language", value, max_length=40)
    if typed is None:
        return None
    if not (tag := parse_tag(typed)):
        raise UsageError(f"language must be an ISO code such as en, zh or pt-BR; got {typed!r}.")
    return tag


def _region(value: object) -> str | None:
    code = arguments.line("region", value, max_length=40)
    if code is None:
        return None
    if not re.fullmatch("[a-z]{2}", code.lower()):
        raise UsageError(f"region must be a two-letter ISO country code such as US or DE; got {code!r}.")
    return "gb" if code.lower() == "uk" else code.lower()
