"""Forms that stand in place of the content: signing in, and giving consent."""

import re
from itertools import islice

from agentwebsearch.extracting.walls import protocol
from agentwebsearch.extracting.walls.detections import Detection, quoted
from agentwebsearch.extracting.walls.notices import Notices, own_wording
from agentwebsearch.extracting.walls.phrases import Wording
from agentwebsearch.extracting.walls.view import MAX_PROSE_MEASURED, PageView, size_of

_PROSE_BESIDE_A_LOGIN = 2000
_PROSE_OF_A_FORM = 400
_SENTENCE = 70
_MAX_LINKS = 25
_MAX_LINES = 60
_MAX_BOXES = 300
_A_HINT = 0.2
_PROSE_BESIDE_AN_AGE_GATE = 1500
_AGE_OF_MAJORITY = re.compile(r"(?<![\d.,:/$€£-])(?:18|19|20|21)(?![\d%]|[.,:/-]\d)")
_AGE_GATE_NAME = re.compile(
    r"(?<![a-z])age[-_]?(?:gate|check|verif|confirm|wall)|(?:over|verify)[-_]?(?:18|21|age)", re.I
)
_BIRTHDAY_FIELD = re.compile(r"birth|bday|(?<![a-z])(?:dob|yyyy|aaaa|jjjj)(?![a-z])", re.IGNORECASE)
_BUTTONS = "button, input[type=submit], input[type=button], [role=button], a[class*=btn], a[class*=button]"


def login(view: PageView, notices: Notices) -> Detection | None:
    if view.prose > _PROSE_BESIDE_A_LOGIN:
        return None
    if protocol.redirected_to(view.response) == "login" and (view.fields or view.prose <= _PROSE_OF_A_FORM):
        return Detection("login", "The site redirected to its sign-in page")
    if words := notices.find("login", labels=False) or notices.find("credentials"):
        return Detection("login", f"The page asks for a sign-in ({quoted(words)})")
    if _is_sign_in_page(view, notices):
        return Detection("login", "The page is a sign-in form in place of the content")
    if not view.prose and view.page.tree.css_first("form input[name=SAMLRequest]"):
        return Detection("login", "The page forwards to a single sign-on service")
    return None


def _is_sign_in_page(view: PageView, notices: Notices) -> bool:
    named = [headline for headline in notices.headlines if headline.has_label("login")]
    has_login_address = protocol.kind_of_address(view.response.url) == "login"
    is_titled = bool(named) and named[0] is notices.headlines[0]
    # A heading further down belongs to a box beside the content.
    is_headed = view.headline_at is not None and own_wording(view.blocks[view.headline_at]).has_label("login")
    sentences = sum(size for block, size in view.own_text() if size >= _SENTENCE and not view.is_entry(block))
    if "password" in view.fields:
        is_mentioned = sentences <= _PROSE_OF_A_FORM and any(line.says("account") for line in notices.headlines[:2])
        if is_titled or is_headed or has_login_address or (is_mentioned and _leads_with_form(view, notices)):
            return not any(block.is_code for block in view.blocks)
        return view.prose <= _PROSE_OF_A_FORM and _is_only_a_form(view, is_named=bool(named))
    if not (is_titled or is_headed) or sentences > _PROSE_OF_A_FORM:
        return False
    # Some ask for the name first, offer other sites' accounts, or draw the form by script.
    if view.fields or (not sentences and view.prose < 100):
        return True
    return any(Wording(label).is_label("login") for label in _button_labels(view))


def _leads_with_form(view: PageView, notices: Notices) -> bool:
    """Whether signing in is named in the title or in the page's first line, not in a box further on."""
    first = [own_wording(block) for block, _ in islice(view.own_text(), 1)]
    return any(line.says("account") for line in (*notices.headlines[:1], *first))


def _is_only_a_form(view: PageView, *, is_named: bool) -> bool:
    """Whether a password form is in the page's main part, with nothing to read beside it."""
    forms = [box for box in view.page.layout.boxes if box.tag == "form" and box.node.css_first("[type=password i]")]
    inside = {block for form in forms[:5] for block in view.blocks[form.first : form.end]}
    if inside and not any(view.zone(block) == "main" for block in inside):
        return False
    beside = [block for block in view.blocks if block not in inside and view.zone(block) == "main"]
    if sum(block.link_chars > 0 for block in beside) > _MAX_LINKS and not is_named:
        return False
    statements = [block for block in beside if size_of(block.text) - block.link_chars > 30]
    wordings = map(own_wording, statements[:_MAX_LINES])
    return all(line.says("account") or line.says("small print") for line in wordings) and not view.has_empty_slot


def age(view: PageView, notices: Notices) -> Detection | None:
    """A question about the visitor's age, with nothing to read beside it but its own small print."""
    if view.prose > _PROSE_BESIDE_AN_AGE_GATE or {"email", "password", "textarea"} & set(view.fields):
        return None
    if notices.has_own_subject:
        return None
    if view.prose <= _PROSE_OF_A_FORM or _can_answer(view):
        words = notices.find("age", headline_only=view.prose > 2 * _PROSE_OF_A_FORM) or _age_question(view, notices)
        if words and _is_a_condition_of_sale(view, notices):
            return None
        if words and (_can_answer(view) or _AGE_OF_MAJORITY.search(words) or view.prose <= _PROSE_OF_A_FORM / 2):
            return Detection("consent", f"The page asks for the visitor's age ({quoted(words)})")
    return None


