"""Browser contexts, which hold cookies and storage: a clean one kept ready, and one for each site of a call."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine, Hashable
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Any

from playwright.async_api import Browser, BrowserContext, ProxySettings
from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Request
from agentwebsearch.fetching.browser.gateway import Gateway, Ticket
from agentwebsearch.fetching.browser.tab import Tab

MAX_OPEN_PAGES = 5

_Opening = asyncio.Task[tuple[BrowserContext, Tab]]


@dataclass
class _Shared:
    """Chromium remembers a proxy's password for the whole context, so its pages have one ticket too."""

    ticket: Ticket
    resources: contextlib.ExitStack
    opening: _Opening | None = None
    users: int = 0
    waiting: int = 0
    used_tabs: list[Tab] = field(default_factory=list)
    """Kept for those that wait, since a new page costs more than most pages take to render."""


class Contexts:
    """Lives on the browser's event loop. A context closes with the last page that uses or awaits it."""

    def __init__(self, browser: Browser, gateway: Gateway, user_agent: str) -> None:
        self._browser = browser
        self._gateway = gateway
        self._user_agent = user_agent
        self._pages = asyncio.Semaphore(MAX_OPEN_PAGES)
        self._shared: dict[Hashable, _Shared] = {}
        self._spare: _Opening | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def tab(self, key: Hashable, request: Request, deadline: Deadline) -> AsyncIterator[tuple[Tab, Ticket]]:
        """A new page, in the context that all with this `key` share."""
        if (shared := self._shared.get(key)) is None:
            resources = contextlib.ExitStack()
            ticket = resources.enter_context(self._gateway.ticket(request.trusted_origin))
            shared = self._shared[key] = _Shared(ticket, resources)
        shared.users += 1
        try:
            async with self._turn(shared):
                shared.ticket.add_page(deadline)
                context, tab = await self._new_tab(shared)
                is_reusable = False
                try:
                    await asyncio.gather(*(_add_cookie(context, cookie, request) for cookie in request.cookies or ()))
                    yield tab, shared.ticket
                    is_reusable = tab.has_settled and shared.waiting > len(shared.used_tabs)
                finally:
                    if is_reusable:
                        shared.used_tabs.append(tab)
                    elif shared.users > 1:
                        self._in_background(tab.close())
        finally:
            shared.users -= 1
            if not shared.users:
                self._release(key, shared)

    @contextlib.asynccontextmanager
    async def _turn(self, shared: _Shared) -> AsyncIterator[None]:
        shared.waiting += 1
        try:
            await self._pages.acquire()
        finally:
            shared.waiting -= 1
        try:
            yield
        finally:
            self._pages.release()

    async def _new_tab(self, shared: _Shared) -> tuple[BrowserContext, Tab]:
        # Shielded, since a cancellation must not leave a context open that nobody knows of.
        if shared.opening is not None:
            context, _ = await asyncio.shield(shared.opening)
            if shared.used_tabs:
                used = shared.used_tabs.pop()
                with contextlib.suppress(PlaywrightError):
                    return context, await used.emptied()
                self._in_background(used.close())
            return context, await Tab.open(context)
        shared.opening, self._spare = self._spare or asyncio.ensure_future(self._open()), None
        context, tab = await asyncio.shield(shared.opening)
        return context, await Tab.open(context) if tab.stopped.done() else tab

    async def _open(self) -> tuple[BrowserContext, Tab]:
        context = await self._browser.new_context(
            proxy=proxy_option(self._gateway),
            user_agent=self._user_agent,
            accept_downloads=False,
            service_workers="block",
            reduced_motion="reduce",
            viewport={"width": 1280, "height": 2000},
        )
        try:
            return context, await Tab.open(context)
        except PlaywrightError:
            self._in_background(context.close())
            raise

    def _release(self, key: Hashable, shared: _Shared) -> None:
        async def close(opening: _Opening) -> None:
            await (await opening)[0].close()

        del self._shared[key]
        shared.resources.close()
        if shared.opening:
            self._in_background(close(shared.opening))
        if not self._shared and self._spare is None:  # Not sooner, when it would slow the pages being read.
            self._spare = asyncio.ensure_future(self._open())
            self._spare.add_done_callback(self._drop_if_failed)

    def _drop_if_failed(self, spare: _Opening) -> None:
        if spare is self._spare and (spare.cancelled() or spare.exception()):
            self._spare = None

    def _in_background(self, closing: Coroutine[Any, Any, None]) -> None:
        """The caller needs no part of it."""

        async def close() -> None:
            with contextlib.suppress(PlaywrightError):
                await closing

        self._closing.add(task := asyncio.ensure_future(close()))
        task.add_done_callback(self._closing.discard)


def proxy_option(gateway: Gateway) -> ProxySettings:
    # Chromium goes straight to loopback addresses unless told otherwise.
    return {"server": gateway.origin, "bypass": "<-loopback>"}


async def _add_cookie(context: BrowserContext, cookie: Cookie, request: Request) -> None:
    """One at a time, since Chromium refuses some that our jar takes, as it would have from the site."""
    with contextlib.suppress(PlaywrightError):
        await context.add_cookies([_as_parameter(cookie, request)])


def _as_parameter(cookie: Cookie, request: Request) -> Any:
    named = {"name": cookie.name, "value": cookie.value or ""}
    if request.identity != "page":  # An engine's jar holds its own cookies alone, and some have no domain.
        return {**named, "url": request.url}
    # The jar adds `.local` to a host name without a dot.
    host = (
        cookie.domain
        if cookie.domain_specified or cookie.domain.count(".") > 1
        else cookie.domain.removesuffix(".local")
    )
    is_for_http = any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly")))
    return {**named, "domain": host, "path": cookie.path or "/", "secure": cookie.secure, "httpOnly": is_for_http}
