"""Prepares a .pptx for anydoc: removes what is hidden, and marks where each slide begins."""

from lxml import etree

from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.fonts import MONOSPACE, as_shown
from agentwebsearch.extracting.formats.office.package import (
    Element,
    Package,
    local_name,
    relationship_id,
    remove,
    text_of,
)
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
        _spell_symbols(slide)
        _mark_positions(slide)
        _mark_code(slide)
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


def _font(run: Element, script: str) -> str:
    font = run.find(f"{{*}}rPr/{{*}}{script}")
    return "" if font is None else font.get("typeface", "")


def _spell_symbols(slide: Element) -> None:
    for run in slide.iter("{*}r"):
        for text in run.iterchildren("{*}t"):
            signs = as_shown(text.text or "", _font(run, "sym"), is_for_letters=False)
            text.text = as_shown(signs, _font(run, "latin"))


def _mark_code(slide: Element) -> None:
    """Paragraphs that are all in monospace type, unless they are the title or have bullets of their own."""
    for shape in list(slide.iter("{*}sp")):
        if any(holder.get("type") in ("title", "ctrTitle") for holder in shape.iter("{*}ph")):
            continue
        for paragraph in shape.findall("{*}txBody/{*}p"):
            runs = [run for run in paragraph.iterchildren("{*}r") if text_of(run, "t").strip()]
            is_listed = next(paragraph.iter("{*}buChar", "{*}buAutoNum"), None) is not None
            if runs and not is_listed and all(MONOSPACE.search(_font(run, "latin")) for run in runs):
                pieces = paragraph.iter("{*}t", "{*}br")
                code = "".join(piece.text or "" if local_name(piece) == "t" else "\n" for piece in pieces)
                for text in code.split("\n"):
                    line = etree.fromstring(_MARKER)[0][0]  # A paragraph of one run, with no bullet.
                    line[1][0].text = marks.CODE + text
                    paragraph.addprevious(line)
                remove(paragraph)
