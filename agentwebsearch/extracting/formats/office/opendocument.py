"""Prepares OpenDocument text and presentations for anydoc: removes what is hidden, and marks slides and exponents."""

import re
from html import escape

from lxml import etree

from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.fonts import as_shown
from agentwebsearch.extracting.formats.office.package import (
    Element,
    Package,
    attribute,
    local_name,
    remove,
    resolve,
    text_of,
)
from agentwebsearch.extracting.formats.office.slides import Deck

OFFICE_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns:office:1.0"
_TINY = re.compile(r"(?:0?\.\d+|1(?:\.0+)?)pt")
_BACKGROUNDS = (
    "//@*[local-name() = 'background-color' and . != 'transparent' and . != '#ffffff'"
    " or local-name() = 'fill' and . != 'none'] | //*[local-name() = 'background-image' and (@* or *)]"
)
_MARKER = (
    '<d:frame xmlns:d="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" '
    'xmlns:p="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0" p:class="title"><d:text-box>'
    '<p xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{}</p></d:text-box></d:frame>'
)


class Styles:
    """The settings of each style by their local names, with those that it inherits."""

    def __init__(self) -> None:
        self._own: dict[str, dict[str, str]] = {}
        self._parents: dict[str, str] = {}

    def add(self, style: Element) -> None:
        name = attribute(style, "name")
        self._own[name] = {key.rpartition("}")[2]: value for group in style for key, value in group.items()}
        self._parents[name] = attribute(style, "parent-style-name")

    def setting(self, element: Element, key: str) -> str:
        name = attribute(element, "style-name")
        for _ in range(20):
            if not name or key in self._own.get(name, {}):
                break
            name = self._parents.get(name, "")
        return self._own.get(name, {}).get(key, "")

    def position(self, span: Element) -> tuple[str, str] | None:
        """The marks for raised or lowered text; None for text on the line."""
        shift = self.setting(span, "text-position").partition(" ")[0]
        if not shift.strip("0%"):
            return None
        return marks.SUBSCRIPT if shift.startswith(("sub", "-")) else marks.SUPERSCRIPT


def _has_backdrop(root: Element) -> bool:
    """Whether a slide, a drawing or a coloured background might be behind some text."""
    drawn = ("page", "frame", "custom-shape", "rect", "fill-image", "table-template")
    return next(root.iter(*(f"{{*}}{tag}" for tag in drawn)), None) is not None or bool(root.xpath(_BACKGROUNDS))


class OpenDocument:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._content = package.xml("content.xml")
        self._styles = Styles()
        shared = package.optional_xml("styles.xml")
        self._has_backdrop = _has_backdrop(shared) or _has_backdrop(self._content)
        for root in (shared.find("{*}styles"), self._content):
            for style in () if root is None else root.iter("{*}style"):
                self._styles.add(style)
        self.hidden_chars = 0
        self.comments_html: list[str] = []

    def prepared_text(self) -> bytes:
        self._prepare()
        return self._package.rewritten({"content.xml": etree.tostring(self._content)})

    def prepared_deck(self) -> Deck:
        deck = Deck()
        for number, page in enumerate(self._content.findall("{*}body/*/{*}page"), 1):
            if self._styles.setting(page, "visibility") == "hidden":
                deck.hidden_slides += 1
                self._hide(page)
            else:
                deck.shown.append(number)
                page.insert(0, etree.fromstring(_MARKER.format(f"{marks.SLIDE}{number}")))
        self._add_chart_data()
        deck.body, deck.hidden_chars = self.prepared_text(), self.hidden_chars
        return deck

    def _add_chart_data(self) -> None:
        """A chart is a document of its own, with a table of the figures that it draws. Each is given once."""
        holders = reversed(self._content.findall(".//{*}frame/{*}object"))
        for folder, holder in {resolve(attribute(found, "href"), ""): found for found in holders}.items():
            table = self._package.optional_xml(f"{folder}/content.xml").find("{*}body/{*}chart/{*}chart/{*}table")
            if table is not None:
                etree.strip_elements(table, "{*}g")  # The addresses of the cells that the figures came from.
                holder.addprevious(table)
                for picture in list(holder.itersiblings("{*}image")):
                    remove(picture)
                remove(holder)

    def _prepare(self) -> None:
        hideable = ("p", "h", "span", "section", "hidden-text", "hidden-paragraph", "frame", "custom-shape", "g")
        for element in list(self._content.iter(*(f"{{*}}{tag}" for tag in hideable))):
            if local_name(element) == "hidden-paragraph" and attribute(element, "is-hidden") == "true":
                self._hide(next(element.iterancestors("{*}p", "{*}h"), element))
            elif self._is_hidden(element):
                self._hide(element)
            elif element.text and not len(element) and local_name(element) == "span":
                element.text = as_shown(element.text, self._styles.setting(element, "font-name").rstrip("0123456789"))
                if position := self._styles.position(element):
                    start, end = position
                    element.text = f"{start}{element.text}{end}"
        for comment in self._content.iter("{*}annotation"):
            author = text_of(comment, "creator")
            if text := " ".join(map(text_of, comment.iter("{*}p"))).strip():
                self.comments_html.append(f"<p>Comment{escape(author and f' by {author}')}: {escape(text)}</p>")

    def _is_hidden(self, element: Element) -> bool:
        is_marked = attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true"
        return is_marked or self._styles.setting(element, "display") == "none" or self._is_invisible(element)

    def _is_invisible(self, element: Element) -> bool:
        """A point high at most, or white on the bare page. A child might have a size or a colour of its own."""
        if any(local_name(child) not in ("s", "tab", "line-break") for child in element):
            return False
        is_white = self._styles.setting(element, "color").lower() == "#ffffff" and not self._has_backdrop
        return is_white or bool(_TINY.fullmatch(self._styles.setting(element, "font-size")))

    def _hide(self, element: Element) -> None:
        self.hidden_chars += len(text_of(element))
        remove(element)
