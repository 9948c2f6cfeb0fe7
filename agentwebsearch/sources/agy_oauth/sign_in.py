"""Signing in with an authorization code and PKCE."""

import base64
import hashlib
import secrets
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode

from agentwebsearch.plugins import Access, Failure, Settings, redacted_line
from agentwebsearch.sources.agy_oauth.tokens import LOG_IN, TokenFile, client_credentials, request_tokens

RISK = """\
Google's terms forbid using Antigravity's login from other software, which is what agy-oauth does.
Google has banned accounts for it, some within two days. It may ban yours.

There are safer ways to the same results:
  gemini  the official API, with GEMINI_API_KEY
  agy     your own Antigravity CLI"""

_ACCOUNTS = "https://accounts.google.com"
_REDIRECT_URI = "https://antigravity.google/oauth-callback"
_SCOPES = ("cloud-platform", "userinfo.email", "userinfo.profile", "cclog", "experimentsandconfigs")


class SignIn:
    """One attempt. The user opens `url` and brings back what Google shows."""

    def __init__(self, settings: Settings) -> None:
        self._verifier = secrets.token_urlsafe(64)
        self._state = secrets.token_urlsafe(24)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self._verifier.encode()).digest()).rstrip(b"=")
        parameters = {
            "client_id": client_credentials(settings)["client_id"],
            "response_type": "code",
            "redirect_uri": _REDIRECT_URI,
            "access_type": "offline",
            "prompt": "consent",
            "state": self._state,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
            "scope": " ".join(["openid", *(f"https://www.googleapis.com/auth/{scope}" for scope in _SCOPES)]),
        }
        self.url = f"{settings.url_for('agy-oauth') or _ACCOUNTS}/o/oauth2/auth?{urlencode(parameters)}"

    def finish(self, pasted: str, access: Access) -> Path:
        """Exchange the code, or the whole address that holds it, and store the tokens. Returns their file."""
        grant = {
            "grant_type": "authorization_code",
            "code": self._code(pasted.strip().strip("\"'")),
            "code_verifier": self._verifier,
            "redirect_uri": _REDIRECT_URI,
        }
        file = TokenFile(access.settings)
        file.replace(request_tokens(grant, access), access.deadline)
        return file.path

    def _code(self, pasted: str) -> str:
        if "?" not in pasted:
            return unquote(pasted)
        parameters = dict(parse_qsl(pasted.partition("?")[2].partition("#")[0]))
        if "code" not in parameters:
            reason = redacted_line(parameters.get("error", "")) or "the address holds no code"
            raise Failure("login_required", f"Google did not sign you in ({reason}); {LOG_IN} again.")
        if parameters.get("state") != self._state:
            raise Failure("login_required", f"That address belongs to another attempt to sign in; {LOG_IN} again.")
        return parameters["code"]
