import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import extract
from agentwebsearch.extracting import excerpt
from agentwebsearch.extracting.document import Block, Content
from agentwebsearch.extracting.excerpt import QUERY_CHARS
from agentwebsearch.extracting.passages.digest import GAP
from agentwebsearch.extracting.passages.retrieval import rank_passages
from support.pages import paragraphs

FILLER = "\n\n".join(paragraphs(20))
LAMP = "The lighthouse lamp burned paraffin until 1962."
KEEPER = "Its last keeper left the lighthouse when the lamp was automated."
MANUAL = f"# Guide\n\n{FILLER}\n\n## History\n\n### Fuel\n\n{LAMP}\n\n## Sailing\n\n{FILLER}\n\n{KEEPER}\n\n{FILLER}"


def ask(markdown, query, **options):
    return extract(markdown, headers={"content-type": "text/markdown"}, query=query, **options)


def test_passages_come_in_page_order_under_their_headings_with_gaps_marked():
    page = ask(MANUAL, "lighthouse lamp keeper paraffin")
    expected = ["# Guide", GAP, "## History", "### Fuel", LAMP, "## Sailing", GAP, KEEPER, GAP]
    assert page.content.split("\n\n") == expected
    assert (page.next_start, page.total_chars) == (None, len(MANUAL))
    assert [entry.title for entry in page.outline] == ["Guide", "History", "Fuel", "Sailing"]


def test_a_small_budget_keeps_the_best_and_says_that_there_is_more():
    page = ask(MANUAL, "lighthouse lamp paraffin", max_chars=130)
    assert LAMP in page.content
    assert KEEPER not in page.content
    assert "More passages match" in page.detail


def test_passages_are_chosen_from_start_on():
    page = ask(MANUAL, "lighthouse lamp", start=MANUAL.index("## Sailing"))
    assert KEEPER in page.content
    assert LAMP not in page.content


@pytest.mark.parametrize("query", ["zebra xylophone", "the zebra of a xylophone", "斑马", "???"])
def test_no_match_is_said_and_nothing_else_is_passed_off(query):
    page = ask(MANUAL, query)
    assert (page.status, page.content) == ("ok", "")
    assert "Nothing in this page matches" in page.detail
    assert page.outline


def test_a_search_that_time_cut_short_can_be_continued(monkeypatch):
    monkeypatch.setattr(excerpt, "_CHARS_SEARCHED_PER_SECOND", 10)
    page = ask(MANUAL, "paraffin")
    assert page.content == ""
    assert f"only part of the text; go on with start={page.next_start}" in page.detail


def test_a_weak_match_names_what_is_missing():
    assert "lacks zebra, xylophone" in ask(MANUAL, "zebra xylophone lamp").detail


@pytest.mark.parametrize("query", ["parrafin", "praaffin"])
def test_swapped_or_doubled_letters_find_the_word_as_a_weak_match(query):
    page = ask(MANUAL, query)
    assert LAMP in page.content
    assert f"the text lacks {query}" in page.detail


def test_without_a_budget_a_common_word_does_not_return_everything():
    assert 0 < len(ask("\n\n".join(paragraphs(300)), "harbour").content) <= QUERY_CHARS


def test_a_matching_heading_brings_its_section():
    content = ask(f"## Sailing\n\n{FILLER}\n\n## Installation\n\nUnpack it.\n\n## More\n\n{FILLER}", "install").content
    assert content == f"{GAP}\n\n## Installation\n\nUnpack it.\n\n{GAP}"


def test_a_sentence_brings_the_code_that_it_introduces():
    example = "To configure retries:\n\n```python\nif x:\n    go(3)\n```"
    assert example in ask(f"{FILLER}\n\n{example}\n\n{FILLER}", "configure retries").content


def test_code_comes_with_the_sentence_that_announces_it():
    example = "For example:\n\n```python\nreticulate()\n```"
    assert example in ask(f"{FILLER}\n\n{example}", "reticulate").content


def test_a_repeated_passage_is_shown_once():
    assert ask(f"## Fuel\n\n{LAMP}\n\n{FILLER}\n\n" * 3, "paraffin").content.count(LAMP) == 1


def test_a_part_of_long_code_keeps_its_fences_and_indentation():
    code = "\n".join(f"def step_{n}():\n    return {'reticulate()' if n == 150 else n}\n" for n in range(300))
    content = ask(f"```python\n{code}```", "reticulate", max_chars=300).content
    assert content.startswith(f"```python\n{GAP}\ndef ")
    assert content.endswith(f"\n{GAP}\n```")
    assert "def step_150():\n    return reticulate()\n" in content


def test_rows_of_a_long_table_keep_its_head():
    rows = "\n".join(f"| {'Ushant' if n == 400 else 'Port'} | {n} |" for n in range(900))
    content = ask(f"| Name | Height |\n| --- | --- |\n{rows}", "ushant", max_chars=400).content
    assert content.startswith(f"| Name | Height |\n| --- | --- |\n{GAP}\n| ")
    assert "| Ushant | 400 |\n" in content


def test_languages_whose_names_differ_by_a_symbol_are_told_apart():
    content = ask(f"Bindings exist for C# too.\n\n{FILLER}\n\nBindings exist for C++ too.", "c++").content
    assert content == f"{GAP}\n\nBindings exist for C++ too."


