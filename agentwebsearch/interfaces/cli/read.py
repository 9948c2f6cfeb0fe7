"""`agentwebsearch read`."""

import os
import sys
from typing import Any, BinaryIO
from urllib.parse import quote

import click

import agentwebsearch
from agentwebsearch.errors import UsageError
from agentwebsearch.interfaces.cli import common
from agentwebsearch.interfaces.cli.printing import print_pages
from agentwebsearch.models import STATUSES_WITH_CONTENT, ReadResponse


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option(
    "--file",
    type=click.File("rb"),
    metavar="PATH",
    help="Read a saved page (- for stdin). A URL then only says where it came from.",
)
@click.option("--query", help="Keep only the passages that bear on this.")
@click.option("--start", type=int, help="Begin at this character: a next_start, or one from the outline.")
@common.max_chars_option
@click.option(
    "--format", **common.one_of("markdown", "text", "links"), help="text has no markup; links lists the page's links."
)
@click.option("--extractor", **common.one_of("auto", "trafilatura", "full"), help="full keeps the whole visible page.")
@click.option("--links/--no-links", default=True, help="Keep link targets (the default), or drop them.")
@common.backend_option
@click.option("--via", metavar="NAME", help="Read through an account-backed service, such as kagi.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For the whole call; 30 by default.")
@common.json_option
def read(
    urls: tuple[str, ...], file: BinaryIO | None, backend: Any, via: str | None, as_json: bool, **options: Any
) -> None:
    """Read up to ten pages, as Markdown, text or a list of links."""
    if file:
        if len(urls) > 1 or backend or via:
            raise UsageError("--file takes one URL at most, and neither --backend nor --via.")
        response = _read_saved(file, urls[0] if urls else None, options)
    elif urls:
        # `notes.md` could be a host, and must not be looked up as one.
        if path := next(filter(os.path.isfile, urls), None):
            raise UsageError(
                f"{path} is a file; read it with --file, or put https:// before it if it is a web address."
            )
        with agentwebsearch.Client() as client, common.showing_progress("Reading") as progress:
            response = client.read(urls, backend=backend, via=via, progress=progress, **options)
    else:
        raise UsageError("Give a URL to read, or --file PATH.")
    if as_json:
        common.print_json(response.to_dict())
    else:
        print_pages(response.pages, markdown=(options["format"] or "").lower() != "text")
    if not any(page.status in STATUSES_WITH_CONTENT for page in response.pages):
        sys.exit(common.EXIT_FAILED)


def _read_saved(file: BinaryIO, url: str | None, options: dict[str, Any]) -> ReadResponse:
    from agentwebsearch.exchange import MAX_DOCUMENT_BYTES

    # The name is a hint to the type, given as a server would give it.
    headers = {
        "content-disposition": f"inline; filename*=UTF-8''{quote(str(getattr(file, 'name', '')), errors='replace')}"
    }
    # One byte more than the limit is enough for the refusal.
    body = file.read(MAX_DOCUMENT_BYTES + 1)
    return ReadResponse(pages=[agentwebsearch.extract(body, url=url, headers=headers, **options)])
