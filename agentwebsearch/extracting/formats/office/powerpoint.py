"""Prepares a .pptx for anydoc: removes what is hidden, and marks where each slide begins."""

from lxml import etree

from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.package import Element, Package, relationship_id, remove, text_of
from agentwebsearch.extracting.formats.office.slides import Deck

_MARKER = (
    '<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><txBody>'
    '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><pPr><buNone/></pPr><r><t>{}</t></r></p>'
    "</txBody></sp>"
)


def prepared_deck(package: Package, main: str) -> Deck:
    presentation = package.xml(main)
    parts = {link.id: link.part for link in package.relationships(main)}
    deck, changed = Deck(), {}
    for number, entry in enumerate(presentation.findall("{*}sldIdLst/{*}sldId"), 1):
        name = parts.get(relationship_id(entry), "")
        try:
            slide = package.xml(name)
        except Failure:
            deck.shown.append(number)  # It will be missed, and reported.
            continue
        if slide.get("show") in ("0", "false"):
            deck.hidden_slides += 1
            deck.hidden_chars += len(text_of(slide, "t"))
            remove(entry)
            continue
        deck.shown.append(number)
        deck.hidden_chars += _remove_hidden(slide)
        _mark_positions(slide)
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            shapes.insert(0, etree.fromstring(_MARKER.format(f"{marks.SLIDE}{number}")))
        changed[name] = etree.tostring(slide)
    deck.body = package.rewritten(changed | {main: etree.tostring(presentation)})
    return deck


def _remove_hidden(slide: Element) -> int:
    hidden_chars = 0
    for properties in [found for found in slide.iter("{*}cNvPr") if found.get("hidden") in ("1", "true")]:
        for shape in list(properties.iterancestors())[1:2]:
            hidden_chars += len(text_of(shape, "t"))
            remove(shape)
    for run in slide.findall(".//{*}r/{*}rPr[@sz='100']/.."):  # One point, the least that the format allows.
        hidden_chars += len(text_of(run, "t"))
        remove(run)
    return hidden_chars


def _mark_positions(slide: Element) -> None:
    for settings in slide.iterfind(".//{*}r/{*}rPr[@baseline]"):
        shift, text = settings.get("baseline", "").rstrip("%"), settings.getnext()
        if shift.strip("-0.") and text is not None and text.text:
            start, end = marks.SUBSCRIPT if shift.startswith("-") else marks.SUPERSCRIPT
            text.text = f"{start}{text.text}{end}"
