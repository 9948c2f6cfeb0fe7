"""Sign-in and consent forms. All pages are synthetic."""

import pytest

from support.pages import article
from support.walls import BUNDLE, LOGIN_FORM, framed, page, status

COOKIE_TALK = "<p>We and our partners use cookies and personal data to show personalised advertising.</p>"
CHOICE = "<form><button>Accept all</button><button>Settings</button></form>"
BANNER = f'<div id="cookie-notice"><h2>We value your privacy</h2>{COOKIE_TALK}{CHOICE}</div>'


@pytest.mark.parametrize(
    "html",
    [
        page(LOGIN_FORM),
        framed(f"<h2>Harbour Desk</h2>{LOGIN_FORM}<p>Forgot your password? We will send you a new one.</p>"),
        framed(f"<p>The best tide tables on the coast, kept up to date by pilots.</p>{LOGIN_FORM}", "Вход | Гавань"),
        page('<h1>Sign in</h1><form><input type="email"><button>Next</button></form>'),
        page('<h1>ログイン</h1><a class="button" href="/sso">ログイン</a>'),
        page('<form><input type="hidden" name="SAMLRequest"></form><script>document.forms[0].submit()</script>'),
    ],
)
def test_a_sign_in_form_in_place_of_the_content(html):
    assert status(html) == "login_required"


def test_a_sign_in_form_beside_or_within_content():
    assert status(article(extra=f"<h2>Log in</h2>{LOGIN_FORM}")) == "ok"
    assert status(article("Login"), "https://harbour.example/docs/login") == "ok"


@pytest.mark.parametrize(
    "html",
    [
        page(f"<h1>Before you continue</h1>{COOKIE_TALK}{CHOICE}"),
        page(COOKIE_TALK + CHOICE),
        page(BANNER),
        page(
            "<h1>Mit Werbung lesen</h1><p>Wir verarbeiten personenbezogene Daten mit Ihrer Einwilligung.</p>"
            f"<button>Zustimmen und weiter</button>{BUNDLE}"
        ),
        page("<h1>Are you over 18?</h1><button>Yes</button>"),
    ],
)
def test_a_consent_form_in_place_of_the_content(html):
    assert status(html) == "consent_required"


@pytest.mark.parametrize(
    "html",
    [
        article(extra=BANNER),
        page(f"<p>High at six.</p>{BANNER}"),
        framed(f"<h1>Cookie policy</h1>{COOKIE_TALK * 3}{BANNER}"),
        framed(f"<h1>Cookies</h1><p>Bake the cookies for twelve minutes, then let them cool.</p>{BANNER}"),
    ],
)
def test_a_banner_over_content_is_no_wall(html):
    assert status(html) == "ok"
