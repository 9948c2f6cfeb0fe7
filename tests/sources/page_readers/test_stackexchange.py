"""The replies are synthetic, in the shape that Stack Exchange documents."""

import gzip
import json

import pytest

from support.web import Reply, json_reply

URL = "https://stackoverflow.com/questions/11/why-late"


def post(body, score=1, **fields):
    return {"body": body, "score": score, "creation_date": 1709632800, "owner": {"display_name": "A &amp; B"}, **fields}


def listing(items, host="stackoverflow.com", **extra):
    def answer(visit):
        query = visit.query
        if query.get("site") != host or query.get("filter") != "withbody" or int(query.get("pagesize", 30)) > 100:
            return json_reply({"error_id": 400, "error_name": "bad_parameter"}, 400)
        size, page = int(query.get("pagesize", 30)), int(query.get("page", 1))
        ranked = sorted(items, key=lambda item: -item["score"]) if query.get("sort") == "votes" else items
        reply = {"items": ranked[(page - 1) * size : page * size], "has_more": page * size < len(items), **extra}
        return Reply(gzip.compress(json.dumps(reply).encode()), 200, {"Content-Encoding": "gzip"}, "application/json")

    return answer


def question(answers):
    return post(
        "<p>Why?</p>", 5, question_id=11, title="Why is &quot;tide&quot; late?", tags=["python"], answer_count=answers
    )


def test_a_question_with_answers_and_comments(read, site):
    site["/2.3/questions/11"] = listing([question(2)])
    code = '<pre class="lang-py"><code>if a &lt; b:\n    go()\n</code></pre>'
    site["/2.3/questions/11/answers"] = listing(
        [post("<p>Wait.</p>", 9, answer_id=21, owner={}), post(code, 3, answer_id=22, is_accepted=True)]
    )
    site["/2.3/posts/11;22;21/comments"] = listing([post("Use <code>go</code>", post_id=21)])
    document = read(URL)
    assert (document.verdict.status, document.content.title) == ("ok", 'Why is "tide" late?')
    assert "\nif a < b:\n    go()\n```" in document.content.text
    assert [block.text for block in document.content.blocks if block.kind != "code"] == [
        '# Why is "tide" late?',
        "Asked by A & B, 2024-03-05 (score 5) · tags: python",
        "Why?",
        "## Accepted answer by A & B, 2024-03-05 (score 3)",
        "## Answer by a deleted account, 2024-03-05 (score 9)",
        "Wait.",
        "Top comments:",
        "- A & B, 2024-03-05 (score 1): Use `go`",
    ]


@pytest.mark.parametrize("host", ["math.stackexchange.com", "ru.stackoverflow.com", "mathoverflow.net"])
def test_a_link_to_an_answer_on_a_sister_site(read, site, host):
    site["/2.3/answers/21"] = listing([post("", question_id=11)], host)
    site["/2.3/questions/11"] = listing([question(0)], host)
    site["/2.3/posts/11/comments"] = listing([], host)
    assert "no answers" in read(f"https://{host}/a/21/5").content.text


def test_every_page_of_answers_is_read(read, site):
    site["/2.3/questions/11"] = listing([question(120)])
    site["/2.3/questions/11/answers"] = listing([post("<p>Wait.</p>", answer_id=n) for n in range(120)])
    site["*"] = listing([])
    assert read(URL).content.text.count("Wait.") == 120
    assert site.paths[-1].count(";") == 99


def test_a_backoff_is_obeyed_and_what_it_cost_is_said(read, site):
    site["/2.3/questions/11"] = listing([question(120)])
    site["/2.3/questions/11/answers"] = listing([post("<p>Wait.</p>", answer_id=n) for n in range(120)], backoff=600)
    verdict = read(URL).verdict
    assert (verdict.status, len(site.visits)) == ("partial", 2)
    assert "100 of 120 answers" in verdict.detail


def test_a_throttled_client_stops_asking(read, site):
    site["*"] = json_reply({"error_id": 502, "error_message": "more requests available in 900 seconds"}, 400)
    assert (read(URL), read(URL), len(site.visits)) == (None, None, 1)


def test_a_deleted_question_is_left_to_the_page(read, site):
    site["*"] = listing([])
    assert read(URL) is None


THROTTLED = json_reply({"error_id": 502, "error_message": "more requests available in 900 seconds"}, 400)


@pytest.fixture
def client(settings, make_client, make_site, monkeypatch):
    """The page itself is behind a proxy, so that falling back to it stays on loopback."""
    monkeypatch.setenv("HTTPS_PROXY", make_site().origin)
    return make_client(urls=settings.urls)


def test_while_the_engine_cools_down_its_page_reader_leaves_the_api_alone(client, site):
    site["*"] = THROTTLED
    assert client.search("tides", engines="stackexchange").engines[0].status == "rate_limited"
    client.read(URL, backend="direct")
    assert site.paths == ["/2.3/search/advanced"]


def test_and_the_engine_waits_when_the_page_reader_was_throttled(client, site):
    site["*"] = THROTTLED
    client.read(URL, backend="direct")
    (report,) = client.search("tides", engines="stackexchange").engines
    assert (report.status, site.paths) == ("cooling_down", ["/2.3/questions/11"])
    assert 800 < report.retry_after <= 900
