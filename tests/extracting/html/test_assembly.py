"""Shadow trees, streamed parts and `srcdoc` frames stand where a browser would show them."""

import html
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentwebsearch import extract

URL = "https://harbour.example/notes/"


def words(body):
    return " ".join(extract(f"<!doctype html><body>{body}", url=URL, extractor="full", format="text").content.split())


def host(shadow, light="", mode="open", tag="x-card"):
    return f'<{tag}><template shadowrootmode="{mode}">{shadow}</template>{light}</{tag}>'


def boundary(number, fallback="<p>Wait</p>", prefix=""):
    return f'<!--$?--><template id="{prefix}B:{number}"></template>{fallback}<!--/$-->'


def segment(number, markup, prefix=""):
    return f'<div hidden id="{prefix}S:{number}">{markup}</div>'


SHADOW_TREES = {
    "open": (host("<p>one</p>"), "one"),
    "closed": (host("<p>one</p>", mode="closed"), "one"),
    "upper case": ("<DIV><TEMPLATE SHADOWROOTMODE=OPEN><p>one</p></TEMPLATE></DIV>", "one"),
    "default slot": (host("<p>one</p><slot></slot><p>three</p>", "<p>two</p>"), "one two three"),
    "text in a slot": (host("<p>one <slot></slot> three</p>", "two"), "one two three"),
    "named slots": (
        host("<slot name=a></slot><slot></slot><slot name=c></slot>", "<p slot=c>three</p><p>two</p><p slot=a>one</p>"),
        "one two three",
    ),
    "fallback": (host("<slot name=a><p>one</p></slot><slot><p>no</p></slot>", "<p>two</p>"), "one two"),
    "slot in a fallback": (host("<slot name=a><p>one</p><slot></slot></slot>", "<p>two</p>"), "one two"),
    "first of two slots": (host("<slot></slot><p>two</p><slot></slot>", "<p>one</p>"), "one two"),
    "unassigned": (host("<p>one</p><slot name=a></slot>", "no<p>no</p><p slot=b>no</p>"), "one"),
    "nested": (host("<p>one</p>" + host("<p>two</p><slot></slot>", "<p>three</p>")), "one two three"),
    "host in a slot": (host("<p>one</p><slot></slot>", host("<p>two</p>")), "one two"),
    "forwarded slot": (
        host(host("<slot name=in></slot><p>two</p>", "<slot name=out slot=in></slot>"), "<p slot=out>one</p>"),
        "one two",
    ),
    "second template": (host("<p>one</p>", '<template shadowrootmode="open"><p>no</p></template>'), "one"),
    "no mode": (host("<p>no</p>", "<p>one</p>", mode="other"), "one"),
    "no host": (host("<li>no</li>", "<li>one</li>", tag="ul"), "one"),
    "its styles hide": (host("<style>.a{display:none}</style><p class=a>no</p><p>one</p>"), "one"),
    "its styles stay inside": (
        host("<style>.a{display:none}</style><p>one</p><slot></slot>", "<p class=a>two</p>") + "<p class=a>three</p>",
        "one two three",
    ),
    "own display beats the sheet's": (
        host("<style>.a{display:none}</style><p class=a style='DISPLAY:block'>one</p>"),
        "one",
    ),
    "own display beats nothing else": (
        host("<style>.a{visibility:hidden}</style><p class=a style='display:block'>no</p><p>one</p>"),
        "one",
    ),
    "its colours hide": (host("<style>.a{color:#eee;background:#eee}</style><p class=a>no</p><p>one</p>"), "one"),
    "white on the page": (host("<style>.a{color:#fff}</style><p class=a>no</p><p>one</p>"), "one"),
    "white on its host": (host("<style>:host{background:navy}.a{color:#fff}</style><p class=a>one</p>"), "one"),
    "white on a box": (
        f"<div style='background:navy'>{host('<style>.a{color:#fff}</style><p class=a>one</p>')}</div>",
        "one",
    ),
    "hides its host": (host("<style>:host{display:none}</style><p>no</p>") + "<p>one</p>", "one"),
    "hides a closed host": (
        host("<style>:host{display:block}:host(:not([open])){display:none}</style><p>no</p>") + "<p>one</p>",
        "one",
    ),
    "host in another state": (host("<style>:host([hidden]){display:none}</style><p>one</p>"), "one"),
    "host on paper": (host("<style>@media print{:host{display:none}}</style><p>one</p>"), "one"),
    "host shown again": (
        host("<style>:host{display:none}:host(:not([off])){display:block}</style><p>one</p>"),
        "one",
    ),
    "hides a child": (
        host("<style>::slotted(.a){display:none}</style><slot></slot>", "<p class=a>no</p><p>one</p>"),
        "one",
    ),
    "hides another slot's child": (
        host("<style>slot[name=b]::slotted(.a){display:none}</style><slot></slot>", "<p class=a>one</p>"),
        "one",
    ),
    "hidden host": (f"<div hidden>{host('<p>no</p>')}</div><p>one</p>", "one"),
}
BIG_PIPE = json.dumps([{"command": "insert", "method": "replaceWith", "data": "<p>two</p>"}])
STREAMS = {
    "React": (boundary(0), segment(0, "<p>two</p>")),
    "React, prefixed": (boundary("a", prefix="app"), segment("a", "<p>two</p>", prefix="app")),
    "React, in segments": (boundary(0), segment(0, '<template id="P:1"></template>') + segment(1, "<p>two</p>")),
    "React, inner part first": (boundary(0), segment(1, "<p>two</p>") + segment(0, boundary(1))),
    "React, boundary in a fallback": (
        boundary(0, f"<!--$--><p>Wait</p><!--/$-->{boundary(1)}<p>Wait</p>"),
        segment(1, "<p>Wait more</p>") + segment(0, "<p>two</p>"),
    ),
    "React, rows": (
        f"<table><tbody>{boundary(0, '<tr><td>Wait</td></tr>')}</tbody></table>",
        '<table hidden><tbody id="S:0"><tr><td>two</td></tr></tbody></table>',
    ),
    "Solid": (
        '<template id="pl-0"></template><p>Wait</p><!--pl-0-->',
        '<template id="0"><template id="pl-1"></template><!--pl-1--></template><template id="1"><p>two</p></template>',
    ),
    "Marko": (
        '<span id="afph0">Wait</span>',
        '<div id="af0" style="display:none"><p>two</p></div><script>$af(0)</script>',
    ),
    "BigPipe": (
        '<span data-big-pipe-placeholder-id="a"></span>',
        f'<script type="x" data-big-pipe-replacement-for-placeholder-with-id="a">{BIG_PIPE}</script>',
    ),
}


