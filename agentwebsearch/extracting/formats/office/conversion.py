"""anydoc's reading of a file, written as HTML, so that it becomes Markdown or text by the rules for pages."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats.office import failures, marks

if TYPE_CHECKING:
    import anydoc

_BATCH_CHARS = 100_000
_LIST_TYPES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_POSITIONS = {"sup": marks.SUPERSCRIPT, "sub": marks.SUBSCRIPT}
_MARK = re.compile(f"[{marks.ALL}]")


def convert(body: bytes, kind: "anydoc.Format") -> "anydoc.Document":
    """Raises `Failure`. Only `to_document` is ever called: the library's other functions can upload a file."""
    try:
        from anydoc import ConvertError, EncryptedError, ResourceLimitError, UnsupportedError, to_document
    except ImportError:
        raise Failure(
            "unsupported_type",
            f"Reading {kind.upper()} files takes the package firecrawl-anydoc, which is not installed or has no build "
            f"for this system ({platform.system()} on {platform.machine()}); look for a PDF or HTML version.",
        ) from None
    try:
        return to_document(body, kind)
    except EncryptedError:
        raise failures.locked() from None
    except ResourceLimitError as error:
        raise failures.too_large(f"is past a limit of the reader ({error.limit})") from None
    except UnsupportedError:
        raise failures.unsupported(f"an old or rare kind of {kind.upper()} file") from None
    except ConvertError:
        raise failures.damaged() from None


def plain_text(blocks: Iterable["anydoc.Block"]) -> str:
    """The words of paragraphs and headings."""
    return " ".join(_words(block.content or ()) for block in blocks)


def _words(inlines: Iterable["anydoc.Inline"]) -> str:
    return "".join(
        inline.text or _words(inline.content or ()) or " " * (inline.kind == "line_break") for inline in inlines
    )


def batches(pieces: Iterable[str]) -> Iterator[str]:
    """Pieces of HTML joined to a size that is worth a parse and a message."""
    batch = ""
    for piece in pieces:
        batch += piece
        if len(batch) > _BATCH_CHARS:
            yield batch
            batch = ""
    yield batch


class HtmlWriter:
    def __init__(self, document: "anydoc.Document") -> None:
        self._notes = {note.id: note for note in document.notes}
        self._note_numbers: dict[str, int] = {}
        self.has_pictures = False

    def blocks(self, blocks: Iterable["anydoc.Block"]) -> str:
        return "".join(map(self.block, blocks))

    def block(self, block: "anydoc.Block") -> str:
        if block.kind == "heading":
            level, words = min(6, block.level or 1), self._inlines(block.content or ()).replace("<br>", " ")
            return f'<h{level} id="{escape(block.anchor or "")}">{words}</h{level}>'
        if block.kind == "code_block":
            return f"<pre>\n{escape(marks.removed(block.text or ''))}</pre>"
        if block.kind == "block_quote":
            return f"<blockquote>{self.blocks(block.blocks or ())}</blockquote>"
        if block.kind == "math":
            return f"<p>{_formula(block.text, 'block')}</p>"
        if (listed := block.list) is not None:
            return self._list(listed)
        if (table := block.table) is not None:
            return self._table(table)
        return f"<p>{self._inlines(block.content or ())}</p>"

    def notes(self) -> Iterator[str]:
        """Those cited in what was written so far. A note that only hidden text cites is hidden with it."""
        for note_id, number in list(self._note_numbers.items()):
            if note := self._notes.pop(note_id, None):
                written = self.blocks(note.blocks)
                label = f"<p>[{number}] "
                yield label + (written.removeprefix("<p>") if written.startswith("<p>") else f"</p>{written}")

    def _list(self, listed: "anydoc.List") -> str:
        items = listed.items
        if listed.marker != "bullet" and any(item.marker_label for item in items):
            # Such as the clause `4.2.1`, by which a contract is cited.
            labels = (item.marker_label or f"{number}." for number, item in enumerate(items, listed.start))
            return "".join(
                self.blocks(item.blocks).replace("<p>", f"<p>{escape(label)} ", 1)
                for label, item in zip(labels, items, strict=True)
            )
        written = "".join(f"<li>{self._item(item.blocks)}</li>" for item in items)
        if listed.marker == "bullet":
            return f"<ul>{written}</ul>"
        return f'<ol type="{_LIST_TYPES[listed.marker]}" start="{listed.start}">{written}</ol>'

    def _item(self, blocks: Sequence["anydoc.Block"]) -> str:
        if blocks and blocks[0].kind == "paragraph":
            return self._inlines(blocks[0].content or ()) + self.blocks(blocks[1:])
        return self.blocks(blocks)

    def _table(self, table: "anydoc.Table") -> str:
        rows = [[cell for slot in row if (cell := slot.cell) is not None] for row in table.grid]
        width = max(map(len, rows), default=0)
        if table.kind == "layout" or width < 2:
            return "".join(self.blocks(cell.blocks) for row in rows for cell in row)
        # A `th` keeps the table from passing for a page's layout. Two columns without a header are names and values.
        header_rows = table.header_rows or int(width > 2)
        written = []
        for number, row in enumerate(rows):
            written.append("<tr>")
            for column, cell in enumerate(row):
                tag = "th" if number < header_rows or not (header_rows or column) else "td"
                spans = f' colspan="{cell.col_span}" rowspan="{cell.row_span}"' * (cell.col_span * cell.row_span > 1)
                written.append(f"<{tag}{spans}>{self._item(cell.blocks)}</{tag}>")
            written.append("</tr>")
        return f"<table>{''.join(written)}</table>"

    def _inlines(self, inlines: Iterable["anydoc.Inline"]) -> str:
        written = "".join(map(self._inline, inlines))
        for tag in ("b", "i", "s", "code"):  # Editors split a word into runs wherever it was once edited.
            written = written.replace(f"</{tag}><{tag}>", "")
        if _MARK.search(written):
            for tag, (start, end) in _POSITIONS.items():
                written = re.sub(
                    f"{start}([^{marks.ALL}<]*){end}", rf"<{tag}>\1</{tag}>", written.replace(end + start, "")
                )
        return _MARK.sub("", written)

    def _inline(self, inline: "anydoc.Inline") -> str:
        match inline.kind:
            case "text":
                return _styled(escape(inline.text or "", quote=False), inline.style)
            case "link":
                label, target = self._inlines(inline.content or ()), inline.target
                if target is None or target.kind != "external":
                    return label
                return f'<a href="{escape(target.value)}">{label or escape(target.value)}</a>'
            case "image":
                self.has_pictures = True
                return f'<img alt="{escape(inline.alt)}">' if inline.alt else ""
            case "anchor":
                return f'<a id="{escape(inline.anchor or "")}"></a>'
            case "note_ref":
                return f"[{self._note_numbers.setdefault(inline.note_id or '', len(self._note_numbers) + 1)}]"
            case "math":
                return _formula(inline.text, "inline")
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
            case _:
                return "<br>"


def _styled(text: str, style: "anydoc.Style | None") -> str:
    if style is not None:
        for tag, is_set in (("code", style.code), ("i", style.italic), ("b", style.bold), ("s", style.strike)):
            text = f"<{tag}>{text}</{tag}>" if is_set else text
    return text


def _formula(latex: str | None, display: str) -> str:
    return f'<math display="{display}" alttext="{escape(latex or "")}"></math>'
