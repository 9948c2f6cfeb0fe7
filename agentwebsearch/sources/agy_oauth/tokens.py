"""The token file, and Google's token endpoint."""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from agentwebsearch.core.loose_json import Json, number_at, parse_object, text_at
from agentwebsearch.fetching.credentials import home, required_variable, sendable
from agentwebsearch.plugins import Access, Deadline, Failure, Request, Settings, StopForGood

LOG_IN = "run `agentwebsearch login agy-oauth`"

_TOKEN_ENDPOINT = "https://oauth2.googleapis.com/token"
_EARLY_SECONDS = 300
_SECRET_FIELDS = ("client_secret", "refresh_token", "code", "code_verifier")
_CLIENT_REMEDY = "agy-oauth needs the id and secret of an OAuth client from you, so set both, or use gemini or agy"


def client_credentials(settings: Settings) -> dict[str, str]:
    return {
        "client_id": required_variable(settings, "AGY_OAUTH_CLIENT_ID", _CLIENT_REMEDY),
        "client_secret": required_variable(settings, "AGY_OAUTH_CLIENT_SECRET", _CLIENT_REMEDY),
    }


def request_tokens(grant: Mapping[str, str], access: Access) -> Json:
    """Google's reply to the grant, stamped with the time."""
    form = {**client_credentials(access.settings), **grant}
    secrets = [form[name] for name in _SECRET_FIELDS if name in form]
    reply = access.post("Google's sign-in", Request(url=_TOKEN_ENDPOINT, form=form), secrets=secrets)
    if reply.ok:
        # Not `reply.json`, which would blot out a refresh token that Google repeats.
        tokens = parse_object(reply.response.body)
        if tokens is None or not text_at(tokens, "access_token"):
            raise reply.unrecognized()
        return {**{name: value for name, value in tokens.items() if value}, "stored_at": int(time.time())}
    error = text_at(reply.json, "error")
    message = f"{error} {text_at(reply.json, 'error_description')}"
    if error == "invalid_grant":
        raise Failure("login_required", f"Google no longer accepts the login {reply.evidence(message)}; {LOG_IN}.")
    if error in ("invalid_client", "unauthorized_client", "deleted_client"):
        raise Failure(
            "not_configured",
            f"Google rejected the OAuth client {reply.evidence(message)}; check AGY_OAUTH_CLIENT_ID and "
            f"AGY_OAUTH_CLIENT_SECRET, and if the login was made with another client, {LOG_IN}.",
        )
    raise reply.failure(message)


class TokenFile:
    """Shared by threads and by processes: it is changed under a lock, and replaced in one step."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.path = home(settings) / ".config" / "antigravity" / "tokens.json"

    def usable(self) -> Json:
        """The stored tokens, if they work or can be refreshed. Raises `Failure` otherwise. Uses no network."""
        tokens = self._read()
        if refusal := text_at(tokens, "terms_refusal"):
            raise StopForGood("blocked", refusal)
        if _seconds_left(tokens) <= 0:
            self._refresh_grant(tokens)
        return tokens

    def fresh(self, access: Access, *, rejected: str | None = None) -> Json:
        """Tokens that will last for a call. `rejected` is an access token that turned out not to."""

        def is_usable(tokens: Json) -> bool:
            return _seconds_left(tokens) > _EARLY_SECONDS and tokens["access_token"] != rejected

        if is_usable(tokens := self.usable()):
            return tokens
        try:
            with self._locked(access.deadline):
                if not is_usable(tokens := self.usable()):  # Another call may have refreshed them meanwhile.
                    tokens = {**tokens, **request_tokens(self._refresh_grant(tokens), access)}
                    self._write(tokens)
        except Failure as failure:
            still_valid = _seconds_left(tokens) > 0 and tokens["access_token"] != rejected
            if not still_valid or isinstance(failure, StopForGood):
                raise
        return tokens

    def replace(self, tokens: Json, deadline: Deadline) -> None:
        with self._locked(deadline):
            self._write(tokens)

    def note_refusal(self, detail: str) -> None:
        """So that no later process asks again either. Only a new login removes it."""
        with contextlib.suppress(Failure), self._locked(Deadline(5)):
            self._write({**self._read(), "terms_refusal": detail})

    def _refresh_grant(self, tokens: Json) -> dict[str, str]:
        if not text_at(tokens, "refresh_token"):
            raise Failure("login_required", f"The agy-oauth login has expired and cannot be renewed; {LOG_IN}.")
        client_credentials(self._settings)
        return {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}

    def _read(self) -> Json:
        try:
            tokens = parse_object(self.path.read_bytes())
        except FileNotFoundError:
            detail = f"There is no agy-oauth login; use gemini or agy, which are safer for your account, or {LOG_IN}."
            raise Failure("not_configured", detail) from None
        except OSError as error:
            raise self._inaccessible(error) from None
        if tokens is None:
            raise Failure("login_required", f"{self.path} is damaged; {LOG_IN}.")
        sendable(text_at(tokens, "access_token"), str(self.path))
        return tokens

    def _write(self, tokens: Json) -> None:
        target = self.path.resolve()
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".tokens-")  # Readable by its owner alone.
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(tokens, file, indent=2)
                file.flush()
                os.fsync(descriptor)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)

    @contextlib.contextmanager
    def _locked(self, deadline: Deadline) -> Iterator[None]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=deadline.remaining, mode=0o600):
                yield
        except Timeout:
            raise deadline.failure("waiting for another call to renew the login") from None
        except OSError as error:
            raise self._inaccessible(error) from None

    def _inaccessible(self, error: OSError) -> Failure:
        return Failure("not_configured", f"{self.path} cannot be used ({error.strerror}); check its permissions.")


def _seconds_left(tokens: Json) -> float:
    if not text_at(tokens, "access_token"):
        return 0
    return (number_at(tokens, "stored_at") or 0) + (number_at(tokens, "expires_in") or 3600) - time.time()
