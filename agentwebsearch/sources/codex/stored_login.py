"""The user's Codex login, read anew for every call.

It is never written or refreshed: a refresh token works once, so spending it would sign the user out of Codex.
"""

import base64
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from agentwebsearch.core.loose_json import Json, number_at, parse_object, text_at
from agentwebsearch.fetching.credentials import home, sendable, variable
from agentwebsearch.plugins import Failure, Settings

_FILE_REMEDY = "open Codex, which renews it, or run `codex login`"
_VARIABLE_REMEDY = "set CODEX_ACCESS_TOKEN to a new token, or unset it and run `codex login`"


@dataclass(frozen=True)
class Login:
    token: str = field(repr=False)
    account: str | None = field(repr=False)
    remedy: str
    """What to do when it is no longer accepted."""


def current_login(settings: Settings) -> Login:
    """Raises `not_configured` or `login_required`."""
    if token := variable(settings, "CODEX_ACCESS_TOKEN"):
        account, remedy = variable(settings, "CODEX_ACCOUNT_ID"), _VARIABLE_REMEDY
    else:
        (token, account), remedy = _from_file(settings), _FILE_REMEDY
    claims = _claims(token)
    expiry = number_at(claims, "exp")
    if expiry is not None and expiry <= time.time():
        raise Failure("login_required", f"The Codex login has expired; {remedy}.")
    account = account or text_at(claims, "https://api.openai.com/auth", "chatgpt_account_id")
    return Login(sendable(token, "The Codex login"), sendable(account, "The Codex login") or None, remedy)


def _from_file(settings: Settings) -> tuple[str, str]:
    named = settings.environment.get("CODEX_HOME", "").strip()
    folder = os.path.expanduser(named) if named else home(settings) / ".codex"  # noqa: PTH111 (never raises)
    path = Path(folder, "auth.json")
    try:
        stored = parse_object(path.read_bytes())
    except FileNotFoundError:
        raise Failure(
            "not_configured",
            f"There is no Codex login at {path}; run `codex login`. If Codex keeps its login in the keyring or in "
            "memory (cli_auth_credentials_store is keyring, auto or ephemeral), it cannot be read: choose file there "
            "and sign in again, or set CODEX_ACCESS_TOKEN.",
        ) from None
    except OSError as error:
        raise Failure("not_configured", f"{path} cannot be read ({error.strerror}); check its permissions.") from None
    if token := text_at(stored, "tokens", "access_token").strip():
        return token, text_at(stored, "tokens", "account_id")
    if text_at(stored, "OPENAI_API_KEY"):
        detail = "Codex is signed in with an API key, which its search does not take"
        raise Failure("not_configured", f"{detail}; run `codex login` and sign in with ChatGPT.")
    raise Failure("login_required", f"{path} holds no login; run `codex login`.")


def _claims(token: str) -> Json | None:
    """What the token says of itself, if it is a JWT. Only the service can tell whether that is true."""
    try:
        _, payload, _ = token.split(".")
        return parse_object(base64.urlsafe_b64decode(f"{payload}=="))
    except ValueError:
        return None
