"""Settings: arguments first, then `AGENTWEBSEARCH_*` variables, then the TOML file in the user's config folder."""

import contextlib
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from agentwebsearch.core import arguments
from agentwebsearch.core.home import NO_HOME, with_home_expanded
from agentwebsearch.core.text import decode
from agentwebsearch.core.urls import parse_typed
from agentwebsearch.errors import Failure, SettingsError, UsageError
from agentwebsearch.version import __version__

T = TypeVar("T")
Default = TypeVar("Default")

PREFIX = "AGENTWEBSEARCH_"
PRODUCT = f"agentwebsearch/{__version__}"
BROWSER_USER_AGENT = (
    f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36 {PRODUCT}"
)
PROJECT_URL: str | None = None
"""The project's public address, set by scripts/manifests.py. It goes into the User-Agent of direct reads and APIs."""
DEFAULT_CONTACT = "open-source web search library, run by its user"
"""Stands for no contact, and is not sent: sites that want one do not count prose, and some refuse it."""

UrlPolicy = Callable[[str], str | None]
"""Given a URL about to be requested, returns the reason to refuse it, or None."""


class Settings:
    """Everything a `Client` can be told. What is not given here is read from the environment, then from the file.

    docs/settings.md describes each setting.
    """

    def __init__(
        self,
        *,
        engines: str | Iterable[str] | None = None,
        vendors: bool | None = None,
        accounts: str | Iterable[str] | None = None,
        urls: Mapping[str, str] | None = None,
        models: Mapping[str, str] | None = None,
        allow_hosts: str | Iterable[str] | None = None,
        allow_fake_ip: bool | None = None,
        proxy: str | None = None,
        chromium: str | os.PathLike[str] | None = None,
        browser_idle_seconds: float | None = None,
        user_agent: str | None = None,
        contact: str | None = None,
        respect_robots: bool | None = None,
        resolve_google_links: bool | None = None,
        cooldown_file: str | os.PathLike[str] | None = None,
        url_policy: UrlPolicy | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.environment: Mapping[str, str] = dict(os.environ if environment is None else environment)
        resolver = _Resolver(self.environment)
        self.file = resolver.path
        self.engines: tuple[str, ...] = resolver.get("engines", engines, _names, ())
        chosen_vendors = resolver.get("vendors", vendors, _switch, None)
        self.vendors = chosen_vendors is not False
        self.is_vendors_set = chosen_vendors is not None
        self.accounts: tuple[str, ...] = resolver.get("accounts", accounts, _names, ())
        self.urls = resolver.per_source("url", urls, _base_url)
        if "searxng" in self.urls:
            # People paste the address of a result page, or the template that SearXNG offers to browsers.
            self.urls["searxng"] = re.sub(r"(?<!/)(?:/search)?/*(?:[?#].*)?$", "", self.urls["searxng"], count=1)
        self.models = resolver.per_source("model", models, _text)
        self.allow_hosts: tuple[str, ...] = resolver.get("allow_hosts", allow_hosts, _names, ())
        self.allow_fake_ip = resolver.get("allow_fake_ip", allow_fake_ip, _switch, False)
        self.proxy = resolver.get("proxy", proxy, _text, None)
        self.chromium = resolver.get("chromium", chromium, _path, None)
        self.browser_idle_seconds = resolver.get("browser_idle_seconds", browser_idle_seconds, _seconds, 60.0)
        own_user_agent = resolver.get("user_agent", user_agent, _header, None)
        self.user_agent = own_user_agent or BROWSER_USER_AGENT
        self.has_own_user_agent = bool(own_user_agent)
        self.contact = resolver.get("contact", contact, _header, DEFAULT_CONTACT)
        self.respect_robots = resolver.get("respect_robots", respect_robots, _switch, False)
        self.resolve_google_links = resolver.get("resolve_google_links", resolve_google_links, _switch, True)
        self.cooldown_file = resolver.get("cooldown_file", cooldown_file, _path, None)
        self.url_policy = url_policy
        resolver.refuse_unknown_keys()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    @property
    def api_user_agent(self) -> str:
        addresses = [f"+{PROJECT_URL}" if PROJECT_URL else None, self.contact if self.has_contact else None]
        return f"{PRODUCT} ({'; '.join(filter(None, addresses))})" if any(addresses) else PRODUCT

    @property
    def has_contact(self) -> bool:
        return self.contact not in ("", DEFAULT_CONTACT)

    def user_agent_for(self, identity: str) -> str:
        """For a request's `identity`. A `user_agent` that the user set is sent to all but APIs."""
        if identity == "api" or (identity == "page" and not self.has_own_user_agent):
            return self.api_user_agent
        return self.user_agent

    def url_for(self, source: str) -> str | None:
        """What replaces this engine's or service's origin, without a final slash."""
        return self.urls.get(_key(source))

    def model_for(self, source: str) -> str | None:
        return self.models.get(_key(source))


class _Resolver:
    """The variables and the file, read in their order of precedence."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._variables = {
            _key(name.removeprefix(PREFIX)): value
            for name, value in environment.items()
            if name.startswith(PREFIX) and value.strip()
        }
        named = self._variables.get("config")
        self.path = _path(named) if named else _config_folder() / "config.toml"
        self._file = self._read_file() if named or os.path.isfile(self.path) else {}  # noqa: PTH113 (never raises)
        self._known: set[str] = set()

    def get(self, name: str, argument: object, parse: Callable[[Any], T], default: Default) -> T | Default:
        self._known.add(name)
        candidates = {
            name: argument,
            f"{PREFIX}{name.upper()}": self._variables.get(name),
            f"{name} in {self.path}": self._file.get(name),
        }
        for origin, value in candidates.items():
            if value is not None:
                try:
                    return parse(value)
                except (UsageError, Failure) as error:
                    raise SettingsError(f"The setting {origin} is wrong: {error}") from None
        return default

    def per_source(
        self, suffix: str, argument: Mapping[str, str] | None, parse: Callable[[Any], str]
    ) -> dict[str, str]:
        """Settings such as `searxng_url`, by the name of their source."""
        given = {f"{_key(source)}_{suffix}": value for source, value in (argument or {}).items()}
        names = sorted(name for name in {*given, *self._variables, *self._file} if name.endswith(f"_{suffix}"))
        return {name.removesuffix(f"_{suffix}"): self.get(name, given.get(name), parse, "") for name in names}

    def refuse_unknown_keys(self) -> None:
        if unknown := sorted(self._file.keys() - self._known):
            raise SettingsError(
                f"{self.path} has no setting {unknown[0]!r}; there are {', '.join(sorted(self._known))}."
            )

    def _read_file(self) -> dict[str, Any]:
        try:
            table = tomllib.loads(decode(self.path.read_bytes()))
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise SettingsError(f"The settings file {self.path} cannot be read: {error}") from None
        return {_key(name): value for name, value in table.items()}


def _config_folder() -> Path:
    with contextlib.suppress(RuntimeError):
        if (folder := platformdirs.user_config_path("agentwebsearch", False)).is_absolute():
            return folder
    return NO_HOME / ".config" / "agentwebsearch"


def _key(name: str) -> str:
    return name.lower().replace("-", "_")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise UsageError("it must be text.")
    return value.strip()


def _header(value: object) -> str:
    text = _text(value)
    if not (text.isascii() and text.isprintable()):
        raise UsageError("it goes into a header, so it must be one line of ASCII.")
    return text


def _names(value: object) -> tuple[str, ...]:
    items = arguments.strings("it", value, max_items=10_000)
    return tuple(name for item in items for name in re.split(r"[,;\s]+", item.lower()) if name)


def _switch(value: object) -> bool:
    spelling = arguments.choice("it", value, ("true", "false", "1", "0", "yes", "no", "on", "off"), None)
    return spelling in ("true", "1", "yes", "on")


def _seconds(value: Any) -> float:
    try:
        return arguments.seconds("it", float(value), 0.0)
    except (TypeError, ValueError):
        raise UsageError("it must be a number of seconds above 0.") from None


def _path(value: object) -> Path:
    return with_home_expanded(Path(_text(os.fspath(value) if isinstance(value, os.PathLike) else value)))


def _base_url(value: object) -> str:
    return parse_typed(_text(value)).href.rstrip("/")
