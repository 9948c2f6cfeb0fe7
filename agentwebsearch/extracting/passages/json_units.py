"""JSON cut into units along its objects. The text is scanned and not parsed, so it may be cut off or in lines."""

import json
import re
from dataclasses import dataclass

from agentwebsearch.core.text import one_line
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.units import MAX_UNITS, Entry, Unit, trimmed_pieces

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_OPENING = re.compile(r'\s*+(?:\[\s*+)*+(?:\{\s*+"|(?<=[\[\s])["\d-])')
_KEY = rf"{_STRING}\s*+:\s*+"
# Up to the next bracket. A list of plain values is passed over, as a part of the object that holds it.
_PLAIN_LIST = rf'\[(?:[^"{{}}\[\]]++|{_STRING})*+\]'
_NEXT_BRACKET = re.compile(
    rf'(?:[^"{{}}\[\]]++|(?:{_KEY})?{_PLAIN_LIST}|{_STRING}(?!\s*+:\s*+[{{\[]))*+(?P<key>{_KEY})?(?P<bracket>[{{}}\[\]])'
)
_NO_ITEM_COMMA = re.compile(rf"{_PLAIN_LIST}|{_STRING}")
_VALUE = re.compile(r"[^\s,\]}]")
_MAX_BRACKETS = 3 * MAX_UNITS
_MAX_DEPTH = 40
_MAX_KEY = 120


@dataclass(eq=False)
class JsonEntry(Entry):
    """An object or a list, from its key on."""

    step: str = ""
    """From its parent to it, as in JSONPath."""
    is_list: bool = False
    items: int = 0

    @property
    def path(self) -> str:
        return "$" + "".join(entry.step for entry in self.lineage() if isinstance(entry, JsonEntry))

    def record(self, size: int) -> "JsonEntry":
        """What a match in it brings: the item of a list that it is a small part of, or else itself."""
        entry = self
        while isinstance(entry.parent, JsonEntry) and entry.end - entry.start <= size:
            if entry.parent.is_list:
                return entry
            entry = entry.parent
        return self


def json_units(indexed: IndexedContent, first: int, last: int, size: int) -> list[Unit] | None:
    """Each run of an object's own values is a unit. None for another text, and for JSON too intricate to scan."""
    text = indexed.text
    if len(indexed.blocks) != 1 or indexed.blocks[0].kind != "code" or not _OPENING.match(text):
        return None
    units: list[Unit] = []

    def add_run(start: int, end: int, entry: JsonEntry | None) -> None:
        start = max(start, first)
        if start < end and (value := _VALUE.search(text, start, end)):
            # A long run is a table of unrelated values.
            for span in trimmed_pieces(text, value.start(), end, size if end - start <= size else size // 3):
                units.append(Unit(*span, 0, len(units), (), entry))
                if entry and entry.opening is None:
                    entry.opening = span

    open_entries: list[JsonEntry] = []
    position = run_start = 0
    for _ in range(_MAX_BRACKETS):
        found = _NEXT_BRACKET.match(text, position, last)
        entry = open_entries[-1] if open_entries else None
        if not found:
            add_run(run_start, last, entry)
            return units
        if found["bracket"] in "]}":
            add_run(run_start, found.end(), entry)
            run_start = found.end()
            if entry:
                open_entries.pop().end = found.end()
        elif len(open_entries) >= _MAX_DEPTH:
            return None
        else:
            start = found.start("key" if found["key"] else "bracket")
            add_run(run_start, start, entry)
            if entry and entry.is_list:
                entry.items += _NO_ITEM_COMMA.sub("", text[position:start]).count(",")
            step, is_list = _step(found["key"], entry), found["bracket"] == "["
            open_entries.append(JsonEntry(start, start, last, 0, entry, False, step=step, is_list=is_list))
            run_start = start
        position = found.end()
    return None


def _step(key: str | None, parent: JsonEntry | None) -> str:
    if key is None:
        return f"[{parent.items}]" if parent else ""
    name = key[1 : key.rindex('"')]
    if len(name) > _MAX_KEY:
        return f"[{json.dumps(one_line(name, _MAX_KEY), ensure_ascii=False)}]"
    return f".{name}" if name.isidentifier() else f'["{name}"]'
