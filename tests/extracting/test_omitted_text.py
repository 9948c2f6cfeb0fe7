"""What the extractor leaves out is counted, announced, and open to queries and fragments. All pages are synthetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import extract
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.document import Style
from agentwebsearch.extracting.passages import omitted
from agentwebsearch.extracting.passages.lookup import OUTSIDE
from agentwebsearch.extracting.pipeline import read_response
from agentwebsearch.reading.page_cache import CHARS_KEPT, PageCache
from support.pages import COMMENTS, article, paragraphs

URL = "https://example.org/tides"
LAMP = "The lighthouse lamp burned paraffin until the cable came, and its keeper counted every litre."
MENU = '<nav><a href="/lamp">Lighthouse lamp</a> <a href="/jobs">Vacancies</a></nav>'
FOOTER = '<footer><p>Licence number 7741, <a href="/licence">see the register</a>.</p></footer>'
PAGE = article(texts=[*paragraphs(), LAMP], extra=COMMENTS + MENU + FOOTER)


def test_the_count_is_what_full_adds_without_the_title():
    page, whole = (extract(PAGE, format="text", extractor=extractor) for extractor in ("auto", "full"))
    title_and_numbers = len("Tides\n\n") + COMMENTS.count("<li") * len("1. ")
    assert page.omitted_chars == pytest.approx(len(whole.content) - len(page.content) - title_and_numbers, abs=10)
    assert (whole.omitted_chars, whole.omitted_prose) == (0, False)
    assert extract(f"<title>Tides</title><h1>Tides</h1><p>{LAMP}</p>").omitted_chars == 0


def test_only_prose_is_announced():
    notices = (
        f'<div class="cookie-banner"><p>{paragraphs(1, 7)[0]}</p><p>{paragraphs(1, 8)[0]}</p></div>'
        f"<footer><p>{paragraphs(1, 9)[0]}</p><p>© The harbour board. {paragraphs(1, 10)[0]}</p></footer>"
    )
    assert extract(PAGE).omitted_prose
    assert not extract(article(extra=MENU + notices)).omitted_prose


def test_a_query_finds_a_footer_with_its_links_and_says_where_it_is():
    page = extract(PAGE, url=URL, query="licence number")
    assert page.content.startswith(f"{OUTSIDE}\n\nLicence number 7741, [see the register](https://example.org/licence)")
    assert "other parts of the page" in page.detail
    assert (page.next_start, page.total_chars) == (None, extract(PAGE, url=URL).total_chars)


def test_the_main_content_comes_first_and_menus_do_not_pad_it():
    main, _, outside = extract(PAGE, query="lighthouse lamp").content.partition(OUTSIDE)
    assert LAMP in main
    assert "grandfather" in outside
    assert "Vacancies" not in outside


def test_weak_matches_in_the_main_content_leave_room_for_the_answer():
    assert "7741" in extract(PAGE, query="harbour licence number", max_chars=700).content


def test_a_word_that_only_a_menu_or_the_title_has_is_on_the_page():
    assert "[Vacancies](https://example.org/jobs)" in extract(PAGE, url=URL, query="vacancies").content
    assert "Almanac" in extract(article("Almanac"), query="almanac").content
    assert "only menus and links have vacancies" in extract(PAGE, query="cable vacancies").detail
    assert "Nothing in this page" in extract(PAGE, query="zebra").detail


@given(st.sampled_from(["lighthouse lamp", "licence", "vacancies", "harbour licence", None]), st.integers(1, 900))
def test_the_budget_holds(query, max_chars):
    assert len(extract(PAGE, url=f"{URL}#comments", query=query, max_chars=max_chars).content) <= max_chars


def test_a_fragment_leads_to_a_comment():
    page = extract(PAGE, url=f"{URL}#comment-2", max_chars=200)
    assert page.content.startswith(OUTSIDE)
    assert "Visitor 2 " in page.content
    assert "Visitor 1 " not in page.content
    assert page.next_start is None
    assert 'cut here; for the rest, read the same URL with extractor="full"' in page.detail


def test_a_fragment_that_names_a_wrapper_leads_to_the_main_content():
    menu = "".join(f'<li><a href="/{number}">Topic {number}</a></li>' for number in range(12))
    markup = article().replace("<main>", f'<div id="page"><nav><ul>{menu}</ul></nav><main>')
    page = extract(markup, url=f"{URL}#page")
    assert (page.content, page.detail) == ("\n\n".join(paragraphs()), None)


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ('<div><h2>Subscribe to continue reading</h2></div><div id="rest" class="blurred"><p>{}</p></div>', "paywall"),
        ('</article></main><footer id="rest"><p style="filter: blur(4px)">{}</p></footer>', "ok"),
        ('<p id="rest" hidden>{}</p>', "ok"),
    ],
)
def test_withheld_text_stays_out_of_reach(after, status):
    markup = article(texts=paragraphs(2)).replace("</article>", after.format(LAMP) + "</article>")
    for page in (extract(markup, query="paraffin"), extract(markup, url=f"{URL}#rest")):
        assert page.status == status
        assert "paraffin" not in page.content


def test_a_search_without_time_for_the_rest_does_not_deny_it(monkeypatch):
    def late(*_):
        raise Failure("timeout", "Time ran out.")

    monkeypatch.setattr(omitted, "parse", late)
    detail = extract(PAGE, query="licence").detail
    assert "Time ran out" in detail
    assert "in this page" not in detail


def test_looking_up_downloads_nothing(client, site):
    site["/"] = PAGE
    client.read(site.url())
    assert "7741" in client.read(site.url(), query="licence").pages[0].content
    assert "Visitor 2 " in client.read(site.url("/#comment-2")).pages[0].content
    assert site.paths == ["/"]


def test_the_cache_counts_the_markup_that_it_holds():
    body = article(extra=f"<!--{'x' * (CHARS_KEPT // 10)}-->").encode()
    document, cache = read_response(Response(url="", body=body), Style(), Deadline(60)), PageCache()
    for number in range(12):
        cache.put(f"{URL}/{number}", Style(), document)
    assert [bool(cache.get(f"{URL}/{number}", Style(), None)) for number in (0, 11)] == [False, True]
