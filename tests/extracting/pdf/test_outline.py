from agentwebsearch import extract
from support.pdfs import column, pdf, put, text_of

PROSE = [
    "Bees leave the hive when the air is warm enough and the",
    "lime trees along the road have opened their first flowers.",
]


def section(y, title, size=11, font="Bold"):
    return put(60, y, title, size, font) + column(60, y - 24, PROSE)


def outline(body):
    return [(entry.level, entry.title) for entry in extract(body, max_chars=60).outline]


def test_headings_rank_by_type_and_by_numbers():
    body = pdf(
        section(680, "Keeping bees", 20)
        + section(580, "1 Hives", 14)
        + section(480, "1.1 Frames", 14)
        + section(380, "Wax")
    )
    assert outline(body)[:3] == [(1, "Keeping bees"), (2, "1 Hives"), (3, "1.1 Frames")]
    assert "### Wax\n" in text_of(body)
    assert text_of(body, url="https://example.org/a.pdf#1.1-frames").startswith("### 1.1 Frames")
    assert "#" not in text_of(body, format="text")


def test_captions_and_bold_sentences_are_no_headings():
    assert "#" not in text_of(pdf(section(680, "Figure 2: A frame") + section(580, "Never open a hive in the rain.")))


def test_a_bookmark_makes_a_heading_of_plain_type():
    body = pdf(section(680, "2.1 Swarms", font="F1"), bookmark=("Swarms", 1))
    assert extract(body).content.startswith("[Page 1]\n\n# 2.1 Swarms\n\n")


def test_a_long_number_on_a_bookmarked_page_is_read():
    number = "3." + "1415926535" * 5
    assert number in text_of(pdf(section(680, "Swarms") + put(60, 300, number), bookmark=("Swarms", 1)))


def test_a_tag_makes_a_heading_of_plain_type():
    page = f"/H2 << /MCID 0 >> BDC {put(60, 680, 'Swarms')} EMC {column(60, 666, PROSE)}"
    tags = [
        "<< /Type /StructTreeRoot /K 9 0 R /ParentTree << /Nums [0 [9 0 R]] >> >>",
        "<< /Type /StructElem /S /H2 /P 8 0 R /Pg 10 0 R /K 0 >>",
    ]
    body = pdf(page, catalog="/MarkInfo << /Marked true >> /StructTreeRoot 8 0 R", page="/StructParents 0", extra=tags)
    assert text_of(body).startswith("## Swarms\n\nBees")


def test_without_headings_the_outline_has_the_pages():
    assert [title for _, title in outline(pdf(*[column(60, 600, PROSE)] * 2))] == ["Page 1", "Page 2"]


def test_a_running_head_is_kept_once_and_page_numbers_go():
    pages = [
        put(60, 760, "Confidential draft", 9) + column(60, 600, PROSE) + put(300, 40, f"- {n} -") for n in range(17, 22)
    ]
    content = extract(pdf(*pages)).content
    assert (content.count("Confidential draft"), content.count("Bees leave")) == (1, 5)
    assert "-" not in content


def test_what_differs_at_the_foot_of_each_page_stays():
    feet = ["Total 340", "Total 512", "Total 97", "Total 1200"]
    notes = ["1 Linden.", "2 Clover.", "3 Heather.", "4 Rape."]
    pages = [
        column(60, 600, PROSE) + put(60, 70, foot) + put(60, 40, note, 8)
        for foot, note in zip(feet, notes, strict=True)
    ]
    content = extract(pdf(*pages)).content
    assert all(text in content for text in feet + notes)


def test_slides_keep_a_title_that_repeats():
    assert extract(pdf(*[section(750, "Results", 20)] * 5)).content.count("# Results") == 5


def test_many_large_lines_in_a_row_are_no_headings():
    kinds = column(60, 600, ["Queen bee", "Worker bee", "Drone bee", "Scout bee"], step=40, size=16)
    assert "#" not in text_of(pdf(column(60, 680, PROSE) + kinds + column(60, 400, PROSE)))


def test_contents_have_a_heading_and_their_entries_are_none():
    entries = ["Hives and frames", "Swarms in May", "Taking the honey"]
    page = put(60, 680, "Contents", font="Bold") + put(60, 640, "Introduction 3", 14)
    page += "".join(put(60, 610 - 24 * at, f"{entry} {9 * at + 5}") for at, entry in enumerate(entries))
    assert [line for line in text_of(pdf(page)).splitlines() if "#" in line] == ["# Contents"]


def test_a_heading_over_one_short_sentence():
    page = section(680, "Hives") + put(60, 600, "Value", font="Bold") + put(60, 580, "The weight of the honey.")
    assert "# Value\n" in text_of(pdf(page))


def test_a_japanese_heading_whose_latin_alone_is_bold():
    title = put(60, 680, "ABCDEFG", 14, "Mapped") + put(162, 680, "umask", 14, "Bold")
    assert text_of(pdf(title + column(60, 650, PROSE), mapped="ファイルの権限")).startswith("# ファイルの権限 umask\n")


def test_bookmarks_count_on_every_page_of_a_longer_document():
    pages = [section(680, "Swarms", font="F1"), *[column(60, 600, PROSE)] * 11]
    assert text_of(pdf(*pages, bookmark=("Swarms", 1))).startswith("# Swarms\n")
    assert "[Page 12]\n\n# Swarms\n" in text_of(pdf(*pages[::-1], bookmark=("Swarms", 12)))


def test_a_passage_under_a_new_heading_says_which_page_it_is_on():
    first = section(680, "1 Hives", 14) + column(60, 500, ["A smoker calms the colony."])
    second = section(680, "2 Tools", 14) + column(60, 500, ["Fill the smoker with dry grass."])
    text = text_of(pdf(first, second), query="smoker")
    assert text.index("calms") < text.index("[Page 2]") < text.index("dry grass")
