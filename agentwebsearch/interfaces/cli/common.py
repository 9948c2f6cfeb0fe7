"""What all commands share: streams, exit statuses, progress and the common options."""

import contextlib
import io
import json
import sys
import threading
from collections.abc import Iterator

import click

from agentwebsearch.core.deadline import Progress
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import UsageError

CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
EXIT_FAILED = 1
EXIT_USAGE = 2

_SLOW_SECONDS = 2.0

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the whole response as JSON, whatever the outcome."
)
backend_option = click.option(
    "--backend", metavar="auto|direct|headless_browser", help="auto, the default, uses the browser only when it must."
)
max_chars_option = click.option("--max-chars", type=int, help="The most characters of content, for all pages together.")


def run(command: click.Command, name: str) -> None:
    """Run a program with UTF-8 output, whatever the console, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows click would expand `?` and `*` in a URL as if it were a file pattern.
        command.main(prog_name=name, windows_expand_args=False)
    except UsageError as error:
        note(f"Error: {error}")
        sys.exit(EXIT_USAGE)


def note(message: str) -> None:
    click.echo(one_line(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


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
