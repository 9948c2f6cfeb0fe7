"""Small Office, OpenDocument and EPUB files."""

import gzip
import io
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples" / "documents"


def sample(name):
    """One that LibreOffice saved."""
    return gzip.decompress((SAMPLES / f"{name}.gz").read_bytes())


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, source in parts.items():
            archive.writestr(name, source)
    return output.getvalue()


def changed(name, parts):
    """A sample with these parts added or replaced."""
    with zipfile.ZipFile(io.BytesIO(sample(name))) as archive:
        return zipped({part: archive.read(part) for part in archive.namelist()} | parts)


def docx(body, doctype=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    source = f'{doctype}<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return changed("report.docx", {"word/document.xml": source})


def xlsx(rows):
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    source = f'<worksheet xmlns="{namespace}"><sheetData>{rows}</sheetData></worksheet>'
    return changed("quays.xlsx", {"xl/worksheets/sheet1.xml": source})


def epub(chapters, order, extra=None):
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/>' for name in order)
    spine = "".join(f'<itemref idref="{name}"/>' for name in order)
    head = '<head><title/><link rel="stylesheet" href="book.css"/></head>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": f"<package><title>Tides</title><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"{name}.xhtml": f"<html>{head}<body>{body}</body></html>" for name, body in chapters.items()},
            **(extra or {}),
        }
    )
