"""A query for a name: matched literally, answered with the whole entry, or said to be absent."""

import json

import pytest

from agentwebsearch import extract
from agentwebsearch.extracting.passages.literals import exact_query
from support.pages import paragraphs

FILLER = "".join(f"<p>{text}</p>" for text in paragraphs(12))
MARKDOWN_FILLER = "\n\n".join(paragraphs(12))


def ask(markup, query, **options):
    page = f"<!doctype html><title>Manual</title><main><h1>Manual</h1>{FILLER}{markup}<h2>End</h2>{FILLER}</main>"
    return extract(page, query=query, **options)


def definitions(entries):
    return "<dl>" + "".join(f"<dt>{term}</dt><dd><p>{text}</p></dd>" for term, text in entries.items()) + "</dl>"


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("what does --dry-run do?", ["--dry-run"]),
        ("--colour=auto", ["--colour"]),
        ("Quay.moor(boat)", ["Quay.moor"]),
        ("is std::vector sorted", ["std::vector"]),
        ("“slack water” times", ["slack water"]),
        ("KeyError: no such berth", ["KeyError: no such berth"]),
        ("when is the tide high", []),
    ],
)
def test_what_counts_as_exact(query, terms):
    assert [term.text for term in exact_query(query).terms] == terms


@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize(
    ("term", "look_alike"),
    [
        ("\\latch", "\\batch"),
        ("--last-berth", "--last-berth-only"),
        ("-k", "-K"),
        ("berth_size", "max_berth_size"),
        ("Quay.moor()", "Quay.unmoor()"),
    ],
)
def test_a_name_brings_its_own_definition_and_not_a_look_alikes(term, look_alike, form):
    entries = {look_alike: "Does something else altogether.", term: "Keeps the gate shut overnight."}
    content = ask(definitions(entries), term, format=form).content
    assert "Keeps the gate shut overnight." in content
    assert "something else" not in content


def test_the_definition_outranks_many_mentions():
    mentions = "".join(f"<p>Case {n}: set berth_size, as berth_size matters to berth_size.</p>" for n in range(30))
    page = ask(mentions + definitions({"berth_size": "The length of one mooring."}), "berth_size", max_chars=200)
    assert "The length of one mooring." in page.content


def test_a_member_is_found_under_its_owner():
    markup = "".join(
        f"<h2>class {owner}</h2>{definitions({'moor(boat)': text})}"
        for owner, text in (("Buoy", "Ties up offshore."), ("Quay", "Ties up alongside."))
    )
    content = ask(markup, "Quay.moor").content
    assert "alongside" in content
    assert "offshore" not in content


def test_a_quoted_phrase_matches_across_markup_and_only_in_its_order():
    content = ask("<p>Wait for <em>slack</em> water here.</p><p>Water makes ropes slack.</p>", '"slack water"').content
    assert "Wait for" in content
    assert "ropes" not in content


@pytest.mark.parametrize("query", ["--tide-Chart", "how do I use --tide-Chart near the harbour"])
def test_an_absent_name_is_named_as_typed_and_the_reply_is_short(query):
    page = ask("", query)
    assert "`--tide-Chart` is not in this page" in page.detail
    assert len(page.content) < 1000


def test_a_misspelt_name_is_offered_the_right_one():
    page = ask(definitions({"berth_length": "How long a mooring is."}), "berth_lenght")
    assert (page.content, 'Similar names there: "berth_length"' in page.detail) == ("", True)


@pytest.mark.parametrize(
    "markup",
    [
        "<dl><dt>gate_delay</dt><dd><p>Holds the lock shut.</p><p>Sluices open after ninety seconds.</p></dd></dl>",
        "<details><summary>gate_delay</summary><p>Sluices open after ninety seconds.</p></details>",
        "<p><b>What is gate_delay?</b></p><p>Sluices open after ninety seconds.</p>",
        "<pre>int gate_delay(Lock *lock)</pre><p>Sluices open after ninety seconds.</p>",
        "<ul><li><p>gate_delay</p><p>Sluices open after ninety seconds.</p></li></ul>",
    ],
)
@pytest.mark.parametrize("query", ["gate_delay", "when do sluices open"])
def test_either_half_of_an_entry_brings_the_other(markup, query):
    content = ask(markup, query, format="text").content
    assert "gate_delay" in content
    assert "ninety seconds" in content


