"""`agentwebsearch kagi`."""

import json
import sys
from typing import Any

import click

import agentwebsearch
from agentwebsearch.interfaces.cli import common
from agentwebsearch.interfaces.cli.printing import print_result


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option(
    "--workflow",
    **common.one_of("search", "images", "videos", "news", "podcasts"),
    help="What to look for; search by default.",
)
@click.option("--limit", type=int, help="The most items in each category; 10 by default.")
@click.option(
    "--include-enrichment/--no-include-enrichment",
    default=True,
    help="Keep every category (the default), or only the main results.",
)
@click.option("--max-chars", type=int, help="The most characters of the whole reply, counted as JSON.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For the whole call; 15 by default.")
@common.json_option
def kagi(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search Kagi with its answers, infoboxes, news and videos. Needs KAGI_API_KEY, and Kagi bills it."""
    with agentwebsearch.Client() as client, common.showing_progress("Asking Kagi"):
        reply = client.kagi_enriched_search(" ".join(words), **options)
    if as_json:
        common.print_json(reply)
    elif reply["success"]:
        _print_categories(reply)
    else:
        common.note(f"kagi: {reply['status']}. {reply['error']}")
    if not reply["success"]:
        sys.exit(common.EXIT_FAILED)


def _print_categories(reply: dict[str, Any]) -> None:
    categories = {name: items for name, items in reply.items() if isinstance(items, list)}
    for name, items in categories.items():
        common.echo(f"## {name.replace('_', ' ').capitalize()}\n", bold=True)
        for number, item in enumerate(items, 1):
            _print_item(number, item)
    if omitted := reply.get("omitted"):
        common.note(f"{sum(omitted.values())} more items did not fit; raise --max-chars.")
    elif not categories:
        common.note("Nothing matched; try other words.")


def _print_item(number: int, item: dict[str, Any]) -> None:
    title = item.get("question") or item.get("title", "")
    print_result(number, title, item.get("url"), item.get("published", "")[:10], item.get("snippet"))
    for name, value in {**item.get("facts", {}), **item.get("props", {})}.items():
        common.echo(f"   {name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
    common.echo()
