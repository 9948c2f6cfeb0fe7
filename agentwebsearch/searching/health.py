"""What is remembered of an engine: when its next turn is, how much it allows, and how it failed lately."""

import math
import threading
from collections import deque

from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.fetching.cooldowns import Cooldown
from agentwebsearch.searching.engine import REFUSALS, Engine

MAX_COOLDOWN = 3600.0
UNRELIABLE_SECONDS = 300.0
ALLOWANCE_SECONDS = 600.0
MAX_ALLOWANCE = 1000
# One lost connection may be the user's network, and must not shut out every engine once that is back.
OUTAGES_BEFORE_COOLDOWN = 3
OUTAGE_COOLDOWN = 30.0


class Health:
    """The state of one service, shared by all of a client's calls. It decides how long each cool-down lasts."""

    def __init__(self, cooldown: Cooldown) -> None:
        self.cooldown = cooldown
        self._clock = cooldown.clock
        self._lock = threading.Lock()
        self._last_query = self._last_request = self._unreliable_until = -math.inf
        self._refusals = self._outages = 0
        self._requests: deque[float] = deque(maxlen=MAX_ALLOWANCE)
        self._learnt_allowance: int | None = None

    @property
    def is_unreliable(self) -> bool:
        """Whether it was lately slow, unreachable or not understood, so that other engines should go first."""
        return self._clock() < self._unreliable_until

    def mark_unreliable(self) -> None:
        self._unreliable_until = self._clock() + UNRELIABLE_SECONDS

    def is_at_allowance(self, engine: Engine) -> bool:
        """Whether one more request would exceed the number that the engine is known, or was seen, to allow."""
        allowance = self._learnt_allowance or engine.allowance
        with self._lock:
            return allowance is not None and self._recent_requests() >= allowance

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

    def record_success(self, *, in_browser: bool) -> None:
        if in_browser:
            self.cooldown.end_after_browser_success()
        with self._lock:
            self._outages = 0
            self._unreliable_until = -math.inf
            if self._learnt_allowance:
                self._learnt_allowance = max(self._learnt_allowance, self._recent_requests())
            # An answer that arrives during a cool-down was asked for before the refusal, and proves nothing.
            if not self.cooldown.is_running:
                self._refusals = 0

    def record_failure(self, engine: Engine, failure: Failure) -> float | None:
        """Returns the seconds of the cool-down that it starts, if any."""
        if isinstance(failure, StopForGood):
            self.cooldown.make_permanent(failure)
            return None
        with self._lock:
            # A refusal of the first request or two is not about their number.
            if failure.status in REFUSALS and (allowed := self._recent_requests() - 1) >= 2:
                self._learnt_allowance = allowed
            seconds = self._cooldown_for(engine, failure)
        if seconds:
            self.cooldown.start(seconds, f"after {failure.status}", allows_browser=failure.browser_may_help)
        elif not engine.account and failure.status != "off_topic":
            self.mark_unreliable()
        return seconds

    def _recent_requests(self) -> int:
        since = self._clock() - ALLOWANCE_SECONDS
        return sum(moment > since for moment in self._requests)

    def _cooldown_for(self, engine: Engine, failure: Failure) -> float | None:
        if failure.retry_after is not None:
            return max(1.0, failure.retry_after)
        # Requests that were under way together fail together, and count once.
        is_new = not self.cooldown.is_running
        if failure.status in REFUSALS:
            self._refusals += is_new
            return _doubled(engine.cooldown, self._refusals - 1, max(MAX_COOLDOWN, engine.cooldown))
        if failure.status in ("timeout", "unavailable"):
            self._outages += is_new
            if self._outages >= OUTAGES_BEFORE_COOLDOWN:
                return _doubled(OUTAGE_COOLDOWN, self._outages - OUTAGES_BEFORE_COOLDOWN, UNRELIABLE_SECONDS)
        return None


def _doubled(seconds: float, times: int, ceiling: float) -> float:
    return min(seconds * 2.0 ** min(max(times, 0), 16), ceiling)
