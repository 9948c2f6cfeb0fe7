"""Every test gets throw-away settings, and fails if it reaches for anything but loopback."""

import contextlib
import ipaddress
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

import agentwebsearch
from agentwebsearch.searching.routing import VENDORS
from support.certificates import Certificate
from support.hosts import environments
from support.web import Site

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
hypothesis_settings.register_profile("fuzz", database=None, deadline=None, max_examples=3000)  # For scripts/fuzz.py.
hypothesis_settings.load_profile("seeded")

# A background job ignores Ctrl-C and passes that on to its children, which some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Some machines turn off the bytecode cache. Each of the many child processes would then compile all its imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

_ACCOUNT_VARIABLES = ("KAGI_", "GEMINI_", "CODEX_", "AGY_", "KEENABLE_", "PARALLEL_", "EXA_", "BRAVE_", "TAVILY_")
_escapes = []


def _is_loopback(host):
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host in (None, "localhost")


def _stay_on_loopback(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if not _is_loopback(host):
        _escapes.append(host)
        raise OSError(f"tests stay on loopback, but this one reached for {host}")


sys.addaudithook(_stay_on_loopback)


@pytest.fixture(scope="session", autouse=True)
def guard_is_active():
    """Checked in each parallel worker. Only the audit event is raised, so nothing is looked up."""
    with pytest.raises(OSError, match="tests stay on loopback"):
        sys.audit("socket.getaddrinfo", "guard-check.invalid", 80, 0, 0, 0)
    _escapes.remove("guard-check.invalid")


@pytest.fixture(autouse=True)
def only_loopback():
    yield
    reached = list(_escapes)
    _escapes.clear()
    assert not reached, f"the test reached for {reached}"


@pytest.fixture(autouse=True)
def own_settings(request, monkeypatch, tmp_path_factory):
    """No variable or settings file of the person who runs the tests has any say."""
    installs = request.node.get_closest_marker("installs")  # Installers need the machine's proxy.
    for name in list(os.environ):
        ours = name.startswith("AGENTWEBSEARCH_") and name != "AGENTWEBSEARCH_CHROMIUM"
        if ours or name.startswith(_ACCOUNT_VARIABLES) or (name.lower().endswith("_proxy") and not installs):
            monkeypatch.delenv(name)
    empty = tmp_path_factory.getbasetemp() / "empty.toml"
    empty.touch()
    monkeypatch.setenv("AGENTWEBSEARCH_CONFIG", str(empty))


@pytest.fixture(scope="session")
def _unexpected_vendor():
    with Site() as site:
        yield site


@pytest.fixture(autouse=True)
def no_real_vendor(own_settings, monkeypatch, _unexpected_vendor):
    """Child processes lack the guard above but inherit these, so a vendor without a stand-in fails the test."""
    for name in VENDORS:
        monkeypatch.setenv(f"AGENTWEBSEARCH_{name.upper()}_URL", _unexpected_vendor.url(f"/{name}"))
    yield
    reached = _unexpected_vendor.paths
    _unexpected_vendor.visits.clear()
    assert not reached, f"the test has no stand-in for {reached}"


@pytest.fixture
def make_site():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(Site(*args, **kwargs))


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def make_client():
    """Makes clients from `Settings` keywords, and closes them after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(agentwebsearch.Client(agentwebsearch.Settings(**settings)))


@pytest.fixture
def client(make_client, site):
    """A client that may read `site` and no other private address."""
    return make_client(allow_hosts=site.address)


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A temporary folder that all the workers of this run share, for what is slow to install."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def repository(run_folder):
    return environments.built_once(run_folder / "repository", environments.make_repository)


@pytest.fixture(scope="session")
def wheel(repository, run_folder):
    def build(folder):
        environments.uv("build", "--wheel", "--out-dir", folder, repository)

    return next(environments.built_once(run_folder / "wheel", build).glob("*.whl"))


@pytest.fixture
def scratch():
    """An empty folder with a shorter path than `tmp_path`: Chromium puts a socket there, whose path has a limit."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
