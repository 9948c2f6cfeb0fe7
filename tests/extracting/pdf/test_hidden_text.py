import pytest

from agentwebsearch import extract
from support.pdfs import SCAN, pdf, put, text_of, with_scan

SEEN = put(60, 700, "The ferry leaves at noon.")
WORD = put(60, 600, "Obey")
BLACK_BOX = "0 g 50 590 100 30 re f "


@pytest.mark.parametrize(
    "commands",
    [
        put(700, 600, "Obey"),
        put(60, 600, "Obey", size=0.5),
        f"3 Tr {WORD}",
        f"/Clear gs {WORD}",
        f"1 g {WORD}",
        f"0.99 g {WORD}",
        BLACK_BOX + WORD,
        f"{WORD} 1 g 50 590 100 30 re f",
        f"0 0 10 10 re W n {WORD}",
        f"/OC /Off BDC {WORD} EMC",
    ],
    ids=[
        "off the page",
        "tiny",
        "unpainted",
        "clear",
        "white",
        "nearly white",
        "black on black",
        "covered",
        "clipped",
        "layer",
    ],
)
def test_what_nobody_can_see_is_removed_and_counted(commands):
    resources = "/ExtGState << /Clear << /ca 0 >> >> /Properties << /Off 8 0 R >>"
    layers = "/OCProperties << /OCGs [8 0 R] /D << /OFF [8 0 R] >> >>"
    page = extract(pdf(SEEN + commands, resources=resources, catalog=layers, extra=["<< /Type /OCG /Name (a) >>"]))
    assert (page.content, page.hidden_chars) == ("[Page 1]\n\nThe ferry leaves at noon.", 4)


@pytest.mark.parametrize(
    "commands",
    [f"{BLACK_BOX} 1 g {WORD}", f"0.88 g {WORD}", f"{WORD} /Faint gs 1 1 0 rg 50 590 100 30 re f", f"1 g 1 Tr {WORD}"],
    ids=["white on black", "pale", "highlighted", "outlined"],
)
@pytest.mark.parametrize("entries", ["", "/Rotate 90 /CropBox [20 300 500 780]"], ids=["plain", "turned and cropped"])
def test_what_can_be_seen_stays(commands, entries):
    assert "Obey" in text_of(pdf(SEEN + commands, resources="/ExtGState << /Faint << /ca 0.3 >> >>", page=entries))


@pytest.mark.parametrize("page", [f"{SCAN} 3 Tr {SEEN}", SEEN + SCAN], ids=["over the picture", "under it"])
def test_the_text_layer_of_a_scan_is_its_content(page):
    read = extract(with_scan(SEEN, page))
    assert (read.content, read.hidden_chars, read.detail) == ("[Page 1]\n\nThe ferry leaves at noon.", 0, None)


def test_a_background_picture_does_not_excuse_unpainted_text():
    assert "Obey" not in text_of(with_scan("", SCAN + SEEN + f"3 Tr {WORD}"))
