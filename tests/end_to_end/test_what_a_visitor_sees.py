"""Checks the script-only fixtures with a browser that is not ours, so that the tests built on them mean something."""

import os

import pytest
from playwright.sync_api import sync_playwright

from agentwebsearch.fetching.chromium import installed_browsers
from support import pages

pytestmark = pytest.mark.browser

FIRST = pages.paragraphs()[0]


# For this file alone: pytest-playwright's session-wide browser would leave an event loop running under other tests.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    path = os.environ.get("AGENTWEBSEARCH_CHROMIUM") or next(iter(installed_browsers(os.environ)), None)
    browser = playwright.chromium.launch(
        executable_path=path,
        args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def browser_context_args():
    return {}


@pytest.mark.parametrize("html", [pages.SCRIPT_ONLY, pages.SCRIPT_REVEALED], ids=["script-only", "script-revealed"])
def test_the_article_shows_only_by_script(site, page, new_context, html):
    site["/"] = html
    page.goto(site.url())
    page.get_by_text(FIRST).wait_for()
    without_scripts = new_context(java_script_enabled=False).new_page()
    without_scripts.goto(site.url())
    assert FIRST not in without_scripts.inner_text("body")


def test_the_challenge_clears_itself_for_a_browser_that_stays(site, page):
    site["/"], site["/answer"], site["/cleared"] = pages.SELF_CLEARING_CHALLENGE, "", pages.article()
    page.goto(site.url())
    page.get_by_text(FIRST).wait_for()
    assert "/answer" in site.paths
