"""How many requests a host gets at once, how often its robots.txt is fetched, and its `Retry-After`."""

import email.utils
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentwebsearch import Cancellation
from agentwebsearch.core.deadline import Clock, Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.exchange import Response
from agentwebsearch.fetching import hosts
from support.pages import article
from support.processes import eventually
from support.web import Reply, redirect

ROBOTS = Reply("User-agent: *\nDisallow: /private\n", content_type="text/plain", delay=0.2)

both_backends = pytest.mark.parametrize(
    "backend", ["direct", pytest.param("headless_browser", marks=pytest.mark.browser)]
)


class Counting:
    """A route that notes the most requests it had at once. It holds each until there are four, and a little longer."""

    def __init__(self, answer=None):
        self.answer, self.most, self._under_way = answer or article(), 0, []

    def __call__(self, visit):
        self._under_way.append(visit.path)
        self.most = max(self.most, len(self._under_way))
        eventually(lambda: self.most >= 4)
        time.sleep(0.1)
        self._under_way.remove(visit.path)
        return self.answer


class SkippingClock(Clock):
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now

    def wait(self, event, seconds):
        self.now += seconds


def ten(site):
    return [site.url(f"/{number}") for number in range(10)]


def statuses(response):
    return [page.status for page in response.pages]


@both_backends
def test_a_host_gets_four_requests_at_once_and_one_for_its_robots_txt(site, make_client, backend):
    site["*"], site["/robots.txt"] = (counting := Counting()), ROBOTS
    client = make_client(allow_hosts=site.address, respect_robots=True)
    assert statuses(client.read(ten(site), backend=backend, timeout=100)) == ["ok"] * 10
    assert (counting.most, site.paths.count("/robots.txt")) == (4, 1)


def test_the_limit_holds_across_calls(site, client):
    site["*"] = counting = Counting()
    with ThreadPoolExecutor(10) as threads:
        assert list(map(statuses, threads.map(client.read, ten(site)))) == [["ok"]] * 10
    assert counting.most == 4


@both_backends
def test_the_limit_holds_for_the_host_that_redirects_lead_to(site, make_site, make_client, backend):
    site["*"], others = (counting := Counting()), [make_site() for _ in range(3)]
    for other in others:
        other["*"] = lambda visit: redirect(site.url(visit.path))
    urls = [others[number % 3].url(f"/{number}") for number in range(10)]
    assert statuses(make_client(allow_hosts="127.0.0.1").read(urls, backend=backend, timeout=100)) == ["ok"] * 10
    assert counting.most == 4


def test_the_limit_holds_for_pages_that_are_read_through_an_api(site, make_client):
    site["*"] = counting = Counting(Reply("The tide turns at six.", content_type="text/plain"))
    urls = [f"https://github.com/harbour/tides/blob/main/{number}.txt" for number in range(10)]
    assert statuses(make_client(urls={"github_raw": site.origin}).read(urls)) == ["ok"] * 10
    assert counting.most == 4


@both_backends
def test_a_busy_host_holds_up_no_other_and_frees_its_slots(site, make_site, make_client, backend):
    other, client, cancel = make_site(), make_client(allow_hosts="127.0.0.1"), Cancellation()
    site["*"], site["/quick"], other["/"] = Reply(delay=100), article(), article()
    options = {"backend": backend, "cancel": cancel, "timeout": 100}
    busy = threading.Thread(target=client.read, args=(ten(site),), kwargs=options)
    busy.start()
    assert eventually(lambda: len(site.visits) == 4, 60)
    assert statuses(client.read(other.url())) == ["ok"]
    waiting = client.read(site.url("/quick"), timeout=2).pages[0]
    assert (waiting.status, "behind other requests" in waiting.detail) == ("timeout", True)
    cancel.cancel()
    busy.join()
    assert statuses(client.read(site.url("/quick"))) == ["ok"]
    assert len(site.visits) == 5


@pytest.mark.parametrize(
    ("answer", "status"), [(ROBOTS, "ok"), (Reply(status=404, delay=0.2), "ok"), (Reply(status=500), "unavailable")]
)
def test_one_fetch_of_robots_txt_serves_all_however_it_ends(site, make_client, answer, status):
    site["*"], site["/robots.txt"] = article(), answer
    client = make_client(allow_hosts=site.address, respect_robots=True)
    assert statuses(client.read(ten(site))) + statuses(client.read(site.url("/later"))) == [status] * 11
    assert site.paths.count("/robots.txt") == 1


