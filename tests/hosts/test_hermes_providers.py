"""The providers behind real Hermes's built-in tools, and what `doctor` says of the settings that choose them."""

import re

import pytest

from support import pages
from support.accounts import PAGE_TEXT, PUBLIC_PAGE, SOURCES
from support.engines import rows_about
from support.hosts.hermes import PLUGIN, built_in_reply
from support.hosts.replies import fenced

pytestmark = [pytest.mark.installs, pytest.mark.timeout(600)]

QUERY = "tide tables"
GOOGLES = ("agy", "agy-oauth", "gemini")
READING_SERVICES = ("kagi", "codex")
PROVIDERS = (PLUGIN, *GOOGLES, *READING_SERVICES, "brave_api")

# Together they put each provider in each setting. A fall-back lands on Firecrawl, which has no key here and fails.
CHOICES = [
    *({"web.backend": name} for name in PROVIDERS),
    *(
        {"web.backend": "firecrawl", "web.search_backend": name, "web.extract_backend": other}
        for name, other in zip(PROVIDERS, (*PROVIDERS[1:], PROVIDERS[0]), strict=True)
    ),
]


@pytest.fixture
def signed_in(hermes, accounts):
    hermes.reach(*accounts.stand_ins.values())
    return hermes


def used(accounts):
    return {name for name, stand_in in accounts.stand_ins.items() if stand_in.visits or getattr(stand_in, "runs", None)}


def doctor(hermes, status):
    """What it printed about Hermes, by the name of each check."""
    section = hermes.run(PLUGIN, "doctor", "--offline", status=status).partition("Hermes\n")[2].partition("Setup\n")[0]
    return dict(re.findall(r"^  (\S+) +(.*)$", section, re.MULTILINE))


@pytest.mark.parametrize("settings", CHOICES, ids=lambda settings: ",".join(settings.values()))
def test_the_chosen_providers_search_and_extract(signed_in, accounts, engines, site, settings):
    searcher = settings.get("web.search_backend", settings["web.backend"])
    reader = settings.get("web.extract_backend", settings["web.backend"])
    site["/article"] = pages.article()
    is_service = reader in READING_SERVICES
    url, text = (PUBLIC_PAGE, PAGE_TEXT) if is_service else (site.url("/article"), pages.paragraphs()[0])
    signed_in.configure(settings)

    replies = signed_in.chat(("web_search", {"query": QUERY, "limit": 2}), ("web_extract", {"urls": [url]})).replies

    searched, extracted = map(built_in_reply, replies)
    expected = [row.url for row in rows_about(QUERY, 2)] if searcher == PLUGIN else list(SOURCES)
    assert searched["success"], searched
    assert [(hit["position"], hit["url"]) for hit in searched["data"]["web"]] == list(enumerate(expected, 1))
    assert ("Tides turn twice a day" in searched["data"].get("answer", "")) == (searcher in GOOGLES)
    (page,) = extracted["results"]
    assert text in page["content"], page
    assert used(accounts) == {searcher, reader if is_service else PLUGIN} - {PLUGIN}
    assert bool(engines.visits) == (searcher == PLUGIN)


def test_an_extraction_gives_facts_and_the_next_page_and_says_what_was_left_out(hermes, site):
    site["/lantern"] = pages.PRODUCT
    hermes.configure({"web.backend": PLUGIN})

    (reply,) = hermes.chat(("web_extract", {"urls": [site.url("/lantern")]})).replies

    text = built_in_reply(reply)["results"][0]["content"]
    assert 'agent_web_read with extractor="full"' in text
    assert "[Facts: price 24.50 EUR]" in text
    assert site.url("/lantern?page=2") in text


def test_logins_that_happen_to_be_there_are_left_alone(signed_in, accounts):
    del signed_in.variables["TAVILY_API_KEY"]  # With it, Hermes picks its own Tavily provider and never calls ours.
    model = signed_in.chat(
        ("web_search", {"query": QUERY}),
        ("agent_web_search", {"query": QUERY, "engines": ["gemini"]}),
        ("agent_web_read", {"urls": [PUBLIC_PAGE], "via": "codex"}),
        ("agent_web_research", {"question": QUERY, "worker": "agy"}),
    )

    searched, *refused = model.replies
    assert len(built_in_reply(searched)["data"]["web"]) == 5
    assert all("AGENTWEBSEARCH_ACCOUNTS" in reply for reply in refused)
    assert not used(accounts)


def test_a_key_in_hermes_own_file_brings_the_kagi_tool(hermes, accounts):
    kagi = accounts["kagi"]
    hermes.sites.append(kagi)
    (hermes.home / ".env").write_text("".join(f"{name}={value}\n" for name, value in kagi.environment.items()))

    (reply,) = hermes.chat(("kagi_enriched_search", {"query": QUERY})).replies

    assert '"adjacent_questions": [' in fenced(reply)[0]


