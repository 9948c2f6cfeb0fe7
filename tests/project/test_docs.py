"""The manual's examples run, its links lead somewhere, and its tables name what the code has."""

import dataclasses
import inspect
import os
import re
import shlex
import subprocess
import sys
from typing import get_args

import pytest
from markdown_it import MarkdownIt

import agentwebsearch
from agentwebsearch import models, registry
from support.data import ROOT
from support.pages import article, paragraphs
from support.research_web import Web
from support.web import json_reply

PAGES = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in sorted(ROOT.glob("README*.md"))}
PAGES |= {f"docs/{path.name}": path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.md"))}
TUTORIAL = "docs/adding-an-engine.md"
FRAMEWORKS = "docs/frameworks.md"  # Run by tests/hosts/test_frameworks.py.
COMMAND = re.compile(r"^(?:agentwebsearch|scripts/run) ((?:search|read|research|doctor --offline).*)", re.MULTILINE)
FACT = "A spring tide is caused by the sun and moon in line, and its range is greatest at a height of nine metres."


def blocks(page, language):
    return [token.content for token in MarkdownIt().parse(PAGES[page]) if token.info == language]


def examples(language):
    return [(page, block) for page in PAGES if page not in (TUTORIAL, FRAMEWORKS) for block in blocks(page, language)]


def run(*arguments, **variables):
    environment = os.environ | {"PYTHONUTF8": "1"} | variables
    options = {"env": environment, "cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run([sys.executable, *arguments], encoding="utf-8", **options)


@pytest.fixture
def web():
    with Web() as web:
        for seed in range(7):
            web.publish(f"site{seed}", article("Spring tides", [FACT, *paragraphs(seed=seed)]))
        yield web


@pytest.mark.parametrize(("page", "code"), examples("python"), ids=lambda value: value[:20])
def test_python_examples_run(page, code, web):
    done = run("-c", code, **web.environment)
    assert done.returncode == 0, done.stdout
    assert "print" not in code or FACT in done.stdout


@pytest.mark.parametrize("command", sorted({line for _, block in examples("sh") for line in COMMAND.findall(block)}))
def test_commands_run(command, web):
    # The pages that the examples name are out of reach, so a loopback site takes their place.
    command = re.sub(r"(?:https://)?example\.\w+/\S*", web.urls[0], command).replace("example.org", "site0.example")
    done = run("-m", "agentwebsearch", *shlex.split(command, comments=True), **web.environment)
    assert done.returncode == 0, done.stdout
    assert "doctor" in command or "spring tide" in done.stdout.lower()


@pytest.mark.parametrize("transcript", sorted({block for _, block in examples("console")}), ids=lambda _: "console")
def test_the_output_shown_is_real(transcript):
    for step in transcript.split("$ scripts/run ")[1:]:
        command, shown = step.split("\n", 1)
        assert run("-m", "agentwebsearch", *shlex.split(command)).stdout.strip() == shown.strip()


def test_the_settings_file_loads(tmp_path):
    (tmp_path / "config.toml").write_text(blocks("docs/settings.md", "toml")[0])
    settings = agentwebsearch.Settings(environment={"AGENTWEBSEARCH_CONFIG": str(tmp_path / "config.toml")})
    assert settings.url_for("searxng") == "http://localhost:8888"


@pytest.mark.parametrize(
    ("number", "expected"),
    [(0, "https://example.org/x"), (1, "# Spring tide\n\nThe highest."), (2, "- High water at 06:10")],
    ids=["engine", "page reader", "format"],
)
def test_the_tutorials_plugins_work(site, tmp_path, number, expected):
    (tmp_path / "almanac.py").write_text("\n".join(blocks(TUTORIAL, "python")))
    (tmp_path / "dover.tides").write_text("TIDES Dover\n06:10\n18:35\n")
    (metadata := tmp_path / "almanac-1.dist-info").mkdir()
    points = blocks(TUTORIAL, "toml")[0].replace("project.entry-points.", "").replace('"', "")
    (metadata / "entry_points.txt").write_text(points)
    site["/search"] = json_reply({"rows": [{"link": "https://example.org/x", "name": "Spring tide"}], "more": False})
    site["/entries/7"] = json_reply({"name": "Spring tide", "text": "The highest."})
    words = shlex.split(COMMAND.findall(blocks(TUTORIAL, "sh")[0])[number])
    command = [str(tmp_path / word) if word == "dover.tides" else word for word in words]
    # Should the page reader fail, the page itself is asked for through this proxy, and so stays on loopback.
    variables = {"AGENTWEBSEARCH_ALMANAC_URL": site.origin, "HTTPS_PROXY": site.origin}
    assert expected in run("-m", "agentwebsearch", *command, PYTHONPATH=str(tmp_path), **variables).stdout


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    inline = [child for token in MarkdownIt().parse(PAGES[page]) for child in token.children or ()]
    for link in (token.attrs["href"] for token in inline if token.type == "link_open"):
        name, _, fragment = link.partition("#")
        if "://" not in name:
            text = ((ROOT / page).parent / name).read_text("utf-8") if name else PAGES[page]
            headings = [
                title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text.replace("`", ""), re.M)
            ]
            assert not fragment or fragment in headings, link


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", PAGES["docs/architecture.md"])
    assert "client.py" in paths
    assert [
        path for path in paths if not (ROOT / "agentwebsearch" / path).exists() and not (ROOT / path).exists()
    ] == []


def fields(*types):
    return [field.name for kind in types for field in dataclasses.fields(kind)]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("engines", list(registry.KEYLESS)),
        ("accounts", list(registry.ACCOUNTS)),
        ("statuses", get_args(models.Status)),
        ("settings", list(inspect.signature(agentwebsearch.Settings).parameters)),
        ("api", fields(models.Page, models.SearchResponse, models.SearchResult, models.EngineReport)),
    ],
)
def test_every_name_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[f"docs/{page}.md"]] == []
