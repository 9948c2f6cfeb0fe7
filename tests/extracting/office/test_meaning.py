"""What a file says by its formatting, and what would be wrong or lost without it."""

import io
import struct
import zipfile

import pytest

from agentwebsearch import extract
from support.office import changed, docx, sample, xlsx, zipped

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def edited(name, part, old, new, extra=None):
    source = zipfile.ZipFile(io.BytesIO(sample(name))).read(part).decode()
    assert old in source
    return changed(name, {part: source.replace(old, new, 1), **(extra or {})})


def slide(*paragraphs):
    text = "".join(f"<a:p>{runs}</a:p>" for runs in paragraphs)
    shape = f"<p:sp><p:txBody>{text}</p:txBody></p:sp></p:spTree>"
    return extract(edited("talk.pptx", "ppt/slides/slide1.xml", "</p:spTree>", shape))


def run(text, font="Arial", size=1800):
    return f'<a:r><a:rPr sz="{size}"><a:latin typeface="{font}"/></a:rPr><a:t>{text}</a:t></a:r>'


def links(*entries):
    written = "".join(f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" {rest}/>' for id, kind, rest in entries)
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{written}</Relationships>'
    )


def test_text_a_point_high_on_a_slide_is_hidden():
    page = slide(run("Small print", size=600) + run("TINY", size=100))
    assert "Small print" in page.content
    assert "TINY" not in page.content
    assert page.hidden_chars == extract(sample("talk.pptx")).hidden_chars + len("TINY")


def test_code_on_a_slide_keeps_its_lines():
    page = slide(run("if dry:", "Consolas"), run("    a*b", "Consolas") + "<a:br/>" + run("end", "Consolas"), run("So"))
    assert "```\nif dry:\n    a*b\nend\n```\n\nSo" in page.content


def test_micrograms_in_the_symbol_font_are_not_milligrams():
    sign = '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>\uf0a35m</w:t></w:r>'
    assert extract(docx(f"<w:p>{sign}<w:r><w:t>g</w:t></w:r></w:p>")).content == "≤5μg"
    assert "5μg" in slide(run("5") + run("m", "Symbol") + run("g")).content
    fonts = rb"{\fonttbl{\f0 Arial;}{\f1\froman\fcharset2{\*\panose 05}Symbol;}}"
    assert extract(rb"{\rtf1%s{\f1\u-3933?}5\f1 m\f0 g\par}" % fonts).content == "≤5μg"


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', "☒"),
        ('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>', "☐"),
        ('<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>', "Yes"),
    ],
)
def test_a_form_gives_its_answers(field, shown):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{field}</w:ffData></w:fldChar></w:r>'
    end = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    assert extract(docx(f"<w:p><w:r><w:t>Insured:</w:t></w:r>{begin}{end}</w:p>")).content == f"Insured:{shown}"


def test_a_document_of_pictures_is_not_called_empty():
    page = extract(rb"{\rtf1{\pict\pngblip 89504e470d0a1a0a}\par}")
    assert page.status == "unsupported_type"
    assert "only pictures" in page.detail


@pytest.mark.parametrize(("mark", "shown"), [("6", "10⁶"), ("1,2", "10^1,2"), ("th", "10th")])
def test_a_raised_mark_in_a_cell_does_not_join_the_figure(mark, shown):
    runs = f'<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>{mark}</t></r>'
    assert f"| {shown} |" in extract(xlsx(f'<row><c t="inlineStr"><is>{runs}</is></c></row>')).content


def test_a_cell_keeps_its_link():
    sheet = (
        f'<worksheet xmlns:r="{RELATIONSHIPS}"><sheetData><row><c r="A1" t="str"><v>Chart</v></c></row></sheetData>'
        '<hyperlinks><hyperlink ref="A1" r:id="a"/></hyperlinks></worksheet>'
    )
    target = links(("a", "hyperlink", 'Target="https://example.org/a_b.pdf" TargetMode="External"'))
    body = changed("quays.xlsx", {"xl/worksheets/sheet1.xml": sheet, "xl/worksheets/_rels/sheet1.xml.rels": target})
    assert "| Chart ( https://example.org/a_b.pdf ) |" in extract(body).content


def opendocument(body, extra=None):
    names = {"office": "office", "text": "text", "table": "table", "style": "style", "draw": "drawing"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in names.items())
    style = '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
    head = f'{spaces} xmlns:x="http://www.w3.org/1999/xlink"><office:automatic-styles>{style}</office:automatic-styles>'
    parts = {"content.xml": body, **(extra or {})}
    return {
        name: f"<office:document-content {head}<office:body>{inner}</office:body></office:document-content>"
        for name, inner in parts.items()
    }


def table(*cells):
    row = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    return f"<table:table><table:table-row>{row}</table:table-row></table:table>"


def test_an_opendocument_cell_keeps_its_exponent_and_its_link():
    cells = table(
        '10<text:span text:style-name="up">6</text:span>', '<text:a x:href="https://example.org/a">A</text:a>'
    )
    page = extract(changed("quays.ods", opendocument(f"<office:spreadsheet>{cells}</office:spreadsheet>")))
    assert "| 10⁶ | A ( https://example.org/a ) |" in page.content


def test_a_chart_on_an_opendocument_slide_gives_its_figures():
    frame = '<draw:frame><draw:object x:href="./Object 1"/></draw:frame>'
    chart = {"Object 1/content.xml": f"<office:chart><chart>{table('East', '19.2')}</chart></office:chart>"}
    parts = opendocument(f"<office:presentation><draw:page>{frame}</draw:page></office:presentation>", chart)
    assert "19.2" in extract(changed("talk.odp", parts)).content


def test_a_binary_workbook_keeps_its_folded_rows_and_counts_its_hidden_parts():
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, flags, *cells):
        written = (record(6, struct.pack("<II", at, 0) + string(cell)) for at, cell in enumerate(cells))
        return record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, flags, 0, 0)) + b"".join(written)

    rows = row(0, 0, "Quay", "HIDDEN", "Use") + row(1, 0x10, "HIDDEN") + row(2, 0x11, "Folded", "HIDDEN", "Coal")
    sheet = record(60, struct.pack("<IIIIH", 1, 1, 2000, 0, 1)) + record(145) + rows + record(146)
    sheets = enumerate([("a", "Quays"), ("b", "HIDDEN")])
    entries = (record(156, struct.pack("<II", at, at + 1) + string(id) + string(name)) for at, (id, name) in sheets)
    parts = {
        "_rels/.rels": links(("w", "officeDocument", 'Target="xl/workbook.bin"')),
        "xl/workbook.bin": record(131) + b"".join(entries) + record(132),
        "xl/_rels/workbook.bin.rels": links(*((id, "worksheet", f'Target="{id}.bin"') for id in "ab")),
        "xl/a.bin": sheet,
        "xl/b.bin": sheet,
    }
    page = extract(zipped(parts))
    assert page.content == "## Quays\n\n| Quay | Use |\n| --- | --- |\n| Folded | Coal |"
    assert page.detail == "Left out: 1 hidden sheet, 1 hidden row, 1 hidden column."
