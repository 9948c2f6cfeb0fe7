"""List markers, check boxes and definition lists."""

import pytest

from support.markup import written

ITEMS = "<li>Ebb<li>Flood"


@pytest.mark.parametrize(
    ("markup", "first", "second"),
    [
        (f"<ol type=a>{ITEMS}</ol>", "a", "b"),
        (f"<ol type=A start=26>{ITEMS}</ol>", "Z", "AA"),
        (f"<ol type=i start=4>{ITEMS}</ol>", "iv", "v"),
        (f"<ol type=I reversed>{ITEMS}</ol>", "II", "I"),
        ("<ol><li type=a value=3>Ebb<li type=I>Flood</ol>", "c", "IV"),
        (f'<ul style="list-style: lower-greek inside">{ITEMS}</ul>', "α", "β"),
        (f"<style>.terms{{list-style-type:upper-alpha}}</style><ol class=terms>{ITEMS}</ol>", "A", "B"),
        (f"<style>.law ol li{{list-style:lower-roman}}</style><div class=law><ol>{ITEMS}</ol></div>", "i", "ii"),
        (f"<style>ol{{list-style:decimal}}</style><ol type=a>{ITEMS}</ol>", "a", "b"),
        (f"<ol class=loweralpha>{ITEMS}</ol>", "a", "b"),
        (f"<ol start=-2>{ITEMS}</ol>", "-2", "-1"),
        ("<ol type=a><li>Ebb<li hidden>Slack<li>Flood</ol>", "a", "b"),
    ],
)
def test_items_keep_the_markers_that_a_browser_draws(markup, first, second):
    assert written(markup) == f"- {first}. Ebb\n- {second}. Flood"
    assert written(markup, format="text") == f"{first}. Ebb\n{second}. Flood"


@pytest.mark.parametrize(
    "markup",
    [
        "<ul><li><input type=checkbox checked disabled> Ebb<li><input type=checkbox disabled> Flood</ul>",
        "<ul><li><input type=checkbox checked><p>Ebb</p><li><input type=checkbox><p>Flood</p></ul>",
        "<ul><li><label><input type=radio checked class=sr-only>Ebb</label><li><label><input type=radio>Flood</ul>",
        "<ul><li role=checkbox aria-checked=true>Ebb<li role=checkbox aria-checked=false>Flood</ul>",
        "<ul><li data-checked=true><label><input type=checkbox checked></label><div><p>Ebb</div>"
        "<li data-checked=false><label><input type=checkbox></label><div><p>Flood</div></ul>",
        '<ul><li><div class="checkbox checkbox-on"></div>Ebb<li><div class="checkbox checkbox-off"></div>Flood</ul>',
    ],
)
def test_items_keep_their_state(markup):
    assert written(markup) == "- [x] Ebb\n- [ ] Flood"
    assert written(markup, format="text") == "[x] Ebb\n[ ] Flood"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div role=list><div role=listitem>Ebb</div><span role=listitem>Flood</span></div>", "- Ebb\n- Flood"),
        ("<ul><li>Ebb</li><ul><li>Low</ul><li>Flood</ul>", "- Ebb\n  - Low\n- Flood"),
        ("<ol><li>Ebb</li><ol><li>Low</ol><li>Flood</ol>", "1. Ebb\n   1. Low\n2. Flood"),
        ("<ul><li>Ebb<li><ul><li>Low</ul><li>Flood</ul>", "- Ebb\n  - Low\n- Flood"),
        ("<ul><li>Ebb<li> <li><input type=checkbox><li><a href=#x>#</a><li>Flood</ul>", "- Ebb\n- Flood"),
        ("<ol><div><li>Ebb</li></div><div><li>Flood</li></div></ol>", "1. Ebb\n2. Flood"),
        ('<ol style="list-style:none"><li>(a) Ebb<li>(b) Flood</ol>', "- (a) Ebb\n- (b) Flood"),
        ('<ul><li style="text-decoration:line-through">Ebb<li>Flood</ul>', "- ~~Ebb~~\n- Flood"),
        (
            "<style>.done p{text-decoration:line-through}</style><ul><li class=done><p>Ebb<li><p>Flood",
            "- ~~Ebb~~\n- Flood",
        ),
        ("<p><input type=checkbox id=menu-toggle><label for=menu-toggle>Menu</label>", "Menu"),
        ("<div role=heading aria-level=3>Tides</div>", "### Tides"),
    ],
)
def test_structure_of_lists(markup, expected):
    assert written(markup) == expected


def test_text_keeps_numbers_and_drops_bullets():
    assert written(f"<ol start=7>{ITEMS}</ol><ul>{ITEMS}</ul>", format="text") == "7. Ebb\n8. Flood\n\nEbb\nFlood"


def test_terms_and_definitions_can_be_told_apart():
    markup = "<dl><dt>Ebb<dd><p>It falls.<p>Slowly.<dd>A decline.<dt><code>Flood</code><dd>It rises.</dl>"
    assert written(markup) == "**Ebb**\n: It falls.\n\nSlowly.\n\n: A decline.\n\n**`Flood`**\n: It rises."
    assert written(markup, format="text") == "Ebb\nIt falls.\n\nSlowly.\n\nA decline.\n\nFlood\nIt rises."


@pytest.mark.parametrize(
    "markup",
    [
        '<style>.c>li::before{content:"(" counter(n,lower-alpha) ")"}</style>' + f"<ol class=c>{ITEMS}</ol>",
        '<ol style="list-style:none"><li data-marker="(a)">Ebb<li data-marker="(b)">Flood</ol>',
        f"<ol class=list-alpha>{ITEMS}</ol>",
    ],
)
def test_items_keep_the_letters_that_css_draws(markup):
    assert written(markup) == "- a. Ebb\n- b. Flood"


@pytest.mark.parametrize(
    "markup",
    [
        "<ul><li class=checked data-inline-task-id=1>Ebb<li data-inline-task-id=2>Flood</ul>",
        "<ol><li data-list=checked>Ebb<li data-list=unchecked>Flood</ol>",
        '<ul><li data-task=x>Ebb<li data-task=" ">Flood</ul>',
        "<ul><li data-task-state=DONE>Ebb<li data-task-state=TODO>Flood</ul>",
        "<ul class=tasks><li class=done>Ebb<li class=todo>Flood</ul>",
        "<ul><li class=is-checked> <p><input type=checkbox checked> Ebb<li><p><input type=checkbox> Flood</ul>",
    ],
)
def test_tasks_keep_the_state_that_css_draws(markup):
    assert written(markup) == "- [x] Ebb\n- [ ] Flood"


def test_steps_of_a_form_are_no_tasks():
    assert written("<ul class=steps><li class=done>Ebb<li>Flood</ul>") == "- Ebb\n- Flood"
