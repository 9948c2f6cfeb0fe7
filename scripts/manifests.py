"""Copies the repository's address from pyproject.toml, and the version from version.py, to wherever else they stand."""

import argparse
import json
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLACEHOLDER_OWNER = "OWNER"
VERSIONED = ("plugin.yaml", "server.json", "gemini-extension.json", ".claude-plugin/plugin.json")
ADDRESSED = ("*.md", "docs/*.md", "skills/*/*.md", *VERSIONED)
SETTINGS = "agentwebsearch/settings.py"

_ADDRESS = re.compile(r"(?:https://)?(?:www\.)?github\.com/([A-Za-z0-9-]+/[\w.-]+?)(?:\.git)?/?", re.ASCII)
_VERSION_FIELD = re.compile(r'(^version: |"version": ")[^"\n]+', re.MULTILINE)
_PROJECT_URL = re.compile(r"(?<=^PROJECT_URL: str \| None = ).*", re.MULTILINE)


def read(name: str) -> str:
    return (ROOT / name).read_text("utf-8")


def repository_in(address: str) -> str:
    """`owner/name`."""
    if not (found := _ADDRESS.fullmatch(address.strip())):
        sys.exit(f"{address!r} is not the address of a repository on GitHub.")
    return found[1]


def wanted_texts(repository: str, version: str) -> dict[str, str]:
    """What each file should hold, by name."""
    # server.json has what was last copied. The placeholder may come back with a page that was written earlier.
    last = repository_in(json.loads(read("server.json"))["repository"]["url"])
    outdated = re.compile(
        rf"(?:(?<=github\.com/)|(?<=io\.github\.)|(?<![\w./-]))"
        rf"(?:{re.escape(last)}|{PLACEHOLDER_OWNER}/agentwebsearch)(?![\w-])"
    )
    names = sorted(path.relative_to(ROOT).as_posix() for pattern in ADDRESSED for path in ROOT.glob(pattern))
    texts = {name: outdated.sub(repository, read(name)) for name in names}
    for name in VERSIONED:
        texts[name] = _VERSION_FIELD.sub(rf"\g<1>{version}", texts[name])
    # This one is sent to sites, so it must not be a placeholder.
    url = "None" if is_placeholder(repository) else f'"https://github.com/{repository}"'
    return texts | {SETTINGS: _PROJECT_URL.sub(url, read(SETTINGS))}


def is_placeholder(repository: str) -> bool:
    return repository.startswith(f"{PLACEHOLDER_OWNER}/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if anything would change")
    parser.add_argument("--tag", help="as --check, and fail unless this is v and the version")
    parser.add_argument("--repository", metavar="OWNER/NAME", help="as --check, and fail unless this is the address")
    options = parser.parse_args()
    repository = repository_in(tomllib.loads(read("pyproject.toml"))["project"]["urls"]["Repository"])
    version = re.findall(r'__version__ = "(.+)"', read("agentwebsearch/version.py"))[0]
    changes = {name: text for name, text in wanted_texts(repository, version).items() if text != read(name)}

    if not options.check and options.tag is None and options.repository is None:
        for name, text in changes.items():
            (ROOT / name).write_text(text, "utf-8", newline="\n")
            print(name)
        return
    problems = [f"{name} is out of date; run scripts/manifests.py." for name in changes]
    if options.tag not in (None, f"v{version}"):
        problems.append(f"The tag is {options.tag}, but agentwebsearch/version.py says {version}.")
    if options.repository not in (None, repository):  # The MCP registry minds the case.
        problems.append(f"The repository is {options.repository}, but pyproject.toml says {repository}.")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
