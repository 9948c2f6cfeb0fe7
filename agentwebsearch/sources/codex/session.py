"""Calls to Codex's undocumented search endpoint, and its errors."""

import time
import uuid

from agentwebsearch.core.loose_json import Json, number_at, text_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Access, Failure, Request, Style, read_response
from agentwebsearch.sources.codex.stored_login import Login, current_login

SERVICE = "Codex"
DEFAULT_MODEL = "gpt-4o"

_ENDPOINT = "https://chatgpt.com/backend-api/codex/alpha/search"
_MAX_OUTPUT_TOKENS = 10_000


class CodexSession:
    """The calls of one search, or of the reading of one page."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self._id = str(uuid.uuid4())

    def call(self, command: Json, options: Json | None = None) -> ServiceReply:
        """Send one command. The reply has a status of success, and is a JSON object."""
        body = {
            "id": self._id,
            "model": self.access.settings.model_for("codex") or DEFAULT_MODEL,
            "commands": {**command, "response_length": "long"},
            "settings": {"allowed_callers": ["direct"], "external_web_access": True, **(options or {})},
            "max_output_tokens": _MAX_OUTPUT_TOKENS,
        }
        login = current_login(self.access.settings)
        reply = self._send(body, login)
        if reply.status == 401 and (renewed := current_login(self.access.settings)).token != login.token:
            reply = self._send(body, renewed)
        if not reply.ok:
            raise _failure(reply, login)
        reply.require_json()
        return reply

    def _send(self, body: Json, login: Login) -> ServiceReply:
        headers = {"Authorization": f"Bearer {login.token}", "originator": "agentwebsearch"}
        if login.account:
            headers["ChatGPT-Account-ID"] = login.account
        return self.access.post(SERVICE, Request(url=_ENDPOINT, headers=headers, json=body), secrets=[login.token])


def _failure(reply: ServiceReply, login: Login) -> Failure:
    paths = (("error", "message"), ("error", "code"), ("error", "type"), ("error",), ("detail",), ("detail", "message"))
    message = next(filter(None, (text_at(reply.json, *path) for path in paths)), "")
    if reply.status == 401:
        return Failure("login_required", f"OpenAI rejected the Codex login {reply.evidence(message)}; {login.remedy}.")
    if reply.status == 403 and reply.json is None:
        is_challenge = read_response(reply.response, Style()).verdict.status == "captcha"
        detail = f"OpenAI's firewall {'set a challenge' if is_challenge else 'refused the request'} (HTTP 403)"
        advice = "signing in again will not help, so try later, or use another source"
        return Failure("captcha" if is_challenge else "blocked", f"{detail}; {advice}.")
    if reply.status == 429:
        return reply.rate_limited("Codex's rate limit or the plan's limit is reached", message, _reset(reply.json))
    if reply.status == 400 and "model" in message.lower():
        detail = f"Codex did not accept the model {reply.evidence(message)}"
        return Failure("not_configured", f"{detail}; set AGENTWEBSEARCH_CODEX_MODEL to the one that your Codex uses.")
    return reply.failure(message)


def _reset(body: Json | None) -> float | None:
    for holder in ((body or {}).get("error"), body):
        if (seconds := number_at(holder, "resets_in_seconds")) is not None:
            return seconds
        if (moment := number_at(holder, "resets_at")) is not None:
            return moment - time.time()
    return None
