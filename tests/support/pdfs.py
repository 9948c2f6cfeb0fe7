"""Synthetic PDFs."""

import zlib

from agentwebsearch import extract

PASSWORD_PROTECTED = (
    f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
)


def lines(*texts):
    """The drawing commands of a page; an empty line leaves a gap."""
    return "BT /F1 12 Tf 14 TL 72 720 Td " + " ".join(f"({text}) Tj T*" for text in texts) + " ET"


def put(x, y, text, size=11, font="F1"):
    """Text with its baseline at that point. The fonts are F1, Bold, Mono, and Mapped, which `pdf` explains."""
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def column(x, y, texts, step=14, **type_):
    return "".join(put(x, y - step * at, text, **type_) for at, text in enumerate(texts) if text)


def rule(x, y, to_x, to_y):
    return f"{x} {y} m {to_x} {to_y} l S\n"


def stream(data, entries=""):
    packed = zlib.compress(data if isinstance(data, bytes) else data.encode("cp1252")).decode("latin-1")
    return f"<< {entries} /Length {len(packed)} /Filter /FlateDecode >>\nstream\n{packed}\nendstream"


def pdf(*pages, trailer="", info="", bookmark=None, catalog="", page="", resources="", extra=(), mapped=""):
    """A PDF of pages given as drawing commands.

    `bookmark` is a title and the number of its page. The `extra` objects are numbered from 8. In the font Mapped,
    the letters from A on stand for the characters of `mapped`, and each is as wide as it is high.
    """
    first = 8 + len(extra)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    title, target = bookmark or ("", 1)
    fonts = {"F1": "Helvetica", "Bold": "Helvetica-Bold", "Mono": "Courier"}
    fonts["Mapped"] = f"Wide /ToUnicode 7 0 R /FirstChar 65 /LastChar 90 /Widths [{'1000 ' * 26}]"
    font = "/{} << /Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont /{} >>"
    codes = "".join(f"<{code:x}> <{char.encode('utf-16-be').hex()}> " for code, char in enumerate(mapped, 65))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {'/Outlines 5 0 R' if bookmark else ''} {catalog} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        f"<< {' '.join(font.format(*entry) for entry in fonts.items())} >>",
        f"<< {info} >>",
        "<< /Type /Outlines /First 6 0 R /Last 6 0 R /Count 1 >>",
        f"<< /Title ({title}) /Parent 5 0 R /Dest [{first - 2 + 2 * target} 0 R /Fit] >>",
        stream(f"begincmap {len(mapped)} beginbfchar {codes} endbfchar endcmap"),
        *extra,
    ]
    for commands in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font 3 0 R {resources} >> "
            f"/Contents {len(objects) + 2} 0 R {page} >>",
            stream(commands),
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("latin-1")


SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q\n"


def with_scan(shown, *pages, rotation=0):
    """A PDF in whose pages `SCAN` draws a picture of the page `shown`."""
    import pypdfium2

    document = pypdfium2.PdfDocument(pdf(shown))
    pixels = document[0].render(scale=2, grayscale=True, rotation=rotation).to_numpy()
    document.close()
    size = f"/Width {pixels.shape[1]} /Height {pixels.shape[0]}"
    image = stream(pixels.tobytes(), f"/Subtype /Image {size} /ColorSpace /DeviceGray /BitsPerComponent 8")
    return pdf(*pages, resources="/XObject << /Scan 8 0 R >>", extra=[image])


def text_of(body, **options):
    """The content of a PDF, without its first page's marker."""
    return extract(body, **options).content.removeprefix("[Page 1]\n\n")
