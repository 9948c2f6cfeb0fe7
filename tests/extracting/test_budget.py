import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import extract
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.document import Block, Content, Document, Verdict
from agentwebsearch.extracting.indexed_content import MAX_OUTLINE_ENTRIES
from agentwebsearch.extracting.options import ReadOptions
from agentwebsearch.extracting.queued_excerpt import to_pages
from support.pages import article, paragraphs

blocks = st.builds(
    Block,
    st.text("ab 港.。,\n|`\u0301😀", min_size=1, max_size=80),
    st.sampled_from(["paragraph", "heading", "list_item", "code", "table"]),
    st.sampled_from(["\n", "\n\n", "\n>\n"]),
    st.integers(1, 3),
)
documents = st.lists(blocks, max_size=12).map(lambda found: document(*found))


def document(*parts):
    return Document(content=Content(blocks=tuple(Block(part) if isinstance(part, str) else part for part in parts)))


def heading(title, level=2, *anchors):
    return Block(f"{'#' * level} {title}", "heading", level=level, heading=title, anchors=anchors)


def page_of(source, url=None, **options):
    return to_pages([(url, source)], ReadOptions(**options), Deadline(60))[0]


@given(documents, st.integers(1, 120))
def test_following_next_start_rebuilds_the_text(source, max_chars):
    rebuilt, start = "", 0
    while start is not None:
        page = page_of(source, start=start, max_chars=max_chars)
        assert page.start == len(rebuilt)
        assert len(page.content) <= max_chars
        assert page.next_start is None or page.next_start > start
        assert page.fingerprint == page_of(source).fingerprint
        rebuilt, start = rebuilt + page.content, page.next_start
    assert rebuilt == source.content.text


@given(st.lists(documents, min_size=1, max_size=5), st.integers(1, 400), st.sampled_from([None, "ab", "港 b"]))
def test_the_budget_bounds_all_pages_together(sources, max_chars, query):
    asked = [(str(at), source) for at, source in enumerate(sources)]
    pages = to_pages(asked, ReadOptions(max_chars=max_chars, query=query), Deadline(60))
    assert [page.url for page in pages] == [url for url, _ in asked]
    assert sum(len(page.content) for page in pages) <= max_chars
    if not query and sum(page.total_chars for page in pages) <= max_chars:
        assert all(page.next_start is None for page in pages)


def test_what_short_and_failed_pages_leave_goes_to_the_long_ones():
    long, failed = document(*paragraphs(100)), Document(verdict=Verdict(status="timeout"))
    pages = to_pages(
        [("a", long), ("b", document("Short.")), ("c", failed), ("d", long)],
        ReadOptions(max_chars=10_000),
        Deadline(60),
    )
    first, short, nothing, second = (len(page.content) for page in pages)
    assert (short, nothing) == (6, 0)
    assert 4500 < min(first, second) <= max(first, second) < 5500


def test_a_cut_falls_between_blocks_and_not_after_a_heading():
    first, second = paragraphs(2)
    page = page_of(document(first, heading("Next"), second), max_chars=len(first) + len(second) - 10)
    assert page.content == f"{first}\n\n"


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ("call(a. b)\n", ")\n"),
        ("The tide turns at noon. ", "noon. "),
        ("潮水在中午，开始转向。", "。"),
        ("ज्वार दोपहर में बदलता है। ", "। "),
        ("harbour ", "harbour "),
        ('{"port":"Le Havre"},', "},"),
        ("กี่", "กี่"),
    ],
)
def test_an_oversized_block_is_cut_at_its_best_break(unit, ending):
    for max_chars in range(100, 110):
        content = page_of(document("Lead.", unit * 100), max_chars=max_chars).content
        assert content.endswith(ending)
        assert len(content) > 50


def test_a_start_past_the_end_says_so():
    page = page_of(document("Short."), start=50)
    assert (page.status, page.content, page.next_start, page.total_chars) == ("ok", "", None, 6)
    assert "past the end" in page.detail


def test_the_fingerprint_changes_with_any_part_of_the_text():
    one, other = (page_of(document(*paragraphs(), last), max_chars=100) for last in ("One.", "Two."))
    assert one.content == other.content
    assert one.fingerprint != other.fingerprint


def test_the_outline_of_a_cut_page_is_bounded_and_leads_to_its_sections():
    parts = [heading("Manual", 1)]
    for chapter in range(10):
        parts.append(heading(f"Chapter {chapter}"))
        for section in range(30):
            parts += [heading(f"Section {chapter}.{section}", 3), "Words."]
    source = document(*parts)
    page = page_of(source, max_chars=200)
    assert len(page.outline) == MAX_OUTLINE_ENTRIES
    assert sum(entry.level == 2 for entry in page.outline) == 10
    assert page.next_start in [entry.start for entry in page.outline]
    for entry in page.outline:
        assert page_of(source, start=entry.start).content.startswith(f"{'#' * entry.level} {entry.title}\n")


@pytest.mark.parametrize("fragment", ["s2", "gr%C3%B6%C3%9Fe-und-form", "Größe_und_Form", "s2:~:text=word"])
def test_a_fragment_starts_at_its_section_unless_start_is_given(fragment):
    source = document("Opening.", heading("Größe und Form", 2, "s2"), "Body.")
    page = page_of(source, f"https://example.org/#{fragment}")
    assert (page.content, page.start, page.detail) == ("## Größe und Form\n\nBody.", 10, None)
    assert page_of(source, f"https://example.org/#{fragment}", start=0).content == source.content.text


@pytest.mark.parametrize(("fragment", "noted"), [("absent", True), ("/route", False), ("top", False), ("", False)])
def test_a_fragment_that_names_no_section_gives_the_whole_page(fragment, noted):
    page = page_of(document("Opening."), f"https://example.org/#{fragment}")
    assert (page.content, bool(page.detail)) == ("Opening.", noted)


def test_a_fragment_of_an_html_page():
    texts = paragraphs()
    body = article(texts=[*texts[:3], f'</p><h2 id="x7">Neap tides</h2><p>{texts[3]}', *texts[4:]])
    assert extract(body, url="https://example.org/#x7").content.startswith(f"## Neap tides\n\n{texts[3]}")
