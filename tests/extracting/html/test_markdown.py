"""What the writer makes of each kind of markup."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.markup import written

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            '<pre><code class="language-python">if a:\n\tb  =  1\n\n    c</code></pre>',
            "```python\nif a:\n\tb  =  1\n\n    c\n```",
        ),
        ("<pre>a\n```\nb</pre>", "````\na\n```\nb\n````"),
        ("<pre>a<br>  b</pre>", "```\na\n  b\n```"),
        ('<pre><div class="line">a</div><div class="line">  b</div></pre>', "```\na\n  b\n```"),
        ('<pre><span class="lineno">1</span>a\n<span class="lineno">2</span>  b</pre>', "```\na\n  b\n```"),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\n b</pre></table>', "```\na\n b\n```"),
        ("<pre><button>Copy</button>a\nb</pre>", "```\na\nb\n```"),
        ('<div>js</div><pre class="brush: js">a\nb</pre>', "```js\na\nb\n```"),
        ("<p>Run <code>a `b` c</code>.</p>", "Run `` a `b` c ``."),
    ],
)
def test_code_keeps_its_lines_and_loses_its_furniture(markup, expected):
    assert written(markup) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul><li>One<ul><li>Inner</ul><li>Two</ul>", "- One\n  - Inner\n- Two"),
        ("<ol start=4><li>Four<li>Five</ol>", "4. Four\n5. Five"),
        ("<blockquote><p>Said so.</p></blockquote>", "> Said so."),
        ("<h2>Tides <a href='#t'>¶</a></h2><p>Rise.", "## Tides\n\nRise."),
        ("<p><b>Note:</b> <i>rise</i> and <del>fall</del>", "**Note:** *rise* and ~~fall~~"),
        ("<p>10<sup>6</sup> m on the 1<sup>st</sup>", "10^6 m on the 1st"),
        ("<p>See <a href='../c d'>the table</a>.", "See [the table](https://example.org/c%20d)."),
        ("<p>See <a href='javascript:go()'>the table</a>.", "See the table."),
        ("<p>A <img alt='Tide chart' src='data:image/png;base64,AAAA'>", "A ![Tide chart]()"),
        ("<p>So <math><annotation encoding='application/x-tex'>a^2</annotation></math>.", "So $a^2$."),
        ("<p># Not a heading, [nor](a link)", "\\# Not a heading, [nor]\\(a link)"),
    ],
)
def test_structure_becomes_markdown(markup, expected):
    assert written(markup) == expected


def test_links_can_be_dropped():
    assert written("<p>See <a href='/c'>the table</a>.", links=False) == "See the table."


def test_spans_and_empty_cells_keep_their_columns():
    table = written(
        "<table><tr><th>Port<th>High<th>Low<tr><td rowspan=2>Brest<td><td>1|2<tr><td colspan=2>Closed"
        "<tr><td>Cork<td>4<td>1</table>"
    )
    cells = [token.content for token in PARSER.parse(table) if token.type == "inline"]
    assert cells == ["Port", "High", "Low", "Brest", "", "1|2", "Brest", "Closed", "", "Cork", "4", "1"]


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;")


PIECES = st.lists(st.sampled_from([*"ab1 *_`[]()<>#-+!&;|~=.:\\", "http://x", "amp;"]), min_size=1).map("".join)


@given(st.lists(PIECES.filter(lambda text: "\\(" not in text and "\\[" not in text), min_size=1, max_size=3))
def test_page_text_never_turns_into_markup(texts):
    markdown = written("<p>Start " + "".join(f"<span>{escaped(text)}</span>" for text in texts))
    tokens = PARSER.parse(markdown)
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {child.type for child in tokens[1].children} == {"text"}


@given(PIECES.filter(str.strip), PIECES)
def test_a_link_leads_only_where_the_page_said(label, path):
    markdown = written(f'<p>See <a href="https://example.org/{escaped(path)}">{escaped(label)}</a>')
    links = [child for token in PARSER.parse(markdown) for child in token.children or () if child.type == "link_open"]
    assert [link.attrs["href"][:20] for link in links] == ["https://example.org/"]


@given(st.lists(PIECES, min_size=1, max_size=5))
def test_code_comes_back_exactly(lines):
    code = "\n".join(["start", *lines, "end"])
    assert [token.content for token in PARSER.parse(written(f"<pre>{escaped(code)}</pre>"))] == [code + "\n"]
