"""Icons, pictures, notes, and words that markup cuts in two."""

import pytest

from agentwebsearch import extract
from support.markup import written


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p>Press <svg aria-label="Settings"><path/></svg> twice.', "Press [Settings] twice."),
        ('<p><span role=img aria-label="4 out of 5 stars">★★★★★</span> Good', "[4 out of 5 stars] Good"),
        ('<p>Kettle</p><div aria-label="Rated 4.5"><i class=star></i></div><p>Good', "Kettle\n\nRated 4.5\n\nGood"),
        ('<div><div><svg aria-label="Not included"><path/></svg></div><p>Tape</p></div>', "[Not included] Tape"),
        ("<p>Done <span role=img aria-label=party>🎉</span>", "Done 🎉"),
        ("<p><svg aria-label=Calendar><path/></svg> Calendar", "Calendar"),
        ("<p>Go <svg><title>chevron-right</title></svg><svg><title>Layer 1</title></svg>", "Go"),
        ("<p>Go <svg aria-hidden=true><title>Boat</title></svg>", "Go"),
        ("<p>Go <button><i class=icon-x></i><span class=sr-only>Dismiss</span></button>", "Go"),
        ("<p>Go <a href=/t><svg aria-label=Mastodon><path/></svg></a>", "Go"),
        ("<p>Go <span aria-label=Unseen></span><span class=sr-only>Unseen</span>", "Go"),
        ("<p>Go <svg hidden aria-label=Unseen></svg><svg width=0 aria-label=Unseen></svg>", "Go"),
        (f"<p>Go <svg><path/></svg><span class=sr-only>{'long ' * 70}</span>", "Go"),
    ],
)
@pytest.mark.parametrize("format", ["markdown", "text"])
def test_icons_give_their_labels_and_no_noise(markup, expected, format):
    assert written(markup, format=format) == expected


@pytest.mark.parametrize("markup", ['<img alt="{}" src=a.png>', '<svg aria-label="{}"><path/></svg>'])
def test_description_is_cut_at_300_characters(markup):
    assert written("<p>See " + markup.format("z" * 400)).count("z") == 299


@pytest.mark.parametrize(
    "markup",
    [
        '<img alt=Pier src="data:image/gif;base64,R0" data-lazy=/p.jpg width=1 height=1>',
        '<img alt=Pier src=/blank.gif srcset="/s.jpg 300w, /p.jpg 900w,/m.jpg 600w">',
        '<img alt=Pier src=/tiny.jpg data-srcset="/s.jpg, /p.jpg 2x">',
        "<picture><source srcset=/p.jpg><img alt=Pier src=/img/placeholder.png></picture>",
        "<img alt=Pier src=/spacer.gif><noscript><img alt=Pier src=/p.jpg></noscript>",
        "<noscript><img alt=Pier src=/p.jpg></noscript><img alt=Pier>",
        "<span class=lazy></span><noscript><img alt=Pier src=/p.jpg></noscript>",
        "<img alt=Pier data-zoom-file=/p.jpg>",
        "<img title=Pier src=/p.jpg>",
    ],
)
def test_picture_has_its_real_address(markup):
    assert written(f"<p>See {markup}") == "See ![Pier](https://example.org/p.jpg)"


def test_picture_with_only_a_caption_is_kept():
    markup = "<figure><img src=/p.jpg><figcaption>The pier</figcaption></figure>"
    assert written(markup) == "![](https://example.org/p.jpg)\n\nThe pier"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span lang=en>In 19</span><span lang=en>87 at Mc</span><span lang=en>Kay's</span>", "In 1987 at McKay's"),
        ('<span class="c1">ISO</span><span class="c2">9001</span>', "ISO9001"),
        ("<span>It weighs about 3.</span><span>75 tonnes</span>", "It weighs about 3.75 tonnes"),
        ("<span class=a>12,5</span><span class=b>00</span>", "12,500"),
        ("<b>20</b><b>31</b>", "2031"),
        ("<span>Price</span><span>$9</span>", "Price $9"),
        ("<span>Rooms:</span><span>12</span>", "Rooms: 12"),
        ("<span class=size>38</span><span class=size>40</span>", "38 40"),
        ("<span class=tag>Tides</span><span class=tag>Boats</span>", "Tides Boats"),
        ("$24<sup>95</sup>", "$24.95"),
        ("<sup>$</sup>24<sup>.95</sup>", "$24.95"),
        ("1.024<sup>95</sup> €", "1.024,95 €"),
        ("<span class=whole>24</span><span class=price-fraction>95</span>", "24.95"),
        ("2<sup>32</sup> and 5<span style=vertical-align:super>2</span>", "2^32 and 5^2"),
        ("<span>Tide</span><wbr><span>Table</span> har&shy;bour", "TideTable harbour"),
        ("<mark>Java</mark><span>Script</span>", "JavaScript"),
        ("<ruby>東<rp>(</rp><rt>とう</rt>京<rt>きょう</rt></ruby>へ", "東京(とうきょう)へ"),
        ("He said <q>ahoy</q>.", "He said “ahoy”."),
        ("<span style=display:block>one</span><span style=display:block>two</span>", "one\ntwo"),
        ("<del>$20</del><ins>$15</ins>", "[struck out: $20] $15"),
    ],
)
def test_words_and_numbers_read_as_on_the_screen(markup, expected):
    assert written(f"<p>{markup}", format="text") == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<b><s>$20</s> $15</b>", "~~$20~~ $15"),
        ("was<del>$20</del>", "was ~~$20~~"),
        ("<span class=line-through>$20</span> $15", "~~$20~~ $15"),
    ],
)
def test_struck_text_stays_struck(markup, expected):
    assert written(f"<p>{markup}") == expected


