"""Which blocks name an entry, such as a term or the title of a note, and which blocks stand under them."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from agentwebsearch.core.text import fold
from agentwebsearch.extracting.html.blocks import HEADINGS, Box, Layout, TextBlock

_NOTE_TITLE = re.compile(
    r"\W*(?:"
    + fold(
        "note|tip|hint|warning|caution|important|attention|danger|notice|info|hinweis|anmerkung|tipp|warnung|achtung"
        "|wichtig|vorsicht|remarque|astuce|conseil|avertissement|nota|consejo|sugerencia|aviso|advertencia|atención"
        "|importante|dica|atenção|cuidado|suggerimento|attenzione|avvertimento|opmerking|let op|waarschuwing|uwaga"
        "|wskazówka|ostrzeżenie|poznámka|varování|ipucu|uyarı|dikkat|catatan|peringatan|lưu ý|примечание|замечание"
        "|совет|подсказка|внимание|предупреждение|важно|примітка|увага|σημείωση|ملاحظة|تحذير|הערה|नोट|หมายเหตุ"
        "|注|注意|注記|注释|备注|提示|警告|重要|小心|ヒント|メモ|참고|주의|경고|팁"
    )
    + r")\W*"
)
_MAX_NOTE_TITLE = 80
_MAX_NOTE_BLOCKS = 12
_SENTENCE_CHARS = 40
_HIGHEST_NOTE_LEVEL = 3
_RUNNING_TEXT = frozenset({"p", "pre", "ul", "ol", "dl"})


@dataclass(frozen=True)
class EntryMarks:
    """By the index of a block in the layout."""

    depths: list[int]
    terms: set[int]
    note_titles: set[int]
    """The titles of notes and tips, which begin no section."""


def entry_marks(layout: Layout) -> EntryMarks:
    steps = [0] * (len(layout.blocks) + 1)
    terms: set[int] = set()
    headings: list[Box] = []
    labelled: list[Box] = []

    def deepen(first: int, end: int) -> None:
        steps[first] += 1
        steps[end] -= 1

    for box in layout.boxes:
        tag = box.tag
        if tag == "li":
            deepen(box.first + 1, box.end)
        elif tag == "dd":
            deepen(box.first, box.end)
        elif tag == "dt":
            terms.update(range(box.first, min(box.end, box.first + _MAX_NOTE_BLOCKS)))
        elif tag == "summary" and box.parent is not None and box.parent.tag == "details":
            terms.update(range(box.first, min(box.end, box.first + _MAX_NOTE_BLOCKS)))
            deepen(box.end, box.parent.end)
        elif tag in HEADINGS:
            headings.append(box)
        elif "title" in box.classes and box.parent is not None and _is_note_label(box, box.parent, layout.blocks):
            labelled.append(box.parent)
    notes = _note_boxes(headings, layout.blocks) + labelled
    for note in notes:
        deepen(note.first + 1, note.end)
    titles = {note.first for note in notes}
    return EntryMarks(list(itertools.accumulate(steps)), terms | titles, titles)


def _is_note_label(box: Box, note: Box, blocks: list[TextBlock]) -> bool:
    """Whether a line that is no heading opens a note, with a word such as "Warning"."""
    opens = box.first == note.first and box.end == box.first + 1 < note.end <= note.first + _MAX_NOTE_BLOCKS
    text = blocks[box.first].text if opens and not blocks[box.first].is_code else ""
    return 0 < len(text) <= _MAX_NOTE_TITLE and bool(_NOTE_TITLE.fullmatch(fold(text)))


def _note_boxes(headings: list[Box], blocks: list[TextBlock]) -> list[Box]:
    """The small boxes with a heading that are set apart from the text around them."""
    notes, others = [], []
    for heading, following in itertools.zip_longest(headings, headings[1:]):
        box = heading.parent
        while box is not None and box.first == heading.first and box.end == heading.end:
            box = box.parent
        if box is None or box.parent is None or box.first != heading.first or heading.end - heading.first != 1:
            continue
        is_small = box.end - box.first <= _MAX_NOTE_BLOCKS and (following is None or following.first >= box.end)
        if not is_small or len(blocks[box.first].text) > _MAX_NOTE_TITLE or box.tag in ("section", "article", "li"):
            continue
        is_low = HEADINGS[heading.tag] >= _HIGHEST_NOTE_LEVEL
        is_named = bool(_NOTE_TITLE.fullmatch(fold(blocks[box.first].text)))
        interrupts = _interrupts_text(box, blocks)
        if is_low + is_named + interrupts >= 2 or box.node.attributes.get("role") in ("note", "doc-tip", "doc-notice"):
            notes.append((box, heading.tag))
        elif is_low:
            others.append((box, heading.tag))
    # A note that ends a section looks like a subsection, but for its likeness to the page's other notes.
    known = Counter((box.classes, tag) for box, tag in notes if box.classes)
    alike = Counter((box.classes, tag) for box, tag in others)
    usual = {kind for kind, count in known.items() if 3 * count >= alike[kind]}
    return [box for box, _ in notes] + [box for box, tag in others if (box.classes, tag) in usual]


def _interrupts_text(box: Box, blocks: list[TextBlock]) -> bool:
    """Whether the box has a sentence of its own, and the text that it stands in goes on after it."""
    parent = box.parent
    if parent is None or not parent.first < box.first or box.end >= parent.end:
        return False
    after = blocks[box.end].box
    if after.tag == "li" and after.parent is not None:
        after = after.parent
    goes_on = after is parent or (after.parent is parent and after.tag in _RUNNING_TEXT)
    own = blocks[box.first + 1 : box.end]
    return goes_on and any(len(block.text.encode()) - block.link_chars >= _SENTENCE_CHARS for block in own)
