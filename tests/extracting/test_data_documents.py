import json

import pytest

from agentwebsearch import extract
from agentwebsearch.extracting.formats import feed

TABLE = "| port | height |\n| --- | --- |\n| Brest | 7,1 |\n| Århus | 0,4 |"
BOMB = '<!DOCTYPE r [<!ENTITY e0 "boom">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)) + "]>"


def read(body, content_type, **options):
    return extract(body, url="https://example.org/data", headers={"content-type": content_type}, **options)


def rss(items):
    return f'<rss version="2.0"><channel><title>Harbour news</title><language>en</language>{items}</channel></rss>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_stays_as_it_is(encoding):
    text = "  Die Größe der Häfen *zählt*\n\n\tfür <alle> Schiffe."
    assert read(text.replace("\n", "\r\n").encode(encoding), "text/plain").content == text


def test_invisible_characters_are_removed_and_counted():
    page = read("High\u200b water\U000e0041\x07", "text/plain")
    assert (page.content, page.hidden_chars) == ("High water", 3)


def test_a_log_loses_its_terminal_colours():
    assert read("\x1b[1;32mpassed\x1b[0m", "text/plain").content == "passed"


def test_json_keeps_its_numbers_and_shows_its_letters():
    page = read(r'{"a":1.10,"a":1e400,"port":"\u6e2f\ud83d\ude00\udb40\udc41","raw":"\\u6e2f\u0022\n"}', "text/plain")
    assert page.content == r'{"a":1.10,"a":1e400,"port":"港😀","raw":"\\u6e2f\u0022\n"}'


def test_a_query_finds_a_record_in_json_without_lines():
    records = [{"id": n, "port": "Ushant" if n == 700 else "other"} for n in range(2000)]
    page = read(json.dumps(records, separators=(",", ":")), "application/json", query="ushant", max_chars=200)
    assert '{"id":700,"port":"Ushant"}' in page.content


@pytest.mark.parametrize("body", ["<r>&e9;</r>", rss("<item><title>&e9;</title></item>")], ids=["xml", "feed"])
def test_entities_are_never_expanded(body):
    page = read(f'<?xml version="1.0"?>{BOMB}{body}', "application/xml")
    assert page.status == "ok"
    assert "boomboom" not in page.content


def test_a_feed_cannot_include_a_local_file(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert "private words" not in read(doctype + rss("<item><title>&file;</title></item>"), "text/xml").content


@pytest.mark.parametrize(
    "body",
    [
        'port,height\nBrest,"7,1"\nÅrhus,"0,4"\n',
        "port;height\r\nBrest;7,1\r\n;\r\n\r\nÅrhus;0,4",
        "port;height;;\nBrest;7,1;;\nÅrhus;0,4;;",
        "sep=;\nport;height\nBrest;7,1\nÅrhus;0,4",
        "port\theight\nBrest\t7,1\nÅrhus\t0,4".encode("utf-16"),
    ],
)
def test_csv_gives_one_table_however_it_was_saved(body):
    assert read(body, "text/csv").content == TABLE


def test_csv_with_a_caption_long_rows_and_awkward_cells():
    body = 'Tides of March\n\nport,note\nBrest,"a|b\nc"\nOslo,calm,extra\n'
    assert read(body, "text/csv").content.split("\n") == [
        "Tides of March",
        "",
        "| port | note |  |",
        "| --- | --- | --- |",
        "| Brest | a\\|b c |",
        "| Oslo | calm | extra |",
    ]
    assert read(body, "text/csv", format="text").content.endswith("Brest\ta|b c\nOslo\tcalm\textra")


def test_broken_csv_is_shown_as_it_is():
    page = read('a,b\n"open,1\n2,3', "text/csv")
    assert page.content == 'a,b\n"open,1\n2,3'
    assert "not well-formed" in page.detail


def test_rss_entries_come_with_date_link_and_body():
    item = (
        "<item><title>Dredging &amp; delays</title><link>https://example.org/news/1</link>"
        "<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate><description><![CDATA[<h1>Plan</h1>"
        '<p>See <a href="map">the map</a>.</p><pre>if a:\n    b("</item>")</pre>'
        "<script>aside()</script>]]></description></item>"
    )
    page = read(rss(item), "application/rss+xml")
    assert (page.title, page.language) == ("Harbour news", "en")
    assert page.content.split("\n\n") == [
        "## Dredging & delays",
        "2024-03-05 · <https://example.org/news/1>",
        "### Plan",
        "See [the map](https://example.org/news/map).",
        '```\nif a:\n    b("")\n```',
    ]
    assert "https:" not in read(rss(item), "application/rss+xml", format="text").content


def test_atom_in_a_legacy_encoding_prefers_the_full_content():
    body = (
        '<?xml version="1.0" encoding="windows-1251"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Порт</title>'
        '<entry><title type="html">&lt;b&gt;Прилив&lt;/b&gt;</title><link href="/1"/>'
        "<author><name>author-1</name></author>"
        "<updated>2024-03-05T10:00:00Z</updated><summary>Кратко</summary>"
        "<content>Вода выше, a &lt; b.</content></entry></feed>"
    )
    page = read(body.encode("cp1251"), "application/atom+xml")
    assert page.title == "Порт"
    assert page.content == "## Прилив\n\n2024-03-05 · author-1 · <https://example.org/1>\n\nВода выше, a < b."


def test_a_long_feed_loses_no_entry_between_batches(monkeypatch):
    body = rss("".join(f"<item><title>Entry {n}</title></item>" for n in range(50)))
    monkeypatch.setattr(feed, "_BATCH_CHARS", 100)
    assert read(body, "text/xml", format="text").content.split("\n\n") == [f"Entry {n}" for n in range(50)]


def test_an_empty_feed_says_so():
    assert read(rss(""), "text/xml").detail == "The feed has no entries."


def test_a_notebook_is_read_as_its_cells():
    outputs = [{"output_type": "display_data", "data": {"image/png": "QUJD", "text/plain": ["<Figure>"]}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "Words."]},
        {"cell_type": "code", "source": ["if a:\n", "    plot()"], "outputs": outputs},
    ]
    page = extract(json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}}))
    assert page.title == "Tides"
    assert page.content == "# Tides\nWords.\n\n```python\nif a:\n    plot()\n```\n\n```output\n<Figure>\n```"
