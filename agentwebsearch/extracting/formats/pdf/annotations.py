"""What a page has beside its drawing: links, filled form fields, typed remarks, and tags that mark headings."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

from pypdfium2 import raw

from agentwebsearch.core.text import one_line, visible
from agentwebsearch.extracting.formats.pdf import pdfium
from agentwebsearch.extracting.formats.pdf.geometry import Box, Font, Word, main_font

_MAX_ANNOTATIONS = 2000
_MAX_TAGS = 20_000
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD_FIELD = 1 << 13
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_LINK_TARGET = re.compile(r"(?:https?://|mailto:)\S{1,2000}", re.IGNORECASE)
_HEADING_TAG = re.compile(r"H([1-6])")


def with_annotations(page: Any, area: Box, words: list[Word]) -> list[Word]:
    """The words with their links, and after them those of fields and remarks."""
    added: list[Word] = []
    for at in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            if target := _target(page, annotation):
                for word in filter(_box(annotation).holds, words):
                    word.link = target
        elif (text := _text(page, annotation, kind)) and _is_shown(annotation, box := _box(annotation), area):
            added += _placed(text, box, page.get_rotation() // 90 * 3 % 4, words)
        raw.FPDFPage_CloseAnnot(annotation)
    return words + added


def _box(annotation: Any) -> Box:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    return pdfium.box_around([(rect.left, -rect.top), (rect.right, -rect.bottom)])


def _is_shown(annotation: Any, box: Box, area: Box) -> bool:
    return not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN and area.holds(box) and min(box.width, box.height) > 2


def _target(page: Any, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    url = visible(pdfium.string_from(raw.FPDFAction_GetURIPath, page.pdf, action, encoding="utf-8")).strip()
    return url if _LINK_TARGET.fullmatch(url) else ""


def _text(page: Any, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return pdfium.string_from(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not (form := page.formenv):
        return pdfium.string_from(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if field not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD:
        return ""
    chosen = [
        pdfium.string_from(raw.FPDFAnnot_GetOptionLabel, form, annotation, at)
        for at in range(min(raw.FPDFAnnot_GetOptionCount(form, annotation), 1000))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, at)
    ]
    return ", ".join(chosen) or pdfium.string_from(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _placed(text: str, box: Box, turn: int, words: list[Word]) -> list[Word]:
    """The text as one word in its box. It is read after the label on its left, or else the word above it."""
    if not (text := one_line(text)):
        return []
    near = [word for word in words if word.touches(box, 200)]
    size = main_font(near).size if near else 10
    box = box.turned(turn)
    upright = [word.turned(turn) for word in near] if turn else near
    top = box.y - size / 2 if box.height < size * 3 else box.top
    placed = Word(
        box.left + 1,
        top,
        min(box.right, box.left + 1 + len(text) * size / 2),
        top + size,
        text,
        Font(size=size),
        0,
        turn=turn,
    )
    beside = [word for word in upright if word.shared_height(placed) > size / 3]
    before = [word for word in beside if word.left < box.left] or [word for word in upright if word.y < box.top]
    if before:
        placed.order = max(before, key=lambda word: (word in beside or word.bottom, word.left)).order
    return [placed.turned(-turn)]


def mark_tagged_headings(page: Any, words: list[Word]) -> None:
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return
    roots = [raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree))]
    levels = dict(_heading_contents(roots))
    raw.FPDF_StructTree_Close(tree)
    for word in words if levels else []:
        word.heading_level = levels.get(pdfium.marked_content_id(ctypes.c_void_p(word.source)), 0)


def _heading_contents(roots: list[Any]) -> Iterator[tuple[int, int]]:
    """The ids of the marked content inside heading tags, each with the level."""
    pending = [(root, 0) for root in roots if root]
    for _ in range(_MAX_TAGS):
        if not pending:
            return
        element, level = pending.pop()
        if tag := _HEADING_TAG.fullmatch(pdfium.string_from(raw.FPDF_StructElement_GetType, element)):
            level = int(tag[1])
        for at in range(raw.FPDF_StructElement_CountChildren(element)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(element, at):
                pending.append((child, level))
            elif level and (content := raw.FPDF_StructElement_GetChildMarkedContentID(element, at)) >= 0:
                yield content, level
