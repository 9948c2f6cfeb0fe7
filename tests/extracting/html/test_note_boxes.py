import pytest

from agentwebsearch import extract
from support.pages import paragraphs

FIRST, SECOND, THIRD = (f"<p>{text}</p>" for text in paragraphs(3))
ADVICE = "<p>Close the sluice before the tide turns, or the basin drains.</p>"


def outline_of(markup):
    page = extract(f"<!doctype html><title>Locks</title><main>{markup}</main>", extractor="full", max_chars=50)
    return [entry.title for entry in page.outline]


@pytest.mark.parametrize(
    "box",
    [
        f"<div><h3>Warning</h3>{ADVICE}</div>",
        f"<div><div><h4>Hinweis:</h4></div>{ADVICE}</div>",
        f"<aside><h3>注意</h3>{ADVICE}</aside>",
        f'<div role="note"><h2>Mind the tide</h2>{ADVICE}</div>',
        f"<div><h3>Mind the tide</h3>{ADVICE}</div>{SECOND}",
        f'<div class="x"><h3>Mind the tide</h3>{ADVICE}</div>{SECOND}<div class="x"><h3>Wind</h3>{ADVICE}</div>',
    ],
)
def test_a_note_box_is_no_section(box):
    assert outline_of(f"<h2>Gates</h2>{FIRST}{box}<h2>Basins</h2>{THIRD}") == ["Gates", "Basins"]


@pytest.mark.parametrize(
    "part",
    [
        f"<div><h3>Sluices</h3>{ADVICE}</div>",
        f"<section><h3>Sluices</h3>{ADVICE}</section>{SECOND}",
        f'<div><h3>Sluices</h3><a href="/edit">edit</a></div>{SECOND}',
        f"<h3>Sluices</h3>{ADVICE}",
    ],
)
def test_a_subsection_stays_one(part):
    assert outline_of(f"<h2>Gates</h2>{FIRST}{part}<h2>Basins</h2>{THIRD}") == ["Gates", "Sluices", "Basins"]


def test_the_title_of_a_note_is_kept_in_bold():
    page = extract(f"<!doctype html><main>{FIRST}<div><h3>Tip</h3>{ADVICE}</div></main>", extractor="full")
    assert "\n\n**Tip**\n\nClose the sluice" in page.content
