"""The user's home folder, which a service account or a container's user may not have."""

from pathlib import Path

from agentwebsearch.errors import UsageError

NO_HOME = Path("/nonexistent")
"""What systems give as the home of such a user. Nothing is found there, and nothing can be stored."""


def home_folder() -> Path:
    try:
        return Path.home()
    except RuntimeError:
        return NO_HOME


def with_home_expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise UsageError(f"{path} begins with a home folder that is not known; give the whole path.") from None
