"""Inside real Hermes, the plugin keeps Hermes's rules."""

import json
import threading

import pytest
import yaml

from agentwebsearch import __version__
from agentwebsearch.interfaces.tools import TOOLS, Host
from support import pages
from support.data import ROOT
from support.engines import Row
from support.hosts.hermes import built_in_reply
from support.hosts.replies import fenced
from support.web import Reply, redirect

pytestmark = [pytest.mark.installs, pytest.mark.timeout(600)]

PROSE = pages.paragraphs()[0]


def test_the_blocklist_holds_on_every_hop(hermes, engines, site, make_site):
    forbidden = make_site()
    hermes.reach(forbidden)
    blocked = f"http://blocked.example.org:{forbidden.server_port}/"
    site["/moved"], site["/article"] = redirect(blocked), pages.article()
    site["/refreshed"] = f'<meta http-equiv="refresh" content="0; url={blocked}">'
    engines["yahoo"].rows = [Row(blocked, "Harbour tide", "The harbour tide")]
    hermes.configure({"security.website_blocklist": {"enabled": True, "domains": ["blocked.example.org"]}})
    urls = [blocked, site.url("/moved"), site.url("/refreshed"), site.url("/article")]

    read, searched, extracted = hermes.chat(
        ("agent_web_read", {"urls": urls}),
        ("agent_web_search", {"query": "harbour tide", "limit": 1, "read": 1}),
        ("web_extract", {"urls": urls}),
    ).replies

    assert forbidden.connections == 0
    assert read.count(": refused") == read.count("Blocked by website policy") == 3
    assert PROSE in fenced(read)[0]
    assert "result 1 (refused)" in searched
    *refused, allowed = built_in_reply(extracted)["results"]
    assert all("Blocked by website policy" in entry["error"] for entry in refused)
    assert PROSE in allowed["content"]


def test_private_addresses_stay_closed_unless_hermes_opens_them(hermes, site):
    hermes.configure({"security.allow_private_urls": False})
    (reply,) = hermes.chat(("agent_web_read", {"urls": [site.url()]})).replies
    assert ": refused." in reply
    assert site.connections == 0


INTERRUPTED = """
import json, pathlib, sys, threading, time
from model_tools import handle_function_call
from tools.interrupt import set_interrupt

asked, replies = pathlib.Path(sys.argv[1]), []
for name, arguments in json.loads(sys.argv[2]):
    asked.unlink(missing_ok=True)
    call = threading.Thread(target=lambda: replies.append(handle_function_call(name, arguments)))
    call.start()
    while call.is_alive() and not asked.exists():
        time.sleep(0.02)
    set_interrupt(True, call.ident)
    call.join()
    set_interrupt(False, call.ident)
print(json.dumps(replies))
"""


def test_an_interruption_ends_each_kind_of_call(hermes, engines, site, tmp_path):
    asked, hung_up = tmp_path / "asked", threading.Semaphore(0)

    def stall(visit):
        asked.touch()
        try:
            visit.handler.rfile.read(1)
        finally:
            hung_up.release()

    site["*"] = stall
    engines.answer_all(stall)
    calls = [
        ("agent_web_read", {"urls": [site.url("/one")]}),
        ("web_extract", {"urls": [site.url("/two")]}),
        ("web_search", {"query": "tide tables"}),
    ]

    replies = hermes.run_python(INTERRUPTED, asked, json.dumps(calls))

    assert ["cancelled" in reply for reply in replies] == [True] * len(calls), replies
    assert all(hung_up.acquire(timeout=15) for _ in calls)


PROFILES = """
import json, sys
from agent import secret_scope
from model_tools import handle_function_call
from tools.registry import registry

secret_scope.set_multiplex_active(True)
outcomes = []
for scope in ({"KAGI_API_KEY": sys.argv[1]}, {}, None):
    secret_scope.set_secret_scope(scope)
    is_offered = registry.get_entry("kagi_enriched_search").check_fn()
    outcomes.append([is_offered, handle_function_call("kagi_enriched_search", {"query": "tides"})])
print(json.dumps(outcomes))
"""


def test_a_gateways_profile_never_uses_anothers_key(hermes, accounts):
    hermes.reach(kagi := accounts["kagi"])
    own_key, hermes.variables["KAGI_API_KEY"] = hermes.variables["KAGI_API_KEY"], "anothers"

    with_own_key, *without = hermes.run_python(PROFILES, own_key)

    assert with_own_key[0]
    assert "Sailor" in with_own_key[1]
    assert all(not is_offered and "KAGI_API_KEY" in reply for is_offered, reply in without), without
    assert {visit.headers["Authorization"] for visit in kagi.visits} == {f"Bearer {own_key}"}


LOADED = """
import json, sys
from model_tools import get_tool_definitions

tools = [tool["function"]["name"] for tool in get_tool_definitions(["web"], quiet_mode=True)]
ours = [name for name, module in sys.modules.items() if "plugin-data" in (getattr(module, "__file__", None) or "")]
print(json.dumps([tools, ours, "agentwebsearch.client" in sys.modules]))
"""


def test_the_tools_join_the_web_toolset_without_loading_a_library(hermes):
    tools, our_libraries, has_client = hermes.run_python(LOADED)
    assert set(tools) == {"agent_web_search", "agent_web_read", "agent_web_research", "web_search", "web_extract"}
    assert our_libraries == []
    assert not has_client


def test_the_skill_loads_by_the_name_that_a_description_gives(hermes):
    model = hermes.chat(("skill_view", {"name": "agentwebsearch:web-research"}))
    assert 'skill_view("agentwebsearch:web-research")' in model.tools["agent_web_research"]["description"]
    assert "Choosing angles" in model.replies[0]


def test_no_unread_page_is_left_for_a_third_party_to_retry(hermes, site):
    site["/busy"], site["/dropped"] = Reply("Too many requests", 429), lambda visit: None
    urls = [site.url(path) for path in ("/busy", "/dropped", "/absent")]
    entries = built_in_reply(hermes.chat(("web_extract", {"urls": urls})).replies[0])["results"]
    assert [entry["url"] for entry in entries] == urls
    assert all(entry["blocked_by_policy"] and not entry["content"] for entry in entries)
    assert entries[0]["error"].startswith("HTTP 429 from origin: rate_limited.")


def test_the_manifest_agrees_with_the_code():
    manifest = yaml.safe_load((ROOT / "plugin.yaml").read_text(encoding="utf-8"))
    assert manifest["version"] == __version__
    assert manifest["provides_tools"] == [Host(max_seconds=1, prefix="agent_").name_of(tool.name) for tool in TOOLS]
