"""What an engine is. docs/adding-an-engine.md builds one step by step.

An engine turns a query into a request and a response into hits. The core does the rest: intervals, cool-downs,
cookies, the origin override, the guard, the browser, caching, batches, domain filters and cleaning the text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from agentwebsearch import registry
from agentwebsearch.core.http_status import source_failure
from agentwebsearch.errors import Failure
from agentwebsearch.errors import StopForGood as StopForGood  # Released under this path.
from agentwebsearch.exchange import Request, Response
from agentwebsearch.extracting import html, walls
from agentwebsearch.extracting.html.limits import QUICK_SEARCH_STEPS
from agentwebsearch.fetching.access import Access
from agentwebsearch.models import Citation
from agentwebsearch.searching.query import MAX_QUERY_LENGTH, SearchQuery
from agentwebsearch.settings import Settings

DEFAULT_TIMEOUT = 15.0
REFUSALS = frozenset({"captcha", "blocked", "rate_limited", "consent_required"})

_MAX_MARKUP_CHARS = 5_000_000
_MAX_TAGS = 40_000


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One result as the engine gave it, in plain text. Leave `title` empty rather than invent one."""

    url: str
    title: str = ""
    snippet: str = ""
    published: str | None = None
    """An ISO date, or a timestamp that begins with one."""
    domain_only: bool = False
    """The source named only the site, and `url` is its home page."""


@dataclass(frozen=True, kw_only=True)
class ResultPage:
    """One page of an engine's ranking. Without hits or an answer, it says that nothing matched."""

    hits: Sequence[Hit] = ()
    more: bool = False
    token: Any = None
    """Whatever the request for the next page needs. It comes back as `Cursor.token`."""
    answer: str | None = None
    citations: Sequence[Citation] = ()
    suggestions: Sequence[str] = ()
    note: str | None = None
    """A sentence for the engine's report."""
    ignored_filters: Sequence[str] = ()
    """Filters that turned out not to apply, besides those that `Engine.ignored_filters` foresees."""
    wait: float | None = None
    """The engine answered, but asks to be left alone for this many seconds."""
    network_region: str | None = None
    """The country that the engine took the user to be in, where it shows."""
    doubtful: bool = False
    """Its hits may be decoys, so they are used only if no other engine does better."""
    inconclusive: bool = False
    """It has no hits, but the engine fails in the same way. It is not cached, and other engines must be asked."""


@dataclass(frozen=True)
class Cursor:
    """The page to get, counted from 1, and the token that the page before it left."""

    page: int = 1
    token: Any = None


