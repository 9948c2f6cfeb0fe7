"""Grows each field of each format to sizes n and 10n, with many fillers, and compares CPU time and memory.

Each field runs in a child process with 1 GB of memory. The exit status is 1 if one costs over 15 times as much at ten
times the size, crashes or hangs. `patterns` does the same for every regular expression of the package. For Linux.
"""

import argparse
import gc
import json
import math
import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each thread of numpy's reserves address space.

from pumping import patterns
from pumping.fields import Field, fields
from pumping.templates import fillers_of

from agentwebsearch.extracting.html.limits import DeepNesting

MOST_RATIO = 15
MAX_MEMORY = 10**9
MAX_SECONDS = 10
MAX_NESTING_SECONDS = 0.5
# Smaller costs are mostly noise, so a cost at size n counts as at least this.
_LEAST_SECONDS = 0.005
_LEAST_BYTES = 4 * 2**20
_TRIES = 5
_PATTERN_LENGTHS = (20, 400, 4000)
_LONG_PATTERN_SECONDS = 0.1


@dataclass(frozen=True)
class Growth:
    filler: str
    time_ratio: float = 0.0
    memory_ratio: float = 0.0
    seconds: float = 0.0
    error: str = ""
    is_quadratic: bool = False
    """The HTML parser is, in the depth of a page. That passes if it is over quickly or is left to a worker."""
    has_step: bool = False
    """A slower method takes over between the two sizes. That passes if the cost grows in proportion from there."""

    @property
    def badness(self) -> float:
        return float("inf") if self.error else max(self.time_ratio, self.memory_ratio)

    def __str__(self) -> str:
        cost = f"{self.time_ratio:4.1f}× time, {self.memory_ratio:4.1f}× memory, {self.seconds * 1000:4.0f} ms"
        return f"{self.error or cost} ({self.filler})"


def seconds_of(call: Callable[[], object]) -> float:
    """Its CPU time. A signal ends a call that takes too long."""
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    call()
    return time.process_time() - began


def peak_memory_of(call: Callable[[], object]) -> int:
    """In a child, because a process's peak never falls. If the call fails, timing it will show that."""
    if not (child := os.fork()):
        try:
            seconds_of(call)
        finally:
            os._exit(0)
    return os.wait4(child, 0)[2].ru_maxrss * 1024


