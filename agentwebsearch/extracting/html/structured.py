"""Structured data: JSON-LD, and microdata in its shape. Any value may be missing, single, a list or of a wrong type."""

import html
import json
import re
from typing import Any

from selectolax.lexbor import LexborNode

from agentwebsearch.core.text import one_line

_MAX_VALUE_LENGTH = 2000
_MAX_VALUES = 50
_ENTITY = re.compile(r"&(?:amp;){0,2}(#?\w{1,30});")
_WORK_TYPE = re.compile(
    "Article|Posting|Report|Recipe|Review$|Question|HowTo|Book|Episode|Thesis|Dataset|CreativeWork$"
)
_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")
# Strings are matched first, so that nothing inside one is taken for a comment or a last comma.
_STRAY = re.compile(r"""("(?:[^"\\]++|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*|,(?=\s*[\]}])""", re.DOTALL)

NODE = "@node"
"""The key under which a microdata item holds its element."""

_PROPERTIES_READ = frozenset(
    """name givenname familyname url headline author creator datepublished datecreated datemodified dateposted
    uploaddate startdate enddate price
    lowprice highprice minprice maxprice pricecurrency pricetype pricevaliduntil availability itemcondition ratingvalue
    bestrating reviewcount ratingcount gtin gtin8 gtin12 gtin13 gtin14 isbn totaltime duration""".split()  # noqa: SIM905
)
"""The microdata properties that facts and metadata use. No others are read."""
_MAX_PROPERTIES = 3000
# An element's text costs a pass over all that it holds, and properties can nest.
_MAX_TEXTS = 200


def read_json_ld(scripts: list[LexborNode]) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for node in scripts:
        if "ld+json" not in (node.attrs.get("type") or "").lower():
            continue
        pending: list[Any] = [_decoded(node.text())]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending.extend(reversed(value))
            elif isinstance(value, dict):
                found.append(value)
                pending.append(value.get("@graph"))
    return found


def _decoded(script: str) -> list[Any]:
    """The values in a script. Sites wrap them in CDATA or comments, escape them as HTML, and leave stray commas."""
    if "&quot;" in script[:100] and '"' not in script:
        script = html.unescape(script)
    values: list[Any] = []
    end, is_repaired = 0, False
    while len(values) < _MAX_VALUES and (opening := _OPENING.search(script, end)):
        try:
            value, end = _DECODER.raw_decode(script, opening.start())
            values.append(value)
        except (ValueError, RecursionError):
            if is_repaired:
                break
            script, end, is_repaired = _STRAY.sub(r"\1", script[opening.start() :]), 0, True
    return values


def read_microdata(properties: list[LexborNode]) -> list[dict[str, Any]]:
    """The top-level items. Properties that stand outside every item make one without a type, which comes last."""
    nodes = properties[:_MAX_PROPERTIES]
    # Most pages mark only their menus and breadcrumbs.
    if (_PROPERTIES_READ - {"name", "url"}).isdisjoint(
        " ".join(node.attrs.get("itemprop") or "" for node in nodes).lower().split()
    ):
        return []
    reader = _MicrodataReader()
    for node in nodes:
        reader.add(node)
    return [*reader.items, reader.loose] if reader.loose else reader.items


class _MicrodataReader:
    def __init__(self) -> None:
        self.items: list[dict[str, Any]] = []
        self.loose: dict[str, Any] = {}
        self._item_at: dict[int, dict[str, Any]] = {}
        """For each element met, by `mem_id`: the item that the properties inside it belong to."""
        self._texts_left = _MAX_TEXTS

    def add(self, node: LexborNode) -> None:
        attributes = node.attributes
        names = [name for name in (attributes.get("itemprop") or "").split() if not name.startswith("@")]
        value: object
        if "itemscope" in attributes or "itemtype" in attributes:
            value = self._item_at[node.mem_id] = _new_item(node)
        elif any(name.lower() in _PROPERTIES_READ for name in names):
            value = self._value(node, attributes, names)
        else:
            return
        owner = self._item_around(node)
        for name in names:
            owner.setdefault(name, []).append(value)
        if owner is self.loose and isinstance(value, dict):
            self.items.append(value)

    def _value(self, node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
        is_address = node.tag == "link" or not {"url", "availability", "itemCondition"}.isdisjoint(names)
        for name in ("content", "datetime", "value", *(["href"] if is_address else [])):
            if value := attributes.get(name):
                return value
        self._texts_left -= 1
        return node.text() if self._texts_left >= 0 else ""

    def _item_around(self, node: LexborNode) -> dict[str, Any]:
        passed = []
        item = self.loose
        around = node.parent
        while around is not None and around.is_element_node:
            if around.mem_id in self._item_at:
                item = self._item_at[around.mem_id]
                break
            passed.append(around.mem_id)
            if "itemscope" in around.attrs or "itemtype" in around.attrs:
                item = _new_item(around)
                self.items.append(item)
                break
            around = around.parent
        self._item_at.update(dict.fromkeys(passed, item))
        return item


def _new_item(node: LexborNode) -> dict[str, Any]:
    return {"@type": (node.attrs.get("itemtype") or "").split(), NODE: node}


def listed(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def types_of(item: object) -> list[str]:
    kinds = listed(item.get("@type")) if isinstance(item, dict) else []
    return [kind.rstrip("/").rpartition("/")[2].removeprefix("schema:") for kind in kinds if isinstance(kind, str)]


def has_type(item: object, name: str) -> bool:
    return name in types_of(item)


def text_of(value: object) -> str | None:
    """The first text in a value, on one line. A text with a language comes as an object."""
    if value is None:
        return None
    texts = (item.get("@value") if isinstance(item, dict) else item for item in listed(value))
    text = next((item for item in texts if isinstance(item, str)), "")
    return one_line(unescaped(text[:_MAX_VALUE_LENGTH])) or None


def unescaped(text: str) -> str:
    """Without the entities that a template escaped once or twice too often. "R&D" and "?a=1&copy=2" stay."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text) if "&" in text else text


def works_in(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The articles, posts, recipes and the like among the items and their main entities."""
    entities = (entity for item in items for entity in (item, *listed(item.get("mainEntity"))[:1]))
    return [entity for entity in entities if any(map(_WORK_TYPE.search, types_of(entity)))]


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
