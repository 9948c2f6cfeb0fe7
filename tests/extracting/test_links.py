"""`format="links"`, and the links that are offered when a query matches no passage."""

import pytest
from markdown_it import MarkdownIt

from agentwebsearch import extract

URL = "https://orchard.example/guide/pruning"
PROSE = "".join(
    f"<p>In week {n} the growers cut back the old wood of the pear trees, and burned it well away from the rows.</p>"
    for n in range(6)
)


def page(inner="", menu=""):
    return (
        f'<title>Pruning</title><header><nav><a href="/">Start</a> <a href="/shop">Shop</a>{menu}</nav></header>'
        f"<main><h1>Pruning</h1>{PROSE}{inner}{PROSE}</main>"
        '<footer><nav><a href="/imprint">Imprint</a></nav></footer>'
    )


def links(body, **options):
    return extract(body, url=URL, format="links", **options)


def test_links_are_absolute_and_grouped_by_where_they_stand():
    assert links(page('<p>Keep <a href="saws.html">your saws</a> sharp all through the winter.</p>')).content == (
        "## Main content\n\n- [your saws](https://orchard.example/guide/saws.html)\n\n"
        "## Menus\n\n- [Start](https://orchard.example/)\n- [Shop](https://orchard.example/shop)\n\n"
        "## Footer\n\n- [Imprint](https://orchard.example/imprint)"
    )


def test_a_target_is_listed_once_and_in_the_main_content_if_it_stands_there():
    content = links(page('<p>Buy wax in <a href="/shop/?utm_source=x">our store</a> before you begin.</p>')).content
    assert content.count("/shop") == 1
    assert content.index("our store") < content.index("## Menus")


@pytest.mark.parametrize("target", ["#top", "javascript:void(0)", "data:text/html,a", "", f"{URL}#saws"])
def test_what_leads_to_no_other_page_is_left_out(target):
    assert "Nowhere" not in links(page(f'<p>It is <a href="{target}">Nowhere</a> to be had.</p>')).content


@pytest.mark.parametrize(
    ("markup", "label"),
    [
        ('<a href="/x"><img src="a.png" alt="Ladder"></a>', "Ladder"),
        ('<a href="/x" class="icon" aria-label="Ladder"></a>', "Ladder"),
        ('<a href="/x"><p>New</p><h3>Ladder</h3><p>Three legs</p></a>', "Ladder"),
        ('<pre>use <a href="/x">Ladder</a>;</pre>', "Ladder"),
        ('<iframe src="/x" title="Ladder"></iframe>', "Ladder"),
    ],
)
def test_a_link_is_named_as_a_visitor_would_name_it(markup, label):
    assert f"[{label}](https://orchard.example/x)" in links(page(markup)).content


@pytest.mark.parametrize(
    "markup",
    [
        '<div hidden><a href="/unseen">unseen</a></div>',
        '<a href="/unseen" style="display:none">unseen</a>',
        '<a href="/x"><span hidden>unseen</span><img src="a.png"></a>',
        '<a href="/x"><img src="b.png"><img hidden src="a.png" alt="unseen"></a>',
        '<template><a href="/unseen">unseen</a></template>',
        '<a href="/unseen"></a>',
    ],
)
def test_hidden_links_and_words_stay_hidden(markup):
    assert "unseen" not in links(page(markup, menu=markup)).content


def test_a_closed_menu_is_one_click_away():
    menu = '<ul><li><a href="/fruit">Fruit</a><ul style="display:none"><li><a href="/quince">Quince</a></ul></ul>'
    assert "[Quince](https://orchard.example/quince)" in links(page(menu=menu)).content


def test_a_label_cannot_become_markup():
    body = page('<p>See <a href="/a b(c">x](https://else.example) &lt;b> *y*</a> for the rest of the list.</p>')
    html = MarkdownIt().render(links(body, query="else").content)
    assert html.count("<a ") == 1
    assert ">x](https://else.example) &lt;b&gt; *y*</a>" in html


@pytest.mark.parametrize("query", ["graft", "GRAFTING", "how to graft", "whip tongue", "枝接"])
def test_a_query_filters_by_label_address_and_description(query):
    inner = '<dl><dt><a href="/grafts">Joining 枝接法</a><dd>The whip and tongue method.'
    inner += '<dt><a href="/b">How to dig</a></dl>'
    found = links(page(inner), query=query)
    assert found.content.splitlines()[2:] == ["- [Joining 枝接法](https://orchard.example/grafts)"]
    assert "1 of the page's 5 links" in found.detail


def test_no_matching_link_is_said_so():
    found = links(page(), query="orchard submarine")
    assert (found.status, found.content) == ("ok", "")
    assert "0 of the page's 3 links" in found.detail


def test_a_long_list_comes_in_pieces():
    body = page("".join(f'<p><a href="/tree/{n}">Tree {n}</a></p>' for n in range(80)))
    first = links(body, max_chars=500)
    assert first.content + links(body, start=first.next_start).content == links(body).content


def test_links_of_markdown_and_plain_text():
    text = "# Pears\n\nSee [the *rows*](rows.md), [wax][w], `[no](code)` and https://else.example/a.\n\n[w]: /wax\n"
    assert links(text, headers={"Content-Type": "text/markdown"}).content.splitlines()[2:] == [
        "- [the rows](https://orchard.example/guide/rows.md)",
        "- [wax](https://orchard.example/wax)",
        "- <https://else.example/a>",
    ]


def test_a_wall_has_no_links():
    found = links('<h1>Not found</h1><a href="/">Start</a>', http_status=404)
    assert (found.status, found.content) == ("not_found", "")


def test_links_are_offered_when_no_passage_matches():
    body = page(menu='<a href="/help/frost-damage">Cold nights</a>')
    found = extract(body, url=URL, query="frost damage", format="text")
    assert "[Cold nights](https://orchard.example/help/frost-damage)" in found.content
    assert "/shop" not in found.content
    assert "links match" in found.detail
    assert extract(body, url=URL, query="frost submarine").content == ""
    assert len(extract(body, url=URL, query="frost damage", max_chars=40).content) <= 40
