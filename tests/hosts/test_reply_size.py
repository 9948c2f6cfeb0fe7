"""Replies arrive whole: hosts cut at 12,000 or 40,000 bytes, whatever the script."""

import itertools
import json
import os
import random
import re
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentwebsearch.errors import OR_LONGER_TIMEOUT
from agentwebsearch.interfaces.tools import Host
from support import pages
from support.accounts import kagi
from support.accounts.agy import searched
from support.data import ROOT
from support.engines import Row
from support.hosts.replies import content, fenced, number_after, result_urls, unfenced
from support.research_web import Web
from support.web import Reply, json_reply, redirect

WORDS = {
    "english": ["harbour ", "tide ", "moon ", "water ", "the ", "rises ", "under ", "slowly "],
    "chinese": ["港口", "潮汐", "月亮", "海水", "船只", "航道", "上涨", "缓慢"],
    "thai": ["ท่าเรือ", "น้ำขึ้น", "ดวงจันทร์", "ทะเล", "เรือ", "ช้าๆ "],
    "hindi": ["बंदरगाह ", "ज्वार ", "चाँद ", "पानी ", "नाव ", "धीरे "],
    "russian": ["гавань ", "прилив ", "луна ", "вода ", "лодка ", "медленно "],
    "emoji": ["🌊🌊🌊", "🌕🌕", "⛵🚢🚢", "👩\u200d👩\u200d👧", "𠮷𠮷𠮷", "🐟🐠 "],
    "quotes": ['"a" ', '"b":"c" ', "\\\\ ", '"" ', "tide "],
}
LONG_QUERY = f"q={'x' * 300}"
SCRIPTS = pytest.mark.parametrize("script", WORDS)


def text(script, length, seed=0):
    return "".join(random.Random(f"{script}{seed}").choices(WORDS[script], k=length))[:length].strip()


def article(script, count=100, seed=0, also=()):
    texts = [f"{number}: {text(script, 300, (seed, number))}." for number in range(count)]
    texts = [
        f"{words}</p><h2>{text(script, 40, at)}</h2><p>{at}" if at % 9 else words for at, words in enumerate(texts)
    ]
    return pages.article(text(script, 200), [*texts, *also])


def crowded(script, seed):
    """With as much as a page can put around its content."""
    offer = {"@type": "Offer", "price": "24.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    head = (
        f'<meta name="author" content="{text(script, 60).replace(chr(34), "")}">'
        f'<link rel="next" href="?{LONG_QUERY}&amp;page=2">{pages.json_ld({"@type": "Product", "offers": offer})}'
    )
    return (
        article(script, 15, seed)
        .replace("<p>", "<p>tide ")
        .replace("</head>", f"{head}</head>")
        .replace("</main>", f"</main>{pages.COMMENTS}")
    )


def sent(reply):
    """The most bytes that a host makes of it."""
    result = json.dumps([{"type": "text", "text": reply}], ensure_ascii=False)
    return len(f"Wall time: 55.0000 seconds\nOutput:\n{result}".encode())


def limit_for(max_chars):
    return 40_000 if max_chars else 12_000


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    runs=st.lists(
        st.tuples(st.sampled_from(list(WORDS)), st.sampled_from([30, 400, 3000, 14_000])), min_size=2, max_size=5
    ),
    max_chars=st.sampled_from([None, None, 4000, 30_000]),
    style=st.sampled_from(["markdown", "text"]),
)
def test_reading_on_gives_every_character_once(call, client, site, runs, max_chars, style):
    path = f"/{len(site.paths)}"
    site[path] = pages.article(texts=[text(*run, seed) for seed, run in enumerate([("english", 400), *runs])])
    asked = {"urls": site.url(path), "max_chars": max_chars, "format": style}

    replies = [call("web_read", **asked).text]
    while start := number_after("start", replies[-1]):
        replies.append(call("web_read", **asked, start=start).text)

    assert site.paths.count(path) == 1
    assert max(map(sent, replies)) < limit_for(max_chars)
    whole = client.read(site.url(path), format=style).pages[0].content
    assert "".join(content(fenced(reply)[0]) for reply in replies) == whole


