"""What a tool is, and what it must know of the program that offers it."""

import logging
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from agentwebsearch import registry
from agentwebsearch.core.deadline import Cancellation, Progress, no_progress
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import OR_LONGER_TIMEOUT, AgentWebSearchError, UsageError
from agentwebsearch.interfaces.tools.parameters import Parameter, accept_all

if TYPE_CHECKING:
    from agentwebsearch.client import Client

TIMEOUT = Parameter(
    "timeout", "integer", "Seconds. Omit, unless a call ran out of time.", low=1, high=120, clamped=True
)
# Their own defaults suit every host. Any other source is backed by a model, or unknown.
_QUICK = frozenset({*registry.KEYLESS, "kagi", "brave_api", "tavily"})
MAX_NOTE = 500

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Host:
    """A program that offers the tools to a model."""

    max_seconds: float
    """The longest that a call may take there."""
    prefix: str = ""
    """Goes before the tool names that the host has taken for tools of its own."""
    command: str = "agentwebsearch"
    """How its user runs our command line."""
    has_more_time: bool = True
    """Whether the model could repeat the call at hand with a longer timeout."""

    def without_more_time(self) -> Self:
        return replace(self, has_more_time=False)

    def name_of(self, tool_name: str) -> str:
        return f"{self.prefix}{tool_name}" if tool_name.startswith("web_") else tool_name

    def note(self, *sentences: str | None, max_length: int = MAX_NOTE) -> str:
        """The library's sentences on one line, adapted."""
        return " ".join(one_line(self.adapted(sentence), max_length) for sentence in sentences if sentence)

    def adapted(self, text: str) -> str:
        """With our commands as this host's user types them, and without advice that cannot be followed here."""
        text = text.replace("`agentwebsearch ", f"`{self.command} ")
        return text if self.has_more_time else text.replace(OR_LONGER_TIMEOUT, "")


@dataclass(frozen=True)
class Call:
    """One call of a tool."""

    host: Host
    client: "Client"
    cancel: Cancellation
    progress: Progress

    def require_enabled(self, sources: Iterable[str]) -> None:
        """A model may spend only from the accounts that the user has enabled. `sources` are registered names."""
        settings = self.client.settings
        enabled = {registry.known_name(name) for name in (*settings.accounts, *settings.engines)}
        for source in sources:
            if source not in enabled and source not in registry.keyless_names():
                raise UsageError(
                    f"{source} uses an account, and the user has not enabled it; leave it out. "
                    "The user can add it to AGENTWEBSEARCH_ACCOUNTS."
                )

    def bound_timeout(self, options: dict[str, Any], sources: Iterable[str]) -> Host:
        """Keep to the host's limit: a reply that comes too late loses even what was found in time.

        Returns the host to write the reply for.
        """
        if "timeout" in options or any(registry.known_name(source) not in _QUICK for source in sources):
            options["timeout"] = min(options.get("timeout", self.host.max_seconds), self.host.max_seconds)
        return self.host.without_more_time() if options.get("timeout") == self.host.max_seconds else self.host


@dataclass(frozen=True)
class Reply:
    """`is_error` is for a call that could not be made. A wall is an answer: hosts shun a tool that keeps failing."""

    text: str
    is_error: bool = False


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    title: str
    description: str
    parameters: Sequence[Parameter]
    answer: Callable[[Call, dict[str, Any]], str]
    needs_variable: str | None = None

    @property
    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {parameter.name: parameter.schema for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.required],
        }

    def is_offered(self, environment: Mapping[str, str]) -> bool:
        return self.needs_variable is None or bool(environment.get(self.needs_variable, "").strip())

    def call(
        self,
        sent: object,
        host: Host,
        get_client: Callable[[], "Client"],
        cancel: Cancellation,
        progress: Progress = no_progress,
    ) -> Reply:
        """Answer a model's arguments. Blocks, and never raises."""
        if TIMEOUT not in self.parameters:
            host = host.without_more_time()
        try:
            options = accept_all(self.parameters, sent)
            return Reply(self.answer(Call(host, get_client(), cancel, progress), options))
        except Exception as error:
            return Reply(f"Error: {explain(error, host)}", is_error=True)


def explain(error: Exception, host: Host) -> str:
    """What a model may be told of an exception."""
    if isinstance(error, AgentWebSearchError):
        return host.note(str(error))
    # The message is left out, of the log too: it may quote a page, or a request and so a key.
    _log.error("%s in a tool call\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return host.note(
        f"agentwebsearch itself failed ({type(error).__name__}).",
        "Try another page or query; if it goes on, the user can run `agentwebsearch doctor`.",
    )