def _is_a_condition_of_sale(view: PageView, notices: Notices) -> bool:
    """A product or an event may state a least age. It has a headline of its own, and asks nothing."""
    if not view.has_menu or any(headline.probability("age") > _A_HINT for headline in notices.headlines):
        return False
    lines = [own_wording(block) for block in view.under_headline]
    about_age = [line for line in lines if line.probability("age") > _A_HINT]
    if _asks_for_a_birthday(view) or any(mark in line.text for line in about_age for mark in "?？؟"):
        return False
    is_named = any(_AGE_GATE_NAME.search(box.names) for box in view.page.layout.boxes[:_MAX_BOXES])
    return len(about_age) == 1 and not is_named and not _AGE_GATE_NAME.search(view.response.url)


def _age_question(view: PageView, notices: Notices) -> str | None:
    """In any language: an age of majority is named, beside fields for a birthday or in a box named as such a gate."""
    if view.prose > _PROSE_OF_A_FORM:
        return None
    blocks = [block for block, _ in view.own_text()] if view.prose > _SENTENCE else view.blocks[:_MAX_LINES]
    asking = (block for block in blocks[:_MAX_LINES] if own_wording(block).probability("age") > _A_HINT)
    if _asks_for_a_birthday(view) and (question := next(asking, None)):
        return question.text
    block = next((block for block in blocks if _AGE_OF_MAJORITY.search(block.text) and block.tag != "li"), None)
    if block is None:
        return None
    is_named = _AGE_GATE_NAME.search(view.response.url) or any(
        _AGE_GATE_NAME.search(box.names) and block in view.blocks[box.first : box.end]
        for box in view.page.layout.boxes[:_MAX_BOXES]
    )
    return block.text if _asks_for_a_birthday(view) or (is_named and _can_answer(view)) else None


def _asks_for_a_birthday(view: PageView) -> bool:
    return any(
        _BIRTHDAY_FIELD.search(" ".join(node.attrs.sget(name) for name in ("name", "id", "placeholder")))
        for node in view.visible_nodes("input:not([type=hidden]), select")
    )


def _can_answer(view: PageView) -> bool:
    return bool(_button_labels(view)) or _asks_for_a_birthday(view)


def _is_titled_consent(notices: Notices) -> bool:
    return any(line.probability("consent") > _A_HINT or line.says("tracking") for line in notices.headlines)


def consent(view: PageView, notices: Notices) -> Detection | None:
    if view.prose > MAX_PROSE_MEASURED:
        return None
    is_redirected = protocol.redirected_to(view.response) == "consent"
    has_address = is_redirected or protocol.kind_of_address(view.response.url) == "consent"
    if is_redirected and (view.prose <= _PROSE_OF_A_FORM or _can_accept(view) or _posts_a_choice(view)):
        return Detection("consent", "The site redirected to its consent form")
    if has_address and view.prose < _SENTENCE and _is_titled_consent(notices):
        return Detection("consent", "The page is a consent form that a script is yet to draw")
    is_headed = any(headline.says("consent") for headline in notices.headlines)
    if not (is_headed or has_address or view.prose <= _PROSE_BESIDE_A_LOGIN):
        return None
    if _is_about_consent(view, 0.3 if is_headed or has_address else 0.8, has_address=has_address) and _can_accept(view):
        # A banner is often all that shows while an app starts, and a policy has a banner like any page.
        is_policy = any(headline.says("policy") for headline in notices.headlines)
        if has_address or not (view.has_empty_slot or is_policy or (not is_headed and view.headline_at is not None)):
            return Detection("consent", "The page is a consent form in place of the content")
    return None


def _is_about_consent(view: PageView, share: float, *, has_address: bool) -> bool:
    lines = [(block, size) for block, size in islice(view.own_text(), _MAX_LINES) if size > 30]
    if not view.prose and (has_address or len(view.scripts) < 3):
        lines = [(block, size) for block, size in islice(view.own_text("overlay"), _MAX_LINES) if size > 30]
    total = sum(size for _, size in lines)
    against = 0
    for block, size in lines:
        against += 0 if (wording := own_wording(block)).says("tracking") or wording.says("consent") else size
        if against > (1 - share) * total:
            return False
    return bool(lines)


def _can_accept(view: PageView) -> bool:
    return any(Wording(label).is_label("accept") for label in _button_labels(view))


def _posts_a_choice(view: PageView) -> bool:
    return not view.fields and view.page.tree.css_first("form[method=post i]") is not None


def _button_labels(view: PageView) -> list[str]:
    return [
        node.attrs.sget("value") if node.tag == "input" else node.text().strip()
        for node in view.visible_nodes(_BUTTONS)
    ]
