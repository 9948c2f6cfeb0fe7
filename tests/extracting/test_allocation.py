"""How a search with `read=N` shares one budget between its pages."""

from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.document import Block, Content, Document
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.queued_excerpt import to_pages
from support.pages import paragraphs


def block(text):
    if text.startswith("## "):
        return Block(text, "heading", level=2, heading=text[3:])
    return Block(text, "code" if text.startswith("```") else "paragraph")


def read(query, max_chars, *texts):
    documents = [
        (str(at), Document(content=Content(blocks=tuple(map(Block, [*paragraphs(8, seed=at), *blocks])))))
        for at, blocks in enumerate(texts)
    ]
    return to_pages(documents, ReadOptions(query=query, max_chars=max_chars), Deadline(60), by_relevance=True)


def test_the_page_with_the_answer_gets_more_than_an_equal_share():
    steps = [f"To relight the paraffin lamp, step {n} is to trim the wick and wait a while." for n in range(6)]
    *others, best = read("relight paraffin lamp", 750, ["A lamp is for sale."], ["Paraffin is dear."], steps)
    assert all(step in best.content for step in steps)
    assert [page.content for page in others] == ["", ""]
    assert all("Other pages match better" in page.detail for page in others)


def test_each_part_of_a_question_gets_room():
    lamps = [f"The lighthouse lamp burned paraffin in year {n} of the lighthouse." for n in range(40)]
    fare = "A ferry ticket costs nine crowns."
    first, second = read("What has the lighthouse lamp burned, and what does a ferry ticket cost?", 400, lamps, [fare])
    assert "paraffin" in first.content
    assert fare in second.content


def test_the_page_that_has_the_exact_term_beats_an_earlier_one_with_its_words():
    words = [f"The default size of berth {n} is a size that suits the berth." for n in range(20)]
    _, second = read("default of berth_size", 200, words, ["berth_size: twelve metres by default."])
    assert "twelve metres" in second.content


def test_the_opening_of_a_definition_beats_source_code_that_uses_the_term():
    code = "\n\n".join(f"```python\nberth_size = harbour.default({n})\n```" for n in range(30))
    manual = "## berth_size\n\nHow long one mooring is.\n\n" + "\n\n".join(paragraphs(8))
    documents = [
        (None, Document(content=Content(blocks=tuple(map(block, text.split("\n\n")))))) for text in (code, manual)
    ]
    options = ReadOptions(query="what is berth_size in a harbour", max_chars=200)
    assert "How long one mooring is." in to_pages(documents, options, Deadline(60), by_relevance=True)[1].content


@given(
    st.lists(st.lists(st.text("lamp fery_.港\n", min_size=1, max_size=90), max_size=5), min_size=2, max_size=4),
    st.integers(1, 900),
    st.sampled_from(["lamp", "what is a lamp, and where is the ferry?", "a_l", "tide 港"]),
)
def test_the_budget_holds(texts, max_chars, query):
    assert sum(len(page.content) for page in read(query, max_chars, *texts)) <= max_chars