def growth_of(field: Field, filler: str, size: int) -> Growth:
    """Without the cost of the page around the field, which would hide the growth. A bad ratio is measured again."""
    empty, small, large = (field.call(filler, chars) for chars in (0, size // 10, size))
    fixed_bytes, small_bytes, large_bytes = map(peak_memory_of, (empty, small, large))
    fixed_seconds = small_seconds = large_seconds = math.inf
    for _ in range(_TRIES):
        fixed_seconds = min(fixed_seconds, seconds_of(empty))
        small_seconds = min(small_seconds, seconds_of(small))
        large_seconds = min(large_seconds, seconds_of(large))
        seconds = large_seconds - fixed_seconds
        time_ratio = seconds / max(small_seconds - fixed_seconds, _LEAST_SECONDS)
        if time_ratio <= MOST_RATIO or time_ratio > 4 * MOST_RATIO:
            break
    if "nesting" in field.name and time_ratio > MOST_RATIO and seconds < MAX_NESTING_SECONDS:
        return Growth(filler, seconds=seconds, is_quadratic=True)
    memory_ratio = (large_bytes - fixed_bytes) / max(small_bytes - fixed_bytes, _LEAST_BYTES)
    if MOST_RATIO < time_ratio <= 2 * MOST_RATIO and not field.most_chars:
        larger = field.call(filler, 4 * size)
        further_ratio = (min(seconds_of(larger) for _ in range(_TRIES)) - fixed_seconds) / seconds
        tenfold_ratio = max(further_ratio, 0) ** math.log(10, 4)
        if further_ratio > 2 and tenfold_ratio <= MOST_RATIO:  # A refusal of the larger size shows nothing.
            return Growth(filler, tenfold_ratio, memory_ratio, seconds, has_step=True)
    return Growth(filler, time_ratio, memory_ratio, seconds)


def growths(field: Field, size: int) -> Iterator[Growth]:
    """For each filler. One that ends the child is the last."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
            seconds_of(field.call("letters", 0))  # The first call in a child pays for copying its memory.
            for filler in fillers_of(field.template):
                try:
                    growth = growth_of(field, filler, min(size, field.most_chars or size))
                except DeepNesting:
                    growth = Growth(filler, is_quadratic=True)
                except Exception as error:
                    growth = Growth(filler, error=repr(error)[:100])
                os.write(writing, f"{json.dumps(vars(growth))}\n".encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as lines:
        found = [Growth(**json.loads(line)) for line in lines]
    is_late = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGPROF
    yield from found
    for filler in list(fillers_of(field.template))[len(found) :][:1]:
        yield Growth(filler, error=f"over {MAX_SECONDS} s" if is_late else "crashed")


def pump_fields(chosen: list[Field], size: int, *, verbose: bool) -> int:
    """How many fields fail."""
    gc.freeze()
    failed, deep, stepped, worst = 0, [], [], Growth("none")
    for field in chosen:
        found = sorted(growths(field, size), key=lambda growth: -growth.badness)
        bad = [growth for growth in found if growth.badness > MOST_RATIO]
        failed += bool(bad)
        deep += [field.name] * any(growth.is_quadratic for growth in found)
        stepped += [field.name] * any(growth.has_step for growth in found)
        worst = max(worst, found[0], key=lambda growth: growth.badness)
        if bad or verbose:
            others = f", also {', '.join(growth.filler for growth in bad[1:])}" if bad[1:] else ""
            shown = bad[0] if bad else max(found, key=lambda growth: growth.seconds)
            print(f"{'FAIL' if bad else 'ok  '} {field.name:38} {shown}{others}", flush=True)
    print(f"{len(chosen)} fields at {size // 10:,} and {size:,} characters: {failed} over {MOST_RATIO}×; worst {worst}")
    if deep:
        print(f"Quadratic in the HTML parser, but under {MAX_NESTING_SECONDS} s or in a worker: {', '.join(deep)}")
    if stepped:
        print(f"Over {MOST_RATIO}× between these sizes, but in proportion from there: {', '.join(stepped)}")
    return failed


def pump_patterns(compiled: patterns.Compiled) -> int:
    """How many patterns fail."""
    expressions = [one for one in patterns.expressions(compiled) if one.name not in patterns.SHORT_INPUT]
    failed = 0
    signal.signal(signal.SIGVTALRM, raise_timeout)
    for expression in expressions:
        if text := next((text for text in expression.texts() if grows_too_fast(expression, text)), None):
            failed += 1
            print(f"FAIL {expression.name} on {text(20)!r}: {expression.pattern.pattern[:200]!r}", flush=True)
    print(f"{len(expressions)} regular expressions: {failed} over {MOST_RATIO}×")
    return failed


def raise_timeout(*_: object) -> None:
    raise TimeoutError


def grows_too_fast(expression: patterns.Expression, text: Callable[[int], str]) -> bool:
    """An exponential pattern can be quick at one length and endless at the next, so a signal ends it."""
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        return exceeds_ratio(expression, text)
    except TimeoutError:
        return True
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def exceeds_ratio(expression: patterns.Expression, text: Callable[[int], str]) -> bool:
    """Short texts come first, since a bad pattern might never finish a long one."""
    for length in _PATTERN_LENGTHS:
        if (seconds := expression.seconds_on(text(length))) > _LONG_PATTERN_SECONDS:
            break
    else:
        if seconds < _LEAST_SECONDS:
            return False
        length *= 10
    small, large = text(length // 10), text(length)
    return all(expression.seconds_on(large) > MOST_RATIO * expression.seconds_on(small) for _ in range(_TRIES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="beginnings of names, such as html/table, feed or patterns")
    parser.add_argument("--size", type=int, default=200_000, help="10n, in characters")
    parser.add_argument("--list", action="store_true", help="print the names")
    parser.add_argument("--verbose", action="store_true", help="print the fields that pass too")
    options = parser.parse_args()
    beginnings = tuple(options.names or [""])
    chosen = [field for field in fields() if field.name.startswith(beginnings)]
    has_patterns = "patterns".startswith(beginnings)
    if not chosen and not has_patterns:
        parser.error("no field has such a name; see --list")
    if options.list:
        print(*(field.name for field in chosen), *["patterns"] * has_patterns, sep="\n")
        return
    with patterns.recording() as compiled:
        for field in fields() if has_patterns else chosen:  # Loads what the children need, once.
            field.call("letters", 0)()
    failed = pump_fields(chosen, options.size, verbose=options.verbose) if chosen else 0
    failed += pump_patterns(compiled) if has_patterns else 0
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
