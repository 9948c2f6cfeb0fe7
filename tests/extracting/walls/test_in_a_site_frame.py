"""Notices and their look-alikes among a site's menus and suggestions. All pages are synthetic."""

import pytest

from agentwebsearch import extract
from support.walls import URL, framed, page, prose, status

STORY = [
    f"Pilot number {count} told the council that the channel had silted up again over the winter, and that the larger "
    "boats could now leave the quay only in the two hours around high water, which costs the fleet a third of its day."
    for count in range(20)
]
CARDS = "<h2>Popular</h2>" + "".join(
    f'<div><h3><a href="/{count}">Another story from the quay</a></h3><p>{text}</p></div>'
    for count, text in enumerate(STORY[:6])
)
PROMPT = "<div><h3>Subscribe to continue reading</h3></div>"
SHORT_PAGES = [
    (
        "Too many requests",
        "Each boat may report its position ten times a minute. Larger fleets can send them in a batch.",
    ),
    ("Access denied", "Since the update my plotter cannot open the chart folder. Renaming the memory card solved it."),
    ("Zugriff verweigert", "Seit gestern öffnet mein Plotter die Seekarten nicht. Mit einer neuen Karte ging es dann."),
]


@pytest.mark.parametrize(("headline", "text"), SHORT_PAGES)
def test_a_short_page_named_for_a_wall_is_returned_with_a_doubt(headline, text):
    found = extract(framed(f"<h1>{headline}</h1><p>{text}</p>", headline), url=URL)
    assert found.status == "ok"
    assert text in found.content
    assert "reads like a notice" in found.detail


@pytest.mark.parametrize(("headline", "text"), SHORT_PAGES)
def test_the_same_words_are_a_wall_without_the_menu(headline, text):
    assert status(page(f"<h1>{headline}</h1><p>{text}</p>", headline)) in ("blocked", "rate_limited")


def test_a_notice_with_only_advice_is_a_wall_in_the_frame_too():
    body = "<h1>Access denied</h1><p>You are not allowed to view this page. Please contact the administrator.</p>"
    assert status(framed(body, "Access denied")) == "blocked"


def test_a_past_incident_is_no_outage():
    body = "<h1>Tide service</h1><h2>History</h2><h3>4 May</h3><p>The service is down for maintenance.</p>"
    assert status(framed(body)) == "ok"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("We cannot find the page you are looking for.", "not_found"),
        ("You must be logged in to view this page.", "login_required"),
    ],
)
def test_suggestions_do_not_hide_a_notice_under_a_vague_headline(line, expected):
    assert status(framed(f"<h1>Ahoy</h1><p>{line}</p>{CARDS}")) == expected


def test_a_long_menu_does_not_hide_a_short_notice():
    menu = "".join(f'<li><a href="/{count}">Section {count}</a></li>' for count in range(40))
    body = f"<nav><ul>{menu}</ul></nav><p>We cannot find the page you are looking for.</p>"
    assert status(page(body)) == "not_found"


def test_suggestions_do_not_hide_a_sign_in_form():
    form = '<form><input type="email" name="user"><button>Next</button></form>'
    assert status(framed(f"<h1>Sign in</h1>{form}{CARDS}", "Sign in")) == "login_required"


def test_a_linked_headline_starts_the_article():
    title = "The channel has silted up again this winter"
    body = f'<h1><a href="{URL}">{title}</a></h1><div>{prose(STORY[:2])}</div>{PROMPT}<h1>Guides</h1>'
    assert status(framed(body, title)) == "paywall"


def dated(texts):
    return framed(f"<article><h1>Spring tides</h1><time>4 May</time><div>{prose(texts)}</div>{PROMPT}</article>")


def test_a_long_teaser_needs_no_markup():
    found = extract(dated(STORY[:13]), url=URL)
    assert found.status == "paywall"
    assert STORY[12] in found.content
    assert "Subscribe" not in found.content


def test_a_request_to_subscribe_after_a_full_length_text_is_a_doubt():
    found = extract(dated(STORY), url=URL)
    assert found.status == "ok"
    assert "ends at a request to subscribe" in found.detail


def declared(body):
    return framed(f"<h1>Spring tides</h1><div>{body}</div>", head='<meta property="og:type" content="article">')


@pytest.mark.parametrize(
    "rest",
    [
        f'<div class="subscribers" style="display: none">{prose(STORY[3:9])}</div>',
        "<div>You are not authorized to view this page.</div>",
    ],
    ids=["hidden paragraphs", "refusal"],
)
def test_a_teaser_without_a_flag_or_an_offer(rest):
    found = extract(declared(prose(STORY[:3]) + rest), url=URL)
    assert found.status == "paywall"
    assert STORY[3] not in found.content


def test_an_offer_after_a_short_article_is_a_doubt():
    found = extract(declared(f"{prose(STORY[:3])}<div>Choose your plan</div>"), url=URL)
    assert found.status == "ok"
    assert "an offer follows" in found.detail


@pytest.mark.parametrize(
    ("line", "expected"),
    [("You must be 18 or older to enter.", "ok"), ("Are you 18 or older?", "consent_required")],
)
def test_a_least_age_is_a_gate_only_if_it_is_asked_for(line, expected):
    assert status(framed(f"<h1>Regatta ball</h1><p>{line}</p><button>Go on</button>")) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("You have 3 free articles remaining.", "ok"),
        ("Cet article reste en accès libre.", "ok"),
        ("You have no free articles left this month.", "paywall"),
    ],
)
def test_a_meter_is_a_wall_only_once_it_has_run_out(line, expected):
    assert status(declared(f"{prose(STORY[:4])}<div>{line}</div>")) == expected
