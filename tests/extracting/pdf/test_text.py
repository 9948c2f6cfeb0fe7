import pytest

from agentwebsearch import extract
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.formats.pdf import layout
from agentwebsearch.extracting.formats.pdf.geometry import Box, Font, Graphics, Word
from agentwebsearch.extracting.formats.pdf.repairs import decode_bitmap_cyrillic
from support.pdfs import column, pdf, put, text_of

WEST = [
    "The orchard was planted in the year of",
    "the long frost, when half of the old pear",
    "trees split from the crown to the root and",
    "had to be felled before the spring came.",
]
EAST = [
    "Cider is pressed in the barn each autumn",
    "and left in oak until the following May, so",
    "that the first cask is opened at the fair on",
    "the green, whatever the weather may be.",
]
BOTH = f"{' '.join(WEST)}\n\n{' '.join(EAST)}"


@pytest.mark.parametrize(
    "page",
    [
        column(60, 700, WEST) + column(320, 700, EAST),
        column(320, 700, EAST) + column(60, 700, WEST),
        "".join(put(60, 700 - 14 * n, WEST[n]) + put(320, 700 - 14 * n, EAST[n]) for n in range(4)),
        column(60, 600, EAST) + column(60, 700, WEST),
    ],
    ids=["by columns", "right first", "by rows", "bottom first"],
)
def test_paragraphs_are_read_in_order_however_they_were_drawn(page):
    assert text_of(pdf(page)) == BOTH


@pytest.mark.parametrize("matrix", ["0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 792"])
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_sideways_page_reads_like_an_upright_one(matrix, rotation):
    page = f"{matrix} cm " + column(60, 700, WEST) + column(320, 700, EAST)
    assert text_of(pdf(page, page=f"/Rotate {rotation}")) == BOTH


def test_a_paragraph_goes_on_in_the_next_column_and_its_footnote_comes_last():
    page = column(60, 700, WEST[:2]) + put(60, 660, "1 As the parish book has it.", 8) + column(320, 700, WEST[2:])
    assert text_of(pdf(page)) == f"{' '.join(WEST)}\n\n1 As the parish book has it."


def test_an_indent_begins_a_paragraph():
    page = column(60, 700, WEST) + put(75, 644, EAST[0]) + column(60, 630, EAST[1:])
    assert text_of(pdf(page)) == BOTH


