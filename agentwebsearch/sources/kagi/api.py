"""Calls to Kagi's API v1, and its errors."""

import html

from agentwebsearch.core.loose_json import Json, objects_at, text_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.fetching.credentials import required_variable
from agentwebsearch.plugins import Access, Failure, Request, Settings, redacted_line

SERVICE = "Kagi"
SEARCH_SECONDS = 15.0
FALLBACK_CATEGORIES = ("news", "video", "podcast", "interesting_finds", "code")
"""Where to look, in this order, when a broad query has no web results."""

_BASE = "https://kagi.com/api/v1"
_REMEDY = "create a key at https://kagi.com/api and set KAGI_API_KEY to it"
_BAD_KEY = frozenset({"general.invalid_token", "general.no_authorization_provided"})


def api_key(settings: Settings) -> str:
    return required_variable(settings, "KAGI_API_KEY", _REMEDY)


def call(path: str, body: Json, access: Access) -> ServiceReply:
    """The reply, if its status is one of success."""
    key = api_key(access.settings)
    request = Request(url=_BASE + path, headers={"Authorization": f"Bearer {key}"}, json=body)
    reply = access.post(SERVICE, request, secrets=[key])
    if not reply.ok:
        raise failure_of(reply)
    return reply


def search(body: Json, access: Access) -> dict[str, list[Json]]:
    """The categories that hold something, by Kagi's names for them."""
    reply = call("/search", body, access)
    data = (reply.json or {}).get("data")
    categories = {name: objects_at(data, name) for name in data} if isinstance(data, dict) else {}
    if not any(categories.values()):
        if errors_of(reply):
            raise failure_of(reply)
        if not isinstance(data, dict) or any(data.values()):
            raise reply.unrecognized()
    return {name: items for name, items in categories.items() if items}


def words_at(item: object, *path: str) -> str:
    return html.unescape(text_at(item, *path))


def errors_of(reply: ServiceReply) -> list[Json]:
    """The specification and the live service spell the list's name differently."""
    return objects_at(reply.json, "errors") or objects_at(reply.json, "error")


def message_of(error: object) -> str:
    return text_at(error, "message") or text_at(error, "code")


def failure_of(reply: ServiceReply) -> Failure:
    errors = errors_of(reply)
    message = "; ".join(map(message_of, errors[:3]))
    evidence = reply.evidence(message)
    if reply.status == 401 or any(text_at(error, "code") in _BAD_KEY for error in errors):
        failure = Failure("login_required", f"Kagi rejected the key {evidence}; {_REMEDY}.")
    elif reply.status == 403:
        detail = f"Kagi refused the request {evidence}; check which IP addresses and products the key is limited to."
        failure = Failure("blocked", detail)
    elif reply.status == 429:
        failure = reply.rate_limited("Kagi's rate limit or the account's spending limit is reached", message)
    else:
        failure = reply.failure(message)
    trace = redacted_line(
        reply.response.headers.get("x-kagi-trace") or text_at(reply.json, "meta", "trace"), reply.secrets
    )
    if not trace:
        return failure
    return Failure(failure.status, f"{failure.detail} Kagi's trace: {trace}.", retry_after=failure.retry_after)
