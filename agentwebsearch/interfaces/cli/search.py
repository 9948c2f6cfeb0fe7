"""`agentwebsearch search`."""

import sys
from typing import Any

import click

import agentwebsearch
from agentwebsearch import registry
from agentwebsearch.interfaces.cli import common
from agentwebsearch.interfaces.cli.printing import print_search


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=int, help="How many results; 10 by default.")
@click.option("--offset", type=int, help="Where the batch begins: the last batch's next_offset.")
@click.option("--exclude-url", "exclude_urls", multiple=True, metavar="URL", help="A result already seen. Repeatable.")
@click.option(
    "--engine",
    "engines",
    multiple=True,
    metavar="NAME",
    shell_complete=common.completing(lambda: [*registry.keyless_names(), *registry.account_names()]),
    help="Ask this engine. Several run together and merge.",
)
@click.option(
    "--include-domain", "include_domains", multiple=True, metavar="DOMAIN", help="Only this site. Repeatable."
)
@click.option("--exclude-domain", "exclude_domains", multiple=True, metavar="DOMAIN", help="Not this site. Repeatable.")
@click.option("--site", metavar="URL", help="Search this site itself, below this path, with no engine.")
@click.option("--freshness", **common.one_of("day", "week", "month", "year"), help="Only results this recent.")
@click.option("--language", metavar="CODE", help="An ISO language, such as de.")
@click.option("--region", metavar="CODE", help="An ISO country, such as AT.")
@click.option("--safe-search", **common.one_of("off", "moderate", "strict"), help="moderate by default.")
@click.option(
    "--category", **common.one_of("web", "news", "code", "papers"), help="Chooses the engines; web by default."
)
@click.option("--read", type=int, metavar="N", help="Also give the relevant passages of the top N readable results.")
@common.max_chars_option
@common.backend_option
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="For the whole call; 15, or 30 with --site; --read adds 30."
)
@common.json_option
def search(words: tuple[str, ...], engines: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web. Put -- before a query that begins with a dash."""
    with agentwebsearch.Client() as client, common.showing_progress("Searching") as progress:
        response = client.search(" ".join(words), engines=engines or None, progress=progress, **options)
    if as_json:
        common.print_json(response.to_dict())
    else:
        print_search(response)
    if response.status == "failed":
        sys.exit(common.EXIT_FAILED)
