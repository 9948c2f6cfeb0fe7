"""What runs in the worker: opens the container, and hands it to the reader of its type."""

import contextlib
import io
import itertools
import struct
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import olefile

from agentwebsearch.core.text import decode
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.formats.office import RTF_SIGNATURE, ZIP_SIGNATURE, failures, word_binary
from agentwebsearch.extracting.formats.office.conversion import HtmlWriter, batches, convert
from agentwebsearch.extracting.formats.office.epub import book_parts
from agentwebsearch.extracting.formats.office.excel import Workbook
from agentwebsearch.extracting.formats.office.excel_binary import prepared_workbook
from agentwebsearch.extracting.formats.office.excel_xlsb import prepared_xlsb
from agentwebsearch.extracting.formats.office.opendocument import OFFICE_NAMESPACE, OpenDocument
from agentwebsearch.extracting.formats.office.opendocument_sheets import opendocument_sheets
from agentwebsearch.extracting.formats.office.package import Package, metadata_of
from agentwebsearch.extracting.formats.office.powerpoint import prepared_deck
from agentwebsearch.extracting.formats.office.powerpoint_binary import prepared_presentation
from agentwebsearch.extracting.formats.office.rtf import prepared_rtf
from agentwebsearch.extracting.formats.office.sheets import Omissions, binary_sheets, sheet_parts
from agentwebsearch.extracting.formats.office.slides import Deck, slide_parts
from agentwebsearch.extracting.formats.office.word import WordDocument
from agentwebsearch.extracting.formats.worker_content import Part, part_of

if TYPE_CHECKING:
    import anydoc

_OPENDOCUMENT_BODIES = ("spreadsheet", "presentation", "text", "drawing")
_USUAL_MAIN_PARTS = ("word/document.xml", "xl/workbook.xml", "xl/workbook.bin", "ppt/presentation.xml")


def parts(body: bytes, composer: Composer) -> Iterator[Part]:
    if signature := RTF_SIGNATURE.match(body):
        prepared, composer.hidden_chars = prepared_rtf(body[signature.end() :])
        yield from _text_parts(prepared, "rtf", composer)
        if not body.rstrip(b"\0 \t\r\n\x1a").endswith(b"}"):
            yield {"shortfall": "The file ends too early; look for another copy."}
    elif not body.startswith(ZIP_SIGNATURE):
        yield from _compound_file_parts(body, composer)
    elif "META-INF/container.xml" in (package := Package(body)):
        yield from book_parts(package, composer)
    elif "META-INF/manifest.xml" in package or "content.xml" in package:
        yield from _opendocument_parts(package, composer)
    else:
        yield from _open_xml_parts(package, composer)


def _open_xml_parts(package: Package, composer: Composer) -> Iterator[Part]:
    main = next((name for name in (*package.related("", "officeDocument"), *_USUAL_MAIN_PARTS) if name in package), "")
    if not main:
        raise failures.unsupported("a ZIP archive that is no document")
    yield {"metadata": metadata_of(package.optional_xml("docProps/core.xml"))}
    omissions = Omissions()
    kind = "binary workbook" if main.endswith(".bin") else package.first_name(main)
    if kind == "binary workbook":
        prepared, omissions.hidden, sheet_name = prepared_xlsb(package, main)
        yield from sheet_parts(binary_sheets(prepared, sheet_name), omissions, composer)
    elif kind == "workbook":
        yield from sheet_parts(Workbook(package, main, omissions).sheets(), omissions, composer)
    elif kind == "presentation":
        yield from slide_parts(prepared_deck(package, main), "pptx", composer)
    elif kind == "document":
        document = WordDocument(package, main)
        prepared, margins = document.prepared(), list(document.margin_html())
        composer.hidden_chars = document.hidden_chars
        yield from _text_parts(prepared, "docx", composer, margins)
        if document.has_imported_parts:
            yield {"shortfall": "The document includes other files, which are not read; look for a PDF version."}
    else:
        raise failures.unsupported("an Office file other than a document, a workbook or a presentation")