def test_an_option_of_a_plain_text_manual_brings_what_is_indented_below_it():
    text = f"{MARKDOWN_FILLER}\n\n  --ebb\n      Sails at low water.\n\n  --flood\n      Sails at high water.\n"
    content = extract(text, headers={"content-type": "text/plain"}, query="--flood").content
    assert "Sails at high water." in content


def test_a_row_comes_with_its_head_and_without_the_other_rows():
    rows = "".join(f"<tr><td>limit_{n}</td><td>{n * 7} tonnes</td></tr>" for n in range(60))
    content = ask(f"<table><tr><th>Name</th><th>Default</th></tr>{rows}</table>", "limit_41").content
    assert "Default" in content
    assert "287 tonnes" in content
    assert "limit_40" not in content


@pytest.mark.parametrize("indent", [None, 2])
def test_a_match_in_json_brings_its_whole_object_and_its_path(indent):
    boats = [{"name": f"boat_{n}", "hull": {"metres": n, "crew": [n, n + 1]}, "home": "Oslo"} for n in range(90)]
    body = json.dumps({"port": {"boats": boats}}, indent=indent)
    content = extract(body, headers={"content-type": "application/json"}, query="boat_57").content
    shown = content.partition("[At $.port.boats[57]]\n")[2]
    assert json.JSONDecoder().raw_decode(shown.lstrip())[0] == boats[57]


@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("<p>Set <code>TIDE_MODE</code> to one of:</p><ul><li>ebb</li><li>flood</li></ul>", "flood"),
        ("<p>To clear TIDE_MODE, run:</p><pre>quayctl --zero</pre>", "quayctl --zero"),
        ("<p>TIDE_MODE takes these:</p><table><tr><th>Value<th>Use<tr><td>ebb<td>falling</table>", "falling"),
    ],
)
def test_a_sentence_comes_with_what_it_announces(markup, wanted, form):
    content = ask(markup, "TIDE_MODE", format=form).content
    assert wanted in content
    assert len(content) < 200


def test_a_variable_is_defined_without_its_sigil():
    page = ask("<h2>3.1. berth_depth</h2><p>How deep the water is.</p>", "$berth_depth")
    assert "How deep" in page.content
    assert "not in this page" not in page.detail


def test_a_heading_in_another_case_does_not_define_a_variable():
    assert "`$HOME` is not in this page" in ask("<h2>Home</h2><p>Where we live.</p>", "$HOME").detail


@pytest.mark.parametrize(
    ("query", "written"),
    [("$QUAY", "${QUAY}"), ("<berth>", '&lt;berth size="9"&gt;'), ("<tag-all>", "&lt;tag-all&gt;")],
)
def test_a_name_in_its_other_usual_spelling(query, written):
    page = ask(f"<p>Write <code>{written}</code> first.</p><p>Then tag all berths at the quay.</p>", query)
    assert "first" in page.content
    assert "Then" not in page.content
    assert "not in this page" not in page.detail


def test_a_member_under_another_owner_is_shown_and_the_name_called_absent():
    page = ask("<p>Call <code>tides.read_gauge(path)</code> at dawn.</p>", "td.read_gauge")
    assert "at dawn" in page.content
    assert "`td.read_gauge` is not in this page" in page.detail


def test_an_ordinary_word_does_not_stand_for_a_member():
    assert not ask("<p>Boats moor at dawn.</p>", "Quay.moor").content


@pytest.mark.parametrize("name", ["unmoor", "option unmoor"])
def test_a_name_of_plain_words_brings_its_whole_entry_before_its_mentions(name):
    mentions = "".join(f"<p>Use {name}, then {name} again, and {name} on day {day}.</p>" for day in range(30))
    entry = f"<h2>{name}</h2>" + "".join(f"<p>Step {step} frees a rope.</p>" for step in range(9))
    assert ask(f"{mentions}{entry}", name, max_chars=700).content.count("frees a rope") == 9


