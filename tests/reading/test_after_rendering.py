"""The text of the first answer is kept unless the browser brings more, and `detail` says which happened."""

import pytest

from support.pages import paragraphs
from support.walls import BUNDLE, framed
from support.web import Reply

LINE = paragraphs(1)[0][:150]
UNFINISHED = framed(f'<h1>Tides</h1><p id="line">{LINE}</p><div id="story-root"></div>{BUNDLE}')


def test_without_a_browser(site, make_client, tmp_path):
    site["/"] = UNFINISHED
    page = make_client(allow_hosts=site.address, chromium=str(tmp_path / "none")).read(site.url()).pages[0]
    assert (page.status, LINE.strip() in page.content) == ("partial", True)
    assert "empty place" in page.detail
    assert "headless_browser" not in page.detail


@pytest.mark.browser
@pytest.mark.parametrize(
    ("script", "status"),
    [("", "ok"), ("line.textContent = line.textContent.slice(0, 60)", "partial")],
)
def test_a_browser_that_brings_no_more(site, client, script, status):
    site["/"], site["/assets/app.js"] = UNFINISHED, Reply(script)
    page = client.read(site.url()).pages[0]
    assert (page.status, LINE.strip() in page.content, "browser showed no more" in page.detail) == (status, True, True)


@pytest.mark.browser
def test_a_browser_that_is_refused(site, client):
    answers = iter([UNFINISHED, Reply("<h1>403 Forbidden</h1>", 403)])
    site["/"] = lambda visit: next(answers)
    page = client.read(site.url()).pages[0]
    assert (page.status, LINE.strip() in page.content, "403" in page.detail) == ("partial", True, True)


@pytest.mark.browser
def test_a_list_whose_first_entries_came_with_the_page_is_scrolled(site, client):
    row = '<li style="height:200px">Mooring NUMBER lies by the east wall and takes boats of up to nine metres.</li>'
    rows = "".join(row.replace("NUMBER", str(number)) for number in range(10))
    script = f"""let count = 10;
    new IntersectionObserver(seen => {{
      for (let n = 0; seen[0].isIntersecting && n < 10 && count < 30; n++)
        moorings.insertAdjacentHTML("beforeend", '{row}'.replace("NUMBER", count++));
    }}).observe(end)"""
    main = f'<main><h1>Moorings</h1><ul id="moorings">{rows}</ul><div id="end"></div></main>'
    site["/"] = f"<!doctype html>{main}<script>{script}</script>"
    page = client.read(site.url()).pages[0]
    assert (page.status, "Mooring 29" in page.content) == ("ok", True)
