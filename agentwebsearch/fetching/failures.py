"""The failures that callers of the fetcher tell apart."""

from agentwebsearch.errors import Failure
from agentwebsearch.exchange import MAX_REDIRECTS


class RedirectLoop(Failure):
    def __init__(self) -> None:
        super().__init__("unavailable", f"The site redirected more than {MAX_REDIRECTS} times; use another source.")


class NoBrowser(Failure):
    """No browser is installed, or it does not start. `detail` has the command that mends it."""

    def __init__(self, detail: str) -> None:
        super().__init__("unavailable", detail)


class Dropped(Failure):
    """The connection was closed or reset before an answer came."""

    def __init__(self, host: str) -> None:
        detail = f"{host} dropped the connection without an answer; try again later, or use another source."
        super().__init__("unavailable", detail, browser_may_help=True)


def bad_certificate(host: str, reason: str) -> Failure:
    return Failure("unavailable", f"The certificate of {host} cannot be trusted ({reason}); use another source.")
