"""`agentwebsearch research`, which is also the programs `hgw-research` and `hermes-gemini-web-research`."""

import contextlib
import json
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import agentwebsearch
from agentwebsearch.core import arguments
from agentwebsearch.core.deadline import Cancellation, spawn
from agentwebsearch.core.home import with_home_expanded
from agentwebsearch.errors import UsageError
from agentwebsearch.interfaces.cli import common
from agentwebsearch.interfaces.cli.printing import print_markdown


def _command(*, is_legacy: bool) -> click.Command:
    """Under its old names the worker is Gemini, and `--timeout` bounds each attempt, as it always has."""
    worker = "gemini" if is_legacy else "web"
    total, attempt = ("--total-timeout", "--timeout") if is_legacy else ("--timeout", "--attempt-timeout")

    @click.command("research", context_settings=common.CONTEXT_SETTINGS)
    @click.argument("words", nargs=-1, required=True, metavar="QUESTION")
    @click.option("--angle", "angles", multiple=True, metavar='"NAME: DESCRIPTION"', help="One side of it. Repeatable.")
    @click.option("--angle-file", type=Path, metavar="PATH", help="A JSON list of angles; --angle adds to them.")
    @click.option(
        "--worker",
        default=worker,
        **common.one_of("web", "gemini", "agy"),
        help=f"{worker} by default. web needs no key or model.",
    )
    @click.option("--verify/--no-verify", default=None, help="Check a model's quotes against the pages that it cites.")
    @click.option("--semantic-synthesis", is_flag=True, help="Have the Gemini CLI (or the agy worker) write a summary.")
    @click.option("--max-concurrency", type=int, metavar="N", help="Angles at once, from 1 to 12; 4 by default.")
    @click.option(total, "timeout", type=float, metavar="SECONDS", help="For the whole run.")
    @click.option(attempt, "attempt_timeout", type=float, metavar="SECONDS", help="For each attempt; 120 by default.")
    @click.option("--gemini-command", metavar="PROGRAM", help="The Gemini CLI, if it is not `gemini` on PATH.")
    @click.option(
        "--gemini-arg",
        "gemini_args",
        multiple=True,
        metavar="ARGUMENT",
        help="Replaces our arguments to it, the tool policy among them; the prompt comes last. Repeatable.",
    )
    @click.option("--format", "form", **common.one_of("markdown", "json"), help="markdown by default.")
    @common.json_option
    @click.option("--max-chars", type=click.IntRange(min=1), metavar="N", help="The most characters of Markdown.")
    @click.option("--output-file", type=Path, metavar="PATH", help="Write the report there instead of printing it.")
    def research(**options: Any) -> None:
        """Research the parts of a question, and report cited quotes.

        Ctrl-C ends the run and keeps what is done. The exit status is 0 for a complete or partial report, 1 for a
        failed one, and 2 for wrong input or a file that cannot be written.
        """
        _research(**options)

    return research


def _research(
    *,
    words: tuple[str, ...],
    angles: tuple[str, ...],
    angle_file: Path | None,
    gemini_command: str | None,
    gemini_args: tuple[str, ...],
    form: str | None,
    as_json: bool,
    max_chars: int | None,
    output_file: Path | None,
    **options: Any,
) -> None:
    from agentwebsearch.researching.angles import read_angle_file

    as_json |= arguments.choice("--format", form, ("markdown", "md", "json"), None) == "json"
    all_angles = [*(read_angle_file(angle_file) if angle_file else ()), *angles]
    if output_file:
        output_file = with_home_expanded(output_file)
        _prepare(output_file)
    with agentwebsearch.Client() as client, _cancelled_by_signals() as cancel:
        gemini = agentwebsearch.GeminiRunner(gemini_command or "gemini", gemini_args or None, settings=client.settings)
        report = client.research(
            " ".join(words), angles=all_angles, gemini=gemini, cancel=cancel, progress=common.note, **options
        )
    text = json.dumps(report.to_dict(), ensure_ascii=False, indent=2) if as_json else report.to_markdown(max_chars)
    if output_file:
        _write(text, output_file)
    elif as_json:
        common.print_json(report.to_dict())
    else:
        print_markdown(text)
    if report.status == "failed":
        sys.exit(common.EXIT_FAILED)


def _prepare(path: Path) -> None:
    """Before the run, so that a wrong path costs no waiting."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise UsageError(f"The output file {path} is a folder; name a file.")
    except OSError as error:
        raise UsageError(f"The output file {path} cannot be written: {error.strerror}.") from None


def _write(text: str, path: Path) -> None:
    try:
        path.write_text(f"{text}\n", encoding="utf-8")
    except OSError as error:
        common.echo(text)
        raise UsageError(f"The report is printed, since {path} cannot be written: {error.strerror}.") from None
    common.note(f"The report is in {path}")


@contextlib.contextmanager
def _cancelled_by_signals() -> Iterator[Cancellation]:
    """The first Ctrl-C or SIGTERM ends the run; a second one ends the program."""
    cancel = Cancellation()
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if is_main}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def interrupt(*_: object) -> None:
        restore()
        spawn(cancel.cancel)  # This thread may be holding the lock that cancelling takes.

    for number in before:
        signal.signal(number, interrupt)
    try:
        yield cancel
    finally:
        restore()


research = _command(is_legacy=False)


def main() -> None:
    common.run(_command(is_legacy=True), Path(sys.argv[0]).stem)
