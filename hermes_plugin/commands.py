"""`hermes agentwebsearch setup`, `doctor` and `login`."""

import argparse
import dataclasses
import sys

from hermes_cli.config import set_config_value

from agentwebsearch.errors import AgentWebSearchError, Failure

from . import hermes_settings
from .providers import KEYLESS
from .runtime import HOST, profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    setup = commands.add_parser("setup", help="Install the libraries and the browser, and offer to set web.backend")
    setup.add_argument("-y", "--yes", action="store_true", help="Set web.backend without asking")
    setup.add_argument("--no-browser", action="store_true", help="Leave out the browser")
    setup.add_argument(
        "--system-packages", action="store_true", help="If Playwright's browser cannot be had, install the system's"
    )
    setup.set_defaults(agentwebsearch_command=_set_up)

    doctor = commands.add_parser("doctor", help="Check Hermes's settings, the browser, the engines and the accounts")
    doctor.add_argument("--offline", action="store_true", help="Ask no engine")
    doctor.set_defaults(agentwebsearch_command=_diagnose)

    login = commands.add_parser("login", help="Sign in to an account-backed source")
    login.add_argument("words", nargs=argparse.REMAINDER, metavar="SOURCE")
    login.set_defaults(agentwebsearch_command=_log_in)


def run(options: argparse.Namespace) -> None:
    """Exits, because Hermes makes no exit status of what a command returns."""
    try:
        succeeded = options.agentwebsearch_command(options)
    except AgentWebSearchError as error:
        _note(str(error))
        succeeded = False
    sys.exit(0 if succeeded else 1)


def _set_up(options: argparse.Namespace) -> bool:
    libraries = profile().libraries
    if libraries.missing():
        _note(f"Installing the libraries into {libraries.folder}")
        libraries.install()
    print("The libraries are ready.")
    has_browser = options.no_browser or _set_up_browser(options.system_packages)
    _offer_backend(options.yes)
    if not options.yes:
        from agentwebsearch.interfaces.cli.setup import offer_contact

        offer_contact(profile().settings())
    return has_browser


def _set_up_browser(system_packages: bool) -> bool:
    from agentwebsearch.interfaces.browser_setup import set_up_browser

    libraries = profile().browser_libraries
    try:
        if libraries.missing():  # First, or `set_up_browser` would put Playwright among Hermes's own packages.
            _note(f"Installing Playwright into {libraries.folder}")
            libraries.install()
        print(f"The browser is ready: {set_up_browser(profile().settings(), _note, system_packages=system_packages)}")
    except Failure as failure:
        _note(f"{failure.detail} All but script-only pages can be read without it.")
        return False
    return True


def _offer_backend(agreed: bool) -> None:
    chosen = hermes_settings.chosen_backends()
    current = chosen.pop("web.backend", None)
    is_switch_at_issue = current != KEYLESS or agreed or hermes_settings.forbids_third_parties()
    if is_switch_at_issue and not profile().settings().is_vendors_set:
        print(hermes_settings.VENDORS_NOTE)
    if current != KEYLESS:
        instead = f" in place of {current}" if current else ""
        question = (
            f"Use {KEYLESS}{instead} for the built-in web_search and web_extract, "
            "and keep Hermes from retrying failed calls through third parties (web.keyless_rescue: false)?"
        )
        if not agreed and not _confirms(question):
            print(f"web.backend is left as it is. To set it: {HOST.command} setup --yes")
            return
        set_config_value("web.backend", KEYLESS)
    if current != KEYLESS or agreed:
        set_config_value("web.keyless_rescue", "false", force=True)  # Older releases do not know the key.
    for key, name in chosen.items():
        if name != KEYLESS:
            print(f"{key} is {name}, and that comes before web.backend.")


def _confirms(question: str) -> bool:
    try:
        return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _diagnose(options: argparse.Namespace) -> bool:
    _require_libraries()
    from agentwebsearch.interfaces.cli.doctor import print_checks
    from agentwebsearch.interfaces.diagnosis import can_search, diagnose

    from .checks import hermes_checks, with_hermes_cause

    settings = profile().settings()
    in_hermes = hermes_checks(settings)
    checks = [
        with_hermes_cause(check, settings) for check in diagnose(settings, offline=options.offline, progress=_note)
    ]
    print_checks([dataclasses.replace(check, detail=HOST.note(check.detail)) for check in (*in_hermes, *checks)])
    return can_search(checks) and all(check.ok is not False for check in in_hermes)


def _log_in(options: argparse.Namespace) -> bool:
    _require_libraries()
    from agentwebsearch.interfaces.cli import cli

    cli.main(["login", *options.words], prog_name=HOST.command)


def _require_libraries() -> None:
    if not profile().has_libraries():
        raise Failure("not_configured", "The plugin's libraries are not installed yet; run `agentwebsearch setup`.")


def _note(message: str) -> None:
    print(HOST.note(message), file=sys.stderr)
