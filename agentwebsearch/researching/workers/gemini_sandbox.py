"""A place in which the Gemini CLI can search and do nothing else.

No approval mode is safe alone: a model can enter plan mode and leave it with every tool unlocked. So there are two
layers, a policy and the workspace's settings, since a malformed or displaced policy only draws a warning.
"""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentwebsearch.fetching.credentials import child_environment
from agentwebsearch.settings import Settings

SEARCH_TOOL = "google_web_search"
CREDENTIALS = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_ACCESS_TOKEN")

_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n'
_ALLOW_SEARCH = f'[[rule]]\ntoolName = "{SEARCH_TOOL}"\ndecision = "allow"\npriority = 999\n'
_WORKSPACE_SETTINGS = {
    "tools": {"core": [SEARCH_TOOL]},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "general": {"maxAttempts": 2},
    "model": {"maxSessionTurns": 12},
}
_HOME_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
_OTHER_LOGINS = ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA")


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    folder: Path
    environment: dict[str, str]
    arguments: list[str]


@contextlib.contextmanager
def sandbox(settings: Settings, *, may_search: bool, folder: Path | None = None) -> Iterator[Sandbox]:
    """A caller's own `folder` is neither written to nor marked as trusted, so there the policy stands alone."""
    with tempfile.TemporaryDirectory(prefix="agentwebsearch-gemini-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        policy = scratch / "policy.toml"
        policy.write_text(_DENY_ALL + (_ALLOW_SEARCH if may_search else ""), encoding="utf-8")
        (scratch / "tmp").mkdir()
        environment = {
            **child_environment(settings, keep=CREDENTIALS),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp")),
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NO_COLOR": "1",
        }
        if folder is None:
            folder = _with_settings(scratch / "workspace", _WORKSPACE_SETTINGS)
            environment["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        # A key needs no stored login, so the user's GEMINI.md can stay unsent, and no transcript is left behind.
        if environment.get("GEMINI_API_KEY") and not any(map(environment.get, _OTHER_LOGINS)):
            environment["GEMINI_CLI_HOME"] = str(_with_settings(scratch / "home", _HOME_SETTINGS))
        model = settings.model_for("gemini_cli")
        arguments = [
            *("--approval-mode", "default"),
            *("--admin-policy", str(policy)),
            *("-e", "none"),
            *("--allowed-mcp-server-names", "none"),
            *("-o", "stream-json"),
            *(("-m", model) if model else ()),
        ]
        yield Sandbox(folder=folder, environment=environment, arguments=arguments)


def _with_settings(folder: Path, settings: object) -> Path:
    (folder / ".gemini").mkdir(parents=True)
    (folder / ".gemini" / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
    return folder
