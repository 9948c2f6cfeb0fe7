"""Every exception of the package.

AgentWebSearchError
├── UsageError        a wrong argument; also a ValueError
│   └── SettingsError a wrong variable or settings file
└── Failure           a page or a source failed; callers see it as a status, never raised
    └── StopForGood   a source must not be asked again
"""

from agentwebsearch.models import Status

OR_LONGER_TIMEOUT = ", or allow a longer timeout"
"""The one wording of this advice, so that an interface can drop it where no more time is to be had."""


class AgentWebSearchError(Exception):
    """The base of every exception that this package raises."""


class UsageError(AgentWebSearchError, ValueError):
    """An argument is wrong. The message names it and what would be right."""


class SettingsError(UsageError):
    """A setting is wrong. The message names where it came from."""


class Failure(AgentWebSearchError):
    """One page or one source failed. `detail` is a sentence that says what happened and what to try."""

    def __init__(
        self, status: Status, detail: str, *, retry_after: float | None = None, browser_may_help: bool = False
    ) -> None:
        super().__init__(detail)
        self.status: Status = status
        self.detail = detail
        self.retry_after = retry_after
        self.browser_may_help = browser_may_help


class StopForGood(Failure):
    """A refusal after which the source must not be asked again for as long as the client lives."""
