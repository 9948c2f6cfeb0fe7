"""Code that is laid out without `pre`, and diffs."""

import pytest

from support.markup import written

LINES = ["def area(r):", "    if r:", "", "        return r * r"]
FENCED = "```\n" + "\n".join(LINES) + "\n```"


def each(template, space=" ", blank=""):
    return "".join(template.format(n=n, line=line.replace("  ", space * 2) or blank) for n, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "markup",
    [
        "<table>" + each('<tr><td data-line-number="{n}"></td><td class="blob-code">{line}</td>') + "</table>",
        "<table>" + each("<tr><td>{n}</td><td>\n  <code>{line}\n</code>\n</td>") + "</table>",
        "<table>" + each("<tr><td><a href=#L{n}>{n}</a></td><td><pre>{line}</pre></td>") + "</table>",
        "<table class=code>" + each("<tr><th>{n}</th><td>{line}</td>", "&nbsp;") + "</table>",
        "<style>.file td{white-space:pre}</style><table class=file>" + each("<tr><td>{n}<td>{line}") + "</table>",
        "<table><tr><td><pre>1\n2\n3\n4</pre><td><pre>" + each("{line}\n") + "</pre></table>",
        "<table><tr><td>1<br>2<br>3<br>4<td><code>" + each("{line}<br>\n", "&nbsp;") + "</code></table>",
        '<div style="white-space: pre">' + each("{line}\n") + "</div>",
        '<div style="white-space:pre-wrap;font-family:Menlo">' + each("{line}\n") + "</div>",
        "<style>.k{WHITE-SPACE:pre-wrap}</style><div class=k>" + each("{line}\n") + "</div>",
        '<div class="font-mono whitespace-pre">' + each("<div>{line}</div>") + "</div>",
        '<p style="font-family:Courier New">' + each("{line}<br>\n", "&nbsp;") + "</p>",
        "<font face=Courier>" + each("{line}<br>", "&nbsp;") + "</font>",
        "<div class=fragment>\n" + each("<div class=line>{line}</div>\n") + "</div>",
        "<div class=view-lines>" + each("<div class=view-line><span>{line}</span></div>", "&nbsp;") + "</div>",
        each("<div class=code-line><span class=line-number>{n}</span><span>{line}</span></div>\n"),
        each('<div style="font-family:monospace">{line}</div>', "&nbsp;", "<br>"),
        each('<p><span style="font-family:Consolas">{line}</span></p>\n', "&nbsp;", "&nbsp;"),
        "<textarea readonly>" + each("{line}\n") + "</textarea>",
        "<textarea>" + each("{line}\n") + "</textarea>" + each("<div class=react-code-line>{line}</div>"),
        "<pre>" + each('<span style="user-select:none">{n} </span>{line}\n') + "</pre>",
        "<pre>" + each("<div><div>{n}</div><div>{line}</div></div>") + "</pre>",
    ],
)
def test_code_without_pre_keeps_its_lines(markup):
    assert written(f"<p>Before.</p>{markup}<p>After.</p>") == f"Before.\n\n{FENCED}\n\nAfter."


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p style="white-space:pre-wrap">Gone fishing.\nBack at six.</p>', "Gone fishing.  \nBack at six."),
        ('<div style="font-family:monospace">Roses are red<br>and so on</div>', "Roses are red  \nand so on"),
        ('<div class="font-mono"><h2>Diary</h2><p>It rained.</p></div>', "## Diary\n\nIt rained."),
        ("<div class=promo-code><div>Save today</div><div>SPRING</div></div>", "Save today\n\nSPRING"),
        ("<table><tr><td>1<td>Ada<tr><td>2<td>Bo</table>", "|  |  |\n| --- | --- |\n| 1 | Ada |\n| 2 | Bo |"),
        ("<pre>1\n2\n3</pre><pre>x</pre>", "```\n1\n2\n3\n```\n\n```\nx\n```"),
    ],
)
def test_what_only_resembles_a_listing_stays_as_it_is(markup, expected):
    assert written(markup) == expected


def diff_row(number, kind, text, inner=""):
    return f'<tr><td class=blob-num>{number}<td class="blob-code {kind}"><span {inner}>{text}</span>'


