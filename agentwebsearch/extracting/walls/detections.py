"""The kinds of wall that can be detected, and the status and next step for each."""

from dataclasses import dataclass
from typing import Literal

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.document import Verdict
from agentwebsearch.models import Status

_MAX_QUOTATION = 80

Kind = Literal[
    "challenge",
    "rate_limit",
    "region",
    "ban",
    "refusal",
    "login",
    "paywall",
    "consent",
    "missing",
    "outage",
    "parked",
    "shell",
    "unfinished",
    "maybe_teaser",
    "maybe_notice",
]

_OUTCOMES: dict[Kind, tuple[Status, str]] = {
    "challenge": ("captcha", "use another source"),
    "rate_limit": ("rate_limited", "wait before asking this site again, or use another source"),
    "region": ("blocked", "use another source"),
    "ban": ("blocked", "use another source"),
    "refusal": ("blocked", "use another source"),
    "login": ("login_required", "use a source that needs no account"),
    "paywall": ("paywall", "any text here is only the teaser, so use another source for the rest"),
    "consent": ("consent_required", "nothing is accepted on your behalf, so use another source"),
    "missing": ("not_found", "check the address, or search for the page"),
    "outage": ("unavailable", "try again later, or use another source"),
    "parked": ("unavailable", "check the address, or use another source"),
    "shell": ("needs_javascript", "read it with the headless_browser backend"),
    "unfinished": ("partial", "read it with the headless_browser backend for the rest"),
    "maybe_teaser": ("ok", "it may be only a teaser, so check another source if it seems to stop short"),
    "maybe_notice": ("ok", "check that it is the page you wanted"),
}
_BROWSER_MAY_HELP = ("refusal", "shell", "unfinished")


@dataclass(frozen=True)
class Detection:
    kind: Kind
    evidence: str
    """The first half of a sentence."""
    next_step: str | None = None
    """In place of the kind's usual one."""

    def verdict(self, retry_after: float | None) -> Verdict:
        status, next_step = _OUTCOMES[self.kind]
        if retry_after and self.kind in ("rate_limit", "outage"):
            next_step = f"try again in {retry_after:.0f} s, or use another source"
        return Verdict(
            status=status,
            detail=f"{self.evidence}; {self.next_step or next_step}.",
            retry_after=retry_after,
            browser_may_help=self.kind in _BROWSER_MAY_HELP,
        )


def quoted(text: str) -> str:
    """Text from the page in quotes: short, and unable to close the quotes or to form markup.

    >>> quoted('Access "denied" <b>.')
    '"Access denied b"'
    """
    plain = text[: _MAX_QUOTATION * 4].translate(str.maketrans('"“”<>[]`\\', " " * 9))
    return f'"{one_line(plain, _MAX_QUOTATION).rstrip(" .。")}"'
