"""Choosing the main content, on pages of each kind and on markup made to be slow."""

import html
import json
import re

import pytest

import agentwebsearch
from support.data import needs_data, saved, truths
from support.pages import article, paragraphs


@pytest.mark.parametrize("extractor", ["auto", "trafilatura"])
def test_an_article_comes_without_its_frame(extractor):
    assert agentwebsearch.extract(article(), extractor=extractor).content == "\n\n".join(paragraphs())


def test_full_keeps_the_frame():
    assert "All rights reserved." in agentwebsearch.extract(article(), extractor="full").content


def test_a_short_page_stays_short():
    page = agentwebsearch.extract(article(texts=["High water is at noon."]))
    assert (page.status, page.content) == ("ok", "High water is at noon.")


POSTS = dict(zip(("skipper", "bosun", "deckhand"), paragraphs(3), strict=True))


def thread_in_markup():
    return "".join(
        f'<div class="post"><div class="author"><a href="/u/{name}">{name}</a></div>'
        f'<div class="post-body"><p>{text}</p></div></div>'
        for name, text in POSTS.items()
    )


def thread_in_data():
    posts = [{"username": name, "cooked": f"<p>{text}</p>"} for name, text in POSTS.items()]
    data = json.dumps({"topic_1": json.dumps({"post_stream": {"posts": posts}})})
    return f'<div id="data-preloaded" data-preloaded="{html.escape(data)}"></div>'


@pytest.mark.parametrize("body", [thread_in_markup(), f"<noscript>{thread_in_markup()}</noscript>", thread_in_data()])
def test_a_thread_keeps_every_post_with_its_author(body):
    page = agentwebsearch.extract(
        f"<title>Moorings</title><body>{body}", url="https://forum.example/t/1", format="text"
    )
    assert page.content.split() == " ".join(f"{name} {text}" for name, text in POSTS.items()).split()


@pytest.mark.parametrize(
    "markup",
    [
        pytest.param("<div>" * 5000 + "{}", id="deep"),
        pytest.param("<ul><li>" * 1000 + "{}", id="deep lists"),
        pytest.param("<p>{}</p>" + "<i></i>" * 50_000, id="wide"),
        pytest.param("<table><tr><th>A<th>B<tr><td colspan=999999 rowspan=999999>{}<td>b</table>", id="spans"),
        pytest.param("<p>{}</p><p>" + "[*_`" * 50_000, id="syntax"),
    ],
)
def test_odd_markup_is_read(markup):
    page = agentwebsearch.extract(markup.format(paragraphs()[0]), extractor="full")
    assert page.status == "ok"
    assert paragraphs()[0] in page.content


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        pytest.param("<div>" * 100_000, "levels deep", id="deep"),
        pytest.param("<p " + " ".join(f"a{at}=1" for at in range(50_000)) + ">", "attributes", id="attributes"),
        pytest.param("".join(f"<body a{at}=1>" for at in range(5000)), "attributes", id="repeated body"),
        pytest.param("".join(f"<p><b id={at}>x" for at in range(5000)), "formatting", id="formatting"),
        pytest.param("<br>" * 700_000, "tags", id="tags"),
    ],
)
def test_markup_that_would_stall_the_parser_is_refused(markup, cause):
    page = agentwebsearch.extract(f"<!doctype html>{markup}")
    assert page.status == "too_large"
    assert cause in page.detail


@needs_data
def test_real_articles_are_read_whole_and_alone():
    scores, recalls = [], []
    for truth in truths("articles")[::6]:
        content = agentwebsearch.extract(saved(f"articles/html/{truth['id']}.html.gz"), format="text").content
        found, wanted = (set(re.findall(r"\w+", text.lower())) for text in (content, truth["text"]))
        scores.append(2 * len(found & wanted) / (len(found) + len(wanted)))
        recalls.append(len(found & wanted) / len(wanted))
    assert sum(recalls) / len(recalls) > 0.99
    assert sum(scores) / len(scores) > 0.92
