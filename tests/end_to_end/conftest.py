import pytest

import agentwebsearch


@pytest.fixture(params=["direct", pytest.param("headless_browser", marks=pytest.mark.browser)])
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def kept_clients():
    clients = []
    yield clients
    for client in clients:
        client.close()


@pytest.fixture(scope="module")
def allowed_hosts():
    return "127.0.0.1"


@pytest.fixture
def read(kept_clients, allowed_hosts, own_settings):
    """Reads one page on any loopback port. A file's tests share the client, so each shows that the last did no harm."""
    if not kept_clients:
        kept_clients.append(agentwebsearch.Client({"allow_hosts": allowed_hosts}))
    return lambda url, **options: kept_clients[0].read(url, **options).pages[0]
