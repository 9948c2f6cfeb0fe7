"""The one memory of which sources asked to be left alone. A source's engine, page reader and `via` all consult it."""

import json
import logging
import math
import threading
import time
from pathlib import Path

from agentwebsearch.core.deadline import Clock
from agentwebsearch.errors import Failure, StopForGood
from agentwebsearch.exchange import MAX_RETRY_AFTER

_log = logging.getLogger(__name__)
LOCK_SECONDS = 1.0


class Cooldowns:
    """A client's cool-downs, by the name of the source."""

    def __init__(self, path: Path | None, clock: Clock) -> None:
        self.clock = clock
        self.file = CooldownFile(path) if path else None
        self._by_name: dict[str, Cooldown] = {}

    def __getitem__(self, name: str) -> "Cooldown":
        return self._by_name.setdefault(name, Cooldown(name, self.clock, self.file))


class Cooldown:
    """Until when one source is not to be asked. Thread-safe."""

    def __init__(self, name: str, clock: Clock, file: "CooldownFile | None" = None) -> None:
        self.clock = clock
        self._name = name
        self._file = file
        self._lock = threading.Lock()
        self._ends_at = -math.inf
        self._cause = ""
        self._allows_browser = False
        self._final_refusal: StopForGood | None = None

    @property
    def is_running(self) -> bool:
        return self._ends_at > self.clock()

    def check(self, *, in_browser: bool = False) -> None:
        """Raise a `Failure` if the source is not to be asked now."""
        if self._final_refusal:
            raise Failure(self._final_refusal.status, self._final_refusal.detail)
        seconds, cause = self._ends_at - self.clock(), self._cause
        if seconds > 0 and in_browser and self._allows_browser:
            return
        if seconds <= 0 and self._file:
            seconds, cause = self._file.seconds_left(self._name), "noted in the cool-down file"
        if seconds > 0:
            seconds = math.ceil(seconds)
            detail = f"Not asked: it is left alone for another {seconds} s ({cause}); use another source."
            raise Failure("cooling_down", detail, retry_after=seconds)

    def start(self, seconds: float, cause: str = "at its own request", *, allows_browser: bool = False) -> None:
        """Start or lengthen it. `allows_browser` is for a plain refusal, never for a challenge or a rate limit."""
        if (seconds := min(seconds, MAX_RETRY_AFTER)) <= 0:
            return
        with self._lock:
            self._allows_browser = allows_browser and (self._allows_browser or not self.is_running)
            self._ends_at = max(self._ends_at, self.clock() + seconds)
            self._cause = cause
        if self._file:
            self._file.note(self._name, seconds)

    def make_permanent(self, refusal: StopForGood) -> None:
        self._final_refusal = refusal

    def end_after_browser_success(self) -> None:
        """End a cool-down that allowed the browser to try. Any other stands."""
        with self._lock:
            if not (self.is_running and self._allows_browser):
                return
            self._ends_at = -math.inf
        if self._file:
            self._file.note(self._name, 0)


class CooldownFile:
    """The opt-in file that processes share: a JSON object from a source's name to the Unix time its cool-down ends.

    A file that cannot be read or written is logged, and never costs a search.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def times(self) -> dict[str, float]:
        """The entries whose time is still to come."""
        return self._read() or {}

    def seconds_left(self, name: str) -> float:
        return max(0.0, self.times().get(name, 0.0) - time.time())

    def note(self, name: str, seconds: float) -> None:
        """Lengthen the source's cool-down to `seconds` from now; 0 ends it."""
        from filelock import FileLock

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._path}.lock", timeout=LOCK_SECONDS):
                times = self._read()
                if times is None:
                    _log.warning("%s is not a cool-down file, so it is left as it is", self._path)
                    return
                times[name] = max(times.get(name, 0.0), round(time.time() + seconds, 1)) if seconds else 0
                draft = Path(f"{self._path}.new")
                draft.write_text(json.dumps(times), encoding="utf-8")
                draft.replace(self._path)
        except OSError as error:
            _log.warning("The cool-down file %s cannot be written: %s", self._path, error)

    def _read(self) -> dict[str, float] | None:
        """The cool-downs that still run, or None if the file is somebody else's."""
        now = time.time()
        try:
            times = json.loads(self._path.read_bytes().strip() or "{}")
            return {name: until for name, until in times.items() if now < until <= now + MAX_RETRY_AFTER + 1}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError):
            return None
