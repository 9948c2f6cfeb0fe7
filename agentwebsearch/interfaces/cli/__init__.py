"""The `agentwebsearch` command. Each subcommand imports what it needs only when it runs."""

import click

from agentwebsearch.interfaces.cli.common import CONTEXT_SETTINGS, run
from agentwebsearch.interfaces.cli.doctor import doctor
from agentwebsearch.interfaces.cli.kagi import kagi
from agentwebsearch.interfaces.cli.login import login
from agentwebsearch.interfaces.cli.mcp import mcp
from agentwebsearch.interfaces.cli.read import read
from agentwebsearch.interfaces.cli.research import research
from agentwebsearch.interfaces.cli.search import search
from agentwebsearch.interfaces.cli.setup import setup
from agentwebsearch.version import __version__


@click.group(context_settings=CONTEXT_SETTINGS)
@click.version_option(__version__, prog_name="agentwebsearch")
def cli() -> None:
    """Search and read the web, with no API key and nothing kept.

    Results go to stdout, and everything else to stderr. The exit status is 0 when something was delivered or truly
    nothing matched, 1 when everything failed, and 2 for wrong usage.
    """


cli.add_command(search)
cli.add_command(read)
cli.add_command(research)
cli.add_command(kagi)
cli.add_command(doctor)
cli.add_command(setup)
cli.add_command(login)
cli.add_command(mcp)


def main() -> None:
    run(cli, "agentwebsearch")