# Synthetic. Each query has another form of its words than the first sentence, which answers it.
@pytest.mark.parametrize(
    ("query", "sentences"),
    [
        ("متى بنيت منارة", ["بُنِيَتِ المَنارةُ في عام ١٨٩٠.", "يرتفع المد مرتين في اليوم.", "تعود القوارب في المساء."]),
        ("1890", ["بنيت المنارة في عام ١٨٩٠.", "يرتفع المد مرتين في اليوم."]),
        ("ประภาคารสร้างเมื่อไร", ["ชาวบ้านสร้างประภาคารในปีนั้น", "น้ำขึ้นวันละสองครั้ง", "เรือกลับเข้าฝั่งตอนเย็น"]),
        ("मछुआरा जहाज", ["मछुआरों ने जहाज़ों को देखा।", "ज्वार दिन में दो बार आता है।", "नावें शाम को लौटती हैं।"]),
        ("ΦΑΡΟΣ", ["Το φως του φάρου σβήνει.", "Η παλίρροια ανεβαίνει.", "Οι βάρκες γυρίζουν."]),
        ("смотритель маяка", ["Смотрители жили на маяке.", "Прилив бывает дважды в день.", "Лодки вернулись."]),
        ("IŞIK kulesi", ["Işıklar kulelerden görünür.", "Deniz günde iki kez yükselir.", "Tekneler akşam döner."]),
        ("hai dang", ["Ngọn hải đăng rất cao.", "Thủy triều lên buổi sáng.", "Thuyền về buổi tối."]),
        ("Leuchtturm", ["Die Leuchtturmwärter blieben.", "Die Flut kommt zweimal.", "Die Boote kehren heim."]),
        ("灯塔何时建成", ["这座灯塔建于一八九零年。", "潮水每天上涨两次。", "渔船傍晚返回。"]),
        ("灯台はいつ", ["その灯台が建てられた。", "潮は一日に二回満ちる。", "船は夕方に戻る。"]),
        ("등대는", ["등대가 세워졌다.", "밀물은 하루 두 번 온다.", "배는 저녁에 돌아온다."]),
    ],
)
def test_matching_works_in_any_script(query, sentences):
    content = Content(blocks=tuple(map(Block, sorted(sentences))))
    assert rank_passages(content, query).passages[0].text == sentences[0]


def test_ranked_passages_carry_their_place_and_headings():
    heading = Block("## Fuel", "heading", level=2, heading="Fuel")
    content = Content(blocks=(*map(Block, paragraphs()), heading, Block(LAMP)))
    (passage,) = rank_passages(content, "paraffin").passages
    assert (passage.text, passage.headings, passage.score) == (LAMP, ("Fuel",), 1)
    assert content.text[passage.start : passage.end] == LAMP


@given(st.text("ab 港\n#`|-.", max_size=400), st.text("ab 港", min_size=1, max_size=8), st.integers(1, 200))
def test_whatever_is_returned_is_verbatim_and_in_order(markdown, query, max_chars):
    whole, page = ask(markdown, None).content, ask(markdown, query, max_chars=max_chars)
    assert len(page.content) <= max_chars
    position = 0
    for part in page.content.split(GAP):
        position = whole.index(part.strip(), position) + len(part.strip())


def test_an_item_keeps_the_label_of_its_list():
    others = "".join(f"<li>Part {number}: the usual kind, as the maker describes it at length" for number in range(50))
    lists = "".join(
        f"<p><b>{label}:</b></p><ul>{others}<li>Ballast: {ballast}<li>Draught: 2 m</ul>"
        for label, ballast in (("Sloop", "1 t"), ("Ketch", "3 t"))
    )
    content = extract(f"<main><h2>Boats</h2>{lists}</main>", query="ballast draught", extractor="full").content
    lines = [line for line in content.splitlines() if line and line != GAP]
    sloop, ketch = ["**Sloop:**", "- Ballast: 1 t"], ["**Ketch:**", "- Ballast: 3 t"]
    assert lines == ["## Boats", *sloop, "- Draught: 2 m", *ketch, "- Draught: 2 m"]


def test_a_label_keeps_its_value():
    line = "Condition:\n\nUsed, with scratches"
    assert line in ask(f"{FILLER}\n\n{line}\n\n{FILLER}", "condition").content


def test_spare_room_closes_a_gap_in_the_best_section():
    between = "After that nobody climbed the stairs at dusk, and the cottage was sold. " * 8
    section = f"## History\n\n{LAMP}\n\n{between.strip()}\n\n{KEEPER}"
    text = f"# Guide\n\n{FILLER}\n\n{section}\n\n## Sailing\n\n{FILLER}"
    assert section in ask(text, "lighthouse lamp").content
    tight = ask(text, "lighthouse lamp", max_chars=400).content
    assert f"{LAMP}\n\n{GAP}\n\n{KEEPER}" in tight


def test_the_same_paragraph_is_shown_for_each_thing_that_it_is_about():
    returns = (
        "Returns zero if the buoy was found, "
        + "and a negative number that says what went wrong if not, " * 3
        + "at once."
    )
    text = f"{FILLER}\n\nFinds it by name.\n\n{returns}\n\n{FILLER}\n\nFinds it by place.\n\n{returns}\n\n{FILLER}"
    assert ask(text, "buoy negative").content.count(returns) == 2
