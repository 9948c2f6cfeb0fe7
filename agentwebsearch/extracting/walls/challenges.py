"""Bot checks from vendors we do not know: by their words, their widgets, or a script that clears them."""

import re

from agentwebsearch.core.urls import absolute
from agentwebsearch.extracting.walls import protocol
from agentwebsearch.extracting.walls.detections import Detection, quoted
from agentwebsearch.extracting.walls.notices import Notices
from agentwebsearch.extracting.walls.phrases import Wording
from agentwebsearch.extracting.walls.view import PageView, own_size

_MAX_PROSE = 1500
_PROSE_BESIDE_A_WIDGET = 300
_TEXT_BESIDE_A_SCRIPT = 400
_FEW_WORDS = 40
_MAX_SCRIPT = 200_000
_SHORT_SCRIPT = 4000
_MANY_OBFUSCATED_NAMES = 50
_MAX_LIBRARIES = 3
# Statuses that no app is served with.
_CHALLENGE_STATUSES = (202, 412)

_WIDGETS = (
    ".g-recaptcha:not([data-size=invisible]), .h-captcha, .cf-turnstile, .frc-captcha, .smart-captcha, altcha-widget, "
    "[class*=geetest], div[id*=captcha i], iframe[src*=captcha i]:not([src*=invisible]):not([src*=aframe]), "
    "iframe[src*=challenge i], iframe[src*=arkoselabs], img[src*=captcha i], form[action*=captcha i], "
    "div[id*=turnstile i], input[name*=captcha i]:not([type=hidden])"
)
_KEEPS_ANSWER = re.compile(r"document\s{0,3}(?:\.cookie|\[.cookie.\])\s{0,3}=(?!=)|\b[sS]etCookie\(")
_SENDS_ANSWER = re.compile(r"\bfetch\(|XMLHttpRequest|sendBeacon\(")
_SUBMITS = re.compile(r"\.(?:submit|requestSubmit)\(\)")
_RELOADS = re.compile(r"location\.reload\(|location(?:\.href)?\s{0,3}[=(]\s{0,3}(?:window\.|document\.)?location\b")
_NAVIGATES = re.compile(r"location(?:\.href)?\s{0,3}=(?!=)|location\.(?:replace|assign)\(")
_COMPUTES = re.compile(
    r"subtle\.digest|sha-?(?:1|256)|md5|decrypt|fromCharCode|\batob\(|\bbtoa\(|challenge|\bnonce\b|proof|answer|solution"
    r"|clearance|webdriver|verif",
    re.IGNORECASE,
)
_AWAITS_A_CLICK = re.compile(r"function\s{1,3}\w|click|change")
_DRAWS = re.compile(r"innerHTML|createRoot|\.render\(|\.mount\(|serviceWorker")
_OBFUSCATED = re.compile(r"\b_0x[0-9a-f]{4}|\b_\$\w\w\b")
_EVALUATES = re.compile(r"\beval\b")
_CHECKING_SCRIPT = re.compile(r"challenge|anti-?bot|bot-?(?:check|detect|protect)|ddos|captcha", re.IGNORECASE)
_CHECK_NAME = re.compile(r"captcha|turnstile|anti-?bot|(?:bot|human)[-_]?(?:check|verif)", re.IGNORECASE)


def find(view: PageView, notices: Notices) -> Detection | None:
    if view.prose > _MAX_PROSE:
        words = notices.find("challenge", headline_only=True)
        return _human_check(words) if words else None
    # On a contact or sign-in form, a CAPTCHA guards the form and not the page.
    has_form = len(view.fields) > 1 or "password" in view.fields
    if words := notices.find("challenge", headline_only=has_form):
        return _human_check(words)
    if view.response.status in (404, 410):
        return None
    if not has_form and _has_widget(view) and (_is_only_a_widget(view) or notices.find("ban")):
        return Detection("challenge", "The page is a CAPTCHA in place of the content")
    if view.size > _TEXT_BESIDE_A_SCRIPT:
        return None
    if not has_form and (words := _words_of_a_named_check(view)):
        return _human_check(words)
    target = view.refresh_target and absolute(view.refresh_target, view.response.url or "http://page/")
    if target and protocol.kind_of_address(target) == "challenge":
        return Detection("challenge", "The page forwards to a human check")
    for node in view.page.tree.css("noscript")[:3]:
        if not view.prose and (wording := Wording(node.text(separator=" ").strip())).says("challenge"):
            return _human_check(wording.text)
    if _is_self_solving(view):
        return Detection("challenge", "The page is a script that tests the browser before it lets anyone in")
    return None


