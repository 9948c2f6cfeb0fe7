"""The default worker on questions with several parts: what it asks, how far it looks, and what it admits."""

import threading
from collections import Counter

import pytest

from agentwebsearch.models import SearchResponse
from agentwebsearch.researching.parts import angles_from
from agentwebsearch.researching.workers import web as web_worker
from agentwebsearch.researching.workers.searches import REQUESTS_PER_SITE_SEARCH
from agentwebsearch.searching.searcher import Searcher
from support.pages import article, paragraphs
from support.research_web import Web

BOTH = "How many columns can a table have in QuayDB and in Moorbase?"
QUAY = "A table can have a maximum of 1,200 columns, whatever their types are."
MOOR = "A table can have at most 64 columns, and this cannot be changed."


@pytest.fixture
def web():
    with Web() as web:
        web.queries = []
        web.ranking = lambda words: web.urls
        web.find = lambda words: web.queries.append(words) or web.ranking(words)
        yield web


@pytest.fixture
def research(web, make_client):
    return make_client(**web.settings).research


def page(title, *texts, seed=0):
    return article(title, [*texts, *paragraphs(seed=seed)])


def manual(title, body):
    filler = "".join(f"<p>{text}</p>" for text in paragraphs())
    return f"<html><title>{title}</title><main><h1>{title}</h1>{filler}{body}</main></html>"


def answers(report):
    return [[item.quote for item in result.evidence if item.is_answer] for result in report.worker_results]


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Why do tides lag?", ["Why do tides lag?"]),
        ("What is the difference between moor_at and moor_by in Quay?", ["moor_at in Quay", "moor_by in Quay"]),
        ("What is the difference between moor and dock in quay?", ["moor in quay", "dock in quay"]),
        ("Is Quay or Moorbase faster", ["Is Quay faster", "Is Moorbase faster"]),
        ("a_b and c_d in Quay and Moor", ["a_b in Quay", "a_b in Moor", "c_d in Quay", "c_d in Moor"]),
        ("defaults of a_a, b_b, c_c, d_d and e_e", [f"defaults of {letter}_{letter}" for letter in "abcde"]),
        ("quay 和 moor 的端口是多少？", ["quay 的端口是多少", "moor 的端口是多少"]),
        ("Quay 是谁写的，它有多少用户？", ["Quay 是谁写的", "它有多少用户 Quay"]),
        ("东港和西港的潮差分别是多少？", ["东港的潮差分别是多少", "西港的潮差分别是多少"]),
        (
            "How deep is a tidal lock, and what is its width?",
            ["How deep is a tidal lock", "what is its width tidal lock"],
        ),
        ("How many CPUs does Quay need, and what is a_b?", ["How many CPUs does Quay need", "what is a_b Quay"]),
        ("如果端口被占用，应该怎么办？", ["如果端口被占用，应该怎么办？"]),
    ],
)
def test_angles_are_the_parts_of_the_question(question, parts):
    assert [angle.description for angle in angles_from(question)] == parts


def test_long_parts_that_begin_alike_get_distinct_names():
    angles = angles_from(f"{'very ' * 20}long default of a_a and b_b")
    assert len({angle.name for angle in angles}) == 2


def test_each_subject_gets_its_own_figure_and_no_query_runs_twice(web, research):
    web.publish("one", page("QuayDB limits", QUAY))
    web.publish("two", page("Moorbase limits", MOOR, seed=1))
    report = research(BOTH)
    assert (report.status, answers(report)) == ("complete", [[QUAY], [MOOR]])
    assert report.report_summary.contradiction_count == 0
    assert BOTH in web.queries
    assert list(Counter(web.queries).values()) == [2, 2, 2]  # The second request is for the engine's next page.
    markdown = report.to_markdown()
    assert markdown.index("have in QuayDB\n") < markdown.index(QUAY) < markdown.index("have in Moorbase\n")
    assert not any(word in markdown for word in ("confidence", "medium", "contradiction", "Summary", "Limitations"))


