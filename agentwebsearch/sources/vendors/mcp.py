"""One call of a tool on a vendor's MCP server, which needs no handshake and no session."""

import re
from collections.abc import Mapping

from agentwebsearch.core.loose_json import Json, objects_at, parse_object, text_at, value_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Request
from agentwebsearch.sources.vendors.replies import Vendor

# An error inside HTTP 200 has only its words to show what kind it is.
_STATUS_BY_WORDS = {
    429: re.compile(r"\b429\b|rate.?limit|too many requests|quota"),
    402: re.compile(r"\b402\b|credits?\b|payment"),
    401: re.compile(r"\b401\b|unauthori[sz]ed|authenticat|api.key"),
    403: re.compile(r"\b403\b|forbidden"),
}


def tool_request(url: str, tool: str, arguments: Json, headers: Mapping[str, str] | None = None) -> Request:
    return Request(
        url=url,
        headers={"Accept": "application/json, text/event-stream", **(headers or {})},
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
    )


def tool_texts(reply: ServiceReply, vendor: Vendor, *, has_key: bool) -> list[str]:
    """The text blocks of the tool's result. Raises `Failure` for an error in either of its forms."""
    message = _outcome(reply)
    texts = [text_at(block, "text") for block in objects_at(message, "result", "content")]
    if message.get("error") or value_at(message, "result", "isError"):
        words = " ".join([text_at(message, "error", "message"), *texts]).lower()
        status = next((status for status, pattern in _STATUS_BY_WORDS.items() if pattern.search(words)), None)
        raise vendor.failure(reply, has_key=has_key, status=status)
    return texts


def json_payload(texts: list[str]) -> Json | None:
    """The first block that is a JSON object as a whole. A page's text can only be a string inside it."""
    return next(filter(None, map(parse_object, texts)), None)


def _outcome(reply: ServiceReply) -> Json:
    """The message with the result or the error. In an event stream, notifications may come before it."""
    # Not `splitlines`: a page's text may hold other line separators, and could then begin an event.
    events = (parse_object(line.removeprefix("data:")) for line in reply.text.split("\n") if line.startswith("data:"))
    for message in [reply.json] if reply.json else events:
        if message and ("result" in message or "error" in message):
            return message
    raise reply.unrecognized()