class Engine:
    """A source of results. Define `request` and `parse`, or `search` for one that is not a single HTTP exchange.

    One instance serves all of a client's threads. Raise `Failure` for whatever is not a page of results; any other
    exception is reported as `unrecognized`, without its message.
    """

    index: ClassVar[str | None] = None
    """Whose index the results come from, if not its own. Engines with one index count once in a merge."""
    covers: ClassVar[str | None] = None
    """What a narrow source holds, such as "Wikipedia articles". None for an engine of the whole web."""
    categories: ClassVar[frozenset[str]] = frozenset({"web"})
    filters: ClassVar[frozenset[str]] = frozenset()
    """Which of `freshness`, `language`, `region` and `safe_search` it applies."""
    operators: ClassVar[frozenset[str] | None] = None
    """Which of `quotes`, `excluded_words`, `OR`, `filetype` and the like it obeys. None to leave them all to it."""
    max_query_length: ClassVar[int] = MAX_QUERY_LENGTH

    interval: ClassVar[float] = 1.0
    """The least seconds between two queries."""
    page_interval: ClassVar[float | None] = None
    """The least seconds between any two requests, if a further page may follow sooner than `interval`."""
    cooldown: ClassVar[float] = 60.0
    """Seconds of cool-down after a refusal that names no time of its own. It doubles while the refusals go on."""
    allowance: ClassVar[int | None] = None
    """How many requests in ten minutes it is known to allow. Beyond them, other engines are asked first."""
    shares_limits_with: ClassVar[str | None] = None
    """Another engine's name, when both use one service and so share its rate limits."""
    scarce: ClassVar[bool] = False
    """It allows so few queries that it is worth waiting for another engine instead."""
    timeout: ClassVar[float] = DEFAULT_TIMEOUT
    """The default timeout of a call that may ask it."""

    scraped: ClassVar[bool] = False
    """Its pages are made for people: they are checked for decoys, and a browser can load them."""
    serves_decoys: ClassVar[bool] = False
    """It is known to disguise a refusal as results, or as an empty page."""
    semantic: ClassVar[bool] = False
    """It matches by meaning, so it has results even for a query that matches nothing."""
    account: bool = False
    """It uses an account or costs money; see `AccountEngine`."""
    mergeable: ClassVar[bool] = True
    """Its hits may be merged with those of other engines."""
    cacheable: ClassVar[bool] = True
    """Its pages may be held in memory for a later call."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def check(self) -> None:
        """Raise `not_configured` or `login_required`, with the remedy, if it cannot be asked. Uses no network."""

    def with_key(self) -> "Engine | None":
        """The same engine as an account source, if it can use a key and the user has one."""
        return None

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        """Get one page. Pages are shared between batches, so the query carries no offset, limit or excluded URLs."""
        response = access.fetch(self.request(query, cursor), cookies=self.cookies(query))
        self.refuse_wall(response)
        return self.parse(response, query, cursor)

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        """The request for the page that `cursor` names."""
        raise NotImplementedError

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        """Read a response that `refuse_wall` let pass. Pure: no network, no clock, no state."""
        raise NotImplementedError

    def cookies(self, query: SearchQuery) -> Mapping[str, str]:
        """Preferences that the engine takes as cookies. They go with this query's requests alone."""
        return {}

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        """The filters of this query that it cannot apply."""
        return [name for name in query.filters if name not in self.filters]

    def ignored_operators(self, query: SearchQuery) -> list[str]:
        """The kinds of operator in the query's text that it does not obey. `site:` is enforced for every engine."""
        return [] if self.operators is None else [kind for kind in query.operators.others if kind not in self.operators]

    def refuse_wall(self, response: Response) -> None:
        """Raise a `Failure` if the response is a refusal of any kind."""
        if response.media_type == "text/html":
            refuse_common_wall(response)
        refuse_status(response)


class AccountEngine(Engine):
    """A source that uses an account or costs money.

    It is asked only when the user names it, and never while another engine is being waited for in its place. Other
    engines are asked only when it fails.
    """

    account = True
    interval = 0.0
    timeout = 120.0


def load_engine(name: str, settings: Settings) -> Engine:
    """Make the engine that is registered under that name. Raises `not_configured`."""
    accounts = registry.targets(registry.ACCOUNTS_GROUP)
    target = accounts.get(name) or registry.targets(registry.ENGINES_GROUP).get(name, name)
    engine = registry.load(target, Engine, settings)
    # The group is what lets the agent tools keep a model from spending money, without loading anything.
    if engine.account != (name in accounts):
        group = registry.ACCOUNTS_GROUP if engine.account else registry.ENGINES_GROUP
        detail = f"{target} belongs in the entry point group {group}; tell its package's author."
        raise Failure("not_configured", detail)
    return engine


def check_size(markup: str) -> None:
    """An engine's markup is parsed without a deadline, so it is refused at several times the largest real size."""
    if len(markup) > _MAX_MARKUP_CHARS or markup.count("<") > _MAX_TAGS:
        raise Failure("unrecognized", "The engine's answer is far too large for a page of results; use another engine.")


def refuse_common_wall(response: Response) -> None:
    """Raise for any vendor's bot challenge, so that it is not taken for a redesign and retried in a browser."""
    check_size(response.text)
    verdict = walls.judge(response, html.parse(response.text, response.url, max_steps=QUICK_SEARCH_STEPS))
    if verdict.status in (*REFUSALS, "login_required", "paywall") and not verdict.browser_may_help:
        status = "login_required" if verdict.status == "paywall" else verdict.status
        raise Failure(status, verdict.detail or "", retry_after=response.retry_after)


def refuse_status(response: Response) -> None:
    """Raise the `Failure` that an HTTP status other than 2xx stands for."""
    if not 200 <= response.status < 300:
        raise source_failure("The engine", response.status, response.retry_after, other="engine")