def test_one_subjects_figure_does_not_answer_for_the_other(web, research):
    web.publish("one", page("QuayDB limits", QUAY, "Moorbase is another database. Moorbase is older."))
    report = research(BOTH)
    assert (report.status, answers(report)) == ("partial", [[QUAY], []])
    assert report.worker_results[1].evidence == []
    assert report.limitations[0].startswith("Unanswered: How many columns can a table have in Moorbase")
    assert "in Moorbase\n\n**Unanswered.**" in report.to_markdown(600)


def test_on_a_page_about_both_each_passage_must_name_its_subject(web, research):
    quay, moor = f"In QuayDB, {QUAY.lower()}", f"In Moorbase, {MOOR.lower()}"
    web.publish("both", page("QuayDB versus Moorbase", quay, moor))
    assert answers(research(BOTH)) == [[quay], [moor]]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("How many columns can a table have in QuayDB?", "There is a limit on the columns that a table can have."),
        ("How many columns can a table have in QuayDB?", "Since version 4.2 a table can have a limit on columns."),
        ("What is the default page size in QuayDB?", "By default, the log is cut when its size is 900 pages."),
        ("What is the default of pool_size in QuayDB?", "The default of pool_size_max is 30, which suits most."),
        ("default journal page size limit in moorbase", "The default journal page size limit is 8192 bytes."),
        ("When was QuayDB 3.2 released?", "QuayDB 3.2.11 was released on 4 May 2021, with two fixes."),
        ("QuayDB 是谁创建的？", "QuayDB 的目标是创建一个自由的数据库，任何人都可以使用和修改它。"),
        ("What is the default row format in QuayDB?", "You can set a default row format, for one table or for all."),
        ("Who founded the QuayDB project?", "The QuayDB project takes its icons from the Common Picture Library."),
        ("What is a berth in QuayDB?", "The nightly job checks every table, and then each berth, for damaged pages."),
        ("QuayDB 的泊位是什么？", "为了保证每天夜里的检查能够顺利完成，您可以为泊位指定一个校验和，然后重新启动。"),
        ("What does moor_at do in QuayDB?", "If moor_at does not seem right, a plain insert may serve you better."),
        (
            "When should I use QuayDB triggers instead of calling a function directly?",
            "Calling a function directly is allowed, and the function then runs in the caller's transaction.",
        ),
        ("Who founded QuayDB?", "QuayDB was founded in a garage, on a small budget and in a hurry."),
        ("QuayDB 的默认端口是多少？", "QuayDB 的默认端口可以在配置文件中修改，修改之后需要重新启动服务。"),
    ],
)
def test_a_passage_without_the_value_asked_for_is_no_answer(web, research, question, text):
    web.publish("one", page("QuayDB manual", text))
    report = research(question)
    assert (report.status, answers(report)) == ("partial", [[]])
    assert all(finding.confidence == "low" for finding in report.findings)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the default page size in QuayDB?", "The size of a page is 8192 bytes by default."),
        ("When was QuayDB 3.2 released?", "QuayDB 3.2 was released on 4 May 2021, with two fixes."),
        ("Who founded QuayDB?", "QuayDB was founded by Example Author, on a small budget."),
        ("What is the default row format in QuayDB?", "The default row format is packed, which suits most tables."),
        ("How long does an idle session last in QuayDB?", "An idle session is closed after 20 minutes."),
        ("What is a berth in QuayDB?", "A berth is a group of pages that are always written to the disk together."),
        ("What does moor_at do in QuayDB?", "The function moor_at ties a row to its page, so that it is never moved."),
        ("Why does QuayDB lock its journal?", "QuayDB locks the journal so that two writers never mix their records."),
        ("QuayDB 的默认端口是多少？", "QuayDB 的默认端口是 7400，可以在配置文件中修改。"),
    ],
)
def test_a_passage_with_it_is_one(web, research, question, text):
    web.publish("one", page("QuayDB manual", text))
    report = research(question)
    assert (report.status, answers(report)) == ("complete", [[text]])


