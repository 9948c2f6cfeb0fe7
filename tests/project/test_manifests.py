"""The address and the version each stand in one place, and scripts/manifests.py sets all the others."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from agentwebsearch import __version__
from support.data import ROOT
from support.hosts import environments

SERVER = json.loads((ROOT / "server.json").read_text("utf-8"))
REPOSITORY = SERVER["repository"]["url"].removeprefix("https://github.com/")


def manifests(root, *words):
    return subprocess.run([sys.executable, root / "scripts/manifests.py", *words], capture_output=True, text=True)


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def files_with(text, root):
    paths = (path for path in root.rglob("*") if path.is_file())
    return sorted(path.relative_to(root).as_posix() for path in paths if text.encode() in path.read_bytes())


@pytest.fixture
def copy(tmp_path):
    for name in environments.project_files():
        if name.parts[0] != "tests":
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def test_the_checkout_agrees_with_itself():
    done = manifests(ROOT, "--tag", f"v{__version__}", "--repository", REPOSITORY)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_registry_finds_its_name_in_the_readme():
    assert f"<!-- mcp-name: {SERVER['name']} -->" in (ROOT / "README.md").read_text("utf-8")
    assert len(SERVER["description"]) <= 100


def test_a_new_address_reaches_every_place(copy):
    places = {*files_with(REPOSITORY, copy), "agentwebsearch/settings.py"}
    assert {"README.md", "README.zh.md", "docs/mcp.md", "server.json", ".claude-plugin/plugin.json"} < places

    for old, new in [(REPOSITORY, "Harbour-Desk/tides"), ("Harbour-Desk/tides", "quay/tides.py")]:
        edit(copy / "pyproject.toml", old, f"{new}.git" if "Desk" in new else new)
        refused = manifests(copy, "--check")
        assert refused.returncode == 1
        assert "docs/mcp.md is out of date" in refused.stderr

        assert manifests(copy).returncode == 0
        assert files_with(old, copy) == []
        assert set(files_with(new, copy)) == places
        assert manifests(copy, "--repository", new).returncode == 0
    assert files_with("mcp-name: io.github.quay/tides.py ", copy) == ["README.md"]
    assert files_with('= "https://github.com/quay/tides.py"', copy) == ["agentwebsearch/settings.py"]


def test_a_new_version_reaches_every_manifest(copy):
    edit(copy / "agentwebsearch/version.py", __version__, "17.0.1")
    assert manifests(copy, "--tag", "v17.0.1").returncode == 1

    assert manifests(copy).returncode == 0

    assert manifests(copy, "--tag", "v17.0.1").returncode == 0
    assert yaml.safe_load((copy / "plugin.yaml").read_text("utf-8"))["version"] == "17.0.1"
    texts = "".join(path.read_text("utf-8") for path in [*copy.glob("*.json"), *copy.glob(".claude-plugin/*.json")])
    assert re.findall(r'"version": "(.*?)"', texts) == ["17.0.1"] * 4


@pytest.mark.parametrize(("option", "value"), [("--tag", "v17.0.1"), ("--tag", ""), ("--repository", "quay/fork")])
def test_a_release_from_another_tag_or_repository_is_refused(option, value):
    done = manifests(ROOT, option, value)
    assert done.returncode == 1
    assert f"is {value}, but" in done.stderr


def test_an_address_that_is_not_on_github_changes_nothing(copy):
    edit(copy / "pyproject.toml", f"github.com/{REPOSITORY}", "example.org/tides")
    assert "not the address of a repository on GitHub" in manifests(copy).stderr
    assert files_with("example.org/tides", copy / ".claude-plugin") == []


def test_the_readme_for_pypi_links_to_the_same_files_by_their_full_addresses(copy):
    readme, base = copy / "README.md", "https://github.com/quay/tides/blob/v2/"
    elsewhere = "[a](https://quay.example/a) [b](#install) [c](mailto:desk@quay.example)"
    before = readme.read_text("utf-8") + elsewhere
    readme.write_text(before, "utf-8")

    subprocess.run([sys.executable, copy / "scripts/absolute_links.py", base], check=True)
    after = readme.read_text("utf-8")
    assert f"]({base}docs/api.md)" in after
    assert "](docs/" not in after
    assert after.endswith(elsewhere)
    assert after.replace(base, "") == before