def _human_check(words: str) -> Detection:
    return Detection("challenge", f"The page is a human check ({quoted(words)})")


def _words_of_a_named_check(view: PageView) -> str | None:
    """In any language: most of what shows is in a box named for a check, and a script for one is loaded."""
    if not any(map(_CHECKING_SCRIPT.search, view.libraries)):
        return None
    boxes = [box for box in view.page.layout.boxes if _CHECK_NAME.search(box.names)]
    inside = [block for at, block in enumerate(view.blocks) if any(box.first <= at < box.end for box in boxes[:5])]
    # The small print of an invisible widget is no check.
    inside = [block for block in inside if not block.link_chars]
    return inside[-1].text if 2 * sum(map(own_size, inside)) > sum(map(own_size, view.blocks)) else None


def _has_widget(view: PageView) -> bool:
    return any(view.visible_nodes(_WIDGETS))


def _is_only_a_widget(view: PageView) -> bool:
    if view.response.status >= 400:
        return True
    is_bare = view.size <= _PROSE_BESIDE_A_WIDGET and view.prose <= _PROSE_BESIDE_A_WIDGET / 2
    return is_bare and "email" not in view.fields and "textarea" not in view.fields and not view.has_empty_slot


def _is_self_solving(view: PageView) -> bool:
    """Whether a script computes a token, stores or sends it, and reloads. An app's script draws the page instead."""
    libraries = view.libraries
    code = "\n".join(node.text() for node in view.scripts)[:_MAX_SCRIPT]
    if len(libraries) > _MAX_LIBRARIES or not view.scripts or "SAMLRe" in view.page.source:
        return False
    keeps, computes = _KEEPS_ANSWER.search(code), _COMPUTES.search(code)
    answers = keeps or _SENDS_ANSWER.search(code)
    if view.has_empty_slot or _DRAWS.search(code):
        # An app may store a preference and reload too, but it does so beside a bundle, and without a puzzle.
        is_whole = len(code) < _SHORT_SCRIPT and not libraries
        return bool(is_whole and answers and computes and (_RELOADS.search(code) or _NAVIGATES.search(code)))
    is_waiting = not view.prose or view.response.status != 200 or _says_to_wait(view)
    is_waiting = is_waiting or (view.prose < _FEW_WORDS and not _AWAITS_A_CLICK.search(code))
    if answers and _RELOADS.search(code) and (is_waiting or computes):
        return True
    if is_waiting and computes and ((answers and _NAVIGATES.search(code)) or _SUBMITS.search(code)):
        return True
    if view.prose >= _FEW_WORDS and not _says_to_wait(view):
        return False
    # Cloudflare adds its background script to ordinary pages.
    is_named = any(_CHECKING_SCRIPT.search(source) and "/cdn-cgi/" not in source for source in libraries)
    is_obfuscated = len(_OBFUSCATED.findall(code)) > _MANY_OBFUSCATED_NAMES or (computes and _EVALUATES.search(code))
    return bool(is_named or is_obfuscated or view.response.status in _CHALLENGE_STATUSES)


def _says_to_wait(view: PageView) -> bool:
    lines = [Wording(text) for text in (view.page.title, *(block.text for block in view.blocks[:6]))]
    return any(line.has_label("loading") or line.says("waiting") or line.says("script_needed") for line in lines)