@SCRIPTS
@pytest.mark.parametrize("max_chars", [None, 30_000])
def test_a_read_uses_its_room_and_no_more(call, site, script, max_chars):
    site["/"] = article(script, 450)
    reply = call("web_read", urls=site.url(), max_chars=max_chars).text

    assert sent(reply) < limit_for(max_chars)
    if script == "english":
        assert len(content(fenced(reply)[0])) > (max_chars or 8850) - 450
    elif script != "quotes":
        assert sent(reply) > limit_for(max_chars) * 0.85
    if script != "quotes":
        assert ("less than max_chars" in reply) == (max_chars is not None and script != "english")
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("script", "count", "max_chars"),
    [("emoji", 1, None), ("hindi", 4, None), ("english", 10, None), ("emoji", 10, None), ("chinese", 10, 30_000)],
)
@pytest.mark.parametrize("has_query", [False, True])
def test_pages_with_long_titles_and_addresses_fit(call, site, script, count, max_chars, has_query):
    def answer(visit):
        moved = f"/moved/{visit.path[1]}/{quote(text(script, 50))}?{LONG_QUERY}"
        return crowded(script, visit.path[7]) if visit.path.startswith("/moved") else redirect(moved)

    site["*"] = answer
    urls = [site.url(f"/{number}/{text(script, 250).replace(' ', '-')}") for number in range(count)]

    reply = call(
        "web_read", urls=urls, max_chars=max_chars, query=f"tide {text(script, 12)}" if has_query else None
    ).text

    assert sent(reply) < limit_for(max_chars)
    assert len(site.paths) == 2 * count
    assert [bool(content(block)) for block in fenced(reply)] == [True] * count
    assert reply.count("Next page: ") == count


@pytest.mark.parametrize(("count", "in_worker"), [(1, False), (8, False), (2, True)])
def test_the_best_passage_is_kept_though_it_comes_last(call, site, monkeypatch, count, in_worker):
    if in_worker:
        monkeypatch.setattr("agentwebsearch.extracting.queued_excerpt._weight", lambda _: float("inf"))
    fact = "灯塔管理员每晚十点检查港口潮汐。"
    site["*"] = lambda visit: article("chinese", 60, visit.path, also=[fact])
    urls = [site.url(f"/{number}") for number in range(count)]

    reply = call("web_read", urls=urls, query="灯塔管理员 港口 潮汐 月亮 海水").text

    assert sent(reply) < 12_000
    assert reply.count(fact) == len(site.paths) == count


def test_a_list_of_links_comes_in_parts(call, site):
    site["/"] = pages.article(texts=[f'<a href="/to/{n}">{text("thai", 60, n)}</a>' for n in range(150)])
    replies = [call("web_read", urls=site.url(), format="links").text]
    while start := number_after("start", replies[-1]):
        replies.append(call("web_read", urls=site.url(), format="links", start=start).text)

    assert max(map(sent, replies)) < 12_000
    assert re.findall(r"/to/(\d+)", "".join(replies)) == [str(number) for number in range(150)]


@pytest.mark.parametrize("script", ["chinese", "hindi", "emoji"])
def test_results_that_do_not_fit_come_in_the_next_batch(make_caller, site, script):
    urls = [f"https://s{number}.example.org/{'a' * (2020 if number == 7 else 90)}" for number in range(50)]
    rows = [{"url": url, "title": f"tide {text(script, 150, url)}", "content": text(script, 400, url)} for url in urls]
    site["/search"] = lambda visit: json_reply({"results": rows if visit.query["pageno"] == "1" else []})
    call = make_caller(engines="searxng", urls={"searxng": site.origin})

    replies, seen = [], []
    while not replies or number_after("offset", replies[-1]):
        replies.append(call("web_search", query="tide", limit=50, offset=len(seen), exclude_urls=seen).text)
        seen += result_urls(replies[-1])

    assert max(map(sent, replies)) < 12_000
    assert f"{50 - len(result_urls(replies[0]))} more did not fit" in unfenced(replies[0])
    assert sorted(seen) == sorted(urls)


