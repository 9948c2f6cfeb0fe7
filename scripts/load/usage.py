"""What a process holds, seen from outside."""

import contextlib
import subprocess
import time
from dataclasses import dataclass

import psutil

from support.processes import descendants

MEBIBYTE = 2**20


@dataclass(frozen=True)
class Usage:
    memory: int
    threads: int
    sockets: int
    processes: int

    @classmethod
    def of(cls, process: psutil.Process) -> "Usage":
        return cls(
            memory=process.memory_info().rss,
            threads=process.num_threads(),
            sockets=len(process.net_connections()),
            processes=len(descendants(process.pid)),
        )

    def __str__(self) -> str:
        return (
            f"{self.memory / MEBIBYTE:.1f} MiB, {self.threads} threads, {self.sockets} sockets, "
            f"{self.processes} child processes"
        )


def peak_memory(program: subprocess.Popen[str]) -> int:
    """The most that the program and its descendants held together until it ended. Shared pages count once on Linux."""
    peak = 0
    while program.poll() is None:
        total = 0
        with contextlib.suppress(psutil.Error):
            for process in [psutil.Process(program.pid), *descendants(program.pid)]:
                with contextlib.suppress(psutil.Error):
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.uss)
        peak = max(peak, total)
        time.sleep(0.02)
    return peak
