"""Calls to Antigravity's undocumented endpoints, and their errors."""

import dataclasses
import json
import re

from agentwebsearch.core.loose_json import Json, number_at, parse_object, text_at
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Access, Failure, Request, StopForGood, redacted_line
from agentwebsearch.sources.agy_oauth.tokens import LOG_IN, TokenFile
from agentwebsearch.sources.google.error_body import GoogleError

SERVICE = "Antigravity"

_BASE = "https://daily-cloudcode-pa.googleapis.com/v1internal"
_DATA_LINE = re.compile(r"^data: ?(\{.*)", re.MULTILINE)


class AntigravitySession:
    """The calls of one search."""

    def __init__(self, file: TokenFile, access: Access) -> None:
        self._file = file
        self._access = access
        self._tokens = file.fresh(access)
        self._may_refresh = True

    @property
    def access_token(self) -> str:
        return text_at(self._tokens, "access_token")

    def call(self, method: str, body: Json) -> Json:
        return self._accepted(method, body, "application/json").require_json()

    def stream(self, method: str, body: Json) -> list[Json]:
        """The `response` of each event."""
        reply = self._accepted(f"{method}?alt=sse", body, "text/event-stream")
        responses = []
        for event in map(parse_object, _DATA_LINE.findall(reply.text)):
            if event is None:
                raise Failure("unavailable", f"{SERVICE}'s answer broke off; try again.")
            if "error" in event:
                raise self._failure(_as_reply(event, reply))
            if isinstance(event.get("response"), dict):
                responses.append(event["response"])
        if not responses:
            raise reply.unrecognized()
        return responses

    def _accepted(self, method: str, body: Json, accept: str) -> ServiceReply:
        reply = self._send(method, body, accept)
        if reply.status == 401 and self._may_refresh:
            self._may_refresh = False
            self._tokens = self._file.fresh(self._access, rejected=self.access_token)
            reply = self._send(method, body, accept)
        if not reply.ok:
            raise self._failure(reply)
        return reply

    def _send(self, method: str, body: Json, accept: str) -> ServiceReply:
        headers = {"Authorization": f"Bearer {self.access_token}", "Accept": accept}
        secrets = [self.access_token, text_at(self._tokens, "refresh_token")]
        return self._access.post(SERVICE, Request(url=f"{_BASE}:{method}", headers=headers, json=body), secrets=secrets)

    def _failure(self, reply: ServiceReply) -> Failure:
        error = GoogleError(reply)
        if "TOS_VIOLATION" in error.reasons:
            appeal = redacted_line(error.detail("metadata", "appeal_url"), reply.secrets)
            detail = (
                "Google has barred this account from Antigravity for a breach of its terms, so agy-oauth will not ask "
                f"again; use another source.{f' Appeal at {appeal}' if appeal else ''}"
            )
            self._file.note_refusal(detail)
            return StopForGood("blocked", detail)
        if "VALIDATION_REQUIRED" in error.reasons:
            detail = f"Google wants the account verified {error.evidence}; run `agy` in a terminal and follow its link."
            return Failure("login_required", detail)
        if reply.status == 401:
            return Failure("login_required", f"Google rejected the login {error.evidence}; {LOG_IN}.")
        return error.failure("AGENTWEBSEARCH_AGY_OAUTH_MODEL")


def _as_reply(event: Json, stream: ServiceReply) -> ServiceReply:
    """An error that comes after the stream has begun carries the status that it would have had."""
    status = int(number_at(event, "error", "code") or 500)
    response = dataclasses.replace(stream.response, status=status, body=json.dumps(event).encode())
    return dataclasses.replace(stream, response=response)
