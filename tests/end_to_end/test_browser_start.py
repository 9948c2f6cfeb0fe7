"""The browser comes up in odd surroundings, is replaced when it freezes, and says why when it cannot start."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import playwright
import psutil
import pytest

from agentwebsearch.fetching.browser.driver_start import DriverStart
from agentwebsearch.fetching.browser.running import RunningBrowser
from agentwebsearch.fetching.chromium import installed_browsers
from agentwebsearch.interfaces.diagnosis import diagnose
from agentwebsearch.settings import Settings
from support.pages import SCRIPT_ONLY
from support.processes import descendants, eventually, is_running

pytestmark = [pytest.mark.browser, pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and signals")]

MISSING_LIBRARY = "error while loading shared libraries: libnss3.so"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """A temporary folder too long for a socket. It must end up empty, and no new process may remain."""
    folder, before = tmp_path / ("long-name-" * 12), set(descendants())
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    assert eventually(lambda: not list(folder.iterdir()), 10), list(folder.iterdir())
    assert eventually(lambda: not set(descendants()) - before, 10)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes the given shell scripts the only browsers there are. `$REAL` is one that works."""
    real = os.environ.get("AGENTWEBSEARCH_CHROMIUM") or next(iter(installed_browsers(os.environ)), None)
    if real is None:
        pytest.skip("needs an installed browser besides Playwright's")
    folder, usual_path = tmp_path / "bin", os.environ["PATH"]
    folder.mkdir()
    monkeypatch.delenv("AGENTWEBSEARCH_CHROMIUM", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(folder))

    def install(scripts):
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\nPATH='{usual_path}'\nREAL='{real}'\n{script}\n")
            (folder / name).chmod(0o755)

    return install


def temporary_folders_in_use():
    folders = set()
    for process in descendants():
        with contextlib.suppress(psutil.NoSuchProcess):  # Chromium's processes come and go.
            folders.add(process.environ().get("TMPDIR"))
    return folders


def browser_check():
    return next(check for check in diagnose(Settings(), offline=True) if check.name == "browser")


def test_it_starts_under_a_long_temporary_folder(site, temporary, make_client):
    site["/"] = SCRIPT_ONLY
    with make_client(allow_hosts=site.address) as client:
        homes = temporary_folders_in_use()
        assert client.read(site.url()).pages[0].status == "ok"
        homes = temporary_folders_in_use() - homes - {str(temporary), None}
    assert homes
    assert not any(map(os.path.exists, homes))


def test_the_next_browser_is_tried_and_the_doctor_says_why(site, temporary, install, make_client):
    install({"chromium-browser": f"echo '{MISSING_LIBRARY}' >&2; exit 127", "google-chrome": 'exec "$REAL" "$@"'})
    site["/"] = SCRIPT_ONLY
    with make_client(allow_hosts=site.address) as client:
        assert client.read(site.url()).pages[0].status == "ok"
    check = browser_check()
    assert check.ok
    assert f"chromium-browser did not start ({MISSING_LIBRARY})" in check.detail


def test_a_browser_that_hangs_does_not_hide_the_next(temporary, install, monkeypatch):
    monkeypatch.setattr("agentwebsearch.fetching.browser.launch._LAUNCH_TIMEOUT_WITH_OTHERS", 1.0)
    install({"chromium": "exec sleep 600", "google-chrome": 'exec "$REAL" "$@"'})
    check = browser_check()
    assert check.ok
    assert "no answer in 1 s" in check.detail


def test_the_doctor_gives_the_cause_for_each_broken_browser(temporary, install):
    install({"chromium": f"echo '{MISSING_LIBRARY}' >&2; exit 127", "chrome": "exit 3", "msedge": "kill -SEGV $$"})
    check = browser_check()
    assert check.ok is False
    assert all(cause in check.detail for cause in (MISSING_LIBRARY, "status 3", "SIGSEGV", "agentwebsearch setup"))


@pytest.mark.parametrize("victim", ["chrom", "node", "unseen"])
def test_a_frozen_browser_is_replaced_within_the_call(site, temporary, make_client, monkeypatch, victim):
    if victim == "unseen":  # As with a deadlock, only its silence tells, and nothing wakes the driver.
        monkeypatch.setattr(RunningBrowser, "check_processes", lambda self: True)
        monkeypatch.setattr(psutil.Process, "resume", lambda self: None)
    site["/"], before = SCRIPT_ONLY, set(descendants())
    with make_client(allow_hosts=site.address) as client:
        assert client.read(site.url()).pages[0].status == "ok"
        frozen = [one for one in set(descendants()) - before if victim.replace("unseen", "node") in one.exe().lower()]
        for process in frozen:
            process.suspend()
        assert client.read(site.url(), timeout=60).pages[0].status == "ok"
        assert frozen
        assert eventually(lambda: not any(map(is_running, frozen)))


@pytest.mark.parametrize("first_run", ["kill -STOP $$", "read line; while read line; do :; done"])
def test_a_driver_that_freezes_as_it_starts_is_replaced(site, temporary, make_client, monkeypatch, tmp_path, first_run):
    node, marker = tmp_path / "node", tmp_path / "ran"
    real = Path(playwright.__file__).with_name("driver") / "node"
    node.write_text(f"#!/bin/sh\n[ -e '{marker}' ] || {{ : > '{marker}'; {first_run}; }}\nexec '{real}' \"$@\"\n")
    node.chmod(0o755)
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", str(node))
    answer = DriverStart.answer
    timeouts = iter([1])  # For the first driver alone.
    monkeypatch.setattr(DriverStart, "answer", lambda self, work, usual: answer(self, work, next(timeouts, usual)))
    site["/"] = SCRIPT_ONLY
    with make_client(allow_hosts=site.address) as client:
        assert client.read(site.url(), timeout=60).pages[0].status == "ok"
    assert marker.exists()