@pytest.mark.parametrize("name", SHADOW_TREES)
def test_a_shadow_tree_shows_as_in_a_browser(name):
    markup, expected = SHADOW_TREES[name]
    assert words(markup) == expected


def test_slotted_code_and_items_keep_their_shape():
    markup = host("<pre><slot></slot></pre>", "if tide:\n    sail()") + host("<ol><slot></slot></ol>", "<li>a<li>b")
    assert extract(f"<body>{markup}", extractor="full").content == "```\nif tide:\n    sail()\n```\n\n1. a\n2. b"


@pytest.mark.parametrize("name", STREAMS)
def test_a_streamed_part_replaces_its_fallback(name):
    placeholder, part = STREAMS[name]
    assert words(f"<p>one</p>{placeholder}<p>three</p>{part}") == "one two three"


def test_a_part_that_never_came_leaves_its_fallback():
    assert words(f"<p>one</p>{boundary(0, '<p>two</p>')}") == "one two"


def test_parts_that_hold_their_own_placeholders_do_no_harm():
    assert "one" in words("<p>one</p>" + segment(0, boundary(1)) + segment(1, boundary(0)) + segment(2, boundary(2)))


def test_parts_that_nest_without_end_are_refused():
    deep = "".join(segment(f"{n:x}", "<div>" * 400 + boundary(f"{n + 1:x}", "") + "</div>" * 400) for n in range(90))
    assert extract(f"<body>{boundary(0)}{deep}").status == "too_large"


def srcdoc(markup, attributes=""):
    return f'<iframe {attributes} srcdoc="{html.escape(markup)}"></iframe>'


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (srcdoc("<title>no</title><p>two</p>"), "one two three"),
        (srcdoc(srcdoc("<p>two</p>")), "one two three"),
        (srcdoc("<style>.a{display:none}</style><p class=a>no</p><p>two</p>"), "one two three"),
        (srcdoc("<style>.a{color:white}</style><p class=a>no</p><p>two</p>"), "one two three"),
        (srcdoc("<style>body{background:navy}.a{color:white}</style><p class=a>two</p>"), "one two three"),
        (srcdoc("<body hidden><p>no</p>"), "one three"),
        (srcdoc("<body style='display: none'><p>no</p>"), "one three"),
        (srcdoc("<p>no</p>", "hidden"), "one three"),
        (srcdoc("<p>no</p>", 'width="1" height="1"'), "one three"),
        (srcdoc("<p>no</p>", 'title="Advertisement"'), "one three"),
    ],
)
def test_a_srcdoc_frame_is_read_in_its_place(frame, expected):
    assert words(f"<p>one</p>{frame}<p class=a>three</p>") == expected


def test_a_frame_left_open_in_noscript_does_not_end_the_page():
    assert words('<p>one</p><noscript><iframe src="/t" /></noscript><p>two</p>') == "one two"


PIECES = [
    *("<x-a>", "</x-a>", "<svg>", "<table>", "<slot>", "<slot name=a>", "<p slot=a>", "word", "</template>", "</div>"),
    *("<template shadowrootmode=open>", "<template id=pl-0></template>", "<template id=0>", '<html id="S:0">'),
    *('<div hidden id="S:0">', boundary(0), srcdoc(host("<slot>")), "<frameset rows=0,0>", "<frame src=a>"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
@example([boundary(0), '<html id="S:0">'])
@example(["<svg>", "<template id=pl-0></template>", "<template id=0>"])
@example(["<svg>", "<x-a>", "<template shadowrootmode=open>"])
def test_misplaced_pieces_never_cost_the_page(pieces):
    assert extract("<!doctype html>" + "".join(pieces), url=URL).status != "unavailable"
