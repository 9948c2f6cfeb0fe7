"""What nginx and Node really send, in shuffled order on kept connections."""

import random

import pytest

from support import real_servers
from support.pages import is_signed, signed
from support.processes import eventually

NAMES = [f"n{number}" for number in range(40)]
NODE_WHOLE = ["plain", "hints", "processing", "continue", "trailers", "gzip", "cookies"]
NODE_BROKEN = ["crash", "reset", "miscounted", "range"]
NGINX_WHOLE = ["plain", "gzip", "chunked", "unframed", "closing", "impatient", "moved", "node/plain", "node/gzip"]
NGINX_BROKEN = ["dropped", "node/crash", "node/reset", "node/range"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    (folder / "pages").mkdir()
    for name in NAMES:
        (folder / "pages" / name).write_text(signed(name, 20), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def node(folder):
    with real_servers.node(folder / "pages") as address:
        yield address


@pytest.fixture(scope="module")
def nginx(folder, node, certificate):
    with real_servers.nginx(folder, node, certificate.file_with_key) as origins:
        yield origins


@pytest.fixture
def client(make_client, certificate):
    return make_client(allow_hosts="127.0.0.1", environment=certificate.trusting)


def wrong_pages(client, origin, whole, broken, at_once):
    ways = ((whole + broken) * len(NAMES))[: len(NAMES)]
    random.Random(at_once).shuffle(ways)
    urls = [f"{origin}/{way}/{name}" for way, name in zip(ways, NAMES, strict=True)]
    batches = (urls[at : at + at_once] for at in range(0, len(urls), at_once))
    pages = [page for batch in batches for page in client.read(batch, backend="direct").pages]
    return [
        page
        for way, name, page in zip(ways, NAMES, pages, strict=True)
        if not (is_signed(page, name) if way in whole else is_own_part(page, name))
    ]


def is_own_part(page, name):
    return page.status in ("partial", "unavailable") and page.title in (None, f"Page {name}")


@pytest.mark.parametrize("at_once", [1, 10])
def test_node(client, node, at_once):
    assert wrong_pages(client, f"http://{node}", NODE_WHOLE, NODE_BROKEN, at_once) == []


@pytest.mark.parametrize(("scheme", "at_once"), [("http", 1), ("https", 1), ("https", 10)])
def test_nginx(client, nginx, scheme, at_once):
    assert wrong_pages(client, nginx[scheme], NGINX_WHOLE, NGINX_BROKEN, at_once) == []


def test_early_hints_from_behind_nginx(client, nginx):
    """Older versions take them for the response, and pass on all that follows as its body."""
    for way, name in zip(["node/hints", "plain", "node/processing", "gzip"], NAMES, strict=False):
        assert is_signed(client.read(f"{nginx['http']}/{way}/{name}", backend="direct").pages[0], name)


def test_one_connection_serves_all_that_nginx_frames(client, nginx, folder):
    (log := folder / "access.log").write_text("")
    for way in ("plain", "gzip", "chunked", "moved"):
        assert is_signed(client.read(f"{nginx['https']}/{way}/n1").pages[0], "n1")
    assert eventually(lambda: len(log.read_text().split()) >= 5)
    assert len(set(log.read_text().split()[-5:])) == 1


def test_ten_pages_stay_under_nginxs_limit_of_four_at_once(client, nginx):
    pages = client.read([f"{nginx['http']}/limited/{name}" for name in NAMES[:10]], backend="direct").pages
    assert all(map(is_signed, pages, NAMES))


@pytest.mark.browser
def test_the_browser_reads_past_nodes_interim_answers(make_client, node):
    urls = [
        f"http://{node}/{way}/{name}" for way, name in zip(["hints", "processing", "continue"], NAMES, strict=False)
    ]
    pages = make_client(allow_hosts=node).read(urls, backend="headless_browser", timeout=90).pages
    assert all(map(is_signed, pages, NAMES))