@pytest.mark.parametrize("form", ["markdown", "text"])
def test_a_keyword_comes_with_its_preformatted_description(form):
    markup = "".join(
        f'<div id="{name}"><b>{name}</b> &lt;n&gt;</div><div id="no-{name}"><b>no {name}</b></div><pre>{text}</pre>'
        for name, text in [("rope.length", "Sets how far a boat drifts"), ("rope.count", "Sets how many are tied")]
    )
    content = ask(markup, "rope.length", format=form).content
    assert "how far a boat drifts" in content
    assert "how many" not in content


def test_an_answer_in_words_comes_with_the_code_that_it_announces():
    sentence = "Cargo of any weight is accepted, and nobody checks it on arrival. " * 4 + "Restrict it like so:"
    content = ask(f"<p>{sentence}</p><pre>cap = 16</pre>", "how to restrict cargo weight", max_chars=420).content
    assert "cap = 16" in content


def test_a_heading_named_by_the_query_does_not_hide_other_matches():
    markup = "<h2>Rope fees</h2><p>See the office.</p><h2>Other</h2><p>The fees for a rope doubled in May.</p>"
    content = ask(markup, "rope fees").content
    assert "See the office" in content
    assert "doubled in May" in content


@pytest.mark.parametrize("wording", ["{}", "what does {} mean"])
@pytest.mark.parametrize(
    ("name", "look_alike"),
    [("EQUAYREFUSED", "EQUAYRESET"), ("X-Berth-Proto", "X-Berth-For"), ("quay-grid-columns", "quay-grid-rows")],
)
def test_a_look_alike_does_not_pass_for_a_header_a_property_or_an_error(name, look_alike, wording):
    query = wording.format(name)
    assert f"`{name}` is not in this page" in ask(f"<p>Mind {look_alike} here.</p>", query).detail
    assert "not in this page" not in ask(f"<p>Mind {name} here.</p>", query).detail


@pytest.mark.parametrize("query", ["1.10.2", "v1.10.2", "what is in 1.10.2?"])
def test_a_version_matches_as_a_whole(query):
    notes = {"v2.1.10": "typo", "v1.10.21": "hang", "v1.10.2 (May)": "leak", "3.1.10.2": "crash"}
    content = ask("".join(f"<h2>{name}</h2><p>Mends a {fault}.</p>" for name, fault in notes.items()), query).content
    assert [fault for fault in notes.values() if fault in content] == ["leak"]


def test_an_absent_version_is_named():
    page = ask("<h2>1.2.10</h2><p>Mends a hang.</p>", "1.2.1")
    assert not page.content
    assert "`1.2.1` is not in this page" in page.detail


def test_a_part_of_long_code_comes_with_the_lines_that_enclose_it():
    keys = "".join(f"    rope_{number}: {number} metres of hemp\n" for number in range(90))
    content = ask(f"<pre>boats:\n  orla:\n    size: 3\n  brenn:\n{keys}</pre>", "rope_80").content
    assert all(line in content for line in ("boats:", "  brenn:", "rope_80"))
    assert "orla" not in content


def test_a_part_of_a_yaml_file_comes_with_its_key():
    text = "orla:\n  size: 3\nbrenn:\n" + "".join(f"  rope_{number}: {number} metres\n" for number in range(150))
    content = extract(text, headers={"Content-Type": "application/yaml"}, query="rope_140").content
    assert "brenn:" in content
    assert "orla" not in content


def test_a_flag_is_found_after_many_other_flags():
    flags = " ".join(f"-{letter}" for letter in "abcdefghijklmnopqrstuvwxyz" * 2)
    filler = "".join(f"Step {number} of the build copies its files.\n\n" for number in range(300))
    text = f"# Build\n\n{filler}{flags} main.c util.c --strip-all\n\n{filler}"
    assert "util.c --strip-all" in extract(text, url="https://example.org/build.md", query="--strip-all").content


def test_a_member_that_only_an_example_has_is_not_passed_off_as_the_owners():
    page = ask("<h1>Quay</h1><h2>Recipes</h2><pre>def moor(boat):\n    tie(boat)</pre>", "Quay.moor")
    assert "def moor(boat)" in page.content
    assert "`Quay.moor` is not written out" in page.detail
    assert "not written out" not in (
        ask("<h1>Quay</h1><dl><dt>moor(boat)<dd>Ties it up.</dl>", "Quay.moor").detail or ""
    )
