import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import extract
from agentwebsearch.extracting.formats import base as outcome

CODE = "```html\n<!-- kept -->\n\n# not a heading\n  [a](b) **c** &amp;\n```"
PICTURE = "data:image/png;base64," + "QUJD" * 500


def read(markdown, **options):
    return extract(markdown, url="https://example.org/docs/a", headers={"content-type": "text/markdown"}, **options)


@pytest.mark.parametrize(
    "markdown",
    [
        f"# Title\n\nWords with `<!-- code -->` and $a_1 \\{{b\\}}$.\n\n{CODE}",
        "1. Run:\n   ```sh\n   go <!-- now -->\n   ```\n2. Wait[^1].\n\n[^1]: Long.",
        "> Quoted\n> ```\n> <!-- code -->\n> ```\n> on",
        "Indented:\n\n    <!-- code -->\n\n    more",
        '<Tabs>\n  <Tab title="One">Use `a[0][1]` or b[0][1], and the <script> tag.</Tab>\n</Tabs>',
        "````\n```\n<!-- inner -->\n```\n````",
    ],
)
def test_markdown_stays_as_written(markdown):
    assert read(markdown).content == markdown


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- aside -->",
        "<!--\n\n# aside\n\n```\naside\n```\n-->",
        "[//]: # (aside)",
        "<script>aside()</script>",
        "<span hidden><span>an</span> aside</span>",
    ],
)
def test_what_no_renderer_shows_is_removed_and_counted(hidden):
    page = read(f"Before.\n\n{hidden}\n\nAfter.")
    assert (page.content, page.hidden_chars) == ("Before.\n\nAfter.", len(hidden))


@pytest.mark.parametrize(
    "image", [f"![Chart]({PICTURE})", f'<img alt="Chart" src="{PICTURE}">', f"![Chart][c]\n\n[c]: {PICTURE}"]
)
def test_inline_image_data_is_dropped(image):
    content = read(f"See {image}").content
    assert "Chart" in content
    assert "QUJD" not in content


def test_links_are_made_absolute_or_dropped():
    markdown = '[![Badge](b.svg)](/ci), [guide](guide_(new).md "Title") and [more][1].\n\n[1]: ../more'
    assert read(markdown).content == (
        "[![Badge](https://example.org/docs/b.svg)](https://example.org/ci), "
        '[guide](https://example.org/docs/guide_%28new%29.md "Title") and [more][1].\n\n[1]: https://example.org/more'
    )
    assert read(markdown, links=False).content == "![Badge](), guide and more."


def test_text_format_has_no_markup():
    markdown = (
        f"Title\n=====\n\n**Bold** snake_case, 2 * 3, [a link](b) &amp; `*code*`.\n\n{CODE}\n\n---\n\n"
        "* one\n  * *two*\n\n> quoted\n\n| a | b |\n|---|--:|\n| `1` | x \\| y |"
    )
    assert read(markdown, format="text").content.split("\n\n") == [
        "Title",
        "Bold snake_case, 2 * 3, a link & *code*.",
        "<!-- kept -->",
        "# not a heading\n  [a](b) **c** &amp;",
        "- one\n  - two",
        "quoted",
        "a\tb\n1\tx | y",
    ]


def test_headings_make_the_title_outline_and_anchors():
    markdown = f"Tides\n===\nWords.\n## `Use` it ##\n{CODE}\n## Use it\nAgain.\n### Last {{#end}}\nDone."
    page = read(markdown, max_chars=10)
    assert page.title == "Tides"
    assert [(entry.level, entry.title) for entry in page.outline] == [
        (1, "Tides"),
        (2, "Use it"),
        (2, "Use it"),
        (3, "Last"),
    ]
    assert extract(markdown, url="https://example.org/a.md#use-it-1").content.startswith("## Use it\nAgain.")
    assert extract(markdown, url="https://example.org/a.md#end").content == "### Last\nDone."


def test_front_matter_gives_the_metadata():
    page = read('---\ntitle: "Tides: a guide"\nauthor: Harbour Desk\ndate: 2024-03-05\nlicense: MIT\n---\nWords.')
    assert (page.title, page.author, page.published) == ("Tides: a guide", "Harbour Desk", "2024-03-05")
    assert page.content == "```yaml\nlicense: MIT\n```\n\nWords."


@pytest.mark.parametrize("written", ["March 5, 2024", "5. März 2024", "2024/03/05", "2024-03-05T08:00:00Z", "20240305"])
def test_front_matter_takes_the_dates_that_html_does(written):
    assert read(f"---\ndate: {written}\n---\nWords.").published == "2024-03-05"


def test_windows_line_ends_and_utf_16_change_nothing():
    markdown = f"# Größe\n\nWords.\n\n{CODE}\n"
    assert read(markdown.replace("\n", "\r\n").encode("utf-16")) == read(markdown)


def test_too_many_blocks_are_partial(monkeypatch):
    monkeypatch.setattr(outcome, "MAX_BLOCKS", 2)
    page = read("One.\n\nTwo.\n\nThree.")
    assert (page.status, page.content) == ("partial", "One.\n\nTwo.")


PARTS = [
    "```",
    "~~~",
    "`",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "> ",
    "- ",
    "|",
    "---",
    "[",
    "](",
    ")",
    "!",
    "<!--",
    "-->",
    "word",
]


@given(st.lists(st.sampled_from([*PARTS, "&#x200b;", "\u200b"]), max_size=40), st.sampled_from(["markdown", "text"]))
def test_any_markdown_is_read(parts, format):
    page = read("Opening.\n\n" + "".join(parts), format=format)
    assert page.status == "ok"
    assert "\u200b" not in page.content
