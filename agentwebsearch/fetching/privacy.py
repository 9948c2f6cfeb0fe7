"""Which URLs may be given to a service. `allow_hosts` has no say: it is about what we may read ourselves."""

import re
from urllib.parse import parse_qsl

from ada_url import URL

from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.core.url_identity import page_address
from agentwebsearch.core.urls import parse_typed
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.dialer import Dialer, resolve
from agentwebsearch.fetching.guard import Guard, Target

_LOOK_UP_SECONDS = 5.0
# A fake-IP VPN's answers say nothing about a name.
_PUBLIC_ONLY = Guard(allow_fake_ip=True)
_SECRET_PARAMETER = re.compile(
    r"(?:access|auth|id|refresh|private|session|api)?[_-]?token|api[_-]?key|(?:client[_-]?)?secret|passw(?:or)?d"
    r"|sig|(?:x-amz-|x-goog-)?signature|jwt|j?session[_-]?id",
    re.IGNORECASE,
)


def sendable_url(typed: str, dialer: Dialer, deadline: Deadline) -> str:
    """The address as a service may have it: with no fragment but an app's route. Raises `refused` or `invalid_url`."""
    url = parse_typed(typed)
    dialer.guard.check_url(url)
    url = URL(page_address(url.href))
    if _holds_credential(url):
        raise Failure("refused", "The URL holds a credential, so no service is given it; read it without via.")
    target = Target.of(url)
    if _is_private(target, dialer, deadline):
        raise Failure("refused", f"{target.host} is not a public address, so no service is told of it; drop via.")
    return url.href


def _holds_credential(url: URL) -> bool:
    names = (name for part in (url.search, url.hash) for name, _ in parse_qsl(part.partition("?")[2]))
    return bool(url.username or url.password) or any(map(_SECRET_PARAMETER.fullmatch, names))


def _is_private(target: Target, dialer: Dialer, deadline: Deadline) -> bool:
    """A name that does not resolve here may well resolve for the service, which is one reason to use it."""
    try:
        _PUBLIC_ONLY.check_unresolved(target)
    except Failure:
        return True
    if target.literal is not None or dialer.proxy_for(target):
        return False
    try:
        addresses = deadline.child(_LOOK_UP_SECONDS).result(spawn(resolve, target.host), f"looking up {target.host}")
    except (OSError, UnicodeError):
        return False
    try:
        for address in addresses:
            _PUBLIC_ONLY.check_address(target, address)
    except Failure:
        return True
    return False
