"""The two backends behind one thread-safe object."""

import contextlib
import copy
import dataclasses
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from agentwebsearch.core.deadline import Clock, Deadline
from agentwebsearch.exchange import Request, Response
from agentwebsearch.fetching.chromium import require_playwright
from agentwebsearch.fetching.cooldowns import Cooldowns
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.hosts import HostLimits, NavigationSlot
from agentwebsearch.fetching.http import Direct, address_of
from agentwebsearch.fetching.page_read import PageRead
from agentwebsearch.settings import Settings

if TYPE_CHECKING:
    from agentwebsearch.fetching.browser import Browser

Judge = Callable[[Response], bool]


class Fetcher:
    """Any HTTP status is a `Response`. Whatever prevents one is a `Failure`."""

    def __init__(self, settings: Settings, dialer: Dialer | None = None, *, clock: Clock | None = None) -> None:
        self.cooldowns = Cooldowns(settings.cooldown_file, clock or Clock())
        self.dialer = dialer or Dialer(settings)
        self.settings = settings
        self.hosts = HostLimits(self.cooldowns.clock)
        self._open()

    def _open(self) -> None:
        self._direct = Direct(self.settings, self.dialer, self.hosts)
        self._lock = threading.Lock()
        self._browser: Browser | None = None

    def for_forked_child(self) -> "Fetcher":
        """One that knows who asked to be left alone, and shares no connection and no browser with this one."""
        child = copy.copy(self)
        child.hosts = self.hosts.copy()
        child._open()
        return child

    def fetch(self, request: Request, deadline: Deadline) -> Response:
        return self._direct.fetch(request, deadline)

    def render(
        self,
        request: Request,
        deadline: Deadline,
        is_wall: Judge,
        is_unfinished: Judge | None = None,
        read: PageRead | None = None,
    ) -> Response:
        """Load a page in Chromium and return its DOM once the content settles.

        `is_wall` sees each main-frame response before its scripts run, and the DOM whenever it changes while it has
        little text. When it says yes, the page is closed and that response is returned. While `is_unfinished` says
        yes of a settled DOM, the page is given more time.
        """
        browser, is_unfinished = self._loaded_browser(), is_unfinished or (lambda response: False)
        if not request.host_limited:
            return browser.render(request, deadline, is_wall, is_unfinished, read)
        if not (read and read.fetched):
            self.hosts.obey_pause(address_of(request).href, deadline)  # Before a browser is started for nothing.
        slot = NavigationSlot(self.hosts, deadline)

        def before_hop(url: str) -> None:
            if request.before_hop:
                request.before_hop(url)
            slot.take(url)

        def judge(response: Response) -> bool:
            if not response.rendered:
                self.hosts.note(response)
                slot.release()
            return is_wall(response)

        if read:
            read = dataclasses.replace(read, status_of_frame=self._noting_pauses(read.status_of_frame))
        with contextlib.closing(slot):
            limited = dataclasses.replace(request, before_hop=before_hop)
            response = browser.render(limited, deadline, judge, is_unfinished, read)
            self.hosts.note(response)
            return response

    def _noting_pauses(self, status_of: Callable[[Response], str]) -> Callable[[Response], str]:
        def noting(response: Response) -> str:
            self.hosts.note(response)
            return status_of(response)

        return noting

    def describe_browser(self, deadline: Deadline) -> str:
        """Start the browser and name it, or raise `NoBrowser`."""
        return self._loaded_browser().describe(deadline)

    def close(self) -> None:
        self._direct.close()
        if self._browser:
            self._browser.close()

    def _loaded_browser(self) -> "Browser":
        with self._lock:
            if self._browser is None:
                require_playwright()
                from agentwebsearch.fetching.browser import Browser

                self._browser = Browser(self.settings, self.dialer)
            return self._browser
