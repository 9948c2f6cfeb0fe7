"""The ZIP of XML parts that Office Open XML, OpenDocument and EPUB all are. Nothing outside it is ever opened."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from agentwebsearch.core.dates import day_of
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office import failures

Element = etree._Element

MAX_PARTS = 50_000
MAX_UNPACKED_BYTES = 2**30
MAX_PART_BYTES = 64 * 2**20
"""Of a part that is held whole. Sheets are read row by row, and may be longer."""
_MAX_RATIO = 200
_HARMLESS_BYTES = 32 * 2**20
_MAX_TAGS = 4_000_000
_SAFE_PARSING: dict[str, Any] = {"resolve_entities": False, "no_network": True, "remove_comments": True}
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, etree.XMLSyntaxError)
_TEXT_PARTS = (".xml", ".rels", ".vml", "mimetype")


class Relationship(NamedTuple):
    id: str
    type: str
    """The last word of its address, such as `worksheet`, which strict and transitional files share."""
    part: str


class Package:
    def __init__(self, body: bytes) -> None:
        """Raises `Failure` for a damaged, locked or oversized archive, before anything is unpacked."""
        if body.count(b"PK\x01\x02") > MAX_PARTS:
            raise failures.too_large(f"has over {MAX_PARTS:,} parts")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(body))
        except _READ_ERRORS:
            raise failures.damaged() from None
        entries = self._zip.infolist()
        # zipfile never returns more than an entry declares.
        size = sum(entry.file_size for entry in entries)
        if size > min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, _MAX_RATIO * len(body))):
            raise failures.too_large(f"would unpack from {len(body):,} to {size:,} bytes, which is past the limit")
        if any(entry.flag_bits & 1 for entry in entries):
            raise failures.locked()
        self._entries = {entry.filename.replace("\\", "/").lstrip("/").lower(): entry for entry in entries}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def read(self, name: str) -> bytes:
        with self._open(name) as stream:
            if self._entries[name.lower()].file_size > MAX_PART_BYTES:
                raise failures.too_large(f"has a part of over {MAX_PART_BYTES // 2**20} MiB")
            return stream.read(MAX_PART_BYTES)

    def xml(self, name: str) -> Element:
        source = self.read(name)
        if source.count(b"<") > _MAX_TAGS:
            raise failures.too_large(f"has a part with over {_MAX_TAGS:,} tags")
        try:
            root: Element = etree.fromstring(source.lstrip(), etree.XMLParser(**_SAFE_PARSING))
        except etree.XMLSyntaxError:
            raise failures.damaged() from None
        return root

    def optional_xml(self, name: str | None) -> Element:
        """An empty element for a part that is missing or damaged, and that the text can do without."""
        try:
            return self.xml(name or "")
        except Failure:
            return etree.Element("missing")

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Each element with one of these names, in any namespace, as it ends. The caller removes what it has used."""
        with self._open(name) as stream:
            for _, element in etree.iterparse(stream, tag=[f"{{*}}{tag}" for tag in tags], **_SAFE_PARSING):
                yield element

    def first_name(self, name: str, *tags: str) -> str:
        """The local name of the first element to begin that has one of these full names; without any, of the root."""
        with self._open(name) as stream:
            starts = etree.iterparse(stream, events=("start",), tag=tags or None, **_SAFE_PARSING)
            return next((local_name(element) for _, element in starts), "")

    def relationships(self, source: str = "") -> list[Relationship]:
        """Those that lead from a part, or from the package itself, to other parts."""
        return [
            Relationship(
                link.get("Id", ""), link.get("Type", "").rpartition("/")[2], resolve(link.get("Target"), source)
            )
            for link in self._links(source)
            if link.get("TargetMode") != "External"
        ]

    def external_targets(self, source: str) -> dict[str, str]:
        """The addresses outside the package that a part names, by the id of the relationship."""
        return {
            link.get("Id", ""): link.get("Target", "")
            for link in self._links(source)
            if link.get("TargetMode") == "External"
        }

    def _links(self, source: str) -> Iterator[Element]:
        folder, name = posixpath.split(source)
        return self.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels")).iter("{*}Relationship")

    def related(self, source: str, *types: str) -> list[str]:
        return list(dict.fromkeys(link.part for link in self.relationships(source) if link.type in types))

    def rewritten(self, changed: Mapping[str, bytes]) -> bytes:
        """A copy with these parts replaced. Pictures, macros and embedded files are left empty."""
        replaced = {name.lower(): source for name, source in changed.items()}
        parts = {}
        for name, entry in self._entries.items():
            source = replaced.get(name)
            if source is None and name.endswith(_TEXT_PARTS):
                try:
                    source = self.read(name)
                except Failure:
                    continue
            parts[entry.filename.replace("\\", "/")] = source or b""
        return packed(parts)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self:
            raise failures.damaged()
        try:
            with self._zip.open(self._entries[name.lower()]) as stream:
                yield stream
        except _READ_ERRORS:
            raise failures.damaged() from None


def packed(parts: Mapping[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, source in parts.items():
            archive.writestr(name, source)
    return output.getvalue()


def resolve(target: str | None, source: str) -> str:
    """The part that a relative address in the part `source` names."""
    path = unquote((target or "").partition("#")[0])
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), path)).lstrip("/")


def attribute(element: Element | None, name: str) -> str:
    """By its local name, because the strict and the transitional form of a format differ in their namespaces."""
    items = element.items() if element is not None else []
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def relationship_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element, *tags: str) -> str:
    """That of the descendants with these local names; without any, all of it."""
    if not tags:
        return "".join(element.itertext())
    return "".join(found.text or "" for found in element.iter(*(f"{{*}}{tag}" for tag in tags)))


def remove(element: Element) -> None:
    """Keeps the text that follows it."""
    if (parent := element.getparent()) is None:
        return
    if element.tail and (previous := element.getprevious()) is not None:
        previous.tail = (previous.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    element.clear()
    parent.remove(element)


def metadata_of(properties: Element) -> dict[str, str | None]:
    """From Dublin Core, which all three families use."""

    def first(*names: str) -> str | None:
        values = ((element.text or "").strip() for name in names for element in properties.iter(f"{{*}}{name}"))
        return next(filter(None, values), None)

    return {
        "title": first("title"),
        "author": first("initial-creator", "creator"),
        "published": day_of(first("created", "creation-date", "date")),
        "language": first("language"),
    }
