"""CSV as spreadsheets, shops and databases save it."""

import pytest
from click.testing import CliRunner

from agentwebsearch import extract
from agentwebsearch.interfaces.cli.read import read


def lines(body, content_type="text/csv"):
    return extract(body, headers={"content-type": content_type}).content.split("\n")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Stadt;Größe;Preis\r\nKöln;405,02;1.234,50 €\r\nMünchen;310,70;2.000,00 €", "cp1252"),
        ("Город;Население;Площадь\r\nМосква;13 010 112;2561,5\r\nКазань;1 308 660;588,9", "cp1251"),
        ("Miasto;Ludność;Powierzchnia\r\nŁódź;658 444;293,25\r\nGdańsk;486 345;262,0", "cp1250"),
        ("都道府県;人口;面積\r\n東京都;14,047,594;2194\r\n大阪府;8,837,685;1905", "cp932"),
    ],
    ids=lambda value: value[:6],
)
def test_an_unlabelled_table_from_another_country(text, encoding):
    assert lines(text.encode(encoding), "")[-1] == f"| {text.splitlines()[-1].replace(';', ' | ')} |"


def test_commas_in_a_title_decimals_and_a_footnote_are_not_the_separator():
    found = lines("Häfen, Stand 2020\n\nHafen;Tiefe;Länge\nKiel;9,5;120\nEmden;8,0;90\n\nQuelle: Amt, 2021\n")
    assert found[:3] == ["Häfen, Stand 2020", "", "| Hafen | Tiefe | Länge |"]
    assert "| Kiel | 9,5 | 120 |" in found


def test_semicolons_within_a_column_are_not_the_separator():
    assert lines("port,uses\nKiel,ferry;navy\nEmden,cars;coal\n")[-1] == "| Emden | cars;coal |"


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        (r'"the \"Tern\", a ketch",2', '| the "Tern", a ketch | 2 |'),
        ('"Tern" , "2"', "| Tern | 2 |"),
        ('="00123",2', "| 00123 | 2 |"),
        ("![a](https://example.net/a),2", r"| ![a]\(https://example.net/a) | 2 |"),
    ],
)
def test_a_cell_gives_its_text(row, shown):
    assert lines(f"boat,masts\n{row}\nGull,1\n")[2:] == [shown, "| Gull | 1 |"]


def test_a_tag_in_a_cell_does_not_make_a_page():
    assert lines("boat,masts\n<i>Tern</i>,2\nGull,1\n", "")[2] == r"| \<i>Tern\</i> | 2 |"


def test_the_name_of_a_saved_file_is_a_hint(tmp_path):
    (path := tmp_path / "Häfen 2020.CSV").write_text("boat|masts\n<i>Tern</i>|2\n")
    assert "| boat | masts |" in CliRunner().invoke(read, ["--file", str(path)]).stdout


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["port\tdepth\r\nKöln\t9\r\nKiel\t8\r\n", "港名,都市\n一宮港,愛知\n横浜港,神奈川\n"])
def test_utf_16_without_a_byte_order_mark_is_read_only_if_declared(text, encoding):
    declared = f"text/csv; charset=utf-16{encoding[-2:]}"
    assert lines(text.encode(encoding), declared) == lines(text.encode())
    undeclared = extract(text.encode(encoding))
    assert undeclared.status == "unsupported_type"
    assert "UTF-16" in undeclared.detail


def test_a_stray_zero_byte_does_not_make_utf_16():
    assert lines(b"port,depth\nKiel,\x009\nEmden,8\n")[-1] == "| Emden | 8 |"


def test_a_tag_in_the_only_row_does_not_make_a_page():
    assert lines("boat,masts\n<i>Tern</i>,2\n", "")[2] == r"| \<i>Tern\</i> | 2 |"
    assert extract("Hello, sailor\nWelcome, <b>aboard</b>\n").content_type == "text/html"
