"""A document's content, sent from the worker in parts, so that a deadline or a crash leaves its beginning."""

import contextlib
import dataclasses
import pkgutil
from collections.abc import Iterable, Iterator
from typing import Any

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.text import joined
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block, Style
from agentwebsearch.extracting.formats.base import MAX_BLOCKS, Extracted, only_the_beginning
from agentwebsearch.extracting.formats.worker import read_in_worker

Part = dict[str, Any]
"""Any of `blocks`, `hidden_chars`, `metadata` (title, author, published, language), `note` and `shortfall`."""


def part_of(blocks: Iterable[Block], composer: Composer) -> Part:
    """In the worker: these blocks, with the hidden text counted so far."""
    names = [field.name for field in dataclasses.fields(Block)]
    rows = [{name: value for name in names if (value := getattr(block, name))} for block in blocks if block.text]
    return {"blocks": rows, "hidden_chars": composer.hidden_chars}


def run_in_worker(body: bytes, reader: str, style: dict[str, Any], seconds: float, **options: object) -> Iterator[Part]:
    yield from pkgutil.resolve_name(reader)(body, Composer(Style(**style), Deadline(seconds)), **options)


def content_from_worker(
    function: str, body: bytes, style: Style, deadline: Deadline, *, noun: str, **options: object
) -> Extracted:
    """Join the `Part`s of `function(body, composer, **options)`. Raises `Failure` if it fails before any text."""
    composer = Composer(style, deadline)
    blocks: list[Block] = []
    metadata: dict[str, str] = {}
    note = shortfall = None
    options |= {"reader": function, "style": dataclasses.asdict(style), "seconds": deadline.remaining}
    parts = read_in_worker(f"{__name__}:run_in_worker", body, deadline, noun=noun, **options)
    try:
        with contextlib.closing(parts):  # type: ignore[type-var]
            for part in parts:
                if len(blocks) >= MAX_BLOCKS:
                    raise Failure("too_large", f"The {noun} has over {MAX_BLOCKS:,} blocks.")
                blocks += map(_block, part.get("blocks", ()))
                composer.hidden_chars = part.get("hidden_chars", composer.hidden_chars)
                metadata |= part.get("metadata", {})
                note, shortfall = joined(note, part.get("note")), joined(shortfall, part.get("shortfall"))
    except Failure as failure:
        if all(block.kind == "heading" for block in blocks):
            raise
        shortfall = joined(only_the_beginning(failure), shortfall)
    return Extracted(composer.content(blocks, **metadata), shortfall and joined(shortfall, note), note)


def _block(row: dict[str, Any]) -> Block:
    values: dict[str, Any] = {"gap": "", **row, "anchors": tuple(row.get("anchors", ()))}
    return Block(**values)