def test_an_entry_comes_whole_with_its_code_intact(web, research):
    code = "pool:\n    size: 12  # ```\n    wait: [a](b)"
    entries = (
        "<dl><dt>pool_wait</dt><dd><p>Grows with pool_size. The default is 3 seconds.</p></dd>"
        f"<dt>pool_size</dt><dd><p>Connections kept open.</p><p>The default is 12.</p><pre>{code}</pre></dd></dl>"
    )
    web.publish("one", manual("QuayDB settings", entries))
    report = research("What is the default of pool_size in QuayDB?")
    ((quote,),) = answers(report)
    assert quote.startswith("pool_size Connections kept open. The default is 12.")
    assert f"{code}\n````" in report.to_markdown()


@pytest.mark.parametrize("angles", [None, ["东港: 东港的潮差", "西港: 西港的潮差"]])
def test_chinese_subjects_are_kept_apart(web, research, angles):
    web.publish("one", page("东港", fact := "东港的潮差是4米，春季最大，秋季稍小。"))
    assert answers(research("东港和西港的潮差分别是多少？", angles=angles)) == [[fact], []]


def test_a_field_named_by_an_ordinary_word_is_not_that_word(web, research):
    field = "Requires names a package that has to be installed before this one can be used."
    web.publish("one", page("QuayDB terms", "Required steps are those that an installation may on no account omit."))
    web.publish("two", page("QuayDB fields", field, seed=1))
    assert answers(research("What is the difference between Requires and Suggests in QuayDB?")) == [[field], []]


def test_a_short_paragraph_comes_with_its_example(web, research):
    said = "<p>An import can be paused and resumed at any time, and loses no rows.</p>"
    web.publish("one", manual("QuayDB imports", f"{said}<p>For example:</p><pre>quay --state DIR</pre>"))
    assert "quay --state DIR" in research("How is an import paused in QuayDB?").to_markdown()


def test_release_notes_are_read_after_the_manual(web, research):
    for number in range(5):
        web.publish(f"site{number}", page("QuayDB", QUAY.replace("1,200", "99"), seed=number + 1), "/changelog")
    web.publish("late", page("QuayDB limits", QUAY))
    assert answers(research("How many columns can a table have in QuayDB?"))[0][0] == QUAY


def test_a_constant_is_searched_for_alone(web, research):
    news = web.publish("news", page("Units and how they are measured"))
    entry = web.publish("docs", manual("Variables", "<dl><dt>MOORWAIT</dt><dd>A unit of time, in seconds.</dd></dl>"))
    web.ranking = lambda words: [entry] if words == "MOORWAIT" else [news]
    assert "in seconds" in research("In which unit is MOORWAIT measured?").to_markdown()


def test_further_results_are_read_until_one_answers(web, research):
    for number in range(6):
        web.publish(f"site{number}", page("QuayDB news", seed=number))
    web.publish("late", page("QuayDB limits", QUAY))
    assert answers(research("How many columns can a table have in QuayDB?")) == [[QUAY]]


def test_a_plain_answer_ends_the_search(web, research):
    web.publish("first", page("QuayDB limits", QUAY))
    for number in range(8):
        web.publish(f"site{number}", page("QuayDB news", seed=number))
    research("How many columns can a table have in QuayDB?")
    assert (len(set(web.queries)), len(web.read)) == (1, 5)


def test_the_rarest_words_are_tried_next(web, research):
    news, limits = web.publish("news", page("QuayDB news")), web.publish("docs", page("QuayDB limits", QUAY))
    web.ranking = lambda words: [news] if "many" in words else [limits]
    assert answers(research("How many columns can a table have in QuayDB?")) == [[QUAY]]


