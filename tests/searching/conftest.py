import contextlib
import sys
import threading
import time
import types

import pytest

from agentwebsearch import Settings, registry
from agentwebsearch.core.deadline import Clock, Deadline
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.searching.searcher import Searcher
from support.engines import Engines


class FastClock(Clock):
    """Runs `speed` times too fast, so that intervals cost the tests little, and jumps when told to."""

    def __init__(self, speed):
        self.speed = speed
        self._zero = time.monotonic()
        self._skipped = 0
        self._lock = threading.Lock()

    def __call__(self):
        return (time.monotonic() - self._zero) * self.speed + self._skipped

    def wait(self, event, seconds):
        event.wait(seconds / (self.speed or 1))

    def skip(self, seconds):
        with self._lock:
            self._skipped += seconds


class Search:
    """A `Searcher` with a clock of its own, called as the client would call it."""

    def __init__(self, fetcher):
        self.clock = fetcher.cooldowns.clock
        self.searcher = Searcher(fetcher)

    def __call__(self, words="tide tables", *, timeout=30, cancel=None, backend="direct", **options):
        with Deadline(timeout, cancel) as deadline:
            return self.searcher.search(SearchQuery.checked(words, backend=backend, **options), deadline)


@pytest.fixture
def engines():
    with Engines() as server:
        yield server


@pytest.fixture
def patient(monkeypatch):
    """On a loaded machine any engine can seem slow, and bring in one that the test does not expect."""
    monkeypatch.setattr("agentwebsearch.searching.pager.SLOW_SECONDS", 60)


@pytest.fixture
def make_search(engines):
    with contextlib.ExitStack() as stack:

        def make(order=None, *, speed=5, fetcher=Fetcher, urls=None, **options):
            settings = Settings(engines=order, urls=engines.urls | (urls or {}), **options)
            return Search(stack.enter_context(contextlib.closing(fetcher(settings, clock=FastClock(speed)))))

        yield make


@pytest.fixture
def search(make_search):
    return make_search()


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Installs engine classes by name, as another package would. A string is taken for an entry point's target."""
    module = types.ModuleType("outside_engines")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def install(**classes):
        groups = {registry.ENGINES_GROUP: [], registry.ACCOUNTS_GROUP: []}
        for name, engine in classes.items():
            setattr(module, name, engine)
            group = registry.ACCOUNTS_GROUP if getattr(engine, "account", False) else registry.ENGINES_GROUP
            groups[group].append(f"{name} = {engine if isinstance(engine, str) else f'outside_engines:{name}'}")
        folder = tmp_path / "packages" / "outside_engines-1.dist-info"
        if not folder.exists():
            folder.mkdir(parents=True)
            (folder / "METADATA").write_text("Name: outside-engines\nVersion: 1\n")
            sections = ["\n".join([f"[{group}]", *lines]) for group, lines in groups.items()]
            (folder / "entry_points.txt").write_text("\n".join(sections))
            monkeypatch.syspath_prepend(folder.parent)
        return folder

    return install
