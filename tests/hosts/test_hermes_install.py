"""From stock Hermes to working tools and back, with the commands that a user types."""

import shutil

import pytest

from support import pages
from support.hosts import environments
from support.hosts.hermes import built_in_reply
from support.hosts.replies import fenced, number_after, result_urls

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]

QUERY = "tide tables"


def second_batch(replies):
    first = replies[0]
    return "agent_web_search", {
        "query": QUERY,
        "offset": number_after("offset", first),
        "exclude_urls": result_urls(first),
    }


@pytest.mark.browser
def test_install_use_set_up_update_and_remove(stock_hermes, repository, site, tmp_path):
    hermes = stock_hermes
    own_packages = environments.installed_in(hermes.environment)
    assert "selectolax" not in own_packages
    site["/article"] = pages.article("Spring tides")
    site["/app"] = pages.SCRIPT_ONLY
    site["/guarded"] = pages.SELF_CLEARING_CHALLENGE
    prose = pages.paragraphs()[0]
    origin = shutil.copytree(repository, tmp_path / "origin")

    assert "hermes agentwebsearch setup" in hermes.install_from_github(origin)

    # With nothing but that command, the first call fetches the libraries.
    hermes.configure({"security.allow_lazy_installs": True})
    model = hermes.chat(
        ("agent_web_search", {"query": QUERY}),
        second_batch,
        ("agent_web_read", {"urls": site.url("/article")}),
        ("agent_web_read", {"urls": [site.url("/app")]}),
    )
    first, second, article, without_browser = model.replies
    assert {"agent_web_search", "agent_web_read", "web_search", "web_extract"} <= model.tools.keys()
    assert "kagi_enriched_search" not in model.tools
    assert "1. tide tables, part 1\n" in first
    assert "11. tide tables, part 11\n" in second
    assert len({*result_urls(first), *result_urls(second)}) == 20
    assert prose in fenced(article)[0]
    assert "needs_javascript" in without_browser
    assert "`hermes agentwebsearch setup`" in without_browser

    hermes.configure({"security.allow_lazy_installs": False})
    assert "The browser is ready" in hermes.run("agentwebsearch", "setup", "--yes")
    assert hermes.config["web"] == {"backend": "agentwebsearch", "keyless_rescue": False}

    rendered, wall, searched, extracted = hermes.chat(
        ("agent_web_read", {"urls": [site.url("/app")]}),
        ("agent_web_read", {"urls": [site.url("/guarded")]}),
        ("web_search", {"query": QUERY, "limit": 3}),
        ("web_extract", {"urls": [site.url("/app"), site.url("/guarded")]}),
    ).replies
    assert "ok (headless_browser)" in rendered
    assert prose in fenced(rendered)[0]
    assert ": captcha." in wall
    assert not fenced(wall)
    assert "/answer" not in site.paths
    assert [hit["url"] for hit in built_in_reply(searched)["data"]["web"]] == result_urls(first)[:3]
    app, guarded = built_in_reply(extracted)["results"]
    assert prose in app["content"]
    assert guarded["error"].startswith("HTTP 200 from origin: captcha.")
    assert guarded["blocked_by_policy"]
    assert guarded["content"] == ""

    # An update that needs one more library gets a fresh folder, and the old one goes.
    (old_libraries,) = hermes.home.glob("plugin-data/agentwebsearch/core-*")
    project = (origin / "pyproject.toml").read_text(encoding="utf-8")
    project = project.replace("\ndependencies = [", '\ndependencies = [\n    "greenlet",', 1)
    (origin / "pyproject.toml").write_text(project, encoding="utf-8")
    environments.commit_all(origin)
    assert environments.git(hermes.plugin, "status", "--porcelain") == ""
    hermes.run("plugins", "update", "agentwebsearch")
    hermes.configure({"security.allow_lazy_installs": True})
    assert prose in hermes.chat(("agent_web_read", {"urls": [site.url("/article")]})).replies[0]
    (new_libraries,) = hermes.home.glob("plugin-data/agentwebsearch/core-*")
    assert new_libraries != old_libraries
    assert (new_libraries / "greenlet").is_dir()

    hermes.configure({"security.allow_lazy_installs": False})
    hermes.run("plugins", "remove", "agentwebsearch")
    assert not hermes.plugin.exists()
    assert not [name for name in hermes.chat().tools if name.startswith("agent_web")]
    assert environments.installed_in(hermes.environment) == own_packages


@pytest.mark.parametrize("forbidden_by", ["setting", "variable"])
def test_nothing_is_installed_when_hermes_forbids_lazy_installs(stock_hermes, repository, engines, forbidden_by):
    hermes = stock_hermes
    hermes.run("plugins", "install", repository.as_uri(), "--enable")
    if forbidden_by == "variable":
        hermes.configure({"security.allow_lazy_installs": True})
        hermes.variables["HERMES_DISABLE_LAZY_INSTALLS"] = "1"

    replies = hermes.chat(("agent_web_search", {"query": QUERY}), ("web_search", {"query": QUERY})).replies

    assert all("`hermes agentwebsearch setup`" in reply for reply in replies)
    assert not (hermes.home / "plugin-data").exists()
    assert not engines.visits


def test_the_package_installs_beside_hermes_with_all_its_extras(wheel, tmp_path):
    hermes_with_extras = environments.HERMES.replace("==", "[all]==")
    environment = environments.make_environment(tmp_path, hermes_with_extras, python=environments.HERMES_PYTHON)
    python = environments.program(environment, "python")
    before = environments.installed_in(environment)

    environments.uv("pip", "install", "--python", python, f"{wheel}[browser]")

    environments.uv("pip", "check", "--python", python)
    assert set(before.splitlines()) <= set(environments.installed_in(environment).splitlines())
    script = "import agentwebsearch; print(agentwebsearch.extract(b'<p>The tide turns twice a day.</p>').content)"
    assert "The tide turns" in environments.run(python, "-I", "-c", script)
