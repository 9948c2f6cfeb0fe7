"""Markup that web apps and component libraries write."""

import pytest

from agentwebsearch import extract
from support.pages import article

TEXT = "Never moor at the fuel berth overnight, since the tanker comes at dawn."


def content(markup):
    return extract(article(extra=markup), url="https://harbour.example/").content


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<div class="box"><p class="box-title">Warning</p><p>{TEXT}</p></div>', f"**Warning**\n\n{TEXT}"),
        (f'<h2 id="fuel"><a href="#/guide?id=fuel">Fuel</a></h2><p>{TEXT}</p>', f"## Fuel\n\n{TEXT}"),
        (f'<h2 id="fuel"><a href="#/fuel">Fuel</a></h2><p>{TEXT}</p>', "## [Fuel](https://harbour.example/#/fuel)"),
        (f'<sl-details summary="Where may I moor?">{TEXT}</sl-details>', f"Where may I moor?\n\n{TEXT}"),
        (f'<p class="tw-hidden md:tw-block">{TEXT}</p>', TEXT),
    ],
)
def test_what_is_shown(markup, expected):
    assert expected in content(markup)


@pytest.mark.parametrize(
    "markup",
    [
        f'<div class="raw tw-hidden">{TEXT}</div>',
        f'<div class="ui small modal"><p>{TEXT}</p></div>',
        f'<div class="ui dropdown"><div class="menu"><p>{TEXT}</p></div></div>',
    ],
)
def test_what_is_closed(markup):
    assert TEXT not in content(markup)


def test_a_title_bar_is_one_heading():
    bar = "<h4><div>moor.py</div><div>6 lines</div><div>92 B</div><div>Python</div></h4>"
    assert extract(f"<body>{bar}", extractor="full").content == "#### moor.py\n\n6 lines\n\n92 B\n\nPython"
