"""Installs packages into a folder, with uv or pip, and leaves the running interpreter's own untouched."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from agentwebsearch.core.secrets import for_installer
from agentwebsearch.core.text import one_line
from agentwebsearch.errors import Failure

_TIMEOUT_SECONDS = 900
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]*@")


def install(requirements: Sequence[str], versions: Mapping[str, str], work: Path, hermes_home: Path) -> Path:
    """Returns the folder, inside `work`. Packages named in `versions` are held to those versions."""
    pins = "".join(f"{name}=={version}\n" for name, version in versions.items())
    (work / "constraints.txt").write_text(pins, encoding="utf-8")
    # Wheels only, so that no package's code runs while it is installed. The paths are relative to `work`, because
    # uv splits that of the constraints at spaces.
    options = ["--target", "packages", "--constraint", "constraints.txt", "--only-binary", ":all:", "--quiet"]
    _run([*_installer(work, hermes_home), *options, *requirements], work)
    return work / "packages"


def _installer(work: Path, hermes_home: Path) -> list[str]:
    if uv := shutil.which("uv", path=hermes_home / "bin") or shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    python = sys.executable
    if not importlib.util.find_spec("pip"):  # Adding pip to Hermes's environment would change it.
        _run([python, "-m", "venv", "with-pip"], work)
        python = str(work / "with-pip" / ("Scripts" if os.name == "nt" else "bin") / "python")
    return [python, "-m", "pip", "install", "--no-user", "--no-input", "--disable-pip-version-check"]


def _run(command: Sequence[str], work: Path) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=work,
            env=for_installer(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise _failed("it took too long") from None
    except OSError as error:
        raise _failed(str(error)) from None
    if done.returncode:
        printed = _LOGIN_IN_URL.sub("", done.stdout)
        # pip's warnings about each retry come before its error.
        raise _failed(one_line(printed[max(0, printed.find("ERROR:")) :], 300))


def _failed(reason: str) -> Failure:
    return Failure(
        "not_configured",
        f"The plugin's libraries could not be installed ({reason}). "
        "The user can check the connection to the package index, and run `agentwebsearch setup`.",
    )
