"""The user's own SearXNG instance."""

import json
import re

from agentwebsearch.core.urls import without_credentials
from agentwebsearch.plugins import Cursor, Engine, Failure, Hit, Request, Response, ResultPage, SearchQuery
from agentwebsearch.searching.engine import refuse_common_wall

_CATEGORIES = {"web": "general", "news": "news", "code": "it", "papers": "science"}
_SAFE_SEARCH = {"off": 0, "moderate": 1, "strict": 2}
_VARIABLE = "AGENTWEBSEARCH_SEARXNG_URL"
# Its limiter allows four JSON requests an hour, and names no time to wait.
_LIMITER_WAIT = 900.0
# SearXNG refuses a format with its web framework's stock page.
_OWN_REFUSAL = "read-protected or not readable"
_ALLOW_JSON = "add `json` to `search.formats` in its settings.yml"


class SearXNG(Engine):
    categories = frozenset(_CATEGORIES)
    filters = frozenset({"freshness", "language", "region", "safe_search"})
    interval = 0.0

    def check(self) -> None:
        if not self.settings.url_for("searxng"):
            raise Failure("not_configured", f"Set {_VARIABLE} to the address of your SearXNG instance.")

    def request(self, query: SearchQuery, cursor: Cursor) -> Request:
        params = {
            # A word that begins with one of these would choose an engine, a language or a redirect.
            "q": re.sub(r"(?<!\S)[!:<]\S+", r'"\g<0>"', query.text_with_site),
            "format": "json",
            "pageno": cursor.page,
            "categories": _CATEGORIES[query.category],
            "safesearch": _SAFE_SEARCH[query.safe_search],
            "language": query.language and str(query.language_tag),
            "time_range": query.freshness,
        }
        return Request(url="/search", params=params, identity="api")

    def ignored_filters(self, query: SearchQuery) -> list[str]:
        return ["region"] if query.region and not query.language else []

    def refuse_wall(self, response: Response) -> None:
        if response.status == 401:
            raise self._unauthorized()
        if response.status == 403 and response.retry_after is None:
            raise _forbidden(response)
        if response.status == 429 and response.retry_after is None:
            detail = (
                "The instance's limiter refused the request (HTTP 429); it allows 4 JSON requests an hour. Add this "
                "machine's address to `pass_ip` in its limiter.toml, or set `server.limiter: false` in settings.yml."
            )
            raise Failure("rate_limited", detail, retry_after=_LIMITER_WAIT)
        if response.status == 404:
            detail = f"There is no SearXNG at that address (HTTP 404); set {_VARIABLE} to the instance's home page."
            raise Failure("not_configured", detail)
        super().refuse_wall(response)
        if response.body.lstrip().startswith(b"<"):
            detail = (
                f"A web page came instead of JSON. Check that {_VARIABLE} is the instance's home page, that no "
                "sign-in page stands before it, and that this machine's address is in `pass_ip` in its limiter.toml."
            )
            raise Failure("unrecognized", detail)

    def _unauthorized(self) -> Failure:
        address = self.settings.url_for("searxng") or ""
        problem = "asks for a" if address == without_credentials(address) else "rejected the"
        detail = (
            f"The instance {problem} user name and password (HTTP 401); set {_VARIABLE} to "
            "https://USER:PASSWORD@HOST, with signs such as # / ? percent-encoded."
        )
        return Failure("login_required", detail)

    def parse(self, response: Response, query: SearchQuery, cursor: Cursor) -> ResultPage:
        answer = json.loads(response.body)
        hits = [
            Hit(
                url=row.get("url", ""),
                title=row.get("title", ""),
                snippet=row.get("content", ""),
                published=row.get("publishedDate"),
            )
            for row in answer["results"]
        ]
        silent = ", ".join(f"{name} ({reason})" for name, reason, *_ in answer.get("unresponsive_engines", ()))
        # Past the first page, the engines that do answer have merely run out.
        if silent and not hits and cursor.page == 1:
            raise Failure(
                "blocked", f"The instance's engines did not answer it: {silent}. Try later, or another engine."
            )
        return ResultPage(
            hits=hits,
            more=bool(hits),
            suggestions=answer.get("suggestions", ()),
            note=f"Some of the instance's engines did not answer it: {silent}." if silent else None,
        )


def _forbidden(response: Response) -> Failure:
    if _OWN_REFUSAL in response.text:
        return Failure("not_configured", f"The instance refuses JSON (HTTP 403); {_ALLOW_JSON}.")
    if re.sub(r"<[^<>]*>|403|forbidden|\s", "", response.text.lower()):
        refuse_common_wall(response)
        detail = "A proxy or firewall before the instance refused the request (HTTP 403); allow this machine there."
        return Failure("blocked", detail)
    detail = f"The request was refused (HTTP 403): {_ALLOW_JSON}, or if it is there, check any proxy before it."
    return Failure("not_configured", detail)
