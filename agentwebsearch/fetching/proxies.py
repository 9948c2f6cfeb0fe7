"""The user's proxy: from our setting, the usual variables, or the settings of Windows or macOS."""

import base64
import re
import urllib.request
from dataclasses import dataclass, field
from ipaddress import ip_network
from urllib.parse import unquote, urlsplit

from agentwebsearch.errors import Failure
from agentwebsearch.fetching.guard import Target
from agentwebsearch.settings import Settings

_KINDS = {
    "http": "http",
    "socks": "socks5",
    "socks5": "socks5",
    "socks5h": "socks5",
    "socks4": "socks4",
    "socks4a": "socks4",
}
# The standard library has a pair of functions for each, on Windows and on macOS.
_SYSTEM_SOURCES = ("registry", "macosx_sysconf")


@dataclass(frozen=True)
class Proxy:
    kind: str
    host: str
    port: int
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, address: str, origin: str) -> "Proxy":
        try:
            parts = urlsplit(address if "://" in address else f"http://{address}")
            kind, port = _KINDS.get(parts.scheme), parts.port
        except ValueError:
            kind = None
        if kind is None or not parts.hostname:
            # The address is left out: it may hold a password.
            raise Failure(
                "unavailable", f"{origin} is not a usable proxy; write http://host:port or socks5://host:port."
            )
        username, password = (unquote(part) if part else None for part in (parts.username, parts.password))
        return cls(kind, parts.hostname, port or (80 if kind == "http" else 1080), username, password)

    def __str__(self) -> str:
        return f"{self.kind}://{Target(self.kind, self.host, self.port).authority}"

    @property
    def headers(self) -> dict[str, str]:
        if self.username is None:
            return {}
        return {"Proxy-Authorization": basic_authorization(self.username, self.password or "")}

    def forwards(self, target: Target) -> bool:
        """Whether requests go to the proxy itself, with their whole URL, instead of through a tunnel."""
        return self.kind == "http" and target.scheme == "http"

    def failure(self, what_happened: str) -> Failure:
        return Failure("unavailable", f"The proxy {self} {what_happened}; check the proxy and its setting.")


def basic_authorization(username: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{username}:{password}'.encode()).decode()}"


def proxy_for(target: Target, settings: Settings) -> Proxy | None:
    """Our own setting covers every host. `NO_PROXY` qualifies the usual variables and the system's proxy."""
    if settings.proxy:
        return Proxy.parse(settings.proxy, "AGENTWEBSEARCH_PROXY")

    def variable(name: str) -> str:
        return (settings.environment.get(name) or settings.environment.get(name.upper(), "")).strip()

    if any(_covers(entry, target) for entry in re.findall(r"[^,;\s]+", variable("no_proxy").lower())):
        return None
    for name in (f"{target.scheme}_proxy", "all_proxy"):
        if address := variable(name):
            return Proxy.parse(address, name.upper())
    return _system_proxy(target)


def _system_proxy(target: Target) -> Proxy | None:
    """Not by `getproxies`, which prefers the process's variables and ignores the system if only `NO_PROXY` is set."""
    source = next((name for name in _SYSTEM_SOURCES if hasattr(urllib.request, f"getproxies_{name}")), None)
    # Browsers never send this machine's own addresses to the system's proxy.
    if source is None or f".{target.host}".endswith(".localhost") or (target.literal and target.literal.is_loopback):
        return None
    proxies: dict[str, str] = getattr(urllib.request, f"getproxies_{source}")()
    address = proxies.get(target.scheme)
    if not address and "socks" in proxies:
        address = proxies["socks"].replace("http://", "socks5://")  # macOS's is given as an http:// address.
    if not address or getattr(urllib.request, f"proxy_bypass_{source}")(target.host):
        return None
    return Proxy.parse(address, "The system's proxy setting")


def _covers(entry: str, target: Target) -> bool:
    try:
        network = ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        suffix = f".{entry.lstrip('*.')}"
        return entry == "*" or f".{target.host}".endswith(suffix) or f".{target.authority}".endswith(suffix)
    return target.literal is not None and target.literal in network