@pytest.mark.parametrize(
    ("script", "read", "max_chars"),
    [("chinese", 0, None), ("thai", 1, None), ("emoji", 5, None), ("chinese", 5, 30_000)],
)
def test_a_search_fits_with_the_pages_it_reads(call, engines, site, script, read, max_chars):
    site["*"] = lambda visit: crowded(script, visit.path)
    site["/robots.txt"] = Reply(status=404)
    engines["duckduckgo"].rows = [
        Row(site.url(f"/{n}"), f"tide {text(script, 150, n)}", f"tide {text(script, 400, n)}") for n in range(10)
    ]

    reply = call("web_search", query="tide", engines="duckduckgo", read=read, max_chars=max_chars).text

    assert sent(reply) < limit_for(max_chars)
    assert len(result_urls(reply)) == 10
    assert len(fenced(reply)) == 1 + read
    assert len(site.paths) == len(set(site.paths))


def test_a_page_whose_result_did_not_fit_gives_its_address(call, engines, site):
    site["*"] = lambda visit: article("english", 20, visit.path)
    site["/robots.txt"] = Reply(status=404)
    urls = [site.url(f"/0/{'a' * 1900}"), site.url(f"/1/{'a' * 1900}"), site.url("/2")]
    engines["duckduckgo"].rows = [Row(url, f"tide {number}", "tide") for number, url in enumerate(urls)]

    reply = call("web_search", query="tide", engines="duckduckgo", read=3).text

    assert sent(reply) < 12_000
    assert urls[2] not in result_urls(reply)
    assert f"Final URL: {urls[2]}\n" in fenced(reply)[3]


def test_a_site_search_fits(call, site):
    menu = "".join(f'<a href="/docs/{number}">潮汐 {number}</a> ' for number in range(12))
    site["*"] = lambda visit: (
        article("chinese", 20, visit.path, also=[menu]) if "/docs/" in visit.path else Reply(status=404)
    )
    reply = call("web_search", query="潮汐 月亮", site=site.url("/docs/"), read=3).text
    assert sent(reply) < 12_000
    assert len(fenced(reply)) == 4


def test_a_models_long_answer_fits(make_caller, accounts):
    accounts["agy"].play(searched(f"{text('chinese', 9000)} [Tides](https://example.org/tides)"))
    call = make_caller(accounts="agy", environment=os.environ | accounts.environment)
    reply = call("web_search", query="tide", engines="agy").text
    assert sent(reply) < 12_000
    assert "the answer is cut here" in reply


@pytest.mark.parametrize("script", ["thai", "emoji", "quotes"])
def test_kagis_reply_fits_and_is_still_json(make_caller, accounts, script):
    items = [kagi.item(f"https://example.org/{n}", snippet=text(script, 400, n)) for n in range(20)]
    accounts["kagi"].then(kagi.results(search=items, news=items))
    call = make_caller(environment=os.environ | accounts.environment)

    reply = call("kagi_enriched_search", query="tide", limit=20).text

    found = json.loads(*fenced(reply))
    assert 8000 < sent(reply) < 12_000
    assert len(found["news"]) + found["omitted"]["news"] == 20
    assert len(accounts["kagi"].visits) == 1


