"""Google's results with Antigravity's login and no binary. Google's terms forbid this: see `sign_in.RISK`."""

import re
import uuid

from agentwebsearch.core.loose_json import number_at, objects_at, text_at
from agentwebsearch.core.secrets import redacted_line
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.fetching.access import Access
from agentwebsearch.fetching.api_reply import rate_limited
from agentwebsearch.searching.engine import AccountEngine, Cursor, ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.settings import PRODUCT, Settings
from agentwebsearch.sources.agy_oauth.endpoints import SERVICE, AntigravitySession
from agentwebsearch.sources.agy_oauth.tokens import TokenFile
from agentwebsearch.sources.google.error_body import seconds_until
from agentwebsearch.sources.google.grounding import grounded_page, grounded_request

DEFAULT_MODEL = "gemini-3.7-flash-medium"
_PERIOD = re.compile(r"\d+[hdw]|hourly|daily|weekly|monthly|models?|limit|quota")


class AgyOAuth(AccountEngine):
    index = "google"
    filters = frozenset({"language"})
    mergeable = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._file = TokenFile(settings)
        self._projects: dict[str, str] = {}

    def check(self) -> None:
        self._file.usable()

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        session = AntigravitySession(self._file, access)
        model = self.settings.model_for("agy-oauth") or DEFAULT_MODEL
        project = self._project(session)
        _refuse_if_used_up(_quota(session, project), model)
        body = {
            "project": project,
            "model": model,
            "requestId": str(uuid.uuid4()),
            "userAgent": PRODUCT,
            "requestType": "agent",
            "request": {
                **grounded_request(query, with_time_range=False),
                "generationConfig": {"maxOutputTokens": 8192},
                "sessionId": str(uuid.uuid4()),
            },
        }
        return grounded_page(SERVICE, session.stream("streamGenerateContent", body), query, access)

    def _project(self, session: AntigravitySession) -> str:
        """Remembered for the current token alone, since a new login may be another account's."""
        if project := self._projects.get(session.access_token):
            return project
        account = session.call("loadCodeAssist", {"metadata": {"ideType": "ANTIGRAVITY"}})
        project = text_at(account, "cloudaicompanionProject") or text_at(account, "cloudaicompanionProject", "id")
        if not project:
            detail = "Google offers this account or OAuth client no Antigravity project"
            raise Failure("not_configured", f"{detail}; sign in to `agy` once with the account, or use gemini or agy.")
        self._projects = {session.access_token: project}
        return project


def _quota(session: AntigravitySession, project: str) -> object:
    """The summary is only advice, so a search goes ahead without it unless the account itself is refused."""
    try:
        return session.call("retrieveUserQuotaSummary", {"project": project})
    except Failure as failure:
        if isinstance(failure, StopForGood) or failure.status in ("login_required", "timeout"):
            raise
        return None


def _refuse_if_used_up(summary: object, model: str) -> None:
    """Raise `rate_limited` if a bucket that is plainly this model's is empty. In doubt, the service decides."""
    empty = [
        (seconds_until(text_at(bucket, "resetTime")), text_at(bucket, "displayName") or text_at(bucket, "bucketId"))
        for group in objects_at(summary, "groups")
        for bucket in objects_at(group, "buckets")
        if number_at(bucket, "remainingFraction") == 0 and _covers(text_at(bucket, "bucketId"), model)
    ]
    if lasting := [(wait or 0, name) for wait, name in empty if wait is None or wait > 0]:
        wait, name = max(lasting)
        raise rate_limited(f"The account's Antigravity quota is used up ({redacted_line(name)})", wait)


def _covers(bucket: str, model: str) -> bool:
    """
    >>> [_covers(bucket, "gemini-3.5-flash-low") for bucket in ("gemini-5h", "gemini-3.5-flash", "gemini-pro", "3p-5h")]
    [True, True, False, False]
    """
    words = {word for word in _words(bucket) if not _PERIOD.fullmatch(word)}
    return bool(words) and words <= _words(model)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9.]+", name.lower()))
