"""OpenAI's web search, with the user's Codex login."""

from datetime import UTC, datetime, timedelta

from agentwebsearch.core.loose_json import objects_at, text_at, value_at
from agentwebsearch.core.secrets import quotable
from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.searching.engine import AccountEngine, Cursor, Hit, ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.services.codex import output
from agentwebsearch.services.codex.api import Json, Session
from agentwebsearch.services.codex.login import current_login
from agentwebsearch.urls import absolute


class Codex(AccountEngine):
    filters = frozenset({"freshness", "region"})

    def check(self) -> None:
        current_login(self.settings)

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        reply = Session(access).call({"search_query": [_action(query)]}, _options(query))
        text = text_at(reply.json, "output").strip()
        results = [result for result in objects_at(reply.json, "results") if absolute(text_at(result, "url"))]
        if hits := list(map(_hit, results)) or output.listed_hits(text):
            return ResultPage(hits=hits)
        if text.startswith(output.NOTHING_FOUND) or (not text and value_at(reply.json, "results") == []):
            return ResultPage()
        if text.startswith(output.FAILED):
            reason = quotable(output.window_of(text).lines.get(0, ""), reply.secrets) or "no reason given"
            raise Failure("unavailable", f"Codex's search failed ({reason}); try again, or use another source.")
        said = f" ({quotable(text, reply.secrets)})" if text else ""
        detail = f"Codex gave no results that can be read{said}; its endpoint may have changed, so use another source."
        raise Failure("unrecognized", detail)


def _action(query: SearchQuery) -> Json:
    action: Json = {"q": query.text}
    if since := query.since:
        action["recency"] = round((datetime.now(UTC) - since) / timedelta(days=1))
    if query.include_domains:
        action["domains"] = list(query.include_domains)
    return action


def _options(query: SearchQuery) -> Json:
    options: Json = {}
    if query.exclude_domains:
        options["filters"] = {"blocked_domains": list(query.exclude_domains)}
    if query.region:
        options["user_location"] = {"type": "approximate", "country": query.region.upper()}
    return options


def _hit(result: Json) -> Hit:
    return Hit(
        url=text_at(result, "url"),
        title=output.without_markers(text_at(result, "title")),
        snippet=output.without_markers(text_at(result, "snippet")),
    )
