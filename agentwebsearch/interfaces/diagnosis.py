"""What works on the user's own machine and network. It spends no money: accounts are only looked at."""

import contextlib
import dataclasses
import json
import os
from dataclasses import dataclass
from pathlib import Path

from agentwebsearch import registry
from agentwebsearch.core.deadline import Deadline, Progress, no_progress, spawn
from agentwebsearch.errors import Failure, UsageError
from agentwebsearch.exchange import Response
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.fetching.guard import Target
from agentwebsearch.fetching.proxies import proxy_for
from agentwebsearch.models import Record
from agentwebsearch.searching.routing import VENDORS
from agentwebsearch.searching.searcher import Probe, Searcher
from agentwebsearch.settings import Settings

COST_OF_NO_VENDORS = "Without them, searches fail more often, above all from a datacentre."

_SECONDS = 20.0
_NOT_ASKED = "not asked"


@dataclass(frozen=True, kw_only=True)
class Check(Record):
    """`ok` is None for what is merely not set up, or was not tried."""

    group: str
    name: str
    ok: bool | None
    status: str
    detail: str = ""
    seconds: float | None = None


def diagnose(
    settings: Settings, *, offline: bool = False, save: Path | None = None, progress: Progress = no_progress
) -> list[Check]:
    """Every keyless engine is asked once, unless `offline`. `save` is a folder for their responses."""
    if save:
        _make_folder(save)
    with contextlib.closing(Fetcher(settings)) as fetcher, Deadline(_SECONDS) as deadline:
        searcher = Searcher(fetcher)
        browser = spawn(_browser, fetcher, deadline)
        progress("Looking at the browser" if offline else "Asking each engine once")
        probes = _probes(searcher, settings, deadline, offline=offline)
        checks = [
            *_settings(settings),
            _vendors(searcher, settings),
            *_proxies(settings),
            browser.result(),
            *(_engine(probe) for probe in probes),
            *(_account(searcher, name, settings) for name in registry.account_names()),
        ]
    if save:
        _save(save, probes)
    return checks


def can_search(checks: list[Check]) -> bool:
    """Whether the settings hold and some source answered, or has no known obstacle."""
    settings_hold = all(check.ok is not False for check in checks if check.name in ("engine names", "proxy"))
    sources = [check for check in checks if check.group in ("engines", "accounts")]
    return settings_hold and any(check.ok or check.status == _NOT_ASKED for check in sources)


def _probes(searcher: Searcher, settings: Settings, deadline: Deadline, *, offline: bool) -> list[Probe]:
    """A vendor that the user has turned off, and has not named, gets no query from here either."""
    named = set(map(registry.known_name, settings.engines))
    names = [name for name in registry.keyless_names() if settings.vendors or name not in VENDORS or name in named]
    if offline:
        return [Probe(report=searcher.state(name)) for name in names]
    return [asking.result() for asking in [spawn(searcher.probe, name, deadline) for name in names]]


def _setup(name: str, ok: bool | None, status: str, detail: str) -> Check:
    return Check(group="setup", name=name, ok=ok, status=status, detail=detail)


def _settings(settings: Settings) -> list[Check]:
    found = os.path.isfile(settings.file)  # noqa: PTH113 (never raises)
    checks = [_setup("settings file", found or None, "read" if found else "none", str(settings.file))]
    if unknown := [name for name in (*settings.engines, *settings.accounts) if not registry.known_name(name)]:
        detail = f"There is no engine {unknown[0]!r}; correct AGENTWEBSEARCH_ENGINES or AGENTWEBSEARCH_ACCOUNTS."
        checks.append(_setup("engine names", False, "unknown", detail))
    return checks


def _vendors(searcher: Searcher, settings: Settings) -> Check:
    names = ", ".join(VENDORS)
    if settings.vendors:
        detail = f"The default order may send a query to {names}; `vendors = false` leaves them out."
    else:
        detail = f"The default order leaves out {names}. {COST_OF_NO_VENDORS}"
    if keyed := [name for name in VENDORS if searcher.runner(name).engine.with_key()]:
        detail += f" Your key for {', '.join(keyed)} is sent only when you name the engine, and was not tried."
    return _setup("vendors", settings.vendors or None, "on" if settings.vendors else "off", detail)


def _proxies(settings: Settings) -> list[Check]:
    try:
        proxies = {proxy_for(Target(scheme, "example.org", 0), settings) for scheme in ("https", "http")}
    except Failure as failure:
        return [_setup("proxy", False, failure.status, failure.detail)]
    used = sorted(str(proxy) for proxy in proxies if proxy)
    return [_setup("proxy", bool(used) or None, "set" if used else "none", ", ".join(used))]


def _browser(fetcher: Fetcher, deadline: Deadline) -> Check:
    try:
        return _setup("browser", True, "ok", fetcher.describe_browser(deadline))
    except Failure as failure:
        return _setup("browser", False, failure.status, failure.detail)


def _engine(probe: Probe) -> Check:
    report = probe.report
    check = Check(group="engines", name=report.name, ok=False, status=report.status, detail=report.detail or "")
    if report.status == "not_configured":
        check = dataclasses.replace(check, ok=None)
    elif report.status == "ok" and probe.seconds is None:
        check = dataclasses.replace(check, ok=None, status=_NOT_ASKED)
    elif report.status == "ok":
        check = dataclasses.replace(check, ok=True, detail=f"{probe.results} results. {check.detail}".strip())
    elif report.status in ("unrecognized", "no_results"):
        remedy = "The engine may have changed: please report it, with the files of `doctor --save DIR`."
        check = dataclasses.replace(check, detail=f"{check.detail} {remedy}".strip())
    return dataclasses.replace(check, seconds=probe.seconds and round(probe.seconds, 3))


def _account(searcher: Searcher, name: str, settings: Settings) -> Check:
    report = searcher.state(name)
    if report.status == "ok":
        return Check(
            group="accounts", name=name, ok=True, status="ready", detail="Set up; not asked, as that could cost money."
        )
    is_wanted = name in map(registry.known_name, (*settings.engines, *settings.accounts))
    return Check(
        group="accounts", name=name, ok=False if is_wanted else None, status=report.status, detail=report.detail or ""
    )


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {folder} cannot be made: {error.strerror}.") from error


def _save(folder: Path, probes: list[Probe]) -> None:
    index = []
    for probe in probes:
        files = []
        for number, response in enumerate(probe.responses, 1):
            path = folder / f"{probe.report.name}-{number}.{_extension(response)}"
            path.write_bytes(response.body)
            # No other headers: they hold cookies, and these files are meant for a public bug report.
            files.append(
                {"file": path.name, "url": response.url, "http_status": response.status, "type": response.media_type}
            )
        index.append({**probe.report.to_dict(), "responses": files})
    (folder / "engines.json").write_text(json.dumps(index, ensure_ascii=False, indent=2), encoding="utf-8")


def _extension(response: Response) -> str:
    return next((kind for kind in ("json", "html", "xml") if kind in response.media_type), "txt")
