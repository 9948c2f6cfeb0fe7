"""Invented pages with the clutter of real ones, so that a clone without the saved pages still reads whole pages."""

import pytest

from support.data import sample
from support.web import Reply

KEPT = {
    "article": [
        "for the first time since 1964",
        "cost £1.38 million",
        "about five hours of milling from each tide",
        "scouring its moorings",
        "Entry costs £6.50",
        "Flour goes on sale in June",
    ],
    "manual": ["holds the harmonic constants", "18.6-year lunar cycle", "never navigate by them", "no time zone"],
    "thread": ["The hose is 19 mm", "Raise the switch by 15 mm", "Mine stuck shut", "The block fixed it."],
    "shop": ["£84.95", "12 hours and 25 minutes", "double high water", "620 g", "One AA cell, not included"],
}
DROPPED = {
    "article": ["Puzzles and games", "Accept all", "Advertise with us", "your vote has been counted", "dataLayer"],
    "manual": ["Installation guide", "Release history", "Show page source"],
    "thread": ["Unread posts", "Member list", "Delete cookies"],
    "shop": ["Rope and rigging", "Basket (0)", "Gift cards", "schema.org"],
}


@pytest.fixture
def read(site, client):
    def read(name, status=200, **options):
        site[f"/{name}"] = Reply(sample(f"pages/{name}.html"), status)
        return client.read(site.url(f"/{name}"), backend="direct", **options).pages[0]

    return read


@pytest.mark.parametrize("form", ["markdown", "text"])
@pytest.mark.parametrize("name", KEPT)
def test_facts_are_kept_in_order_and_menus_are_dropped(read, name, form):
    page = read(name, format=form)
    assert page.status == "ok"
    assert [fact for fact in KEPT[name] if fact not in page.content] == []
    assert sorted(KEPT[name], key=page.content.index) == KEPT[name]
    assert [text for text in DROPPED[name] if text in page.content] == []


def test_an_article_has_its_metadata_and_absolute_links(read, site):
    page = read("article")
    assert page.title == "Sandmere's tide mill turns again after 61 years"
    assert (page.author, page.published[:10], page.language[:2]) == ("Heritage Desk", "2025-04-14", "en")
    assert f"[a survey of the river bed]({site.url('/docs/bed-survey.pdf')})" in page.content


def test_a_manual_keeps_its_code_and_its_table(read):
    content = read("manual").content
    assert "```python\nfrom tidekit import Station\n\nfor moment" in content
    assert "\n    if height > 4.5:\n        print(moment)\n" in content
    assert "| `step` | 600 | Seconds between two heights |" in content


def test_a_thread_says_who_answered(read):
    content = read("thread").content
    assert content.index("The hose is") < content.index("oakum") < content.index("Raise the switch")


def test_a_query_finds_its_passage_within_a_small_budget(read):
    content = read("article", query="What did the restoration cost?", max_chars=500).content
    assert "£1.38 million" in content
    assert len(content) <= 500


@pytest.mark.parametrize("status", [200, 403])
def test_a_challenge_is_never_content(read, status):
    page = read("challenge", status)
    assert (page.status, page.content) == ("captcha", "")


def test_a_paywall_gives_its_teaser_and_not_the_text_in_its_markup(read):
    page = read("paywall")
    assert page.status == "paywall"
    assert "a fifth more from January" in page.content
    assert "dredgers" not in page.content
