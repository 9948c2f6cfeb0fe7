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


BIRTHDAY = '<form><select name="day"></select><select name="month"></select><input name="birth_year"></form>'
YES_OR_NO = "<button>Ndiyo</button><button>Hapana</button>"
SMALL_PRINT = "<p>Our ales are brewed and bottled by the Harbour Brewing Company, of Quay Street in Westhaven.</p>"
AGE_GATES = {
    "birthday": page(f"<h1>Cheers</h1><p>What is your date of birth?</p>{BIRTHDAY}"),
    "birthday, German": framed(f"<h1>Prost</h1><p>Verrate uns bitte dein Geburtsdatum.</p>{BIRTHDAY}"),
    "birthday, unknown language": page(f"<p>Lazima uwe na miaka 18 au zaidi.</p>{BIRTHDAY}"),
    "named box, unknown language": page(f'<div class="age-gate"><p>Je, una miaka 18?</p>{YES_OR_NO}</div>'),
    "links": page('<p>あなたは18歳以上ですか？</p><a href="/in">はい</a> <a href="/out">いいえ</a>'),
    "dialog over nothing": page(f'<div role="dialog"><p>¿Tienes más de 18 años?</p>{YES_OR_NO}</div>{BUNDLE}'),
    "much small print": page(f"<h1>Are you of legal drinking age?</h1>{YES_OR_NO}{SMALL_PRINT * 6}"),
}
NO_AGE_GATES = {
    "dialog over content": article(extra=f'<div class="age-gate modal"><p>Are you over 18?</p>{YES_OR_NO}</div>'),
    "entry form": framed(f'<h1>Regatta</h1><p>Crews must be 18 or older.</p><input type="email">{BIRTHDAY}'),
    "date": framed(f"<h1>Regatta</h1><p>The race starts on 18 May.</p>{YES_OR_NO}"),
}


@pytest.mark.parametrize("name", AGE_GATES)
def test_an_age_gate_in_place_of_the_content(name):
    assert status(AGE_GATES[name]) == "consent_required"


@pytest.mark.parametrize("name", NO_AGE_GATES)
def test_an_age_beside_content_is_no_gate(name):
    assert status(NO_AGE_GATES[name]) == "ok"


def test_an_age_calculator_is_no_gate():
    html = framed(f"<h1>Age calculator</h1><p>Enter your date of birth.</p>{BIRTHDAY}", "Age calculator")
    assert status(html, "https://tools.example/age-calculator") == "ok"


def test_a_consent_page_is_no_app_even_if_a_script_draws_it():
    html = page(f'<div id="app"></div>{BUNDLE}', "Cookie consent")
    assert status(html, "https://consent.harbour.example/ask?site=1") == "consent_required"
