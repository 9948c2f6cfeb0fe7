"""What the search vendors share: a free tier for anyone, and the same engine as an account source with a key."""

from typing import ClassVar, Self

from agentwebsearch.fetching.api_reply import ServiceReply
from agentwebsearch.fetching.credentials import variable
from agentwebsearch.plugins import Access, Engine, Request
from agentwebsearch.sources.vendors.replies import Vendor


class VendorEngine(Engine):
    """An index that matches by meaning, obeys no operator, and gives one page."""

    vendor: ClassVar[Vendor]

    operators = frozenset()
    semantic = True
    interval = 0.6

    @property
    def key(self) -> str | None:
        """None on the free tier, whatever the environment holds."""
        return variable(self.settings, self.vendor.key_variable) if self.account else None

    def with_key(self) -> Self | None:
        if not self.settings.environment.get(self.vendor.key_variable, "").strip("\"' \t\r\n"):
            return None
        engine = type(self)(self.settings)
        engine.account = True
        return engine

    def check(self) -> None:
        if self.account:
            variable(self.settings, self.vendor.key_variable)

    def post(self, request: Request, access: Access) -> ServiceReply:
        return self.require_success(self.send(request, access))

    def send(self, request: Request, access: Access) -> ServiceReply:
        """The free tier is not retried: the next engine is quicker."""
        key = self.key
        return access.post(self.vendor.name, request, secrets=[key] if key else [], retries=self.account)

    def require_success(self, reply: ServiceReply) -> ServiceReply:
        if not reply.ok:
            raise self.vendor.failure(reply, has_key=self.account)
        return reply
