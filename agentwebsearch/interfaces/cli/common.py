"""What all commands share: streams, exit statuses, progress and the common options."""

import contextlib
import errno
import io
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

from agentwebsearch.core.deadline import Progress
from agentwebsearch.core.text import one_line, visible
from agentwebsearch.errors import UsageError

CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
EXIT_FAILED = 1
EXIT_USAGE = 2

_SLOW_SECONDS = 2.0
# JSON allows these as they are, and terminals obey them.
_UNESCAPED_CONTROL = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def completing(choices: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, typed: [choice for choice in choices() if choice.startswith(typed)]


def one_of(*choices: str) -> dict[str, Any]:
    """Shows and completes an option's values. Unlike `click.Choice`, it leaves checking them to the library."""
    return {"metavar": "|".join(choices), "shell_complete": completing(lambda: choices)}


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the whole response as JSON, whatever the outcome."
)
backend_option = click.option(
    "--backend",
    **one_of("auto", "direct", "headless_browser"),
    help="auto, the default, uses the browser only when it must.",
)
max_chars_option = click.option("--max-chars", type=int, help="The most characters of content, for all pages together.")


def run(command: click.Command, name: str) -> None:
    """Run a program with UTF-8 output, whatever the console, and exit."""
    for stream_name in ("stdout", "stderr"):
        stream = getattr(sys, stream_name)
        if stream is None:  # It was closed when the program was started.
            setattr(sys, stream_name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    _exit_in_order_on_signals()
    try:
        # On Windows click would expand `?` and `*` in a URL as if it were a file pattern.
        command.main(prog_name=name, windows_expand_args=False)
    except UsageError as error:
        note(f"Error: {error}")
        sys.exit(EXIT_USAGE)


def _exit_in_order_on_signals() -> None:
    """So that the browser is closed. A signal that the caller ignores, as `nohup` does, stays ignored."""

    def leave(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        sys.exit(128 + number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if (
            number
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(number) == signal.SIG_DFL
        ):
            signal.signal(number, leave)


def echo(text: str = "", **style: Any) -> None:
    """Print a line of results. Whoever wrote the text, it cannot give the terminal a command."""
    write(click.style(visible(text), **style) if style else visible(text))


def note(message: str) -> None:
    write(one_line(message), err=True)


def write(text: str, *, err: bool = False) -> None:
    """Print a line as it is, with our own styles. A reader who has had enough, such as `head`, is no error."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 (not a path)
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())
        if not err and error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second for a closed pipe.
            raise click.ClickException(f"The output cannot be written: {error.strerror}.") from None


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    write(_UNESCAPED_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


@contextlib.contextmanager
def showing_progress(first_message: str) -> Iterator[Progress]:
    """A spinner in a terminal. Elsewhere plain lines, and only once the work has proved slow."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(first_message)) as spinner:
            yield lambda message: spinner.update(Text(one_line(message)))
        return

    latest = first_message
    is_slow = False

    def report(message: str) -> None:
        nonlocal latest
        latest = message
        if is_slow:
            note(f"{message}...")

    def turn_slow() -> None:
        nonlocal is_slow
        is_slow = True
        report(latest)

    timer = threading.Timer(_SLOW_SECONDS, turn_slow)
    timer.daemon = True
    timer.start()
    try:
        yield report
    finally:
        timer.cancel()
        is_slow = False
