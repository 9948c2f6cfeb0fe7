import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.extracting.walls.phrases import WALLS, Wording, tables
from support.walls import LOGIN_FORM, page, verdict

PHRASES = {
    kind: [phrase.strip() for written in languages.values() for phrase in written.split(";")]
    for kind, languages in tables().items()
}


def examples(phrase):
    """The phrase spelt out with each choice in turn."""
    for turn in range(max((group.count("|") + 1 for group in re.findall(r"\(.*?\)", phrase)), default=1)):
        chosen = re.sub(r"\((.*?)\)", lambda group, n=turn: (choices := group[1].split("|"))[n % len(choices)], phrase)
        yield chosen.replace("*", "").replace("…", " x ")


@pytest.mark.parametrize("kind", PHRASES)
def test_every_phrase_matches_its_own_words(kind):
    def matches(text):
        wording = Wording(text)
        return wording.is_label(kind.removesuffix(" label")) if kind.endswith(" label") else wording.says(kind)

    assert [text for phrase in PHRASES[kind] for text in examples(phrase) if not matches(text)] == []


def test_choices_are_not_nested():
    everything = [phrase for phrases in PHRASES.values() for phrase in phrases]
    assert [phrase for phrase in everything if re.search(r"[()|]", re.sub(r"\([^()]*\)", "", phrase))] == []


def test_the_classifier_knows_every_kind_of_wall_and_takes_strange_words_for_none():
    (reading,) = Wording("Zorp blenth quaffle").readings
    assert set(WALLS) < set(reading)
    assert reading["none"] > 0.9
    assert not Wording("Are you a botanist?").says("challenge")


def test_a_phrase_matches_whole_words_only():
    assert Wording("Our cookie policy").says("policy")
    assert not Wording("Our cookie policyholders").says("policy")


PIECES = [
    *("<h1>", "</h1>", "<p>", "<form>", "<main>", "<nav>", "<noscript>", "<pre>", "<script>", "</script>", LOGIN_FORM),
    *("404", "Loading…", "Subscribe to continue reading", "ログイン", "…", '"', "tide " * 30, "<code></code>"),
    *('<meta http-equiv="refresh" content>', "<input type>", '<div id class="cookie">', "<script src type>"),
    '<script type="application/ld+json">{"isAccessibleForFree":false,"@type":"Article","wordCount":"²","hasPart":[1]}',
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=14),
    st.sampled_from([200, 202, 403, 404, 503]),
    st.sampled_from(["", "https://harbour.example/login?next=/"]),
    st.booleans(),
)
def test_any_page_gets_a_coherent_verdict(pieces, code, url, rendered):
    found = verdict(page("".join(pieces)), url, status=code, rendered=rendered)
    assert found.status == "ok" or found.detail
    assert code < 400 or found.status != "ok"
    assert not found.browser_may_help or found.status in ("needs_javascript", "partial", "blocked")
