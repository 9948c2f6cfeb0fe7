"""When an engine may be asked: its interval, its cool-down, and what is remembered of its failures."""

import math
import threading
from collections import deque
from collections.abc import Callable

from agentwebsearch.errors import Failure
from agentwebsearch.searching.cooldown_file import CooldownFile
from agentwebsearch.searching.engine import REFUSALS, Engine, StopForGood

Clock = Callable[[], float]

MAX_COOLDOWN = 3600.0
DOUBT_SECONDS = 300.0
ALLOWANCE_SECONDS = 600.0
MAX_ALLOWANCE = 1000
# One lost connection may be the user's network, and must not shut out every engine once that is back.
OUTAGES_BEFORE_COOLDOWN = 3
OUTAGE_COOLDOWN = 30.0


class Health:
    """The state of one service, shared by all of a client's calls."""

    def __init__(self, name: str, clock: Clock, file: CooldownFile | None = None) -> None:
        self._name = name
        self._clock = clock
        self._file = file
        self._lock = threading.Lock()
        self._last_query = self._last_request = self._cool_until = self._doubted_until = -math.inf
        self._cause = ""
        self._browser_welcome = False
        self._refusals = self._outages = 0
        self._requests: deque[float] = deque(maxlen=MAX_ALLOWANCE)
        self._learnt_allowance: int | None = None
        self._stopped: StopForGood | None = None

    @property
    def doubted(self) -> bool:
        """Whether it was lately slow, unreachable or not understood, so that other engines should go first."""
        return self._clock() < self._doubted_until

    def is_tired(self, engine: Engine) -> bool:
        """Whether one more request would go beyond what the engine is known, or was seen, to bear."""
        allowance = self._learnt_allowance or engine.allowance
        with self._lock:
            return allowance is not None and self._recent_requests() >= allowance

    def check(self, *, in_browser: bool = False) -> None:
        """Raise a `Failure` if the engine is to be left alone."""
        if self._stopped:
            raise Failure(self._stopped.status, self._stopped.detail)
        seconds, cause = self._cool_until - self._clock(), self._cause
        if seconds > 0 and in_browser and self._browser_welcome:
            return
        if seconds <= 0 and self._file:
            seconds, cause = self._file.seconds_left(self._name), "noted in the cool-down file"
        if seconds > 0:
            seconds = math.ceil(seconds)
            detail = f"Not asked: it is left alone for another {seconds} s ({cause}); use another engine."
            raise Failure("cooling_down", detail, retry_after=seconds)

    def take_turn(self, engine: Engine, *, first_page: bool) -> float:
        """Claim the right to send a request now and return 0, or return the seconds until there may be a turn."""
        with self._lock:
            now = self._clock()
            turn = self._last_request + (engine.interval if engine.page_interval is None else engine.page_interval)
            if first_page:
                turn = max(turn, self._last_query + engine.interval)
            if turn > now:
                return turn - now
            self._last_request = now
            self._requests.append(now)
            if first_page:
                self._last_query = now
            return 0.0

    def answered(self, *, in_browser: bool) -> None:
        with self._lock:
            self._outages = 0
            self._doubted_until = -math.inf
            if self._learnt_allowance:
                self._learnt_allowance = max(self._learnt_allowance, self._recent_requests())
            cooling = self._cool_until > self._clock()
            # Any other answer during a cool-down was asked for before the refusal, and proves nothing.
            lifted = cooling and in_browser and self._browser_welcome
            if lifted or not cooling:
                self._refusals = 0
                self._cool_until = -math.inf
        if lifted and self._file:
            self._file.note(self._name, 0)

    def doubt(self) -> None:
        self._doubted_until = self._clock() + DOUBT_SECONDS

    def failed(self, engine: Engine, failure: Failure) -> float | None:
        """Remember the failure. Returns the seconds of the cool-down that it starts, if any."""
        if isinstance(failure, StopForGood):
            self._stopped = failure
            return None
        with self._lock:
            # A refusal of the first request or two is not about their number.
            if failure.status in REFUSALS and (borne := self._recent_requests() - 1) >= 2:
                self._learnt_allowance = borne
            seconds = self._cooldown_for(engine, failure)
        if seconds:
            self.rest(seconds, f"after {failure.status}", browser_welcome=failure.browser_may_help)
        elif not engine.account and failure.status != "off_topic":
            self.doubt()
        return seconds

    def rest(self, seconds: float, cause: str, *, browser_welcome: bool = False) -> None:
        """Start a cool-down. After a plain refusal, unlike a challenge or a rate limit, the browser may still ask."""
        with self._lock:
            now = self._clock()
            self._browser_welcome = browser_welcome and (self._browser_welcome or self._cool_until <= now)
            self._cool_until = max(self._cool_until, now + seconds)
            self._cause = cause
        if self._file:
            self._file.note(self._name, seconds)

    def _recent_requests(self) -> int:
        since = self._clock() - ALLOWANCE_SECONDS
        return sum(moment > since for moment in self._requests)

    def _cooldown_for(self, engine: Engine, failure: Failure) -> float | None:
        if failure.retry_after is not None:
            return max(1.0, failure.retry_after)
        # Requests that were under way together fail together, and count once.
        is_new = self._cool_until <= self._clock()
        if failure.status in REFUSALS:
            self._refusals += is_new
            return _doubled(engine.cooldown, self._refusals - 1, max(MAX_COOLDOWN, engine.cooldown))
        if failure.status in ("timeout", "unavailable"):
            self._outages += is_new
            if self._outages >= OUTAGES_BEFORE_COOLDOWN:
                return _doubled(OUTAGE_COOLDOWN, self._outages - OUTAGES_BEFORE_COOLDOWN, DOUBT_SECONDS)
        return None


def _doubled(seconds: float, times: int, ceiling: float) -> float:
    return min(seconds * 2.0 ** min(max(times, 0), 16), ceiling)
