"""Google's results through the official Gemini API, with search grounding."""

import re
from urllib.parse import quote

from agentwebsearch.core.loose_json import text_at
from agentwebsearch.plugins import (
    Access,
    AccountEngine,
    Cursor,
    Failure,
    Request,
    ResultPage,
    SearchQuery,
    required_variable,
)
from agentwebsearch.sources.google.error_body import GoogleError
from agentwebsearch.sources.google.grounding import grounded_page, grounded_request

SERVICE = "The Gemini API"
DEFAULT_MODEL = "gemini-flash-latest"

_MODELS = "https://generativelanguage.googleapis.com/v1beta/models"
_REMEDY = "create a key at https://aistudio.google.com/apikey and set GEMINI_API_KEY to it"
_BILLING = "enable billing for the key's project at https://aistudio.google.com/apikey"


class Gemini(AccountEngine):
    index = "google"
    filters = frozenset({"freshness", "language"})
    # Google's terms forbid both.
    mergeable = False
    cacheable = False

    def check(self) -> None:
        self._key()

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        key = self._key()
        model = (self.settings.model_for("gemini") or DEFAULT_MODEL).removeprefix("models/")
        request = Request(
            url=f"{_MODELS}/{quote(model, safe='')}:generateContent",
            headers={"x-goog-api-key": key},
            json=grounded_request(query, with_time_range=True),
        )
        reply = access.post(SERVICE, request, secrets=[key])
        if not reply.ok:
            raise _failure(GoogleError(reply))
        return grounded_page(SERVICE, [reply.require_json()], query, access)

    def _key(self) -> str:
        return required_variable(self.settings, "GEMINI_API_KEY", _REMEDY)


def _failure(error: GoogleError) -> Failure:
    refuses_key = error.reply.status == 403 and "api key" in error.message.lower()
    if error.reply.status == 401 or refuses_key or any(reason.startswith("API_KEY_") for reason in error.reasons):
        return Failure("login_required", f"Google rejected the key {error.evidence}; {_REMEDY}.")
    failure = error.failure("AGENTWEBSEARCH_GEMINI_MODEL")
    return _with_billing_advice(failure, error) if error.reply.status == 429 else failure


def _with_billing_advice(failure: Failure, error: GoogleError) -> Failure:
    """A free key gets 429 for every grounded search, often with nothing to tell it from a paid key's rate limit."""
    if re.search(r"\blimit: 0\b", error.message) or any(text_at(quota, "quotaValue") == "0" for quota in error.quotas):
        detail = f"A free key cannot search with this model {error.evidence}, and waiting will not help; {_BILLING}."
        return Failure("not_configured", detail)
    names = [text_at(quota, "quotaId") for quota in error.quotas]
    if names and not any("FreeTier" in name for name in names):
        return failure
    detail = f"A free key cannot search with Gemini 3 models, however long you wait: {_BILLING}. With a paid key: "
    return Failure(failure.status, detail + failure.detail, retry_after=failure.retry_after)
