import pytest

from agentwebsearch import extract
from support.office import docx, epub, sample, xlsx


@pytest.mark.parametrize("extension", ["docx", "doc", "odt", "rtf"])
def test_a_text_keeps_its_structure_and_loses_what_is_hidden(extension):
    page = extract(sample(f"report.{extension}"), headers={"content-type": "text/html"})
    assert page.status == "ok"
    assert page.content.startswith("# Häfen 港\n\nThe basin covers 10")
    assert "104" not in page.content
    assert "yearly.[1]\n\n| Quay | Depth | Use |\n| --- | --- | --- |\n| North | 9.5 | Ferries |" in page.content
    assert page.content.endswith("[1] Since 1950.")
    assert "HIDDEN" not in page.content
    assert "TINY" not in page.content
    assert page.hidden_chars >= len("HIDDENTINY")


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf"])
def test_white_text_on_the_bare_page_is_hidden(extension):
    assert "hectares. Dredged" in extract(sample(f"report.{extension}")).content


def test_white_text_on_a_colour_stays():
    colors = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    assert extract(rf"{{\rtf1{colors}\cbpat2\cf1 Notice\par}}".encode()).content == "Notice"
    settings = '<w:rPr><w:color w:val="FFFFFF"/><w:shd w:fill="000080"/></w:rPr>'
    assert extract(docx(f"<w:p><w:r>{settings}<w:t>Notice</w:t></w:r></w:p>")).content == "Notice"


def test_tracked_changes_are_read_as_accepted():
    old, new = "<w:del><w:r><w:delText>May</w:delText></w:r></w:del>", "<w:ins><w:r><w:t>June</w:t></w:r></w:ins>"
    assert extract(docx(f"<w:p>{old}{new}</w:p>")).content == "June"


def test_monospaced_paragraphs_keep_their_lines():
    lines = ["if dry:", "    log(gauge)"]
    run = '<w:r><w:rPr><w:rFonts w:ascii="Consolas"/></w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    body = "".join(f"<w:p>{run.format(line)}</w:p>" for line in lines)
    assert extract(docx(body)).content == "```\nif dry:\n    log(gauge)\n```"


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_a_sheet_is_a_section_with_its_folded_rows_and_without_its_hidden_ones(extension):
    page = extract(sample(f"quays.{extension}"))
    assert page.content == "## Quays\n\n| Quay | Depth |\n| --- | --- |\n| North | 9.5 |\n| Folded | 25% |"
    assert all(f"1 hidden {what}" in page.detail for what in ("sheet", "row", "column"))


def test_a_cell_stays_text_and_a_formula_without_a_result_is_shown():
    text = '<c t="inlineStr"><is><t>![a](//example.net/a) | &lt;b></t></is></c>'
    page = extract(xlsx(f"<row>{text}<c><f>SUM(A2:A9)</f></c></row>"))
    assert r"| ![a]\(//example.net/a) \| \<b> | =SUM(A2:A9) |" in page.content
    assert "1 formula" in page.detail


@pytest.mark.parametrize("extension", ["pptx", "ppt", "odp"])
def test_a_slide_is_a_section_under_its_own_number(extension):
    body = sample(f"talk.{extension}")
    page = extract(body)
    first, last = page.content.split("\n\n## Slide 3")
    assert first == "## Slide 1: Tides\n\nTwice a day\n\nSpeaker's notes:\n\n> Mention the moon"
    assert last.endswith("Locks\n\nOpen at noon")
    assert (page.detail, page.hidden_chars) == ("Left out: 1 hidden slide.", 12)
    assert extract(body, url="https://example.org/talk#slide=3").content.startswith("## Slide 3")


def test_a_book_follows_its_spine_and_its_style_sheet():
    chapters = {"a": '<h1>Ebb</h1><p>Out.</p><p class="draft">HIDDEN</p>', "b": '<h1>Flood<a id="x"/></h1><p>In.</p>'}
    page = extract(epub(chapters, "ba", {"book.css": ".draft { display: none }"}))
    assert (page.title, page.content_type) == ("Tides", "application/epub+zip")
    assert page.content == "# Flood\n\nIn.\n\n# Ebb\n\nOut."


def test_text_format_has_no_markup():
    assert extract(sample("quays.xlsx"), format="text").content.startswith("Quays\n\nQuay\tDepth\nNorth\t9.5")
