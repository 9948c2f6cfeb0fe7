"""Writes a sample of each file that users keep between releases. Every secret in them is a stand-in's fake."""

import json
import shutil
import time
from urllib.parse import parse_qsl

import agentwebsearch
from support.accounts import Antigravity
from support.engines import Engines
from support.release import library, programs

_SETTINGS = """\
engines = ["searxng", "duckduckgo", "yahoo"]
accounts = ["kagi", "agy-oauth"]
searxng_url = "http://localhost:8888"
agy-oauth_url = "http://localhost:8889/mirror"
gemini_model = "a-model"
allow_hosts = ["wiki.internal", "localhost:3000", "10.0.0.0/8"]
allow_fake_ip = true
proxy = "socks5://localhost:1080"
chromium = "browsers/chromium"
browser_idle_seconds = 15
user_agent = "sample-agent/1"
contact = "operator@example.org"
respect_robots = true
resolve_google_links = false
cooldown_file = "state/cooldowns.json"
"""
_ANGLES = [
    {"name": "Peak", "description": "tide peak at Brest"},
    {"Name": "Marée", "Description": "fréquence de la marée, Brest tide"},
    "Delay: minutes later each tide",
]


def write_samples(folder, home):
    """The product writes the cool-downs, tokens and report. People write the others, so we note how it read them."""
    (folder / "config.toml").write_text(_SETTINGS, "utf-8")
    (folder / "angles.json").write_text(json.dumps({"angles": _ANGLES}, ensure_ascii=False) + "\n", "utf-8")
    with programs.web_about_tides() as web:
        options = ("--angle-file", folder / "angles.json", "--json", "--output-file", folder / "report.json")
        programs.output_of("research", programs.QUESTION, *options, home=home, variables=web.environment)
    shutil.copy(_cooldowns(home), folder / "cooldowns.json")
    shutil.copyfile(_tokens(home), folder / "tokens.json")
    settings = agentwebsearch.Settings(environment={"AGENTWEBSEARCH_CONFIG": str(folder / "config.toml")})
    expected = {"written_at": round(time.time()), "settings": library.setting_values(settings)}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")


def _cooldowns(home):
    path = home / "cooldowns.json"
    with Engines() as engines:
        engines.answer_all("challenge")
        variables = engines.environment | {"AGENTWEBSEARCH_COOLDOWN_FILE": str(path)}
        programs.output_of(
            "search", "tide", "--engine", "duckduckgo", "--engine", "mojeek", home=home, variables=variables
        )
    return path


def _tokens(home):
    with Antigravity(home) as google:
        google.file.unlink()
        with programs.start("login", "agy-oauth", "--accept-risk", home=home, variables=google.environment) as login:
            address = next(line for line in login.stderr if line.startswith("http"))
            login.communicate(google.consent(dict(parse_qsl(address.strip().partition("?")[2]))) + "\n")
        return google.file
