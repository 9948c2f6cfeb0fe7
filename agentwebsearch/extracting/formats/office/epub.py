"""An EPUB's chapters in reading order. They are HTML, and are read by the rules for pages, with nothing left out."""

import dataclasses
import re
from collections.abc import Iterator
from functools import cache

from agentwebsearch.core.text import decode
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block
from agentwebsearch.extracting.formats.office import failures
from agentwebsearch.extracting.formats.office.package import Element, Package, attribute, metadata_of, resolve, text_of
from agentwebsearch.extracting.formats.worker_content import Part, part_of
from agentwebsearch.extracting.html import main_content, parse

# An HTML parser would leave `<title/>` or `<a id="x"/>` open, and take the rest of the chapter for its content.
_SELF_CLOSING = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*+)(?<=/)>")
_STYLE_SHEET = re.compile(r"""<link\b(?=[^<>]*\brel=["']stylesheet)[^<>]*\bhref=["']([^"'<>]+)[^<>]*>""", re.I)
_HEADING = re.compile(r"<h[1-6][\s>].{0,1000}?</h[1-6]>", re.DOTALL)
_LINE_BREAK = re.compile(r"<br\b[^<>]*>")
_MAX_STYLE_SHEETS = 10


def book_parts(package: Package, composer: Composer) -> Iterator[Part]:
    main = resolve(attribute(package.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path"), "")
    publication = package.xml(main)
    yield {"metadata": metadata_of(publication)}
    files = {item.get("id"): resolve(item.get("href"), main) for item in publication.iter("{*}item")}
    chapters = list(dict.fromkeys(files.get(entry.get("idref"), "") for entry in publication.iter("{*}itemref")))
    # Fonts are often scrambled in books that are otherwise open.
    encrypted = package.optional_xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if not {resolve(reference.get("URI"), "") for reference in encrypted}.isdisjoint(chapters):
        raise failures.locked("a key from its seller (DRM)")
    reader, titles = _ChapterReader(package, composer), _titles(package, publication, main)
    damaged = 0
    for chapter in chapters:
        try:
            blocks = reader.blocks(chapter)
        except Failure as failure:
            if failure.status == "timeout":
                raise
            damaged += 1
            continue
        if blocks and chapter in titles and not any(block.kind == "heading" for block in blocks[:5]):
            blocks.insert(0, composer.heading(titles[chapter], 2))
        yield part_of(blocks, composer)
    if damaged == len(chapters):
        raise failures.damaged()
    if damaged:
        yield {"shortfall": f"{damaged} of the book's {len(chapters)} parts could not be read; look for another copy."}


def _titles(package: Package, publication: Element, main: str) -> dict[str, str]:
    """From the table of contents, for books that set their chapter titles as ordinary paragraphs."""
    titles: dict[str, str] = {}
    for item in publication.iter("{*}item"):
        if "nav" in item.get("properties", "").split() or item.get("media-type") == "application/x-dtbncx+xml":
            name = resolve(item.get("href"), main)
            contents = package.optional_xml(name)
            for point in contents.iter("{*}navPoint"):
                target = attribute(point.find("{*}content"), "src")
                titles.setdefault(resolve(target, name), point.findtext("{*}navLabel/{*}text") or "")
            for navigation in contents.iter("{*}nav"):
                for link in navigation.iter("{*}a") if attribute(navigation, "type") == "toc" else ():
                    titles.setdefault(resolve(link.get("href"), name), text_of(link))
    return {chapter: title for chapter, title in titles.items() if title.strip()}


class _ChapterReader:
    def __init__(self, package: Package, composer: Composer) -> None:
        self._package, self._composer = package, composer
        self._style = dataclasses.replace(composer.style, extractor="full")
        self._style_sheet = cache(self._read_style_sheet)

    def blocks(self, chapter: str) -> list[Block]:
        source = decode(self._package.read(chapter))
        # The book's own style sheets say what is hidden.
        source = _STYLE_SHEET.sub(lambda link: self._style_sheet(resolve(link[1], chapter)), source, _MAX_STYLE_SHEETS)
        source = _SELF_CLOSING.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", source)
        # Books set a chapter's number and its name on lines of their own.
        source = _HEADING.sub(lambda heading: _LINE_BREAK.sub(" ", heading[0]), source)
        deadline = self._composer.deadline
        return self._composer.part(main_content(parse(source, None, deadline), self._style, deadline), under=0)

    def _read_style_sheet(self, name: str) -> str:
        rules = decode(self._package.read(name)) if name in self._package else ""
        return f"<style>{rules.replace('<', ' ')}</style>"