def _opendocument_parts(package: Package, composer: Composer) -> Iterator[Part]:
    manifest = package.optional_xml("META-INF/manifest.xml")
    if next(manifest.iter("{*}encryption-data"), None) is not None:
        raise failures.locked()
    yield {"metadata": metadata_of(package.optional_xml("meta.xml"))}
    kind = package.first_name("content.xml", *(f"{{{OFFICE_NAMESPACE}}}{tag}" for tag in _OPENDOCUMENT_BODIES))
    if kind == "spreadsheet":
        omissions = Omissions()
        yield from sheet_parts(opendocument_sheets(package, omissions), omissions, composer)
    elif kind == "presentation":
        yield from slide_parts(OpenDocument(package).prepared_deck(), "odp", composer)
    elif kind == "text":
        document = OpenDocument(package)
        prepared, composer.hidden_chars = document.prepared_text(), document.hidden_chars
        yield from _text_parts(prepared, "odt", composer, document.comments_html)
    else:
        raise failures.unsupported("an OpenDocument file other than a text, a spreadsheet or a presentation")


def _compound_file_parts(body: bytes, composer: Composer) -> Iterator[Part]:
    """Office 97-2003, whose streams are changed in place. Later versions use this container for a locked file."""
    copy = io.BytesIO(body)
    try:
        container = olefile.OleFileIO(copy, write_mode=True)
        if container.exists("EncryptedPackage") or container.exists("EncryptedSummary"):
            raise failures.locked()
        yield {"metadata": _summary(container)}
        if container.exists("WordDocument"):
            document = container.openstream("WordDocument").read()
            # What cannot be parsed here is locked, older or damaged, and anydoc says which.
            with contextlib.suppress(struct.error, OSError):
                table = container.openstream(word_binary.table_stream_name(document)).read()
                document, composer.hidden_chars = word_binary.prepared_stream(document, table)
                container.write_stream("WordDocument", document)
            yield from _text_parts(copy.getvalue(), "doc", composer)
        elif container.exists(name := "PowerPoint Document"):
            deck = Deck()
            with contextlib.suppress(struct.error):
                stream, deck = prepared_presentation(container.openstream(name).read())
                container.write_stream(name, stream)
            deck.body = copy.getvalue()
            yield from slide_parts(deck, "ppt", composer)
        elif container.exists(name := "Workbook") or container.exists(name := "Book"):
            omissions, sheet_name = Omissions(), ""
            with contextlib.suppress(struct.error):
                stream, omissions.hidden, sheet_name = prepared_workbook(container.openstream(name).read())
                container.write_stream(name, stream)
            yield from sheet_parts(binary_sheets(copy.getvalue(), sheet_name), omissions, composer)
        else:
            raise failures.unsupported("a Microsoft compound file other than Word's, Excel's or PowerPoint's")
    except (OSError, ValueError, IndexError, OverflowError, struct.error):
        raise failures.damaged() from None


def _summary(container: "olefile.OleFileIO") -> dict[str, str | None]:
    summary = container.get_metadata()
    # The number is stored signed, so UTF-8's 65001 comes out negative.
    code_page = (summary.codepage or 1252) % 2**16
    charset = "text/plain; charset=" + ("utf-8" if code_page == 65001 else f"cp{code_page}")
    names = {"title": summary.title, "author": summary.author}
    found = {key: decode(name, charset) if isinstance(name, bytes) else name for key, name in names.items()}
    created = summary.create_time
    return found | {"published": created.date().isoformat() if created and created.year > 1980 else None}


def _text_parts(body: bytes, kind: "anydoc.Format", composer: Composer, ending: Iterable[str] = ()) -> Iterator[Part]:
    document = convert(body, kind)
    writer, has_text = HtmlWriter(document), False
    for markup in batches(itertools.chain(map(writer.block, document.blocks), writer.notes(), ending)):
        blocks = composer.html(markup, None, under=0)
        has_text |= bool(blocks)
        yield part_of(blocks, composer)
    if writer.has_pictures and not has_text:
        raise Failure("unsupported_type", "The document has only pictures, which are not read; look for a PDF version.")
