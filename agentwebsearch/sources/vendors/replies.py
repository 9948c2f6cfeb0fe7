"""A vendor's rows and refusals. Its error text is never passed on: that invites a model to pay, or to fetch a key."""

import re
from dataclasses import dataclass

from agentwebsearch.core.loose_json import Json, objects_at, value_at
from agentwebsearch.extracting.formats.markdown_inline import plain
from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.plugins import Failure
from agentwebsearch.searching.cleaning import MAX_SNIPPET

_HEADING_MARK = re.compile(r"^#{1,6} ", re.MULTILINE)


@dataclass(frozen=True)
class Vendor:
    """`name` is as people write it, and `key_page` is where they get a key."""

    name: str
    key_variable: str
    key_page: str

    @property
    def remedy(self) -> str:
        return f"create a key at {self.key_page} and set {self.key_variable} to it"

    def failure(self, reply: ServiceReply, *, has_key: bool, status: int | None = None) -> Failure:
        """`status` is the HTTP status that the reply stands for, where its own says otherwise."""
        status = status or reply.status
        if status in (402, 429):
            keyed = "credit is used up" if status == 402 else "rate limit or the plan's quota is reached"
            return reply.rate_limited(f"{self.name}'s {keyed if has_key else 'free allowance is used up for now'}")
        if status == 401 and has_key:
            return Failure("login_required", f"{self.name} rejected the key {reply.evidence()}; {self.remedy}.")
        if status in (401, 403):
            # Without a key there is no login to mend, and only a refusal starts a cool-down.
            advice = f"check {self.key_variable} and its plan" if has_key else "use another engine"
            detail = f"{self.name} refused the request {reply.evidence()}; {advice}."
            return Failure("blocked", detail, retry_after=reply.response.retry_after)
        if reply.ok:
            return Failure("unavailable", f"{self.name} reported an error of its own; try later, or another engine.")
        return reply.failure()


def rows_of(reply: ServiceReply, payload: object) -> list[Json]:
    """The payload's `results`. Only an empty list without an error says that nothing matched."""
    rows = objects_at(payload, "results")
    if not rows and (value_at(payload, "results") != [] or value_at(payload, "error") or value_at(payload, "errors")):
        raise reply.unrecognized()
    return rows


def snippet_from(*excerpts: object) -> str:
    """The words at the start of a page's excerpts, which are Markdown.

    >>> snippet_from("## Tides\\nSee [the table](https://a.org).", None, "**Neap**")
    'Tides See the table. … Neap'
    """
    text = " … ".join(excerpt for excerpt in excerpts if isinstance(excerpt, str) and excerpt.strip())
    # Link targets take room that the words will not.
    return plain(" ".join(_HEADING_MARK.sub("", text[: 4 * MAX_SNIPPET]).split()))