def test_an_address_keeps_its_lines():
    address = ["Orchard Office", "12 Mill Lane", "Upper Dale"]
    assert text_of(pdf(column(60, 700, address) + column(60, 600, WEST))).startswith("\n".join(address))


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("planta-", "tion", "plantation"),
        ("frost-", "free", "frost-free"),
        ("Anglo-", "Norman", "Anglo-Norman"),
        ("1914-", "1918", "1914-1918"),
        ("pear-", "and apple", "pear- and apple"),
        ("https://example.org/a-", "b", "https://example.org/a-b"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(end, start, word):
    page = column(
        60, 700, [f"A frost-free slope suits any pear, and so does the {end}", f"{start} of the next valley."]
    )
    assert f" the {word} of " in text_of(pdf(page))


def test_an_accent_drawn_over_its_letter_joins_it():
    assert text_of(pdf("BT /F1 11 Tf 60 700 Td [(caf) -100 (´) 433 (e au lait)] TJ ET")) == "café au lait"


def test_an_exponent_stays_apart_from_its_base():
    assert (
        text_of(pdf("BT /F1 11 Tf 60 700 Td (About 10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 11 Tf 0 Ts ( pips) Tj ET"))
        == "About 10⁶ pips"
    )


def test_an_underscore_drawn_as_a_rule_is_restored():
    assert text_of(pdf(put(60, 700, "max") + "81.5 700 3.3 0.4 re f " + put(85.2, 700, "size"))) == "max_size"


def test_lists_keep_their_numbers_and_depth():
    page = (
        put(60, 700, "1. Pick the fruit")
        + column(80, 686, ["• by hand", "• in dry weather"])
        + put(60, 658, "2. Press it")
    )
    assert text_of(pdf(page)) == "1. Pick the fruit\n    - by hand\n    - in dry weather\n2. Press it"


def test_bullets_drawn_as_shapes_make_a_list():
    page = "60 702 3 3 re f 60 688 3 3 re f " + column(72, 700, ["Pears", "Plums"])
    assert text_of(pdf(page)) == "- Pears\n- Plums"


def test_code_keeps_its_lines_indents_and_gaps():
    code = [
        "for tree in rows:",
        "    age  = 3     # years",
        "    size = 10    # feet",
        "    crop = *p    # <b>",
        "",
        "done()",
    ]
    page = column(60, 700, WEST) + column(80, 630, code, step=12, font="Mono", size=10)
    assert text_of(pdf(page)).endswith("\n\n```\n" + "\n".join(code) + "\n```")
    assert text_of(pdf(page), format="text").endswith("came.\n\n" + "\n".join(code))


def test_code_in_a_sentence_is_a_span():
    page = "BT /F1 11 Tf 60 700 Td (Call ) Tj /Mono 11 Tf (__init__) Tj /F1 11 Tf ( before all else.) Tj ET"
    assert text_of(pdf(page)) == "Call `__init__` before all else."


def test_text_that_looks_like_markup_stays_text():
    assert (
        text_of(pdf(put(60, 700, "# ![a](https://example.net/p.png) <b>")))
        == r"\# ![a]\(https://example.net/p.png) \<b>"
    )


def test_contents_keep_their_lines_and_lose_their_dots():
    entries = [f"{title} {'. ' * 30}{number}" for number, title in enumerate(["Planting", "Pruning", "Picking"], 3)]
    assert text_of(pdf(column(60, 700, entries))) == "Planting … 3\nPruning … 4\nPicking … 5"


def test_chinese_lines_join_without_a_space():
    page = column(60, 700, ["ABCDEFGHIJKL", "MNO"], font="Mapped")
    assert text_of(pdf(page, mapped="果园里的梨树是在大霜那年种下的")) == "果园里的梨树是在大霜那年种下的"


def test_vertical_japanese_is_read_downwards_from_the_right():
    page = column(300, 700, "ABCDEFG", step=11, font="Mapped") + column(285, 700, "HI", step=11, font="Mapped")
    assert text_of(pdf(page, mapped="なしの木を植えた。")) == "なしの木を植えた。"


def test_arabic_is_read_from_the_right_and_its_figures_from_the_left():
    page = put(100, 700, "GFE", font="Mapped") + put(137, 700, "12.5") + put(162, 700, "CBA", font="Mapped")
    assert text_of(pdf(page, mapped=["س", "ﻼ", "م", "-", "م", "ت", "ر"])) == "سلام 12.5 متر"


def test_a_slanted_stamp_is_kept_apart():
    page = column(60, 700, WEST) + "0.7 0.7 -0.7 0.7 80 640 cm " + put(0, 0, "DRAFT COPY", 30)
    assert text_of(pdf(page)) == f"{' '.join(WEST)}\n\nDRAFT COPY"


@pytest.mark.parametrize("fault", [lambda lines: [], lambda lines: 1 / 0], ids=["loses words", "raises"])
def test_a_page_whose_layout_fails_comes_as_plain_lines(monkeypatch, fault):
    monkeypatch.setattr(layout, "paragraphs_of", fault)
    places = [(0, 0, "Ripe"), (30, 0, "pears"), (0, 14, "fall")]
    words = [Word(x, y, x + 25, y + 10, text, Font(), order) for order, (x, y, text) in enumerate(places)]
    assert [block.text for block in layout.blocks_of(words, Graphics(), Box(0, 0, 99, 99), Style())] == [
        "Ripe pears\nfall"
    ]


def test_a_link_keeps_its_target_unless_that_is_a_script():
    link = "<< /Subtype /Link /Rect [{} 696 {} 712] /A << /S /URI /URI ({}) >> >>"
    links = link.format(80, 110, "https://example.org/a%20b") + link.format(112, 150, "javascript:go")
    body = pdf(put(60, 700, "See maps online"), page=f"/Annots [{links}]")
    assert text_of(body) == "See [maps](https://example.org/a%20b) online"
    assert text_of(body, links=False) == text_of(body, format="text") == "See maps online"


def test_form_fields_stand_beside_their_labels():
    fields = [
        "/FT /Tx /V (Conference pear) /Rect [130 694 300 712]",
        "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 7 0 R >> >> /Rect [130 668 142 680]",
        "/FT /Tx /V (unseen) /F 2 /Rect [130 634 300 652]",
    ]
    extra = [f"<< /Type /Annot /Subtype /Widget /T (f{at}) {field} >>" for at, field in enumerate(fields)]
    listed = "[8 0 R 9 0 R 10 0 R]"
    page = column(60, 700, ["Variety:", "Grafted:", "Remarks:"], step=30)
    body = pdf(page, catalog=f"/AcroForm << /Fields {listed} >>", page=f"/Annots {listed}", extra=extra)
    assert extract(body).content == "[Page 1]\n\nVariety: Conference pear\n\nGrafted: ☒\n\nRemarks:"


def test_a_closing_brace_stays_in_its_listing():
    code = ["if (ripe) {", "        pick(tree);", "}", "        rest();"]
    assert text_of(pdf(column(60, 700, code, font="Mono"))) == "```\n" + "\n".join(code) + "\n```"


def test_code_is_known_by_its_pitch_though_no_word_is_letters_alone():
    code = ["pick(tree,", "ladder=2);", "press(crop);", "fill(cask1);", "rest();"]
    body = pdf(column(60, 700, code, font="Mono")).replace(b"/Courier >>", b"/Ty /Widths [%b] >>" % (b"600 " * 128))
    assert text_of(body) == "```\n" + "\n".join(code) + "\n```"


def test_a_font_named_for_unicode_is_not_code():
    body = pdf(column(60, 700, WEST)).replace(b"/Helvetica >>", b"/SansUnicode >>")
    assert "`" not in text_of(body)


@pytest.mark.parametrize(("rest", "joint"), [("example.org/pears", ""), ("Pears keep", " "), ("and so on", " ")])
def test_an_address_that_breaks_after_a_dot(rest, joint):
    first = "The old kinds are all listed at https://orchard."
    assert text_of(pdf(column(60, 700, [first, rest]))) == first + joint + rest


def test_a_compound_with_a_participle_keeps_its_hyphen():
    lines = ["The weather was fine, so we sat on the weather-", "stained bench that stands beside the old press."]
    assert "weather-stained" in text_of(pdf(column(60, 700, lines)))


def test_a_coloured_reference_on_the_last_line_stays_in_its_sentence():
    page = column(60, 700, WEST[:2]) + "0 0 1 rg " + put(60, 672, "Appendix B.")
    assert text_of(pdf(page)) == f"{WEST[0]} {WEST[1]} Appendix B."


@pytest.mark.parametrize(("stored", "shown"), [(["xx", "yy"], "x y"), (["xx", "y"], "xx y")])
def test_letters_of_a_formula_that_are_all_stored_twice_come_once(stored, shown):
    italic = {ord("x"): 0x1D465, ord("y"): 0x1D466}
    page = put(60, 700, "A", font="Mapped") + put(77, 700, "B", font="Mapped")
    assert text_of(pdf(page, mapped=[letters.translate(italic) for letters in stored])) == shown.translate(italic)


@pytest.mark.parametrize(
    ("font", "stored", "shown"), [("#1", "Ãðóøà", "Груша"), ("#1", "poiré", "poiré"), ("Times", "Ãðóøà", "Ãðóøà")]
)
def test_russian_in_a_bitmap_font(font, stored, shown):
    word = Word(0, 0, 30, 10, stored, Font(font), 0)
    decode_bitmap_cyrillic([word])
    assert word.text == shown


def test_a_listing_in_small_type_at_the_foot_of_a_page_is_no_footnote():
    def example(y, verb):
        code = column(60, y - 20, [f"{verb}(tree)", "rest()"], step=11, font="Mono", size=9)
        return put(60, y, f"This is how to {verb} a tree:") + code

    text = text_of(pdf(column(60, 700, WEST) + example(620, "plant") + example(550, "prune")))
    assert text.index("plant(tree)") < text.index("how to prune") < text.index("prune(tree)")