def test_a_call_that_gave_up_on_robots_txt_does_not_decide_for_the_next(site, make_client):
    client, cancel = make_client(allow_hosts=site.address, respect_robots=True), Cancellation()
    site["*"], site["/robots.txt"] = article(), lambda visit: cancel.cancel() or ROBOTS
    assert statuses(client.read(site.url("/a"), cancel=cancel)) == ["timeout"]
    assert statuses(client.read([site.url("/a"), site.url("/private")])) == ["ok", "refused"]


@pytest.mark.parametrize("as_date", [False, True])
@pytest.mark.parametrize(("code", "status"), [(429, "rate_limited"), (403, "blocked"), (503, "unavailable")])
def test_retry_after_is_remembered_for_the_host(site, client, code, status, as_date):
    wait = email.utils.formatdate(time.time() + 600, usegmt=True) if as_date else 600
    site["*"] = Reply("Not now", code, {"Retry-After": wait})
    first, *later = (client.read(site.url(f"/{number}")).pages[0] for number in range(3))
    later += client.read(site.url("/rendered"), backend="headless_browser").pages
    assert site.paths == ["/0"]
    assert {page.status for page in [first, *later]} == {status}
    assert all(400 < page.retry_after <= 600 for page in [first, *later])


def test_those_that_wait_for_a_slot_learn_of_the_pause(site, client):
    site["*"] = Counting(Reply("Slow down", 429, {"Retry-After": 600}))
    assert statuses(client.read(ten(site))) == ["rate_limited"] * 10
    assert len(site.visits) == 4


def test_a_pause_is_for_the_host_that_asked_for_it(site, make_site, make_client):
    other, client = make_site(), make_client(allow_hosts="127.0.0.1")
    site["/"], site["/away"], other["*"] = article(), redirect(other.url()), Reply("", 429, {"Retry-After": 600})
    pages = [client.read(url).pages[0] for url in (site.url("/away"), site.url(), site.url("/away"), other.url("/b"))]
    assert [page.status for page in pages] == ["rate_limited", "ok", "rate_limited", "rate_limited"]
    assert len(other.visits) == 1


def test_a_pause_that_robots_txt_asked_for_counts(site, make_client):
    site["*"] = Reply("Slow down", 429, {"Retry-After": 600})
    client = make_client(allow_hosts=site.address, respect_robots=True)
    assert all(client.read(site.url(path)).pages[0].retry_after > 400 for path in ("/a", "/b"))
    assert site.paths == ["/robots.txt"]


@pytest.mark.browser
def test_a_pause_that_the_browser_was_told_counts(site, client):
    site["*"] = Reply("<h1>Slow down</h1>", 429, {"Retry-After": 600})
    assert statuses(client.read(site.url("/a"), backend="headless_browser")) == ["rate_limited"]
    assert statuses(client.read(site.url("/b"))) == ["rate_limited"]
    assert site.paths == ["/a"]


@pytest.mark.parametrize("answer", [Reply("Slow down", 429), Reply(article(), 200, {"Retry-After": 600})])
def test_nothing_else_is_a_pause(site, client, answer):
    site["/first"], site["/next"] = answer, article()
    client.read(site.url("/first"))
    assert statuses(client.read(site.url("/next"))) == ["ok"]


def paused(seconds, url="https://example.org/a"):
    return Response(url=url, status=429, headers={"retry-after": str(seconds)})


def test_a_pause_is_never_shortened_and_its_last_seconds_are_waited_out():
    limits = hosts.HostLimits(clock := SkippingClock())
    limits.note(paused(120))
    limits.note(paused(5))
    clock.now = 100
    with pytest.raises(Failure) as caught:
        limits.obey_pause("http://EXAMPLE.org./b", Deadline(30))
    assert (caught.value.retry_after, clock.now) == (20, 100)
    clock.now = 118
    limits.obey_pause("https://example.org/b", Deadline(30))
    assert clock.now == 120


def test_of_too_many_pauses_the_shortest_is_forgotten(monkeypatch):
    monkeypatch.setattr(hosts, "_MAX_PAUSES", 2)
    limits = hosts.HostLimits(SkippingClock())
    for seconds in (300, 100, 200):
        limits.note(paused(seconds, f"https://host{seconds}.example/"))
    limits.obey_pause("https://host100.example/", Deadline(30))
    with pytest.raises(Failure, match="300 s"):
        limits.obey_pause("https://host300.example/", Deadline(30))
