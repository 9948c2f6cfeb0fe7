import pytest

from agentwebsearch import Client
from agentwebsearch.core.deadline import Deadline
from support.web import Reply, json_reply

PAGES = [
    "https://github.com/harbour/tides/blob/main/a.py",
    "https://github.com/harbour/tides/issues/7",
    "https://stackoverflow.com/questions/11/tides",
    "https://arxiv.org/abs/2401.01234",
]


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/harbour/tides",
        "https://github.com/harbour/tides/tree/main/docs",
        "https://github.com/harbour/tides/pull/7/files",
        "https://github.com.example.org/harbour/tides/issues/7",
        "https://example.org/?u=https://github.com/harbour/tides/issues/7",
        "https://stackoverflow.com/questions/tagged/python",
        "https://notstackoverflow.com/questions/11",
        "https://arxiv.org/list/cs.CL/recent",
    ],
)
def test_other_pages_are_left_alone(read, site, url):
    assert read(url) is None
    assert not site.visits


@pytest.mark.parametrize("url", PAGES)
@pytest.mark.parametrize(
    "answer", [Reply(status=404), Reply(status=500), lambda visit: None], ids=["404", "500", "drop"]
)
def test_a_failing_endpoint_leaves_it_to_the_page(read, site, url, answer):
    site["*"] = answer
    assert read(url) is None
    assert site.visits


@pytest.mark.parametrize("url", PAGES[1:])
@pytest.mark.parametrize("answer", [json_reply({"items": [{}]}), json_reply([]), Reply("<p>Down for repair</p>")])
def test_a_reply_of_another_shape_leaves_it_to_the_page(read, site, url, answer):
    site["*"] = answer
    assert read(url) is None


def test_a_silent_endpoint_leaves_time_for_the_page(read, site):
    site["*"] = Reply(delay=600)
    deadline = Deadline(4)
    assert read(PAGES[1], deadline) is None
    assert not deadline.expired


@pytest.mark.parametrize("url", PAGES)
def test_an_endpoint_that_asked_for_a_pause_gets_it(read, site, url):
    site["*"] = Reply(status=429, headers={"Retry-After": "120"})
    assert (read(url), read(url), len(site.visits)) == (None, None, 1)


def test_the_override_is_trusted_for_its_own_origin_only(read, site, make_site):
    other = make_site()
    site["*"] = Reply(status=302, headers={"Location": other.url()})
    assert read(PAGES[0]) is None
    assert not other.connections


def test_a_client_reads_through_the_endpoint_and_starts_at_the_fragment(site, settings):
    site["/harbour/tides/main/a.py"] = Reply("one = 1\ntwo = 2\nthree = 3\n", content_type="text/plain")
    with Client(settings) as client:
        (page,) = client.read(f"{PAGES[0]}#L2-L3", format="text").pages
    assert (page.content, page.final_url) == ("two = 2\nthree = 3", PAGES[0])
