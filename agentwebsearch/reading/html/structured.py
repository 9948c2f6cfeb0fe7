"""JSON-LD, in which any value may be missing, single, a list or of the wrong type."""

import html
import json
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from agentwebsearch.text import one_line

_MAX_VALUE_LENGTH = 2000


def read_json_ld(tree: LexborHTMLParser) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for node in tree.css('script[type*="ld+json" i]'):
        try:
            pending = [json.loads(node.text(), strict=False)]
        except (ValueError, RecursionError):
            continue
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending.extend(reversed(value))
            elif isinstance(value, dict):
                found.append(value)
                pending.append(value.get("@graph"))
    return found


def listed(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def types_of(item: object) -> list[str]:
    kinds = listed(item.get("@type")) if isinstance(item, dict) else []
    return [kind.rpartition("/")[2] for kind in kinds if isinstance(kind, str)]


def has_type(item: object, name: str) -> bool:
    return name in types_of(item)


def text_of(value: object) -> str | None:
    text = next((item for item in listed(value) if isinstance(item, str)), "")
    return one_line(html.unescape(text[:_MAX_VALUE_LENGTH])) or None


def name_of(value: object) -> str | None:
    first = next(iter(listed(value)), None)
    return text_of(first.get("name") if isinstance(first, dict) else first)


def paid_parts(json_ld: list[dict[str, Any]]) -> list[str] | None:
    """The selectors of what the page says is for paying readers; None if it says that of nothing."""
    parts = [part for item in json_ld for part in (item, *listed(item.get("hasPart"))) if isinstance(part, dict)]
    paid = [part for part in parts if str(part.get("isAccessibleForFree")).lower().endswith("false")]
    if not paid:
        return None
    return [selector for part in paid for selector in listed(part.get("cssSelector")) if isinstance(selector, str)]
