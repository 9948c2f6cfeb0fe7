"""`agentwebsearch login`."""

import contextlib
import sys

import click

import agentwebsearch
from agentwebsearch.core import arguments
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.interfaces.cli import common

_EXCHANGE_SECONDS = 30.0
_ELSEWHERE = {
    "agy": "run `agy` in a terminal and sign in there",
    "gemini": "set GEMINI_API_KEY",
    "kagi": "set KAGI_API_KEY",
    "codex": "run `codex login`",
}


@click.command()
@click.argument("source", metavar="agy-oauth")
@click.option("--accept-risk", is_flag=True, help="Do not ask whether to go on after stating the risk of a ban.")
def login(source: str, accept_risk: bool) -> None:
    """Sign in for agy-oauth, which Google's terms forbid. The sources gemini and agy are safer.

    It needs AGY_OAUTH_CLIENT_ID and AGY_OAUTH_CLIENT_SECRET, and writes ~/.config/antigravity/tokens.json.
    """
    name = arguments.choice("The source", source, ("agy-oauth", *_ELSEWHERE), "")
    if name in _ELSEWHERE:
        raise UsageError(f"{name} has no login here; {_ELSEWHERE[name]}.")
    try:
        _sign_in(accept_risk)
    except Failure as failure:
        common.note(failure.detail)
        sys.exit(common.EXIT_FAILED)


def _sign_in(accept_risk: bool) -> None:
    from agentwebsearch.core.deadline import Deadline
    from agentwebsearch.fetching.access import Access
    from agentwebsearch.fetching.fetcher import Fetcher
    from agentwebsearch.sources.agy_oauth.sign_in import RISK, SignIn

    settings = agentwebsearch.Settings()
    click.echo(f"{RISK}\n", err=True)
    sign_in = SignIn(settings)
    if not accept_risk:
        click.confirm("Sign in at that risk?", default=False, abort=True, err=True)
    click.echo(f"\nOpen this address and sign in:\n\n{sign_in.url}\n", err=True)
    pasted = click.prompt("Paste the code, or the address of the page that shows it", err=True)
    with contextlib.closing(Fetcher(settings)) as fetcher, Deadline(_EXCHANGE_SECONDS) as deadline:
        path = sign_in.finish(pasted, Access("agy-oauth", fetcher, deadline))
    click.echo(f"Signed in; the tokens are in {path}. Search with --engine agy-oauth.")
