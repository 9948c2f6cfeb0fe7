"""The parts of the description, each with the function that makes it."""

import re

from support.release import hermes, library, programs

PARTS = ("library", "settings", "variables", "package", "json", "mcp", "hermes")
_VARIABLE = re.compile(r"\b(?:AGENTWEBSEARCH|KAGI|GEMINI|CODEX|AGY)_[A-Z_]*[A-Z]\b")


def describe(part, checkout, home, names_by_module):
    """The checkout must be the one that `import agentwebsearch` finds. `home` is an empty folder."""
    (home / "empty.toml").touch()
    return {
        "library": lambda: library.describe_modules(names_by_module),
        "settings": lambda: library.describe_settings(home / "empty.toml"),
        "variables": lambda: _account_variables(checkout),
        "package": lambda: programs.describe_package(checkout),
        "json": lambda: programs.describe_json(home),
        "mcp": lambda: programs.describe_mcp_tools(home),
        "hermes": lambda: hermes.describe_plugin(checkout),
    }[part]()


def _account_variables(checkout):
    """Those that the manual names. tests/sources checks that each one works."""
    return sorted(set(_VARIABLE.findall((checkout / "docs" / "accounts.md").read_text("utf-8"))))
