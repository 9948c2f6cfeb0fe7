"""`agentwebsearch setup`."""

import contextlib
import sys

import click

import agentwebsearch
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.interfaces.cli import common

_QUESTION = (
    "Some sites, such as Wikipedia, want a contact from programs that read them. "
    "It would be sent to every site that is read, and to APIs.\n"
    "Your e-mail address or URL (Enter for none)"
)


@click.command()
@click.option(
    "--system-packages", is_flag=True, help="If Playwright's browser cannot be had, install the system's. Needs root."
)
@click.option(
    "--contact", metavar="ADDRESS", help="Store this e-mail address or URL, which some sites want from programs."
)
def setup(system_packages: bool, contact: str | None) -> None:
    """Install the browser that script-only pages need.

    A browser that is already there is used. It also offers to store a contact.
    """
    from agentwebsearch.interfaces.browser_setup import set_up_browser

    settings = agentwebsearch.Settings()
    if contact is not None:
        _store(settings, contact)
    exit_status = 0
    try:
        common.echo(f"The browser is ready: {set_up_browser(settings, common.note, system_packages=system_packages)}")
    except Failure as failure:
        common.note(failure.detail)
        exit_status = common.EXIT_FAILED
    if contact is None:
        offer_contact(settings)
    sys.exit(exit_status)


def offer_contact(settings: "agentwebsearch.Settings") -> None:
    """Ask for a contact and store it, if none is set and there is a terminal to ask in."""
    if settings.has_contact or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    with contextlib.suppress(click.Abort):
        while typed := click.prompt(_QUESTION, default="", show_default=False, err=True).strip():
            try:
                _store(settings, typed)
                break
            except UsageError as error:
                common.note(str(error))


def _store(settings: "agentwebsearch.Settings", typed: str) -> None:
    from agentwebsearch.interfaces.contact_setup import store_contact

    store_contact(settings, typed)
    common.note(f"The contact is stored in {settings.file}")
    if settings.environment.get("AGENTWEBSEARCH_CONTACT", "").strip():
        common.note("AGENTWEBSEARCH_CONTACT is set, and comes before the file.")
