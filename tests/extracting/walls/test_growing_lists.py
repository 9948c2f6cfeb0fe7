"""Lists whose first entries are in the markup. All pages are synthetic."""

import pytest

from agentwebsearch import extract

ROWS = "".join(
    f"<li>Mooring {number} lies by the east wall and takes boats of up to nine metres." for number in range(10)
)
WATCH = "new IntersectionObserver(() => {}).observe(end)"


def read(script, after="", listed=f'<ul id="moorings" class="rows">{ROWS}</ul>'):
    return extract(f'<main><h1>Moorings</h1>{listed}{after}<div id="end"></div></main><script>{script}</script>')


@pytest.mark.parametrize(
    ("script", "after"),
    [
        (f'moorings.insertAdjacentHTML("beforeend", more); {WATCH}', ""),
        (f'document.getElementById("moorings").append(row); {WATCH}', ""),
        ('addEventListener("scroll", () => $("ul.rows").append(more))', ""),
        ("", '<div hx-get="/more" hx-trigger="revealed"></div>'),
    ],
)
def test_a_list_that_grows_on_scrolling_is_not_passed_off_as_whole(script, after):
    page = read(script, after)
    assert page.status == "partial"
    assert "as a visitor scrolls" in page.detail
    assert "Mooring 9" in page.content


@pytest.mark.parametrize(
    "script",
    [
        f"document.body.appendChild(tracker); {WATCH}",
        f'moorings.classList.add("seen"); {WATCH}',
        "moorings.append(row)",
    ],
)
def test_other_scripts_leave_it_whole(script):
    assert read(script).status == "ok"
