"""Who may use the MCP server over HTTP."""

import hmac
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from agentwebsearch.errors import UsageError

TOKEN_VARIABLE = "AGENTWEBSEARCH_MCP_TOKEN"
MIN_TOKEN_CHARS = 16

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]{2,45})\]|([a-z0-9.-]{1,253}))(?::[0-9]{1,5})?", re.IGNORECASE)


@dataclass(frozen=True)
class Refusal:
    status: HTTPStatus
    reason: str


@dataclass(frozen=True)
class Access:
    """The address to listen on, and the token that clients must send. Only loopback can do without one."""

    host: str
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        if not self.token and not _is_loopback(self.host):
            raise UsageError(
                f"Other machines could reach {self.host!r}, so it needs a token: set {TOKEN_VARIABLE} to "
                f"{MIN_TOKEN_CHARS} or more random characters, or leave out --host."
            )
        if self.token and (len(self.token) < MIN_TOKEN_CHARS or not all("!" <= char <= "~" for char in self.token)):
            raise UsageError(f"{TOKEN_VARIABLE} needs {MIN_TOKEN_CHARS} or more ASCII characters, without spaces.")

    @classmethod
    def from_user(cls, host: str, environment: Mapping[str, str]) -> "Access":
        """Without the brackets, spaces or quotes that the two were pasted with."""
        host = host.strip().strip("[]").lower()
        token = environment.get(TOKEN_VARIABLE, "").strip().strip("\"'")
        # A hosts file could point the name elsewhere.
        return cls("127.0.0.1" if host == "localhost" else host, token)

    def refusal(self, headers: Mapping[str, str]) -> Refusal | None:
        """Why a request with these headers, by lower-case name, is not served.

        A web page can reach loopback: directly, which `Origin` shows, or by pointing its own name there, which `Host`
        shows. On another address we cannot know our names, and the token keeps such a page out.
        """
        if _is_loopback(self.host) and not _names_loopback(headers.get("host", "")):
            return Refusal(HTTPStatus.MISDIRECTED_REQUEST, "The Host header must be localhost or a loopback address.")
        if "origin" in headers:
            scheme, _, authority = headers["origin"].lower().partition("://")
            if scheme not in ("http", "https") or not _names_loopback(authority):
                return Refusal(HTTPStatus.FORBIDDEN, "The Origin header, if there is one, must be on loopback.")
        if self.token and not self._is_authorized(headers.get("authorization", "")):
            return Refusal(
                HTTPStatus.UNAUTHORIZED, f"Send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`."
            )
        return None

    def _is_authorized(self, authorization: str) -> bool:
        scheme, _, sent = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(sent.strip().encode(), self.token.encode())


def _names_loopback(authority: str) -> bool:
    found = _AUTHORITY.fullmatch(authority)
    return found is not None and _is_loopback(found[1] or found[2])


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
