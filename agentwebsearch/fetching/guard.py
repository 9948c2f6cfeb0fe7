"""Which addresses may be dialled. Pure: the dialer asks, with the address that it is about to use."""

import contextlib
import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

from ada_url import URL

from agentwebsearch.core.text import one_line
from agentwebsearch.core.urls import WEB_SCHEMES, host_of, without_final_dots
from agentwebsearch.errors import Failure, SettingsError
from agentwebsearch.settings import UrlPolicy

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Ranges that some Python versions call global, and Azure's public-looking metadata address.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20")))
_CLOUD_METADATA = tuple(map(ip_network, ("169.254.0.0/16", "100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32")))
_FAKE_IP = ip_network("198.18.0.0/15")
# No public name ends in a number, and a resolver may take such a one for an address.
_LOCAL_NAME = re.compile(
    r"[^.]*|.*\.(localhost|local|localdomain|internal|intranet|lan|home|corp|home\.arpa|\d+|0x[0-9a-f]*)"
)


@dataclass(frozen=True)
class Target:
    """Where a URL leads."""

    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: URL) -> "Target":
        scheme = url.protocol.removesuffix(":")
        return cls(scheme, host_of(url.href), int(url.port or (443 if scheme == "https" else 80)))

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def literal(self) -> Address | None:
        with contextlib.suppress(ValueError):
            return ipaddress.ip_address(self.host)
        return None

    def is_at(self, origin: str | None) -> bool:
        return origin is not None and Target.of(URL(origin)).authority == self.authority


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one really reaches, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True)
class _Allowance:
    """One entry of `allow_hosts`."""

    name: str | None = None
    network: IPv4Network | IPv6Network | None = None
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> "_Allowance":
        with contextlib.suppress(ValueError):
            return cls(network=ip_network(entry, strict=False))
        authority = re.sub(r"^https?://([^/]*).*", r"\1", entry)
        host = host_of(f"http://{authority}")
        if not host or "/" in authority or "*" in host.removeprefix("*."):
            raise SettingsError(f"allow_hosts takes a host, host:port or a range such as 10.0.0.0/8; got {entry!r}.")
        written_port = re.search(r":(\d+)$", authority)
        port = int(written_port[1]) if written_port else None
        with contextlib.suppress(ValueError):
            return cls(network=ip_network(host), port=port)
        return cls(name=host, port=port)

    def admits(self, target: Target, address: Address | None) -> bool:
        if self.port not in (None, target.port):
            return False
        if self.name:
            return target.host.endswith(self.name[1:]) if self.name.startswith("*.") else target.host == self.name
        return address is not None and self.network is not None and address in self.network


class Guard:
    """Raises a `refused` failure for whatever a page or a model must not reach."""

    def __init__(
        self, allow_hosts: Iterable[str] = (), *, allow_fake_ip: bool = False, policy: UrlPolicy | None = None
    ) -> None:
        entries = set(allow_hosts)
        self._allows_private = "*" in entries
        self._allowances = [_Allowance.parse(entry) for entry in entries - {"*"}]
        self._allow_fake_ip = allow_fake_ip
        self._policy = policy

    def check_url(self, url: URL) -> None:
        """The scheme and the host program's policy."""
        if url.protocol not in WEB_SCHEMES:
            raise Failure("refused", f"The site led to a {one_line(url.protocol, 20)} address; only http(s) is read.")
        if self._policy:
            # A final dot leads to the same site, and must not slip past a list of names.
            for spelling in dict.fromkeys((url.href, without_final_dots(url).href)):
                if reason := self._policy(spelling):
                    raise Failure("refused", reason)

    def check_address(self, target: Target, address: Address) -> None:
        """An address that the target's name resolved to, or that it is."""
        address = _unwrapped(address)
        if is_public(address) or self._is_allowed(target, address):
            return
        if address in _FAKE_IP and target.literal is None:
            if self._allow_fake_ip and not _LOCAL_NAME.fullmatch(target.host):
                return
            raise Failure(
                "refused",
                f"{target.host} resolves to {address}, a range that fake-IP VPNs use; "
                "if one is running, the user can set AGENTWEBSEARCH_ALLOW_FAKE_IP=1.",
            )
        raise _private(target)

    def check_unresolved(self, target: Target) -> None:
        """A target that a proxy will resolve: only private literals and local names can be told."""
        if target.literal is not None:
            self.check_address(target, target.literal)
        elif _LOCAL_NAME.fullmatch(target.host) and not self._is_allowed(target, None):
            raise _private(target)

    def _is_allowed(self, target: Target, address: Address | None) -> bool:
        if any(allowance.admits(target, address) for allowance in self._allowances):
            return True
        if address is None:
            return self._allows_private and not target.host.startswith("metadata")
        return self._allows_private and not any(address in network for network in _CLOUD_METADATA)


def _private(target: Target) -> Failure:
    return Failure(
        "refused",
        f"{target.host} is not a public address; to read it, the user can add {target.authority} "
        "to AGENTWEBSEARCH_ALLOW_HOSTS.",
    )
