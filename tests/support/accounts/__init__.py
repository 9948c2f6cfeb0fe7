"""Synthetic stand-ins for the account-backed sources. Each checks what it is sent, and fails the test on a breach.

    with Accounts(tmp_path) as accounts:  # Or one alone: Kagi(), Gemini(), Codex(home), Antigravity(home), Agy(home)
        client = make_client(environment=os.environ | accounts.environment)  # For a subprocess: env=
        accounts["kagi"].then(kagi.error(429, "general.rate_limited"))  # The next answer, whatever is asked.

`environment` sets HOME to the folder given. Every source finds `SOURCES`, and those that read have a page at any URL.

Before a URL goes to a service, the product looks up its name to learn whether it is private. So that no look-up leaves
the machine, read `PUBLIC_PAGE`, which has no name and is never dialled, or call `resolve_names` in the test's process.
"""

import contextlib
import ipaddress
import socket

from support.accounts.agy import Agy
from support.accounts.codex import Codex
from support.accounts.google import Antigravity, Gemini
from support.accounts.kagi import Kagi
from support.accounts.service import ANSWER, PAGE_TEXT, PAGE_TITLE, SOURCES
from support.accounts.vendors import BraveApi, Tavily

__all__ = [
    "ANSWER",
    "PAGE_TEXT",
    "PAGE_TITLE",
    "PUBLIC_PAGE",
    "SOURCES",
    "Accounts",
    "Agy",
    "Antigravity",
    "Codex",
    "Gemini",
    "Kagi",
    "resolve_names",
]

_PUBLIC_ADDRESS = "93.184.216.34"
PUBLIC_PAGE = f"https://{_PUBLIC_ADDRESS}/tides"


class Accounts(contextlib.ExitStack):
    """All of them, by the names of their sources."""

    def __init__(self, home):
        super().__init__()
        self.stand_ins = {
            "agy": self.enter_context(Agy(home)),
            "agy-oauth": self.enter_context(Antigravity(home)),
            "gemini": self.enter_context(Gemini()),
            "kagi": self.enter_context(Kagi()),
            "codex": self.enter_context(Codex(home)),
            "brave_api": self.enter_context(BraveApi()),
            "tavily": self.enter_context(Tavily()),
        }
        self.environment = {name: value for one in self.stand_ins.values() for name, value in one.environment.items()}

    def __getitem__(self, name):
        return self.stand_ins[name]


def resolve_names(monkeypatch, names=None):
    """A stub resolver. `names` gives a name's address, or None for an unknown one; any other name is public."""
    real = socket.getaddrinfo

    def look_up(host, port, *args, **kwargs):
        with contextlib.suppress(ValueError):
            if host == "localhost" or ipaddress.ip_address(host):
                return real(host, port, *args, **kwargs)
        address = (names or {}).get(host, _PUBLIC_ADDRESS)
        if address is None:
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
