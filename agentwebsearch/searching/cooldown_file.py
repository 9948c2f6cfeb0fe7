"""The opt-in file through which processes share their cool-downs. It holds engines' names and times, nothing else."""

import json
import logging
import time
from pathlib import Path

from agentwebsearch.exchange import MAX_RETRY_AFTER

_log = logging.getLogger(__name__)
LOCK_SECONDS = 1.0


class CooldownFile:
    """A JSON object from an engine's name to the Unix time at which it may be asked again.

    A file that cannot be read or written is logged, and never costs a search.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def seconds_left(self, name: str) -> float:
        return max(0.0, (self._read() or {}).get(name, 0.0) - time.time())

    def note(self, name: str, seconds: float) -> None:
        """Lengthen the engine's cool-down to `seconds` from now; 0 ends it."""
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
