"""Statuses, headers, redirects and vendors' marks. All pages are synthetic."""

import pytest

from agentwebsearch.exchange import Response
from agentwebsearch.extracting.walls import judge, vendors
from support.pages import article
from support.walls import BUNDLE, LOGIN_FORM, URL, framed, page, status, verdict


@pytest.mark.parametrize(
    ("code", "expected", "browser_may_help"),
    [
        (200, "ok", False),
        (304, "unavailable", False),
        (401, "login_required", False),
        (402, "paywall", False),
        (403, "blocked", True),
        (404, "not_found", False),
        (406, "blocked", True),
        (410, "not_found", False),
        (414, "unavailable", False),
        (429, "rate_limited", False),
        (451, "blocked", False),
        (500, "unavailable", False),
        (503, "unavailable", False),
        (511, "login_required", False),
        (522, "unavailable", False),
        (999, "blocked", False),
    ],
)
def test_a_status_decides_when_the_body_adds_nothing(code, expected, browser_may_help):
    for found in (judge(Response(url=URL, status=code, body=b"{}")), verdict(article(), status=code)):
        assert (found.status, found.browser_may_help) == (expected, browser_may_help)
        assert code == 200 or f"HTTP {code}" in found.detail


@pytest.mark.parametrize("code", [429, 503])
def test_retry_after_is_passed_on(code):
    found = judge(Response(url=URL, status=code, headers={"retry-after": "120"}))
    assert found.retry_after == 120
    assert "120 s" in found.detail


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>Verify you are human.</p>", "captcha"),
        ('<div class="h-captcha"></div>', "captcha"),
        ("<p>You have sent too many requests.</p>", "rate_limited"),
        ("<p>This service is not available in your country.</p>", "blocked"),
        ("<p>Automated access is prohibited.</p>", "blocked"),
        (f"<h1>Sign in</h1>{LOGIN_FORM}", "login_required"),
        ("<h1>Tides</h1><p>Subscribe to continue reading.</p>", "paywall"),
    ],
)
def test_a_refusal_with_a_reason_is_not_tried_in_a_browser(body, expected):
    found = verdict(page(body), status=403)
    assert (found.status, found.browser_may_help) == (expected, False)


def test_a_challenge_or_a_block_may_come_as_a_server_error():
    assert status(page("<h1>Checking your browser</h1>"), status=503) == "captcha"
    assert status(page("<h1>Your access to this site has been limited</h1>"), status=503) == "blocked"


def test_a_404_with_a_login_form_is_not_found():
    assert status(framed(f"<h1>Sign in</h1>{LOGIN_FORM}"), status=404) == "not_found"


@pytest.mark.parametrize(("vendor", "name", "value", "kind"), vendors.HEADERS)
def test_a_vendors_header_decides_for_any_body(vendor, name, value, kind):
    found = judge(Response(url=URL, status=202, headers={name: value.title()}))
    assert found.status == {"challenge": "captcha", "refusal": "blocked"}[kind]
    assert found.detail.startswith(vendor)


@pytest.mark.parametrize("mark", vendors.MARKS, ids=lambda mark: mark.texts[-1])
def test_a_vendors_mark_counts_on_a_bare_page_and_not_beside_an_article(mark):
    comment = f"<!-- {' '.join(mark.texts)} -->"
    assert verdict(page(comment)).detail.startswith(mark.vendor)
    assert status(article(texts=["The tide turns at the bar. " * 20] * 6, extra=comment)) == "ok"


def test_an_app_that_loads_a_vendors_background_script_is_an_app():
    html = page(f'<div id="root"></div>{BUNDLE}<script src="/_Incapsula_Resource?x=1"></script>')
    assert status(html) == "needs_javascript"


@pytest.mark.parametrize(
    ("final", "expected"),
    [
        ("https://harbour.example/users/sign_in", "login_required"),
        ("https://login.harbour.example/", "login_required"),
        ("https://consent.harbour.example/v2/collect", "consent_required"),
        ("https://harbour.example/showcaptcha", "captcha"),
        ("https://harbour.example/404.html", "not_found"),
        ("https://harbour.example/news/neap-tides", "needs_javascript"),
    ],
)
def test_where_a_redirect_ends_names_the_wall(final, expected):
    assert status(page(f'<div id="root"></div>{BUNDLE}'), final, redirected_from=(URL,)) == expected


@pytest.mark.parametrize(
    ("asked", "final", "expected"),
    [
        (URL, "https://www.harbour.example/", "not_found"),
        (URL, "https://harbour.example/en/", "not_found"),
        (URL, "https://harbour.example/?p=12", "ok"),
        (URL, "https://harbour.example/docs/login", "ok"),
        ("http://harbour.example/", "https://harbour.example/en/", "ok"),
        ("https://harbour.example/en/index.html", "https://harbour.example/", "ok"),
        ("https://short.example/a/b1234", "https://harbour.example/", "ok"),
    ],
)
def test_only_a_deep_link_sent_home_is_gone(asked, final, expected):
    assert status(article(), final, redirected_from=(asked,)) == expected
