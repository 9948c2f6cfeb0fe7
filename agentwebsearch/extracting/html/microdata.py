"""Microdata, in the shape of JSON-LD. Only the properties that facts and metadata use are read."""

from typing import Any

from selectolax.lexbor import LexborNode

NODE = "@node"
"""The key under which an item holds its element."""

_VALUES = frozenset(
    """name givenname familyname url headline author creator datepublished datecreated datemodified dateposted
    uploaddate startdate enddate price
    lowprice highprice minprice maxprice pricecurrency pricetype pricevaliduntil availability itemcondition ratingvalue
    bestrating reviewcount ratingcount gtin gtin8 gtin12 gtin13 gtin14 isbn totaltime duration""".split()  # noqa: SIM905
)
_MAX_PROPERTIES = 3000
# An element's text costs a pass over all that it holds, and properties can nest.
_MAX_TEXTS = 200


def read_microdata(properties: list[LexborNode]) -> list[dict[str, Any]]:
    """The top-level items. Properties that stand outside every item make one without a type, which comes last."""
    nodes = properties[:_MAX_PROPERTIES]
    # Most pages mark only their menus and breadcrumbs.
    if (_VALUES - {"name", "url"}).isdisjoint(
        " ".join(node.attrs.get("itemprop") or "" for node in nodes).lower().split()
    ):
        return []
    reader = _Reader()
    for node in nodes:
        reader.add(node)
    return [*reader.items, reader.loose] if reader.loose else reader.items


class _Reader:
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
        elif any(name.lower() in _VALUES for name in names):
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
