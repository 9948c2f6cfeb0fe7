"""The default worker, on a loopback web."""

import pytest

import agentwebsearch
from agentwebsearch.researching.workers import web as web_worker
from support.data import needs_data, saved
from support.pages import article, paragraphs
from support.research_web import Web
from support.web import Reply, json_reply

QUESTION = "How much does a smart thermostat save on heating bills?"
ANGLES = ["Savings: what a smart thermostat saves on heating bills", "Price: what a smart thermostat costs"]
CLAIM = "A smart thermostat saves the average household {} percent on heating bills each year."
SAID_ONCE = "Most buyers pay about 130 dollars for a smart thermostat, before the cost of fitting it."


@pytest.fixture
def web():
    with Web() as web:
        yield web


def story(*sentences, seed):
    return article("Smart thermostat savings", [*sentences, *paragraphs(seed=seed)])


def finding_with(report, text):
    return next(finding for finding in report.findings if text in finding.finding)


@needs_data
def test_a_report_on_real_pages_quotes_disputes_counts_and_names(web, make_client):
    pages = {
        "daily": story(CLAIM.format(10), SAID_ONCE, seed=1),
        "paid": saved("walls/paywall/wsj-stadia.html.gz"),
        "reprint": story(CLAIM.format(10), SAID_ONCE, seed=1),
        "opponent": story(CLAIM.format(90), seed=2),
        **{f"real{name}": saved(f"mixed/html/{name}.html.gz") for name in ("4239", "4240")},
    }
    urls = {name: web.publish(name, Reply(page)) for name, page in pages.items()}
    report = make_client(**web.settings).research(QUESTION, angles=ANGLES)

    assert report.status == "complete"
    texts = {urls[name]: agentwebsearch.extract(page, format="text").content for name, page in pages.items()}
    evidence = [item for finding in report.findings for item in finding.evidence]
    assert {urls["real4239"], urls["real4240"]} & {item.url for item in evidence}
    for item in evidence:
        assert item.quote_status == "verified"
        assert item.quote in " ".join(texts[item.url].split())
    low, high = finding_with(report, "10 percent"), finding_with(report, "90 percent")
    assert high.finding in low.contradicts
    assert low.source_count == 1
    assert any("paywall" in line and "paid.example" in line for line in report.limitations)
    assert len(web.read) == len(set(web.read))
    markdown = report.to_markdown()
    assert all(text in markdown for text in (CLAIM.format(10), CLAIM.format(90), "paywall"))


def test_independent_sites_that_agree_count_apart(web, make_client):
    for seed, name in enumerate(("daily", "weekly", "www.weekly")):
        web.publish(name, story(CLAIM.format(10), seed=seed))
    report = make_client(**web.settings).research(QUESTION, angles=ANGLES)
    assert finding_with(report, "10 percent").source_count == 2
    assert report.report_summary.contradiction_count == 0


def test_a_web_of_walls_gives_no_findings(web, make_client):
    web.publish("shut", Reply("<h1>Forbidden</h1>", 403))
    report = make_client(**web.settings).research(QUESTION, angles=ANGLES)
    assert (report.status, report.findings) == ("failed", [])
    assert "shut.example" in report.to_markdown()


def test_a_report_fits_its_budget_and_keeps_the_dispute(web, make_client):
    for seed, share in enumerate((10, 90)):
        others = [f"A smart thermostat costs less on heating bills where {text}" for text in paragraphs(seed=seed + 5)]
        web.publish(f"site{seed}", story(CLAIM.format(share), *others, seed=seed))
    report = make_client(**web.settings).research(QUESTION, angles=ANGLES)
    short = report.to_markdown(1500)
    assert len(short) <= 1500 < len(report.to_markdown())
    assert CLAIM.format(90) in short


def test_looking_up_a_quote_afterwards_downloads_nothing(web, make_client):
    url = web.publish("daily", story(CLAIM.format(10), '<a href="/prices">Prices</a> of thermostats vary.', seed=1))
    client = make_client(**web.settings)
    cited = finding_with(client.research(QUESTION, angles=ANGLES), "10 percent").evidence[0].url
    (page,) = client.read(cited, query="thermostat prices").pages
    assert f"[Prices]({url.removesuffix('/page')}/prices)" in page.content
    assert web.read == [url]
    client.read(cited)
    assert web.read == [url, url]


def test_nor_does_it_ask_a_page_readers_api_again(web, make_client, site, make_site, monkeypatch):
    issue = {"id": 1, "number": 7, "title": "Savings", "state": "open", "comments": 0}
    site["/repos/home/heat/issues/7"] = json_reply({**issue, "body": f"{CLAIM.format(10)} It is **true**."})
    web.urls.append(url := "http://github.com/home/heat/issues/7")
    monkeypatch.setenv("HTTP_PROXY", make_site().origin)  # It answers 404 when asked for the site's robots.txt.
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    client = make_client(engines="searxng", urls=web.engines.urls | {"github": site.origin})
    assert finding_with(client.research(QUESTION, angles=ANGLES), "10 percent").evidence[0].url == url
    assert "**true**" in client.read(url, query="thermostat").pages[0].content
    assert len(site.visits) == 1


def test_an_angle_stops_choosing_passages_once_its_grace_is_over(web, make_client, monkeypatch):
    for seed in range(3):
        web.publish(f"site{seed}", story(seed=seed))
    cancel, source, searched = agentwebsearch.Cancellation(), web_worker.Source, []
    monkeypatch.setattr(web_worker, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(web_worker, "Source", lambda *given: cancel.cancel() or searched.append(1) or source(*given))
    report = make_client(**web.settings).research("Who founded Quay?", cancel=cancel)
    assert len(searched) == 1
    assert report.worker_results[0].status == "timed_out"
