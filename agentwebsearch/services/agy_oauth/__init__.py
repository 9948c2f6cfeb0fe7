"""Google's results with Antigravity's login and no binary. Google's terms forbid this: see `login.RISK`."""

import uuid

from agentwebsearch.core.loose_json import text_at
from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.searching.engine import AccountEngine, Cursor, ResultPage, StopForGood
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.services.agy_oauth.api import SERVICE, Session
from agentwebsearch.services.agy_oauth.quota import refuse_if_used_up
from agentwebsearch.services.agy_oauth.tokens import TokenFile
from agentwebsearch.services.google.grounding import grounded_page, grounded_request
from agentwebsearch.settings import PRODUCT, Settings

DEFAULT_MODEL = "gemini-3.5-flash-low"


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
        session = Session(self._file, access)
        model = self.settings.model_for("agy-oauth") or DEFAULT_MODEL
        project = self._project(session)
        refuse_if_used_up(_quota(session, project), model)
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

    def _project(self, session: Session) -> str:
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


def _quota(session: Session, project: str) -> object:
    """The summary is only advice, so a search goes ahead without it unless the account itself is refused."""
    try:
        return session.call("retrieveUserQuotaSummary", {"project": project})
    except Failure as failure:
        if isinstance(failure, StopForGood) or failure.status in ("login_required", "timeout"):
            raise
        return None
