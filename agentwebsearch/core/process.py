"""Running another program under a deadline, so that neither it nor its children outlive the call."""

import atexit
import contextlib
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil

from agentwebsearch.core.deadline import Deadline, spawn
from agentwebsearch.errors import Failure

MAX_OUTPUT_BYTES = 16 * 2**20
STDERR_TAIL_BYTES = 16 * 2**10

# How long to wait for the rest of a dead program's output, in case a stray process keeps its pipes open.
_DRAIN_SECONDS = 2.0
_LAST_DRAIN_SECONDS = 0.1  # Even past the deadline, so that what was written in time is not lost.
_KILL_GROUP = 'kill -s KILL -- "-$1"'
# Twice, since the program that uses the folder may still be writing as it ends.
_REMOVE_FOLDER = 'for _ in 1 2; do sleep 1; rm -rf -- "$1"; done'

_running: set["Child"] = set()


class Child:
    """A program in a process group of its own, started by the `with` block.

    `environment` is all that it inherits; see `secrets.without_secrets`.
    It is killed with all its children when the block is left, the deadline ends or the interpreter exits; on POSIX
    also when the interpreter is killed outright. Entering raises `not_configured` if it cannot be started.
    """

    def __init__(
        self,
        command: Sequence[str],
        deadline: Deadline,
        *,
        environment: Mapping[str, str],
        folder: Path | str | None = None,
        max_output_bytes: int = MAX_OUTPUT_BYTES,
    ) -> None:
        self.name = Path(command[0]).stem
        self._command = command
        self._deadline = deadline
        self._environment = environment
        self._folder = folder
        self._max_output_bytes = max_output_bytes
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._stderr = b""
        self._overflowed = self._fed = self._killed = False
        self._kill_lock = threading.Lock()

    def __enter__(self) -> Self:
        self._deadline.check(f"starting {self.name}")
        with contextlib.ExitStack() as stack:
            self._process = self._start()
            stack.callback(self._close)
            _running.add(self)
            self._ended = spawn(self._supervise)
            stack.enter_context(_watchdog(_KILL_GROUP, str(self._process.pid)))
            stack.callback(self.kill)  # Before the watchdog is dismissed.
            stack.enter_context(self._deadline.on_end(self.kill))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def stderr(self) -> str:
        """The end of what it wrote to stderr; complete once `wait` has returned a status."""
        return self._stderr.decode(errors="replace")

    def feed(self, data: str | bytes, *, keep_open: bool = False) -> None:
        """Write all of its input, then close it unless `keep_open`. Returns at once, even if it does not read."""
        self._fed = True
        spawn(self._write_stdin, data.encode(errors="replace") if isinstance(data, str) else data, keep_open)

    def lines(self, within: float | None = None) -> Iterator[str]:
        """Its output, without line ends or blank lines. A later call goes on where an earlier one stopped.

        Raises `timeout` at the deadline or after `within` seconds, and `unrecognized` past `max_output_bytes`.
        """
        deadline = self._deadline.child(within)
        try:
            # The call's own deadline needs no timeout here: it kills the program, which ends the output.
            while (line := self._lines.get(timeout=None if within is None else deadline.remaining)) is not None:
                yield line.decode(errors="replace").rstrip("\r\n")
        except queue.Empty:
            raise deadline.failure(f"waiting for {self.name}") from None
        self._lines.put(None)
        deadline.check(f"waiting for {self.name}")
        if self._overflowed:
            limit = self._max_output_bytes // 2**20
            raise Failure("unrecognized", f"{self.name} wrote over {limit} MiB and was stopped.")

    def wait(self, within: float | None = None) -> int | None:
        """Its exit status, or None if it still runs after `within` seconds or at the deadline."""
        return self._ended.result() if self._deadline.wait_any([self._ended], within) else None

    def kill(self) -> None:
        """End it and its children now. Safe from any thread, any number of times."""
        with self._kill_lock:
            if self._killed:
                return  # By now its number may be another process's.
            descendants = []
            if self._process.returncode is None:
                with contextlib.suppress(psutil.Error):
                    descendants = psutil.Process(self._process.pid).children(recursive=True)
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            for descendant in descendants:  # Those that left the group, and all of them on Windows.
                with contextlib.suppress(psutil.Error):
                    descendant.kill()
            self._killed = True

    def _start(self) -> subprocess.Popen[bytes]:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            return subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._folder,
                env=self._environment,
                start_new_session=True,
                creationflags=flags,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or type(error).__name__
            raise Failure("not_configured", f"{self.name} could not be started ({reason}); reinstall it.") from None

    def _supervise(self) -> int:
        readers = [spawn(self._read_stdout), spawn(self._read_stderr)]
        status = self._process.wait()
        self.kill()
        self._deadline.child(_DRAIN_SECONDS).wait_all(readers)
        Deadline(_LAST_DRAIN_SECONDS).wait_all(readers)
        self._lines.put(None)
        return status

    def _write_stdin(self, data: bytes, keep_open: bool) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stream:
            stream.write(data)
            stream.flush()
            if keep_open:
                self._ended.result()

    def _read_stdout(self) -> None:
        assert self._process.stdout
        room = self._max_output_bytes
        with self._process.stdout as stream:
            while line := stream.readline(room + 1):
                room -= len(line)
                if room < 0:
                    self._overflowed = True
                    self.kill()
                    return
                if line.strip():
                    self._lines.put(line)

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := os.read(stream.fileno(), STDERR_TAIL_BYTES):
                self._stderr = (self._stderr + chunk)[-STDERR_TAIL_BYTES:]

    def _close(self) -> None:
        self.kill()
        _running.discard(self)
        if not self._fed:
            self._write_stdin(b"", keep_open=False)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_DRAIN_SECONDS)  # Windows cannot remove a folder while a program runs in it.


@contextlib.contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[str]:
    """A temporary folder that goes with the block, and on POSIX also when the interpreter is killed outright.

    A `TemporaryDirectory` would be removed, too, by the exit of a forked child.
    """
    folder = tempfile.mkdtemp(prefix="agentwebsearch-", dir=parent)
    with _watchdog(_REMOVE_FOLDER, folder):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _watchdog(script: str, argument: str) -> Iterator[None]:
    """Runs the script if we are killed, which no code of ours would live to see: its input then closes."""
    if sys.platform == "win32" or not Path("/bin/sh").exists():
        yield
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read -r _; {script}", "agentwebsearch-watchdog", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)  # They are the parent's to end.


@atexit.register
def _kill_all() -> None:
    for child in list(_running):
        child.kill()
