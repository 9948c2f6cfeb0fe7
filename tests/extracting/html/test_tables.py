"""Tables of every make, and what their cells can hold."""

import pytest

from support.markup import written

HEAD = "| Plan | Backup |\n| --- | --- |\n"


def with_cell(cell, **options):
    return written(f"<table><tr><th>Plan<th>Backup<tr><td>Basic<td>{cell}</table>", **options)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<svg aria-label=Daily><path/></svg>", "Daily"),
        ("<svg><title>Daily</title><path/></svg>", "Daily"),
        ('<i class="fa fa-check" aria-hidden=true title=Yes></i>', "Yes"),
        ("<span role=img aria-label=Daily></span>", "Daily"),
        ("<svg aria-hidden=true><path/></svg><span class=sr-only>Not included</span>", "Not included"),
        ("<span class=icon-clock><span class=visually-hidden>Daily</span></span>", "Daily"),
        ("<span title=Daily><svg><path/></svg></span>", "Daily"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<svg class="lucide lucide-x"><path/></svg>', "✗"),
        ('<i class="fa fa-check"></i><span class=sr-only>Yes</span>', "✓ Yes"),
        ("<span class=material-icons>check_circle</span>", "check circle"),
        ("<input type=checkbox checked>", "[x]"),
        ("<input type=checkbox>", "[ ]"),
        ("<select><option>Daily<option selected>Weekly</select>", "Weekly"),
        ("<input value=12> days", "[12] days"),
        ("<progress value=3 max=4></progress>", "3/4"),
        ("Daily <button><svg aria-label=Edit><path/></svg></button>", "Daily"),
    ],
)
def test_cell_says_what_it_shows(cell, expected):
    assert with_cell(cell) == f"{HEAD}| Basic | {expected} |"
    assert with_cell(cell, format="text") == f"Plan\tBackup\nBasic\t{expected}"


def test_picture_in_a_cell_is_its_description_in_text():
    assert with_cell("<img src=d.png alt=Daily>", format="text") == "Plan\tBackup\nBasic\tDaily"


def test_table_in_a_cell_keeps_both_tables_rows():
    cell = "<table><tr><td>Disk<td>daily<tr><td>Tape<td>weekly</table>"
    assert with_cell(cell) == f"{HEAD}| Basic | Disk: daily<br>Tape: weekly |"
    assert with_cell(cell, format="text") == "Plan\tBackup\nBasic\tDisk: daily; Tape: weekly"


def test_table_in_a_layout_table_is_a_table_of_its_own():
    assert written("<table><tr><td>Menu<td><table><tr><th>Plan<th>Backup<tr><td>Basic<td>No</table></table>") == (
        f"Menu\n\n{HEAD}| Basic | No |"
    )


def test_list_in_a_cell_keeps_its_markers():
    assert with_cell("<ol type=a><li>Disk<li>Tape</ol>") == f"{HEAD}| Basic | a. Disk<br>b. Tape |"


def test_code_of_several_lines_follows_its_table():
    assert with_cell("<pre>copy:\n  all</pre>") == (
        f"{HEAD}| Basic | `copy:` … (code 1, below) |\n\nCode 1:\n\n```\ncopy:\n  all\n```"
    )


@pytest.mark.parametrize(
    ("table", "row", "header", "cell"),
    [
        ("div role=table", "div role=row", "span role=columnheader", "span role=cell"),
        ("x-grid role=grid", "x-row role=row", "div role=columnheader", "div role=gridcell"),
        ("ul role=table", "li role=row", "div role=columnheader", "div role=cell"),
        ("div", "div class=r", "div class=c", "div style=display:table-cell"),
    ],
)
def test_table_made_of_other_elements(table, row, header, cell):
    def element(opening, *contents):
        return "".join(f"<{opening}>{content}</{opening.split()[0]}>" for content in contents)

    rows = element(row, element(header, "Plan", "Backup", "Fee"), element(cell, "Basic", "", "4"))
    markup = "<style>.r{display:table-row}.c{display:table-cell}</style>" + element(table, rows)
    assert written(markup) == "| Plan | Backup | Fee |\n| --- | --- | --- |\n| Basic |  | 4 |"


def test_row_headers_make_no_header_row():
    markup = "<table><caption>Fees</caption><tr><th>Day<td>1<td>2<tr><th>Week<td>5<td>9</table>"
    assert written(markup) == "Fees\n\n|  |  |  |\n| --- | --- | --- |\n| Day | 1 | 2 |\n| Week | 5 | 9 |"


def test_icons_alone_make_a_column():
    markup = "<table><tr><td>Disk<td><svg aria-label=Yes><path/></svg><tr><td>Tape<td><svg aria-label=No><path/></svg>"
    assert written(markup + "</table><p>End.") == "|  |  |\n| --- | --- |\n| Disk | Yes |\n| Tape | No |\n\nEnd."


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<img src=/i/tick.png>", "✓"),
        ("<img src=/i/no.gif?v=2>", "✗"),
        ("<ion-icon name=checkmark></ion-icon>", "✓"),
        ('<span class="glyphicon glyphicon-ok"></span>', "✓"),
        ("<div class=cross></div>", "✗"),
        ("<span class=icon data-tooltip=Daily></span>", "Daily"),
        ("<svg role=img aria-labelledby=d><path/></svg><i id=d hidden>Daily</i>", "Daily"),
    ],
)
def test_icon_in_a_cell_is_known_by_other_names(cell, expected):
    assert with_cell(cell) == f"{HEAD}| Basic | {expected} |"


def test_missing_picture_is_no_cross():
    assert with_cell("<img src=/i/no-photo.png> Daily") == f"{HEAD}| Basic | Daily |"


def test_empty_cell_of_an_inner_table_keeps_its_place():
    cell = "<table><tr><td>Disk<td>1<td>2<tr><td>Tape<td><td>9</table>"
    assert with_cell(cell) == f"{HEAD}| Basic | Disk / 1 / 2<br>Tape / – / 9 |"