@pytest.mark.parametrize(
    "markup",
    [
        "<table>"
        + diff_row(1, "", "keep")
        + diff_row(2, "", "a = 1", 'data-code-marker="-"')
        + diff_row(2, "", "a = 2", 'data-code-marker="+"'),
        "<table>"
        + diff_row(1, "", "keep")
        + diff_row(2, "blob-code-deletion", "a = <del>1</del>")
        + diff_row(2, "blob-code-addition", "a = <ins>2</ins>"),
        "<table class=diff><tr><td>1<td>1<td><td>keep<tr><td>2<td><td>-<td>a = 1<tr><td><td>2<td>+<td>a = 2",
        "<table><tr class=line_holder><td class=diff-line-num>1<td class=line_content>keep"
        '<tr class="line_holder old"><td class=diff-line-num>2<td class=line_content>a = 1'
        '<tr class="line_holder new"><td class=diff-line-num>2<td class=line_content>a = 2',
        "<table><tr><td class=blob-num>1<td class=blob-code>keep<td class=blob-num>1<td class=blob-code>keep"
        '<tr><td class=blob-num>2<td class="blob-code blob-code-deletion">a = 1'
        '<td class=blob-num>2<td class="blob-code blob-code-addition">a = 2',
        "<table class=diff><tr><td class=diff-marker><td><div>keep</div><td class=diff-marker><td><div>keep</div>"
        '<tr><td class=diff-marker data-marker="−"><td class=diff-deletedline><div>a = <del>1</del></div>'
        '<td class=diff-marker data-marker="+"><td class=diff-addedline><div>a = <ins>2</ins></div>',
        "<pre>keep\n<del>a = 1</del>\n<ins>a = 2</ins></pre>",
        "<pre>keep\na = <del>1</del><ins>2</ins></pre>",
        '<pre><span class=line>keep</span>\n<span class="line diff remove">a = 1</span>\n'
        '<span class="line diff add">a = 2</span></pre>',
        '<div class=diff-line>keep</div><div class="diff-line removed">a = 1</div>'
        '<div class="diff-line added">a = 2</div>',
    ],
)
def test_diff_gets_the_signs_that_css_draws(markup):
    assert written(markup) == "```diff\n keep\n-a = 1\n+a = 2\n```"


def test_signs_in_the_text_are_not_doubled():
    markup = '<pre> keep\n<span class="token deleted">-a\n</span><span class="token inserted">+b\n</span></pre>'
    assert written(markup) == "```\n keep\n-a\n+b\n```"


def test_comment_between_the_rows_of_a_listing_is_prose():
    rows = diff_row(1, "", "one") + "<tr><td colspan=2><p>Why this?</p>" + diff_row(2, "", "two")
    assert written(f"<table>{rows}</table>") == "```\none\n```\n\nWhy this?\n\n```\ntwo\n```"


def test_hidden_text_in_a_listing_stays_out():
    rows = diff_row(1, "", "one<i hidden>no</i>") + diff_row(2, "", "no", "hidden") + diff_row(3, "", "two")
    assert written(f"<table>{rows}</table>") == "```\none\n\ntwo\n```"


@pytest.mark.parametrize("attributes", ["class=ace-line", 'style="white-space:pre;font-family:monospace"'])
def test_paragraphs_pasted_from_an_editor_are_prose(attributes):
    paragraph = " ".join(["The tide turned, and the boats came in."] * 5)
    assert written(f"<p {attributes}>{paragraph}</p>" * 2) == f"{paragraph}\n\n{paragraph}"


@pytest.mark.parametrize(
    "markup",
    [
        each("<div class=pre><a class=linenr href=#l{n}>{n}</a> {line}</div>\n", "&nbsp;"),
        each("<div class=row><span class=ln>{n}</span><code>{line}</code></div>"),
        each("<div class=line><span class=num>{n}</span><span>{line}</span></div>"),
        each("<div class=ql-code-block>{line}</div>", blank="<br>"),
        "<div>" + each("<code>{line}</code><br>\n") + "</div>",
        "<ol class=linenums>" + each("<li><code>{line}</code></li>") + "</ol>",
        "<div class=dp-highlighter><ol>" + each("<li><span>{line}</span></li>", "&nbsp;") + "</ol></div>",
        "<table>" + each("<tr><td class=blob-code>{line}</td>") + "</table>",
    ],
)
def test_code_that_its_text_gives_away_keeps_its_lines(markup):
    assert written(f"<p>Before.</p>{markup}<p>After.</p>") == f"Before.\n\n{FENCED}\n\nAfter."


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=line>The tide is out;</div><div class=line>&nbsp;&nbsp;the boats lie still;</div>",
        "<div><span class=num>1</span> Boil it.</div><div><span class=num>2</span> Serve it.</div>",
        "<p><code>open()</code> starts it.</p><p><code>close()</code> ends it.</p><p><code>wait()</code> waits.</p>",
        "<table><tr><td><code>red</code><tr><td><code>green</code></table>",
    ],
    ids=["verses", "steps", "sentences", "names"],
)
def test_like_lines_of_prose_are_no_code(markup):
    assert "```" not in written(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><td><code>keep</code><tr class=removed><td><code>a = 1</code><tr class=added><td><code>a = 2",
        '<style>.p::before{content:"+"}.m:before{content:"- "}</style>'
        "<pre>keep\n<span class=m>a = 1</span>\n<span class=p>a = 2</span></pre>",
    ],
)
def test_diff_without_numbers_gets_its_signs(markup):
    assert written(markup) == "```diff\n keep\n-a = 1\n+a = 2\n```"


def test_hunk_header_starts_a_diff():
    markup = "<div class=hunk>@@ -1 +1 @@</div><div class=ctx> keep</div><div class=del>-a</div><div class=add>+b</div>"
    assert written(markup) == "```\n@@ -1 +1 @@\n keep\n-a\n+b\n```"
