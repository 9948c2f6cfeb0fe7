"""The module-level functions. They share one client, so that batches, cool-downs and reading on work across calls."""

import functools
import inspect
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar, get_type_hints

from agentwebsearch.client import Client
from agentwebsearch.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_lock = threading.Lock()
_client: Client | None = None


def shared_client() -> Client:
    """Made anew when the settings have changed. The old one finishes its calls, and its browser goes when idle."""
    global _client
    settings = Settings()
    with _lock:
        if _client is None or _client.settings != settings:
            _client = Client(settings)
        return _client


def _renew_lock_in_child() -> None:
    """Another of the parent's threads may have held the lock."""
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock_in_child)


def _on_shared_client(method: Callable[Concatenate[Client, P], T]) -> Callable[P, T]:
    def function(*args: P.args, **kwargs: P.kwargs) -> T:
        return method(shared_client(), *args, **kwargs)

    functools.update_wrapper(function, method, assigned=("__name__", "__doc__"))
    # Frameworks read one or the other, and would look for the names in a quoted annotation in this module.
    function.__annotations__ = get_type_hints(method, include_extras=True)
    signature = inspect.signature(method, eval_str=True)
    vars(function)["__signature__"] = signature.replace(parameters=list(signature.parameters.values())[1:])
    function.__qualname__ = method.__name__
    return function


search = _on_shared_client(Client.search)
read = _on_shared_client(Client.read)
kagi_enriched_search = _on_shared_client(Client.kagi_enriched_search)

if TYPE_CHECKING:
    research = _on_shared_client(Client.research)
else:

    def __getattr__(name: str) -> object:
        """`research` is made on first use, because its annotations import pydantic."""
        if name != "research":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, _on_shared_client(Client.research))
