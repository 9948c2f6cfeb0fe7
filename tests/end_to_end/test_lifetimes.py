"""The browser's life, and what a run leaves behind."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentwebsearch import Cancellation, UsageError
from support.engines import Engines
from support.pages import SCRIPT_ONLY, article, scripted
from support.processes import descendants, eventually, is_running
from support.web import Reply

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def new_processes():
    before = set(descendants())
    return lambda: set(descendants()) - before


@pytest.fixture
def start_cli(site, tmp_path, scratch):
    """Starts the command with an empty home and temporary folder, both of which must still be empty afterwards."""
    home = tmp_path
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    if sys.platform == "linux":  # Playwright looks for its own browser under the home folder.
        environment.setdefault("PLAYWRIGHT_BROWSERS_PATH", os.path.expanduser("~/.cache/ms-playwright"))  # noqa: PTH111
        environment["HOME"] = str(home)
    environment |= {"TMPDIR": str(scratch), "AGENTWEBSEARCH_ALLOW_HOSTS": site.address}

    def start(*arguments, **more):
        command = [sys.executable, *arguments]
        return subprocess.Popen(command, env=environment | more, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    yield start
    assert list(home.iterdir()) == []
    assert eventually(lambda: not list(scratch.iterdir()), 10), list(scratch.iterdir())


def test_a_static_page_starts_no_process(site, client, new_processes):
    site["/"] = article()
    assert client.read(site.url()).pages[0].status == "ok"
    assert not new_processes()


@pytest.mark.browser
def test_the_browser_is_reused_and_nothing_remains_after_a_close(site, client, new_processes):
    site["*"] = SCRIPT_ONLY
    site["/spin"] = scripted("while (true);")
    cancel = Cancellation()
    site["/cancelled"] = lambda visit: cancel.cancel() or Reply(delay=100)
    first = client.read([site.url("/spin"), *(site.url(f"/{number}") for number in range(9))], timeout=100).pages
    driver = min(new_processes(), key=lambda process: (process.create_time(), process.pid))
    cancelled = client.read(site.url("/cancelled"), backend="headless_browser", cancel=cancel).pages[0]
    second = client.read([site.url(f"/{number}") for number in range(10)], timeout=100).pages
    assert first[0].status != "ok"
    assert "cancelled" in cancelled.detail
    assert [page.status for page in first[1:] + second] == ["ok"] * 19
    assert is_running(driver)
    processes = new_processes()
    client.close()
    assert eventually(lambda: not any(map(is_running, processes)))


@pytest.mark.browser
def test_an_idle_browser_goes_and_comes_back(site, make_client, new_processes):
    site["/"] = SCRIPT_ONLY
    client, threads = make_client(allow_hosts=site.address, browser_idle_seconds=0.2), set(threading.enumerate())
    for _ in range(2):
        # A direct request would leave a thread that keeps its connection for half a minute.
        assert client.read(site.url(), backend="headless_browser").pages[0].status == "ok"
        assert eventually(lambda: not new_processes())
    assert eventually(lambda: not any("agentwebsearch" in new.name for new in set(threading.enumerate()) - threads))


@pytest.mark.browser
@pytest.mark.parametrize("victim", ["chrom", "node"])
def test_a_browser_killed_in_mid_call_is_replaced(site, client, new_processes, victim):
    killed = []

    def kill(visit):
        killed.extend(new_processes())
        for process in killed:
            if is_running(process) and victim in process.exe().lower():
                process.kill()
        return Reply(delay=100)

    site["/"], site["/data"], site["/next"] = scripted("fetch('/data')"), kill, SCRIPT_ONLY
    assert client.read(site.url(), backend="headless_browser").pages[0].status == "unavailable"
    assert client.read(site.url("/next")).pages[0].status == "ok"
    assert eventually(lambda: not any(map(is_running, killed)))


@pytest.mark.browser
def test_rendering_works_from_a_coroutine_and_from_threads(site, client):
    site["/"] = SCRIPT_ONLY
    policy = asyncio.get_event_loop_policy() if sys.version_info < (3, 14) else None

    def status(_=None):
        return client.read(site.url()).pages[0].status

    async def from_a_coroutine():
        return status()

    with ThreadPoolExecutor(2) as threads:
        assert [asyncio.run(from_a_coroutine()), *threads.map(status, range(2))] == ["ok"] * 3
    assert policy is None or asyncio.get_event_loop_policy() is policy


@pytest.mark.browser
@pytest.mark.skipif(sys.platform != "win32" or sys.version_info >= (3, 14), reason="loop policies of Windows")
def test_rendering_works_under_the_selector_policy(site, client):
    site["/"] = SCRIPT_ONLY
    asyncio.set_event_loop_policy(policy := asyncio.WindowsSelectorEventLoopPolicy())
    try:
        assert client.read(site.url()).pages[0].status == "ok"
        assert asyncio.get_event_loop_policy() is policy
    finally:
        asyncio.set_event_loop_policy(None)


@pytest.mark.browser
@pytest.mark.parametrize(
    "ending", ["exit", pytest.param("SIGINT", marks=posix_only), pytest.param("SIGKILL", marks=posix_only)]
)
def test_no_file_and_no_process_outlives_a_program_that_never_closes_its_client(site, start_cli, ending):
    rendering, go_on = threading.Event(), threading.Event()
    site["/"] = scripted(
        "fetch('/data').then(show)" if ending == "exit" else "fetch('/data'); setTimeout(() => { for (;;); }, 200)"
    )
    site["/data"] = lambda visit: rendering.set() or (go_on.wait(60) and "")
    program = start_cli("-c", f"import agentwebsearch; print(agentwebsearch.read('{site.url()}').pages[0].status)")
    assert rendering.wait(60)
    processes = descendants(program.pid)
    if ending != "exit":
        program.send_signal(getattr(signal, ending))
    go_on.set()
    output, errors = program.communicate(timeout=60)
    assert processes
    assert eventually(lambda: not any(map(is_running, processes)))
    if ending == "exit":
        assert (output.strip(), errors) == (b"ok", b"")


@posix_only
def test_eight_searches_do_not_hold_up_an_interrupt(start_cli):
    code = (
        "import agentwebsearch, threading\n"
        "threads = [threading.Thread(target=agentwebsearch.search, args=(f'tides {n}',), kwargs={'timeout': 600},"
        " daemon=True) for n in range(7)]\n"
        "[thread.start() for thread in threads]\n"
        "agentwebsearch.search('tides', timeout=600)"
    )
    with Engines() as engines:
        engines.answer_all("hang")
        program = start_cli("-c", code, **engines.environment)
        assert eventually(lambda: len(engines.visits) >= 2)
        program.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in program.communicate(timeout=30)[1]


def test_closing_ends_the_calls_under_way(site, client):
    site["/"] = lambda visit: client.close() or Reply(delay=100)
    assert client.read(site.url(), timeout=100).pages[0].status == "timeout"
    with pytest.raises(UsageError, match="closed"):
        client.read(site.url())
