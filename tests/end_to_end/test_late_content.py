"""Content that comes after the first text: by a timer, a request, or scrolling."""

import re

import pytest

from agentwebsearch.fetching.browser.visit import Visit
from support.pages import article
from support.web import Reply, json_reply

pytestmark = pytest.mark.browser

ROW = "`Berth ${n} lies by the north wall and takes boats of up to twelve metres.`"


def rendered(site, read, markup, script, **options):
    site["/"] = f"<!doctype html><title>Berths</title><main><h1>Berths</h1>{markup}</main><script>{script}</script>"
    return read(site.url(), backend="headless_browser", **options)


def berths(page):
    return [int(number) for number in re.findall(r"Berth (\d+)", page.content)]


def growing(total, height=300):
    return f"""let n = 0; const more = () => {{ for (let k = 0; k < 10 && n < {total}; k++) {{
        n++; list.insertAdjacentHTML('beforeend', `<p style="height: {height}px">${{{ROW}}}</p>`) }} }}; more();"""


LIST = "<div id=list></div><div id=end></div>"
BOX = f"<div id=box style='height: 500px; overflow: auto'>{LIST}</div>"
AT_END = "new IntersectionObserver(seen => seen[0].isIntersecting && %s).observe(end)"
NEAR_END = "innerHeight + scrollY > document.body.offsetHeight - 50"
DEBOUNCED = f"let t; onscroll = () => {{ clearTimeout(t); t = setTimeout(() => {NEAR_END} && more(), 150) }}"


@pytest.mark.parametrize(
    ("markup", "script"),
    [
        (LIST, growing(40) + AT_END % "more()"),
        (LIST, growing(40) + AT_END % "fetch('/data').then(more)"),
        (LIST, growing(40) + DEBOUNCED),
        (LIST, growing(40, height=20) + AT_END % "more()"),
        (LIST, growing(40, height=20) + DEBOUNCED),
        (BOX, growing(40, 100) + "box.onscroll = () => box.scrollTop + 520 > box.scrollHeight && more()"),
    ],
    ids=["marker", "request", "timer", "short, marker", "short, timer", "inner box"],
)
def test_a_list_that_grows_on_scrolling_is_read_to_its_end(site, read, markup, script):
    site["/data"] = Reply("{}", delay=0.2)
    page = rendered(site, read, markup, script)
    assert (page.status, berths(page)) == ("ok", list(range(1, 41)))


@pytest.mark.parametrize("height", [300, 2])
def test_an_endless_list_says_that_it_was_still_growing(site, read, height):
    page = rendered(site, read, LIST, growing(10**6, height) + AT_END % "more()")
    assert page.status == "partial"
    assert "still growing" in page.detail
    assert berths(page)[:20] == list(range(1, 21))


WINDOW = (
    "<div id=box style='height:400px;overflow:auto'><div id=list style='position:relative;height:%dpx'></div></div>"
)
FIRST_ROW = "const first = Math.floor(box.scrollTop / 40) + 1, last = Math.min(first + 11, list.offsetHeight / 40);"
REDRAWS = f"""(box.onscroll = () => {{ {FIRST_ROW} list.innerHTML = ''; for (let n = first; n <= last; n++)
    list.innerHTML += `<div style="position:absolute;top:${{n*40-40}}px">${{{ROW}}}<b hidden>Berth 0</b></div>` }})()"""
REUSES = f"""list.innerHTML = '<div style="position: absolute"></div>'.repeat(12);
    (box.onscroll = () => {{ {FIRST_ROW} for (let n = first; n <= last; n++) {{
    const row = list.children[n % 12]; row.style.top = `${{n * 40 - 40}}px`; row.textContent = {ROW} }} }})()"""
DROPS = growing(60) + AT_END % "(more(), [...list.children].slice(0, -15).forEach(row => row.remove()))"


@pytest.mark.parametrize(
    ("markup", "script"),
    [(WINDOW % 2400, REDRAWS), (WINDOW % 2400, REUSES), (LIST, DROPS)],
    ids=["redraws", "reuses", "drops"],
)
def test_a_virtual_list_keeps_each_row_once_and_in_order(site, read, markup, script):
    page = rendered(site, read, markup, script)
    assert (page.status, berths(page)) == ("ok", list(range(1, 61)))


def test_a_virtual_list_that_is_too_long_says_so(site, read):
    page = rendered(site, read, WINDOW % 400_000, REDRAWS)
    assert page.status == "partial"
    assert berths(page) == list(range(1, len(berths(page)) + 1))


def test_rows_that_are_only_brought_up_to_date_are_not_kept_twice(site, read):
    rows = f"[1, 2, 3, 4].map(n => `<p style='height: 900px'>${{{ROW}}} Since ${{Date.now()}}.</p>`).join('')"
    page = rendered(site, read, LIST, f"setInterval(() => {{ list.innerHTML = {rows} }}, 40)")
    assert (page.status, berths(page)) == ("ok", [1, 2, 3, 4])


def test_scrolling_changes_neither_the_address_nor_presses_anything(site, read):
    markup = LIST + "<button onclick=\"fetch('/pressed')\">Load more</button>"
    page = rendered(site, read, markup, growing(10) + "onscroll = () => scrollY && history.pushState(0, '', '/next')")
    assert (page.final_url, site.paths) == (site.url(), ["/"])


SPINNER = "late.innerHTML = '<div class=spinner style=height:20px></div>';"


