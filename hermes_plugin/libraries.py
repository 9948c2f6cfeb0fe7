"""Our libraries, where Hermes has not installed them: in folders of their own, behind its packages on `sys.path`."""

import hashlib
import importlib
import shutil
import sys
import sysconfig
import tempfile
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agentwebsearch.errors import Failure

from . import installer

_PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


class Libraries:
    """What pyproject.toml requires, or one of its extras.

    The folder is outside the plugin's clone, which an update may replace. It is named after the interpreter and the
    requirements, so that a change of either brings a fresh one.
    """

    def __init__(self, home: Path, extra: str | None = None) -> None:
        project = tomllib.loads(_PYPROJECT.read_text(encoding="utf-8"))["project"]
        self._lines: list[str] = project["optional-dependencies"][extra] if extra else project["dependencies"]
        self._home = home
        self._kind = f"{extra or 'core'}-{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
        digest = hashlib.sha256("\n".join(sorted(self._lines)).encode()).hexdigest()[:8]
        self.folder = home / "plugin-data" / "agentwebsearch" / f"{self._kind}-{digest}"

    def activate(self) -> None:
        """Also before the folder exists: a running gateway then finds what `setup` installs later."""
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))

    def missing(self) -> list[str]:
        """The requirements that are not met."""
        self.activate()
        importlib.invalidate_caches()
        return [str(requirement) for requirement in self._requirements() if not _is_met(requirement)]

    def install(self) -> None:
        """Do nothing if all is there. Raises a `Failure` that says what to do."""
        if not self.missing():
            return
        versions = self._versions_in_hermes()
        for requirement in self._requirements():
            version = versions.get(canonicalize_name(requirement.name))
            if version and not requirement.specifier.contains(version, prereleases=True):
                raise Failure(
                    "not_configured",
                    f"Hermes has {requirement.name} {version}, and agentwebsearch needs {requirement}. The plugin "
                    "changes no package of Hermes; the user can upgrade that one, or use the MCP server instead.",
                )
        try:
            self._install_aside(versions)
        except OSError as error:
            raise Failure("not_configured", f"The libraries cannot be written to {self.folder}: {error}") from None
        if missing := self.missing():
            raise Failure("not_configured", f"The installer left out {missing[0]}; run `agentwebsearch setup`.")

    def _install_aside(self, versions: dict[str, str]) -> None:
        """The folder appears whole or not at all, whoever else is installing at the same time."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory("", f"{self._kind}-", self.folder.parent, ignore_cleanup_errors=True) as work:
            try:
                installed = installer.install(self._lines, versions, Path(work), self._home)
            except Failure:
                if self.missing():
                    raise
            if self.missing():
                shutil.rmtree(self.folder, ignore_errors=True)
                installed.rename(self.folder)
        for other in self.folder.parent.glob(f"{self._kind}-*"):
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def _requirements(self) -> Iterator[Requirement]:
        """With those that an extra brings: Hermes has requests, but not what requests needs for SOCKS."""
        for requirement in map(Requirement, self._lines):
            if requirement.marker and not requirement.marker.evaluate():
                continue
            yield requirement
            if requirement.extras and _is_met(requirement):
                for needed in map(Requirement, metadata.requires(requirement.name) or ()):
                    if needed.marker and any(needed.marker.evaluate({"extra": name}) for name in requirement.extras):
                        yield needed

    def _versions_in_hermes(self) -> dict[str, str]:
        """These come first on the path, so whatever is installed behind them has to fit them."""
        path = [entry for entry in sys.path if entry and Path(entry).parent != self.folder.parent]
        versions: dict[str, str] = {}
        for found in metadata.distributions(path=path):
            if name := found.metadata["Name"]:
                versions.setdefault(canonicalize_name(name), found.version)
        return versions


def _is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False
