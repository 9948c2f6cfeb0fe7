import pytest

from support.pdfs import column, pdf, put, rule, text_of

ROWS = [["Field", "Acres", "Yield"], ["Long meadow", "12", "4.5"], ["Mill piece", "7", ""], ["Top | end", "30", "6.25"]]
TABLE = r"""| Field | Acres | Yield |
| --- | --- | --- |
| Long meadow | 12 | 4.5 |
| Mill piece | 7 |  |
| Top \| end | 30 | 6.25 |"""
XS = (60, 160, 220)
PROSE = [
    "The barley was cut in the second week of",
    "August and stood in the field for ten days",
    "before the weather let anyone carry it in.",
]


def cells(rows, y=700, step=20, xs=XS):
    return "".join(
        put(x + 4, y - step * at, cell) for at, row in enumerate(rows) for x, cell in zip(xs, row, strict=True) if cell
    )


def level(*ys):
    return "".join(rule(60, y, 280, y) for y in ys)


def upright(top, bottom, xs=(*XS, 280)):
    return "".join(rule(x, top, x, bottom) for x in xs)


@pytest.mark.parametrize(
    "page",
    [
        cells(ROWS),
        "".join(column(x, 700, entries, step=20) for x, entries in zip(XS, zip(*ROWS, strict=True), strict=True)),
        cells(ROWS) + level(714, 694, 634),
        cells(ROWS) + level(714, 694, 674, 654, 634) + upright(714, 634),
        cells(ROWS) + level(714, 694, 634) + upright(714, 634),
        cells(ROWS) + level(694, 674, 654, 634) + upright(694, 634, XS[1:]),
        "0.9 g 60 694 220 20 re f 60 654 220 20 re f 0 g " + cells(ROWS),
        "0 1 -1 0 792 0 cm " + cells(ROWS) + level(714, 694, 674, 654, 634) + upright(714, 634),
    ],
    ids=["no rules", "drawn by columns", "three rules", "grid", "no row rules", "open head", "stripes", "sideways"],
)
def test_a_table_is_the_same_however_it_is_ruled(page):
    assert text_of(pdf(page)) == TABLE


def test_as_text_its_cells_are_parted_by_tabs():
    assert text_of(pdf(cells(ROWS)), format="text") == "\n".join(map("\t".join, ROWS))


def test_a_paragraph_beside_a_table_stays_out_of_it():
    assert text_of(pdf(cells(ROWS) + column(330, 700, PROSE))) == f"{TABLE}\n\n{' '.join(PROSE)}"


def test_tables_in_two_columns_of_a_page_stay_apart():
    rows = ROWS + ROWS[1:]
    text = text_of(pdf(cells(rows) + cells(rows, xs=(330, 430, 490))))
    assert text.count(TABLE) == 2


def test_a_wrapped_label_stays_in_its_row():
    rows = [*ROWS[:2], ["by the river", "", ""], *ROWS[2:]]
    assert text_of(pdf(cells(rows, step=13))) == TABLE.replace("meadow", "meadow by the river")


def test_rows_of_lower_case_words_stay_rows():
    rows = [
        ["Tool", "Use", "Kept"],
        ["scythe", "mowing", "barn"],
        ["flail", "threshing", "loft"],
        ["rake", "turning", "shed"],
    ]
    assert text_of(pdf(cells(rows, step=13))).count("\n") == 4


def test_a_cell_that_spans_stands_in_each_row_or_column():
    rows = [["Field", "Harvest", ""], ["North", "1990", "4"], ["", "1991", "5"]]
    rules = (
        level(714, 694, 654) + rule(160, 674, 280, 674) + upright(714, 654, (60, 160, 280)) + upright(694, 654, [220])
    )
    assert text_of(pdf(cells(rows) + rules)) == (
        "| Field | Harvest | Harvest |\n| --- | --- | --- |\n| North | 1990 | 4 |\n| North | 1991 | 5 |"
    )


def test_a_bar_chart_is_no_table():
    bars = "".join(f"0.5 g {70 + 50 * at} 600 30 {height} re f 0 g " for at, height in enumerate([40, 95, 62, 78]))
    figures = cells([["4", "", "6"], ["", "9", "2"], ["7", "1", ""]], y=680)
    text = text_of(pdf(bars + figures + level(600, 630, 660, 690) + upright(690, 600)))
    assert "|" not in text
    assert sorted(text.split()) == sorted("469271")


def test_a_numbered_list_is_no_table():
    page = column(60, 700, ["1.", "2.", "3."]) + column(90, 700, ["Plough", "Harrow", "Sow"])
    assert text_of(pdf(page)) == "1. Plough\n2. Harrow\n3. Sow"


@pytest.mark.parametrize(("labels", "is_table"), [("60 40 20 0", False), ("2023 2022 2021 2020", True)])
def test_figures_beside_an_axis_are_no_table(labels, is_table):
    figures = [["31", "17"], ["22", ""], ["47", "35"], ["May", "June"]]
    bars = "0.8 g 160 655 30 55 re f 220 655 30 55 re f 160 635 90 15 re f 0 g "
    page = bars + cells([[label, *row] for label, row in zip(labels.split(), figures, strict=True)])
    assert ("|" in text_of(pdf(page))) == is_table


def test_the_longest_label_may_come_close_to_the_next_column():
    rows = [["Field", "Crop"], ["Mill", "Oats"], ["Long meadow", "Barley"], ["Top", "Rye"]]
    assert "| Long meadow | Barley |" in text_of(pdf(cells(rows, xs=(60, 137))))


def test_cells_of_wrapped_text_need_no_rules():
    rows = [
        [["Field"], ["What was done"], ["What came of it"]],
        [
            ["Mill"],
            ["Ploughed twice in the autumn and", "left rough"],
            ["A heavy crop of oats in spite of", "the rain"],
        ],
        [["Top"], ["Grazed by the ewes until the end", "of March"], ["Thin hay that was cut in the last", "week"]],
        [[], ["Limed after the hay was carried", "in"], ["Clover came up by the following", "spring"]],
    ]
    page = "".join(
        column(x, 712 - 40 * at - 12 * (not at), lines)
        for at, row in enumerate(rows)
        for x, lines in zip((60, 120, 320), row, strict=True)
    )
    written = text_of(pdf(page)).splitlines()
    assert written[2:] == [f"| {' | '.join(map(' '.join, row))} |" for row in rows[1:]]