@pytest.mark.parametrize(
    "script",
    [
        "setTimeout(show, 1500)",
        "setTimeout(() => fetch('/quick').then(() => setTimeout(show, 600)), 600)",
        "const sleep = () => new Promise(wake => setTimeout(wake, 500)); sleep().then(sleep).then(show)",
        "fetch('/quick').then(() => fetch('/quick?2')).then(() => import('/late.js'))",
        "let n = 0; setInterval(() => ++n === 8 && show(), 100)",
        SPINNER + "fetch('/slow').then(show)",
    ],
    ids=["timer", "timers and a request", "sleeps", "requests", "countdown", "spinner"],
)
def test_a_page_with_text_is_not_returned_while_more_is_on_its_way(site, read, script):
    site["/quick"], site["/slow"] = json_reply({}), Reply("{}", delay=3.5)
    site["/late.js"] = Reply("show()", content_type="text/javascript")
    show = "const show = () => { late.innerHTML = '<p>The last boat came in at nine.</p>' };"
    site["/"] = article(extra=f"<script>{show}{script}</script>").replace("</article>", "<div id=late></div></article>")
    page = read(site.url(), backend="headless_browser")
    assert page.status == "ok"
    assert page.content.endswith("at nine.")


@pytest.mark.parametrize(
    "script",
    [SPINNER + "fetch('/slow')", "setTimeout(() => late.append('At nine.'), 99_000)"],
    ids=["request", "timer"],
)
def test_a_part_that_is_still_loading_when_time_runs_out_is_reported(site, read, monkeypatch, script):
    monkeypatch.setattr("agentwebsearch.fetching.browser.settling._PATIENCE_SECONDS", 1000)
    # The deadline falls in the middle of a measurement, as it does by chance on a busy machine.
    watch = Visit._watch
    monkeypatch.setattr(Visit, "_watch", lambda self, left, **how: watch(self, left if left > 1 else 0, **how))
    assert rendered(site, read, "<p>The browser is up before the clock starts.</p>", "").status == "ok"
    site["/slow"] = Reply("{}", delay=100)
    site["/late"] = with_script(script)
    page = read(site.url("/late"), backend="headless_browser", timeout=6)
    assert page.status == "partial"
    assert "still loading" in page.detail


def test_a_script_that_is_stopped_halfway_when_time_runs_out_leaves_the_page_partial(site, read, monkeypatch):
    watch, started = Visit._watch, []

    async def start_work_near_the_end(self, left, **how):
        if left < 1 and not started:
            started.append(await self._tab.send("Runtime.evaluate", expression="setTimeout(work, 20)"))
        return await watch(self, left if left > 1 else 0, **how)

    monkeypatch.setattr(Visit, "_watch", start_work_near_the_end)
    monkeypatch.setattr("agentwebsearch.fetching.browser.settling._QUIET_SECONDS_WITH_STREAM", 1000)
    work = "const work = () => { late.append('The first half.'); while (true); };"
    site["/"] = with_script(f"{work} new Worker(URL.createObjectURL(new Blob([''])))")
    page = read(site.url(), backend="headless_browser", timeout=6)
    assert page.status in ("partial", "timeout")


def with_script(script, markup="<div id=late></div>"):
    return article(extra=f"<script>{script}</script>").replace("</article>", f"{markup}</article>")


@pytest.mark.parametrize(
    ("script", "markup"),
    [
        ("let n = 0; setInterval(() => late.textContent = `${n} ${'fish '.repeat(++n % 2 ? n + 9 : 1)}`, 500)", ""),
        ("let n = 0; setInterval(() => late.textContent = 'Welcome to the harbour, '.repeat(n++ % 4), 200)", ""),
        ("new Worker(URL.createObjectURL(new Blob([''])))", "<h2>Loading data</h2><pre>Loading model...</pre>"),
    ],
    ids=["carousel", "typed line", "section on loading"],
)
def test_a_finished_page_settles_whatever_else_goes_on_in_it(site, read, monkeypatch, script, markup):
    monkeypatch.setattr("agentwebsearch.fetching.browser.settling._PATIENCE_WITH_SPINNER", 1000)
    monkeypatch.setattr("agentwebsearch.fetching.browser.visit.SETTLING_TIMEOUT", 1000)
    monkeypatch.delattr("agentwebsearch.fetching.browser.visit.Visit._unsettled_response")
    site["/"] = with_script(script, f"<div id=late></div>{markup}")
    page = read(site.url(), backend="headless_browser")
    assert (page.status, page.detail) == ("ok", None)


@pytest.mark.parametrize(
    "step",
    [
        f"late.insertAdjacentHTML('beforeend', `<p>${{{ROW}}}</p>`)",
        f"late.textContent += {ROW}",
        f"late.lastChild?.remove(); late.innerHTML += `<p>${{{ROW}}}</p><p>${{n}} so far</p>`",
    ],
    ids=["rows", "one line", "rows and their count"],
)
def test_text_that_arrives_in_small_steps_is_not_taken_for_a_carousel(site, read, step):
    site["/"] = with_script(f"let n = 0; setInterval(() => {{ if (++n <= 6) {{ {step} }} }}, 400)")
    assert berths(read(site.url(), backend="headless_browser", extractor="full")) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("status", "expected"), [(500, "partial"), (429, "partial"), (401, "ok")])
def test_a_page_whose_data_failed_is_not_whole(site, read, status, expected):
    site["/data"] = Reply("{}", status)
    introduction = "<p>All the berths of the harbour, with their lengths, their depths and what they cost a night.</p>"
    page = rendered(site, read, introduction + LIST, "fetch('/data')")
    assert page.status == expected
    assert expected == "ok" or f"HTTP {status}" in page.detail
