"""An agent's long day against engines that tire: a burst of 5 searches every 5 minutes, on a scaled clock.

The engines are loopback stand-ins, and their limits are assumptions drawn from other people's reports:

                At home                                                   In a datacentre
    DuckDuckGo  challenges for 30 minutes after 6 requests in 10 minutes  always refuses
    Brave       challenges for an hour after 2 requests                   always refuses
    Yahoo       refuses for 2 minutes after 20 requests in 10 minutes     refuses half the time
    Bing        serves decoys half the time                               the same
    Keenable    allows 10 requests a second and 1,000 an hour             the same
    Exa         allows 2 requests a second and 50 a day                   the same
    Parallel    publishes no cap, and is given Exa's                      the same

On each network, the default routing runs beside itself with fewer vendors, and beside each engine alone. Before that,
searches on the real clock meet one and two engines that hang. The exit status is 1 unless those take 2.5 s and 3 s at
most, the default routing answers 99 searches in 100 from a broad engine, and no run asks an engine during a ban.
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
from support import vendors
from support.engines import Engines
from support.web import Reply

BURST = 5
MINUTE = 60
PAUSE = 5 * MINUTE
HOUR = 60 * MINUTE
MAX_SECONDS_BY_HANGS = {1: 2.5, 2: 3.0}
PROFILES = ("home", "datacentre")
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
class Cap:
    """A vendor's allowance: so many requests in each window of seconds. Beyond that, 429 with the time to wait."""

    clock: ScaledClock
    allowed_by_window: dict
    times: list = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, visit):
        with self.lock:
            now = self.clock()
            for window, allowed in self.allowed_by_window.items():
                if len(recent := [then for then in self.times if then > now - window]) >= allowed:
                    return vendors.refusal(429, {"Retry-After": math.ceil(recent[0] + window - now)})
            self.times.append(now)
            return "results"


def answers_on(profile, clock, chance):
    """How each engine answers on that network."""
    everywhere = {
        "bing": lambda visit: chance.choice(("results", "decoy")),
        "keenable": Cap(clock, {1: 10, HOUR: 1000}),
        "parallel": Cap(clock, {1: 2, 24 * HOUR: 50}),
        "exa": Cap(clock, {1: 2, 24 * HOUR: 50}),
    }
    if profile == "datacentre":
        return everywhere | {
            "duckduckgo": "challenge",
            "brave": "challenge",
            "yahoo": lambda visit: chance.choice(("results", Reply(status=500))),
        }
    return everywhere | {
        "duckduckgo": Limit(clock, allowed=6, window=10 * MINUTE, ban=30 * MINUTE),
        "brave": Limit(clock, allowed=2, window=HOUR, ban=HOUR),
        "yahoo": Limit(clock, allowed=20, window=10 * MINUTE, ban=2 * MINUTE, refusal=Reply(status=500)),
    }


@dataclass
class Outcome:
    answered: int
    junk: int
    asked_while_banned: int
    requests: Counter


def simulate(profile, routing, *, searches, speed, seed):
    """One run. `routing` has keywords for `Settings`."""
    clock = ScaledClock(speed)
    answers = answers_on(profile, clock, random.Random(seed))
    with Engines() as engines, ThreadPoolExecutor(BURST) as agent:
        for name, answer in answers.items():
            engines[name].answer = answer
        settings = Settings(**routing, urls=engines.urls, environment={})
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
            asked_while_banned=sum(limit.asked_while_banned for limit in answers.values() if isinstance(limit, Limit)),
            requests=Counter(engines.asked),
        )


def seconds_past_hangs(count):
    """How long a new client takes to fill a batch when its first `count` engines never answer."""
    with Engines() as engines, Client(Settings(urls=engines.urls, environment={})) as client:
        for name in BROAD[:count]:
            engines[name].answer = "hang"
        started = time.monotonic()
        response = client.search(TOPICS[0])
        return time.monotonic() - started if len(response.results) == 10 else math.inf


def is_relevant(response):
    return all(response.query in result.title for result in response.results)


def is_answered(response):
    return is_relevant(response) and any(result.engine in BROAD for result in response.results)


def report(profile, options):
    """Prints the runs on one network, and tells whether they met their targets."""
    routings = {
        "default routing": {},
        "without keenable": {"engines": [name for name in BROAD if name != "keenable"]},
        "without vendors": {"vendors": False},
        **{f"{name} alone": {"engines": name} for name in BROAD},
    }
    with ThreadPoolExecutor(len(routings)) as runs:
        outcomes = list(runs.map(lambda routing: simulate(profile, routing, **options), routings.values()))
    print(f"\n{profile:18}{'answered':>9}{'junk':>6}{'asked in a ban':>16}  requests")
    for label, outcome in zip(routings, outcomes, strict=True):
        requests = ", ".join(f"{name} {count}" for name, count in outcome.requests.most_common())
        print(f"{label:18}{outcome.answered:>9}{outcome.junk:>6}{outcome.asked_while_banned:>16}  {requests}")
    is_polite = not any(outcome.asked_while_banned for outcome in outcomes)
    return is_polite and outcomes[0].answered >= 0.99 * options["searches"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--profile", choices=PROFILES, help="one network instead of both")
    parser.add_argument("--searches", type=int, default=100)
    parser.add_argument("--speed", type=float, default=3, help="how much too fast the clock runs within a burst")
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    chosen = options.pop("profile")
    passed = []
    for count, most in MAX_SECONDS_BY_HANGS.items():
        waited = seconds_past_hangs(count)
        print(f"With {' and '.join(BROAD[:count])} hanging, 10 results took {waited:.2f} s.", flush=True)
        passed.append(waited <= most)
    passed += [report(profile, options) for profile in ([chosen] if chosen else PROFILES)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
