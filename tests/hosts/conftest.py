import pytest

from agentwebsearch import Cancellation
from agentwebsearch.interfaces.tools import TOOLS, Host
from support.accounts import Accounts
from support.engines import Engines
from support.hosts import environments
from support.hosts.hermes import Hermes, cache_our_libraries


@pytest.fixture
def engines():
    with Engines() as engines:
        yield engines


@pytest.fixture
def accounts(tmp_path):
    with Accounts(tmp_path) as accounts:
        yield accounts


@pytest.fixture
def make_caller(make_client, engines, site):
    """Makes a function that calls the tools as a host does, on a client with these settings."""

    def make(host=None, **settings):
        client = make_client(**{"urls": engines.urls, "allow_hosts": site.address, **settings})
        tools = {tool.name: tool for tool in TOOLS}
        return lambda name, **sent: tools[name].call(sent, host or Host(max_seconds=55), lambda: client, Cancellation())

    return make


@pytest.fixture
def call(make_caller):
    return make_caller()


@pytest.fixture(scope="session")
def wheel_environment(wheel, run_folder):
    """Gives an environment with the wheel, all its extras and this version of the MCP SDK."""

    def with_sdk(version):
        sdk = ["--upgrade-package", "mcp"] if version == "newest" else [f"mcp=={version}"]
        return environments.built_once(
            run_folder / f"mcp-{version}", lambda folder: environments.make_environment(folder, f"{wheel}[all]", *sdk)
        )

    return with_sdk


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def hermes_environment(run_folder):
    environment = environments.hermes_environment()
    environments.built_once(run_folder / "downloads", lambda folder: cache_our_libraries(environment, folder))
    return environment


@pytest.fixture
def stock_hermes(hermes_environment, tmp_path, engines, site):
    """Hermes as it comes, without the plugin."""
    hermes = Hermes(hermes_environment, tmp_path)
    hermes.reach(engines, site)
    return hermes


@pytest.fixture(scope="session")
def _installed_once(hermes_environment, repository, run_folder):
    def install(folder):
        hermes = Hermes(hermes_environment, folder)
        hermes.run("plugins", "install", repository.as_uri(), "--enable")
        hermes.run("agentwebsearch", "setup", "--no-browser")

    return environments.built_once(run_folder / "hermes", install)


@pytest.fixture
def hermes(stock_hermes, _installed_once):
    """Hermes with the plugin and its libraries, and no browser."""
    stock_hermes.adopt_plugin(_installed_once)
    return stock_hermes