@pytest.mark.parametrize(
    "note",
    [
        "<button>1</button><span class=footnote-content hidden>At Brest.</span>",
        '<span class=note><span tabindex=0>1</span><span role=tooltip style="display:none">At Brest.</span></span>',
        "<button popovertarget=n>1</button><span id=n popover>At Brest.</span>",
        "<label for=n>1</label><input type=checkbox id=n class=margin-toggle><span class=sidenote>At Brest.</span>",
        '<a class=footnote data-footnote="<p>At Brest.</p>">1</a>',
    ],
)
def test_pop_up_note_stands_where_it_is_cited(note):
    assert written(f"<p>It rose {note} and fell.") == "It rose 1 (At Brest.) and fell."


def test_hidden_note_that_a_link_opens_is_kept():
    markup = (
        "<p>It rose<sup><a href=#n1>1</a></sup>.<p>It fell.</p><aside id=n1 role=doc-footnote hidden>At Brest.</aside>"
    )
    assert written(markup) == "It rose[1].\n\nIt fell.\n\nAt Brest."


@pytest.mark.parametrize(
    "hidden",
    [
        "<span class=footnote hidden>Unseen</span>",
        "<span popover id=n>Unseen</span>",
        "<button></button><span class=tooltip hidden>Unseen</span>",
        "<button hidden>1</button><span class=footnote hidden>Unseen</span>",
        '<button></button><span class="footnote premium" hidden>Unseen</span>',
    ],
)
def test_note_that_nothing_opens_stays_hidden(hidden):
    assert written(f"<p>It rose. {hidden}") == "It rose."


def test_qualified_name_stays_whole():
    assert written("<p><span class=a>shelve.</span><span class=b>Shelf</span></p>") == "shelve.Shelf"


def test_number_beside_its_spoken_form_stays_apart():
    markup = "<p>She has won <span aria-hidden=true>27</span><span class=spoken>27 badges</span></p>"
    assert written(markup) == "She has won 27 27 badges"


@pytest.mark.parametrize(
    "markup",
    [
        "<amp-img alt=Pier src=/p.jpg></amp-img>",
        "<img alt=Pier data-src=/p_{width}x.jpg src=/p.jpg>",
        "<img alt=Pier src=data:, fast-lazy-src=/p.jpg>",
    ],
)
def test_picture_of_another_make_has_its_address(markup):
    assert written(f"<p>See {markup}") == "See ![Pier](https://example.org/p.jpg)"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>It is in <span>Java</span><span>Script</span> today.", "It is in JavaScript today."),
        ("<p>Filed in <span>Tides</span><span>Boats</span>", "Filed in Tides Boats"),
        ("<p><a href=/h>har</a><a href=/h>bour</a>", "harbour"),
        ("<p><a href=#>join</a><a href=#>leave</a>", "join leave"),
        ("<h2>" + "".join(f"<div style=display:inline-block>{letter}</div>" for letter in "Ebb"), "Ebb"),
        ("<div>A fee of <div style=display:inline>12</div> euros</div>", "A fee of 12 euros"),
        ("<p>Add 1<sup>1</sup>/<sub>2</sub> cups", "Add 1 1/2 cups"),
        ("<p>Take <span>a</span><span class=sr-only>/</span><span>b</span>", "Take a/b"),
        ("<p>Good <img class=emoji alt=:smile: src=s.png>", "Good :smile:"),
        ("<p>It rose.<a href=#n>1</a> It fell<button>2</button>", "It rose.[1] It fell[2]"),
        ("<p>It rose [<a href=#n>1</a>,<a href=#m>2</a>]", "It rose [1,2]"),
    ],
)
def test_line_that_markup_cuts_up_reads_as_one(markup, expected):
    assert written(markup, format="text") == expected


@pytest.mark.parametrize(
    "note",
    [
        "1 <d-footnote>At Brest.</d-footnote>",
        '<span class=footnote data-text="At Brest.">1</span>',
        '<a href=# class=footnote-ref title="At Brest.">1</a>',
        '<button data-bs-toggle=popover data-bs-content="At Brest.">1</button>',
    ],
)
def test_note_that_its_marker_holds_stands_where_it_is_cited(note):
    assert written(f"<p>It rose {note} and fell.") == "It rose 1 (At Brest.) and fell."


def test_attribute_of_other_words_is_no_note():
    assert written('<p>It <span data-content="Unseen words" title="Unseen words">rose</span>.') == "It rose."


@pytest.mark.parametrize(
    ("href", "target"),
    [
        ("/tides/v1.2/", "https://example.org/tides/v1.2/"),
        ("https://example.org/tides", "https://example.org/tides"),
        ("https://example.org.test/tides", "https://example.org.test/tides"),
        ("//other.example/tides", "https://other.example/tides"),
        ("/a/../tides/./b", "https://example.org/tides/b"),
        ("/marée", "https://example.org/mar%C3%A9e"),
    ],
)
def test_a_link_leads_where_it_would_in_a_browser(href, target):
    page = extract(f'<p>See <a href="{href}">tides</a>.</p>', url="https://example.org/log/today?a=1")
    assert page.content == f"See [tides]({target})."
