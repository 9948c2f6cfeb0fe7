"""Prepares a .docx for anydoc: removes what is hidden, and spells out what the library would drop."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape

from lxml import etree

from agentwebsearch.extracting.formats.office import marks
from agentwebsearch.extracting.formats.office.fonts import MONOSPACE, as_shown, symbol
from agentwebsearch.extracting.formats.office.package import Element, Package, attribute, local_name, remove, text_of

Properties = dict[str, str]

_OFF = ("0", "false", "off")
_PROPERTIES = ("vanish", "color", "sz", "shd", "highlight", "vertAlign", "rFonts")
_CODE_STYLE = "AgentwebsearchCode"
_POSITIONS = {"superscript": marks.SUPERSCRIPT, "subscript": marks.SUBSCRIPT}
# Half of a long document's elements, and with them of anydoc's memory.
_UNUSED = ("rFonts", "sz", "szCs", "lang", "color", "spacing", "ind", "jc", "shd", "tcW", "tcBorders", "tcMar", "tabs")


class WordDocument:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self._styles_part = next(iter(package.related(main, "styles")), None)
        self._styles_root = package.optional_xml(self._styles_part)
        self._styles = {attribute(style, "styleId"): style for style in self._styles_root.iter("{*}style")}
        self._style = cache(self._inherited)
        self._has_backdrop = False
        self._cited_comments: set[str] = set()
        self.hidden_chars = 0
        self.has_imported_parts = bool(package.related(main, "aFChunk"))

    def prepared(self) -> bytes:
        changed = {}
        for name in (self._main, *self._package.related(self._main, "footnotes", "endnotes")):
            root = self._package.xml(name) if name == self._main else self._package.optional_xml(name)
            self._prepare(root)
            self._cited_comments |= {attribute(found, "id") for found in root.iter("{*}commentReference")}
            etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _UNUSED), with_tail=False)
            changed[name] = etree.tostring(root, encoding="utf-8")
        if self._styles_part and self._styles:
            _child(_child(self._styles_root, "style", type="paragraph", styleId=_CODE_STYLE), "name", val="Source Code")
            changed[self._styles_part] = etree.tostring(self._styles_root)
        return self._package.rewritten(changed)

    def margin_html(self) -> Iterator[str]:
        """The comments, and once each what stands at the top and the foot of the pages. Call `prepared` first."""
        lines = []
        for label, kind in (("Comment", "comments"), ("Page header", "header"), ("Page footer", "footer")):
            for root in map(self._package.optional_xml, self._package.related(self._main, kind)):
                self._prepare(root)
                etree.strip_elements(root, "{*}Fallback")
                cited = [found for found in root.iter("{*}comment") if attribute(found, "id") in self._cited_comments]
                for holder in cited if kind == "comments" else [root]:
                    text = " ".join(_line(holder).split())
                    author = attribute(holder, "author")
                    if len(re.findall(r"[^\W\d]", text)) > (0 if author else len("Page of")):
                        lines.append(f"<p>{escape(f'{label} by {author}' if author else label)}: {escape(text)}</p>")
        yield from dict.fromkeys(lines)

    def _prepare(self, root: Element) -> None:
        self._has_backdrop |= next(root.iter("{*}background", "{*}anchor", "{*}pict"), None) is not None
        for ruby in list(root.iter("{*}ruby")):
            _replace_by_text(ruby, "".join(text_of(base, "t") for base in ruby.iter("{*}rubyBase")))
        for sign in list(root.iter("{*}noBreakHyphen")):
            _replace_by_text(sign, "-")
        for field in root.findall(".//{*}r/{*}fldChar[{*}ffData]"):
            if answer := _form_answer(field):
                # Before the field begins, or it would be part of the instruction.
                field.addprevious(text := etree.Element(field.tag))
                _replace_by_text(text, answer)
        for row in [found.getparent() for found in root.iterfind(".//{*}trPr[{*}del]")]:
            if row is not None:
                remove(row)
        namespace = etree.QName(root).namespace
        for paragraph in list(root.iter(f"{{{namespace}}}p")):
            self._prepare_paragraph(paragraph, f"{{{namespace}}}")

    def _prepare_paragraph(self, paragraph: Element, prefix: str) -> None:
        settings = paragraph.find(f"{prefix}pPr")
        style = None if settings is None else settings.find(f"{prefix}pStyle")
        base = self._style(attribute(style, "val")) | _properties(settings)
        parent = paragraph.getparent()
        is_in_body = parent is not None and parent.tag == f"{prefix}body"
        fonts = []
        for run in list(paragraph.iter(f"{prefix}r")):
            if next(run.iterancestors(f"{prefix}p"), None) is not paragraph:
                continue  # It is in a text box.
            properties = base
            if (own := run.find(f"{prefix}rPr")) is not None:
                properties = base | self._style(attribute(own.find(f"{prefix}rStyle"), "val")) | _properties(own)
            for text in run.iterchildren(f"{prefix}t"):
                text.text = as_shown(text.text or "", properties.get("rFonts", ""))
            for sign in list(run.iterchildren(f"{prefix}sym")):
                _replace_by_text(sign, _symbol(sign))
            texts = [text for text in run.iterchildren(f"{prefix}t") if text.text]
            if _is_hidden(properties, is_on_white=is_in_body and not self._has_backdrop):
                self.hidden_chars += len(text_of(run, "t"))
                # The bounds of a field stay, or the text after it would be taken for its instruction.
                run[:] = list(run.iterchildren(f"{prefix}fldChar", f"{prefix}instrText"))
            elif texts:
                fonts.append(properties.get("rFonts", ""))
                start, end = _POSITIONS.get(properties.get("vertAlign", ""), ("", ""))
                for text in texts if start else ():
                    text.text = f"{start}{text.text}{end}"
        is_code = bool(fonts) and all(map(MONOSPACE.search, fonts))
        if is_code and is_in_body and "is_structural" not in base and not MONOSPACE.search(self._body_font):
            _mark_as_code(paragraph, prefix)

    @property
    def _body_font(self) -> str:
        return self._style("Normal").get("rFonts", "")

    def _inherited(self, style_id: str) -> Properties:
        properties: Properties = {}
        for _ in range(20):
            if (style := self._styles.get(style_id)) is None:
                break
            properties = _properties(style.find("{*}pPr")) | _properties(style.find("{*}rPr")) | properties
            style_id = attribute(style.find("{*}basedOn"), "val")
        return properties


def _properties(settings: Element | None) -> Properties:
    properties = {}
    for setting in () if settings is None else settings:
        name = local_name(setting)
        if name in _PROPERTIES:
            properties[name] = attribute(setting, {"shd": "fill", "rFonts": "ascii"}.get(name, "val"))
        elif name in ("numPr", "outlineLvl"):
            properties["is_structural"] = name
    return properties


def _is_hidden(properties: Properties, *, is_on_white: bool) -> bool:
    """Marked as hidden, a point high at most, or white where nothing can be behind it but the page."""
    if properties.get("vanish", "0") not in _OFF or properties.get("sz") in ("1", "2"):
        return True
    is_bare = properties.get("shd", "").upper() in ("", "AUTO", "FFFFFF") and "highlight" not in properties
    return is_on_white and is_bare and properties.get("color", "").upper() == "FFFFFF"


def _mark_as_code(paragraph: Element, prefix: str) -> None:
    for settings in paragraph.findall(f"{prefix}pPr"):
        paragraph.remove(settings)
    settings = _child(paragraph, "pPr")
    _child(settings, "pStyle", val=_CODE_STYLE)
    paragraph.insert(0, settings)
    for tab in list(paragraph.iter(f"{prefix}tab")):
        _replace_by_text(tab, "\t")


def _symbol(sign: Element) -> str:
    code = attribute(sign, "char")
    place = int(code, 16) & 0xFF if re.fullmatch("[0-9a-fA-F]{2,4}", code) else 0
    return symbol(attribute(sign, "font"), place)


def _form_answer(field: Element) -> str:
    """The state of a check box or the choice from a list, which Word keeps in the field and not as text."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        states = [*box.iterfind("{*}checked"), *box.iterfind("{*}default")]
        return "☒" if states and attribute(states[0], "val") not in _OFF else "☐"
    if (choices := field.find("{*}ffData/{*}ddList")) is None:
        return ""
    entries = {str(at): attribute(entry, "val") for at, entry in enumerate(choices.iterfind("{*}listEntry"))}
    chosen = attribute(choices.find("{*}result"), "val") or attribute(choices.find("{*}default"), "val")
    return entries.get(chosen or "0", "")


def _line(holder: Element) -> str:
    words = (found.text or "" if local_name(found) == "t" else " " for found in holder.iter("{*}t", "{*}p", "{*}tab"))
    return marks.removed("".join(words))


def _replace_by_text(element: Element, text: str) -> None:
    namespace = etree.QName(element).namespace
    element.clear()
    element.tag, element.text = f"{{{namespace}}}t", text


def _child(parent: Element, name: str, **attributes: str) -> Element:
    prefix = f"{{{etree.QName(parent).namespace}}}"
    return etree.SubElement(parent, prefix + name, {prefix + key: value for key, value in attributes.items()})
