"""`agentwebsearch setup`."""

import sys

import click

import agentwebsearch
from agentwebsearch.errors import Failure
from agentwebsearch.interfaces.cli import common


@click.command()
@click.option(
    "--system-packages", is_flag=True, help="If Playwright's browser cannot be had, install the system's. Needs root."
)
def setup(system_packages: bool) -> None:
    """Install the browser that script-only pages need. One that is already there is used."""
    from agentwebsearch.interfaces.browser_setup import set_up_browser

    try:
        browser = set_up_browser(agentwebsearch.Settings(), common.note, system_packages=system_packages)
    except Failure as failure:
        common.note(failure.detail)
        sys.exit(common.EXIT_FAILED)
    click.echo(f"The browser is ready: {browser}")
