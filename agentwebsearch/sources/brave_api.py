"""Brave's index through its Search API. Each page of results is one billed request."""

import html

from agentwebsearch.core.loose_json import Json, text_at, value_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.fetching.credentials import required_variable, variable
from agentwebsearch.plugins import Access, AccountEngine, Cursor, Failure, Hit, Request, ResultPage, SearchQuery
from agentwebsearch.searching.engine import DEFAULT_TIMEOUT
from agentwebsearch.sources.vendors.replies import Vendor, rows_of

PAGE_SIZE = 20
LAST_PAGE = 10
MAX_WORDS = 50

_VENDOR = Vendor("Brave", "BRAVE_API_KEY", "https://brave.com/search/api")
_OTHER_KEY_VARIABLE = "BRAVE_SEARCH_API_KEY"
_SEARCH = "https://api.search.brave.com/res/v1/web/search"
# It refuses a request with any other code.
_COUNTRIES = """
    ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl pt ru sa se tr tw us za
""".split()  # noqa: SIM905
_LANGUAGES = """
    ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl pt-br pt-pt ro ru
    sk sl sr sv ta te th tr uk vi zh-hans zh-hant
""".split()  # noqa: SIM905
_NO_WEB_SECTION = "Brave's reply had no section of web results, which need not mean that nothing matches."


class BraveApi(AccountEngine):
    index = "brave"
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    max_query_length = 400
    interval = 1.0  # Its smallest plan allows one request a second.
    timeout = DEFAULT_TIMEOUT

    def check(self) -> None:
        self._key()

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        unknown = {"language": not _language(query), "region": query.region not in _COUNTRIES}
        return [name for name in query.filters if unknown.get(name)]

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        key = self._key()
        params = {
            "q": self._text(query),
            "count": PAGE_SIZE,
            "offset": cursor.page - 1,
            "freshness": query.freshness and f"p{query.freshness[0]}",
            "safesearch": query.safe_search,
            "country": str(query.region).upper() if query.region in _COUNTRIES else None,
            "search_lang": _language(query),
            "text_decorations": "false",
        }
        request = Request(url=_SEARCH, params=params, headers={"X-Subscription-Token": key})
        reply = access.call(_VENDOR.name, request, secrets=[key])
        if not reply.ok:
            # A wrong key comes as 422.
            is_bad_key = text_at(reply.json, "error", "code") == "SUBSCRIPTION_TOKEN_INVALID"
            raise _VENDOR.failure(reply, has_key=True, status=401 if is_bad_key else None)
        return _page(reply, cursor)

    def _key(self) -> str:
        usual, other = (variable(self.settings, name) for name in (_VENDOR.key_variable, _OTHER_KEY_VARIABLE))
        return usual or other or required_variable(self.settings, _VENDOR.key_variable, _VENDOR.remedy)

    def _text(self, query: SearchQuery) -> str:
        for text in (query.text_with_sites, query.text):
            if len(text) <= self.max_query_length and len(text.split()) <= MAX_WORDS:
                return text
        raise Failure("unavailable", f"This engine takes queries of up to {MAX_WORDS} words; shorten it.")


def _language(query: SearchQuery) -> str | None:
    """Without a code it searches in English, so one that the query's script shows is sent too."""
    code = query.language_tag.with_variant if query.language_tag else None
    code = "jp" if code == "ja" else code
    return code if code in _LANGUAGES else None


def _page(reply: ServiceReply, cursor: Cursor) -> ResultPage:
    answer = reply.require_json()
    if answer.get("web") is None and isinstance(answer.get("query"), dict):
        return ResultPage(inconclusive=True, note=_NO_WEB_SECTION) if cursor.page == 1 else ResultPage()
    more = value_at(answer, "query", "more_results_available") is True and cursor.page < LAST_PAGE
    return ResultPage(hits=[_hit(row) for row in rows_of(reply, answer.get("web"))], more=more)


def _hit(row: Json) -> Hit:
    return Hit(
        url=text_at(row, "url"),
        title=html.unescape(text_at(row, "title")),
        snippet=html.unescape(text_at(row, "description")),
        published=text_at(row, "page_age") or None,
    )