@pytest.mark.parametrize("max_chars", [None, 30_000])
def test_a_report_is_fitted_by_its_writer(make_caller, accounts, max_chars):
    quotes = [text("chinese", 900, number) for number in range(12)]
    evidence = [
        {"type": "quote", "claim": quote, "quote": quote, "url": f"https://example.org/{number}"}
        for number, quote in enumerate(quotes)
    ]
    output = {"angle_name": "Peak", "answer": "潮汐。", "key_findings": quotes, "evidence": evidence}
    accounts["agy"].play(searched(json.dumps(output)))
    call = make_caller(accounts="agy", environment=os.environ | accounts.environment)

    reply = call("web_research", question="潮汐", angles="Peak: 潮汐", worker="agy", max_chars=max_chars).text

    assert limit_for(max_chars) / 2 < sent(reply) < limit_for(max_chars)
    assert set(re.findall(r"\[(\d+)\]", reply)) == set(re.findall(r"^\W*(\d+)\W.*https://example", reply, re.M))
    assert ("less than max_chars" in reply) == ("researches again" not in reply) == bool(max_chars)


def test_quoted_research_in_chinese_fits(make_caller):
    ports = ["宁波", "青岛", "厦门", "大连", "天津", "湛江"]
    with Web() as web:
        for port in ports:
            facts = [f"{port}港的潮差是{n}米，{text('chinese', 300, (port, n))}。" for n in range(3, 9)]
            web.publish(f"port{len(web.urls)}", pages.article(f"{port}港的潮差", facts))
        angles = [f"{port}: {port}港的潮差" for port in ports]
        reply = make_caller(**web.settings)("web_research", question="各港的潮差是多少？", angles=angles).text
        assert len(web.read) == len(set(web.read))

    assert 8000 < sent(reply) < 12_000
    assert all(f"{port}港的潮差是" in reply for port in ports)


def test_errors_and_walls_fit(call, site):
    long = text("emoji", 1500)
    site["*"] = Reply(pages.SELF_CLEARING_CHALLENGE.replace("you continue", long), 403)
    replies = [
        call("web_read", urls=[site.url(f"/{n}/{long[:400]}") for n in range(10)], backend="direct"),
        call("web_read", urls=[site.url(f"/{n}/{long * 6}") for n in range(10)]),
        call("web_read", urls=site.url(), format=long * 20),
        call("web_search", query="tide", engines=long * 20),
        call("web_search", **{long * 20: 1}),
    ]
    assert [reply.is_error for reply in replies] == [False, False, True, True, True]
    assert max(sent(reply.text) for reply in replies) < 12_000


@pytest.mark.parametrize(("max_seconds", "timeout", "is_advised"), [(55, 1, True), (1, 1, False), (1, 120, False)])
def test_a_longer_timeout_is_advised_only_where_the_host_allows_one(
    make_caller, site, max_seconds, timeout, is_advised
):
    site["*"] = Reply(delay=600)
    call = make_caller(Host(max_seconds=max_seconds), engines="searxng", urls={"searxng": site.origin})
    for reply in (
        call("web_read", urls=site.url(), timeout=timeout),
        call("web_search", query="tide", timeout=timeout),
    ):
        assert "Time ran out" in reply.text
        assert ("longer timeout" in reply.text) == is_advised


def test_research_takes_no_timeout_and_advises_none(make_caller, site):
    site["*"] = Reply(delay=600)
    call = make_caller(Host(max_seconds=1), engines="searxng", urls={"searxng": site.origin})
    reply = call("web_research", question="When is high tide?").text
    assert "Time ran out" in reply
    assert "longer timeout" not in reply


def test_that_advice_has_one_wording():
    sources = itertools.chain((ROOT / "agentwebsearch").rglob("*.py"), (ROOT / "hermes_plugin").rglob("*.py"))
    advice = re.compile(r'(?<!")"[^"\n]*(?:longer|higher|larger|raise the) timeout[^"\n]*"(?!")')
    assert [found for path in sources for found in advice.findall(path.read_text("utf-8"))] == [
        f'"{OR_LONGER_TIMEOUT}"'
    ]