def test_the_subjects_own_site_is_searched_last(web, research):
    web.publish("quaydb", manual("Welcome", '<a href="/docs/limits">Limits on tables and columns</a>'), "/docs/")
    hidden = web.publish("quaydb", page("Limits", QUAY), "/docs/limits", listed=False)
    report = research("How many columns can a table have in QuayDB?")
    assert (report.status, report.findings[0].evidence[0].url) == ("complete", hidden)


def test_an_unanswerable_part_ends_after_a_few_requests(web, research):
    links = "".join(f'<p><a href="/{number}">Staff and employees {number}</a></p>' for number in range(60))
    for number in ("", *range(60)):
        web.publish("quaydb", manual(f"QuayDB {number}", links), f"/{number}")
    report = research("How many employees does QuayDB pay in Antarctica?")
    assert [result.status for result in report.worker_results] == ["failed"]
    assert "Antarctica" in report.worker_results[0].error
    assert len(set(web.queries)) == 2
    assert len(web.read) <= 14 + REQUESTS_PER_SITE_SEARCH


def test_a_page_that_is_slower_than_its_step_still_counts(web, research, monkeypatch):
    monkeypatch.setattr(web_worker, "SECONDS_PER_CANDIDATE", 0)
    asked_again = threading.Event()
    web.publish("slow", lambda visit: asked_again.wait(30) and page("QuayDB limits", QUAY))
    web.ranking = lambda words: web.urls if "many" in words else asked_again.set() or []
    assert answers(research("How many columns can a table have in QuayDB?")) == [[QUAY]]


def test_a_part_whose_searches_fail_reads_what_the_others_found(web, research, monkeypatch):
    web.publish("one", page("QuayDB limits", QUAY, rows := "A table can have at most 900 indexes, of any kind."))
    search = Searcher.search

    def refusing(self, query, deadline):
        return (
            SearchResponse(query=query.text, status="failed") if "ndex" in query.text else search(self, query, deadline)
        )

    monkeypatch.setattr(Searcher, "search", refusing)
    question = "How many columns can a table have in QuayDB, and how many indexes can a table have?"
    assert answers(research(question, max_concurrency=1)) == [[QUAY], [rows]]


def test_a_mere_notice_is_not_a_page_read(web, research):
    web.publish("one", "<html><title>QuayDB</title><p>Our tables and columns are having a little nap.</p></html>")
    report = research("How many columns can a table have in QuayDB?")
    assert (report.status, report.findings) == ("failed", [])
    assert any("may be a notice" in note for note in report.limitations)


def test_a_small_budget_keeps_each_parts_answer(web, research):
    padding = " ".join(paragraphs(3, seed=7))[:700]
    web.publish("one", page("QuayDB limits", f"{QUAY} {padding}"))
    web.publish("two", page("Moorbase limits", f"{MOOR} {padding}", seed=1))
    short = research(BOTH).to_markdown(800)
    assert len(short) <= 800
    assert all(text in short for text in (QUAY, MOOR, "shortened"))


def test_a_callers_angles_keep_the_sides_apart_and_the_question_is_searched_too(web, research):
    web.publish("one", page("QuayDB limits", QUAY))
    web.publish("two", page("Moorbase limits", MOOR, seed=1))
    report = research(BOTH, angles=["QuayDB: column limit", "Moorbase: column limit"])
    assert answers(report) == [[QUAY], [MOOR]]
    assert BOTH in web.queries


@pytest.mark.parametrize(
    "question",
    ["?", "the", '"', "(a|b)* [x \\", "字", "tide " * 790, "A_a, " * 300 + "and B_b"],
    ids=lambda text: ascii(text[:9]),
)
def test_any_question_gives_a_report(web, research, question):
    web.publish("one", page("QuayDB limits", QUAY))
    report = research(question)
    assert not any("worker failed" in note for note in report.limitations)
    assert len(report.to_markdown(2000)) <= 2000
