"""An agent's long day against engines that tire: a burst of 5 searches every 5 minutes, on a scaled clock.

The engines are loopback stand-ins, and their limits are assumptions drawn from other people's reports:

    DuckDuckGo  challenges for 30 minutes after 6 requests in 10 minutes
    Brave       challenges for an hour after 2 requests
    Yahoo       refuses for 2 minutes after 20 requests in 10 minutes
    Bing        serves decoys half the time

The default routing runs beside each engine alone. Before that, one search on the real clock meets a first engine that
hangs. The exit status is 1 unless that search takes 2.5 s at most, the default routing answers 99 searches in 100 from
a broad engine, and no run asks an engine that is still refusing.
"""

import argparse
import contextlib
import math
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from agentwebsearch import Client, Settings
from agentwebsearch.core.deadline import Clock, Deadline
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.routing import BROAD
from agentwebsearch.searching.searcher import Searcher
from support.engines import Engines
from support.web import Reply

BURST = 5
MINUTE = 60
PAUSE = 5 * MINUTE
MAX_SECONDS_PAST_A_HANG = 2.5
TOPICS = ("harbour tide tables", "sourdough starter feeding", "rust borrow checker", "glacier retreat", "jazz voicings")


class ScaledClock(Clock):
    """Runs `speed` times too fast, and skips the minutes in which the agent asks nothing."""

    def __init__(self, speed):
        self.speed = speed
        self._zero = time.monotonic()
        self._skipped = 0

    def __call__(self):
        return (time.monotonic() - self._zero) * self.speed + self._skipped

    def wait(self, event, seconds):
        event.wait(seconds / self.speed)

    def skip_to(self, moment):
        self._skipped += max(0, moment - self())


class ScaledDeadline(Deadline):
    def __init__(self, seconds, clock):
        super().__init__(seconds)
        self._clock = clock
        self._scaled_end = clock() + seconds

    @property
    def remaining(self):
        return min(super().remaining, max(0, self._scaled_end - self._clock()))


@dataclass
class Limit:
    """Answers `allowed` requests in `window` seconds, then gives `refusal` for `ban` seconds."""

    clock: ScaledClock
    allowed: int
    window: float
    ban: float
    refusal: object = "challenge"
    asked_while_banned: int = 0
    banned_until: float = 0
    times: list = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, visit):
        with self.lock:
            now = self.clock()
            if now < self.banned_until:
                self.asked_while_banned += 1
                return self.refusal
            self.times = [*(then for then in self.times if then > now - self.window), now]
            if len(self.times) <= self.allowed:
                return "results"
            self.banned_until, self.times = now + self.ban, []
            return self.refusal


@dataclass
class Outcome:
    answered: int
    junk: int
    asked_while_banned: int
    requests: Counter


def simulate(order, *, searches, speed, seed):
    """One run. `order` is the setting `engines`; empty means the default routing."""
    clock, chance = ScaledClock(speed), random.Random(seed)
    limits = {
        "duckduckgo": Limit(clock, allowed=6, window=10 * MINUTE, ban=30 * MINUTE),
        "brave": Limit(clock, allowed=2, window=60 * MINUTE, ban=60 * MINUTE),
        "yahoo": Limit(clock, allowed=20, window=10 * MINUTE, ban=2 * MINUTE, refusal=Reply(status=500)),
    }
    with Engines() as engines, ThreadPoolExecutor(BURST) as agent:
        for name, limit in limits.items():
            engines[name].answer = limit
        engines["bing"].answer = lambda visit: chance.choice(("results", "decoy"))
        settings = Settings(engines=order, urls=engines.urls, environment={})
        with contextlib.closing(Fetcher(settings, clock=clock)) as fetcher:
            searcher = Searcher(fetcher)

            def search(number):
                query = SearchQuery.checked(f"{TOPICS[number % len(TOPICS)]} {number}")
                with ScaledDeadline(searcher.default_timeout(query), clock) as deadline:
                    return searcher.search(query, deadline)

            responses = []
            for first in range(0, searches, BURST):
                clock.skip_to(first // BURST * PAUSE)
                responses.extend(agent.map(search, range(first, min(first + BURST, searches))))
        return Outcome(
            answered=sum(map(is_answered, responses)),
            junk=sum(not is_relevant(response) for response in responses),
            asked_while_banned=sum(limit.asked_while_banned for limit in limits.values()),
            requests=Counter(engines.asked),
        )


def seconds_past_a_hang():
    """How long a new client takes to fill a batch when its first engine never answers."""
    with Engines() as engines, Client(Settings(urls=engines.urls, environment={})) as client:
        engines[BROAD[0]].answer = "hang"
        started = time.monotonic()
        response = client.search(TOPICS[0])
        return time.monotonic() - started if len(response.results) == 10 else math.inf


def is_relevant(response):
    return all(response.query in result.title for result in response.results)


def is_answered(response):
    return is_relevant(response) and any(result.engine in BROAD for result in response.results)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--searches", type=int, default=100)
    parser.add_argument("--speed", type=float, default=3, help="how much too fast the clock runs within a burst")
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    waited = seconds_past_a_hang()
    print(f"With the first engine hanging, 10 results took {waited:.2f} s.\n", flush=True)
    orders = {"default routing": (), **{f"{name} alone": (name,) for name in BROAD}}
    with ThreadPoolExecutor(len(orders)) as runs:
        outcomes = list(runs.map(lambda order: simulate(order, **options), orders.values()))
    print(f"{'':18}{'answered':>9}{'junk':>6}{'asked in a ban':>16}  requests")
    for label, outcome in zip(orders, outcomes, strict=True):
        requests = ", ".join(f"{name} {count}" for name, count in outcome.requests.most_common())
        print(f"{label:18}{outcome.answered:>9}{outcome.junk:>6}{outcome.asked_while_banned:>16}  {requests}")
    is_polite = not any(outcome.asked_while_banned for outcome in outcomes)
    is_dependable = outcomes[0].answered >= 0.99 * options["searches"]
    return 0 if is_polite and is_dependable and waited <= MAX_SECONDS_PAST_A_HANG else 1


if __name__ == "__main__":
    sys.exit(main())