def test_a_missing_key_is_told_to_the_model_with_its_remedy(hermes, engines):
    hermes.configure({"web.backend": "kagi"})

    replies = hermes.chat(("web_search", {"query": QUERY}), ("web_extract", {"urls": [PUBLIC_PAGE]})).replies

    searched, extracted = map(built_in_reply, replies)
    assert not searched["success"]
    assert "KAGI_API_KEY" in searched["error"]
    assert "KAGI_API_KEY" in extracted["results"][0]["error"]
    assert not engines.visits


def test_doctor_is_content_with_working_providers_and_spends_nothing(signed_in, accounts):
    signed_in.configure({"web.backend": "codex", "web.search_backend": "kagi", "web.keyless_rescue": False})
    checks = doctor(signed_in, status=0)
    assert {name: text.split() for name, text in checks.items()} == {
        "backend": ["ready", "codex"],
        "search_backend": ["ready", "kagi"],
    }
    assert not used(accounts)


def test_doctor_warns_of_a_switch_that_hermes_really_makes(hermes, engines):
    hermes.configure({"web.search_backend": "kagi", "web.extract_backend": "kaggi"})

    checks = doctor(hermes, status=1)
    hermes.chat(("web_search", {"query": QUERY}))

    assert re.search("silently switches.*KAGI_API_KEY", checks["search_backend"])
    assert re.search("'kaggi'.*silently switches", checks["extract_backend"])
    assert "hermes config set web.keyless_rescue false" in checks["keyless_rescue"]
    assert engines.visits


@pytest.mark.parametrize(
    ("rescue", "vendors", "are_asked"),
    [(True, "", True), (False, "", False), (False, "true", True), (True, "0", False)],
)
def test_keyless_rescue_decides_on_the_vendors_unless_they_are_set(hermes, engines, rescue, vendors, are_asked):
    engines["yahoo"].answer = engines["duckduckgo"].answer = "challenge"
    hermes.configure({"web.backend": PLUGIN, "web.keyless_rescue": rescue})
    hermes.variables["AGENTWEBSEARCH_VENDORS"] = vendors

    (reply,) = hermes.chat(("agent_web_search", {"query": QUERY})).replies

    assert "Results 1-10" in reply
    assert ("keenable" in engines.asked) == are_asked


def test_setup_and_doctor_say_what_turning_off_keyless_rescue_costs(hermes):
    commands = [("doctor", "--offline"), ("setup", "--no-browser", "--yes"), ("doctor", "--offline")]
    for command in commands:
        assert re.search("keyless_rescue.*fail more often.*`vendors = true`", hermes.run(PLUGIN, *command))
    hermes.variables["AGENTWEBSEARCH_VENDORS"] = "true"
    assert "fail more often" not in hermes.run(PLUGIN, "doctor", "--offline")


def test_hermes_keeps_its_own_providers_of_the_vendors(hermes):
    script = (
        "import json; from hermes_cli.plugins import discover_plugins; discover_plugins();"
        "from agent.web_search_registry import get_provider as get;"
        "print(json.dumps([type(get(name)).__module__ for name in ('brave_api', 'tavily', 'exa', 'parallel')]))"
    )
    assert [PLUGIN in module for module in hermes.run_python(script)] == [True, False, False, False]


OLD_PROVIDER = """
from agent.web_search_provider import WebSearchProvider

class Old(WebSearchProvider):
    name = "codex"
    def is_available(self):
        return True

def register(ctx):
    ctx.register_web_search_provider(Old())
"""


def test_doctor_names_the_replaced_plugins_until_they_are_disabled(hermes):
    # One is known by its name, and the other by the provider that it takes over.
    old = {"web/agy": ("web-agy", "def register(ctx): pass"), "my-search": ("my-search", OLD_PROVIDER)}
    for folder, (name, code) in old.items():
        (plugin := hermes.home / "plugins" / folder).mkdir(parents=True)
        (plugin / "plugin.yaml").write_text(f"name: {name}\nkind: backend\n")
        (plugin / "__init__.py").write_text(code)
    hermes.configure({"plugins.enabled": [PLUGIN, "web-agy", "my-search"]})

    remedies = re.findall("`hermes (plugins disable .*?)`", " ".join(doctor(hermes, status=1).values()))

    assert len(remedies) == 2
    for remedy in remedies:
        hermes.run(*remedy.split())
    assert "`hermes agentwebsearch setup`" in doctor(hermes, status=0)["backend"]
