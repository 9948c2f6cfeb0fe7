"""`agentwebsearch doctor`."""

import itertools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import agentwebsearch
from agentwebsearch.core.text import one_line
from agentwebsearch.interfaces.cli import common

if TYPE_CHECKING:
    from agentwebsearch.interfaces.diagnosis import Check

_COLOURS = {True: "green", False: "red", None: None}


@click.command()
@click.option("--offline", is_flag=True, help="Use no network.")
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the engines' responses here, for a bug report.",
)
@common.json_option
def doctor(offline: bool, save: Path | None, as_json: bool) -> None:
    """Check each engine, the browser, the proxy and the accounts. Spends no money."""
    from agentwebsearch.interfaces.diagnosis import can_search, diagnose

    with common.showing_progress("Checking") as progress:
        checks = diagnose(agentwebsearch.Settings(), offline=offline, save=save, progress=progress)
    if as_json:
        common.print_json({"checks": [check.to_dict() for check in checks]})
    else:
        print_checks(checks)
    if save:
        common.note(f"Saved in {save}. An engine's page can show your address or town, so look before you share it.")
    if not can_search(checks):
        sys.exit(common.EXIT_FAILED)


def print_checks(checks: Sequence["Check"]) -> None:
    for group, members in itertools.groupby(checks, key=lambda check: check.group):
        common.echo(group.capitalize(), bold=True)
        for check in members:
            status = click.style(f"{check.status:<16}", fg=_COLOURS[check.ok])
            latency = "" if check.seconds is None else f"{check.seconds * 1000:,.0f} ms. "
            common.write(f"  {check.name:<16} {status} {latency}{one_line(check.detail)}".rstrip())
