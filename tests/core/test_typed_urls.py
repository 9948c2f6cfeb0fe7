"""Addresses as models and people mistype them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.core.urls import parse_typed, without_credentials
from agentwebsearch.errors import Failure
from support.pages import article
from support.proxies import Proxy

ADDRESS = "https://example.org/tides?day=1&port=2"
REST = ADDRESS.removeprefix("https://")
SLIPS = [
    *(f"{scheme}{REST}" for scheme in ("https:// ", "https: //", "https ://", "https://\n", "https://\u00a0", "")),
    *(f"{scheme}{REST}" for scheme in ("https:/", "https:", "https:///", "https//", "https;//", "https:\\\\", "//")),
    *(f"{scheme}{REST}" for scheme in ("htps://", "htttps://", "ttps://", "hhttps://", "HTTPS://", "https：//")),
    *(f"{scheme}{ADDRESS}" for scheme in ("https://", "http://", "URL: ", "@", "- ", "\ufeff")),
    *(form.format(ADDRESS) for form in ("<{}>", '"{}"', "`{}`", "({})", "**{}**", "“{}”", "<{}>.", "['{}']", "{}\n")),
    *(form.format(ADDRESS) for form in ("[Tides]({})", '[Tides [2]]({} "Today").', "[{0}]({0})", "[a](<{}>)")),
    *(f"{scheme}{REST}" for scheme in ("https : / / ", "https//:", "https.//", "://", "URL: ")),
    *(f"{lead_in}{ADDRESS}" for lead_in in ("1. ", "2) ", "[3] ", "[4]: ", "view-source:", '"', "(", "<", "**")),
    *(form.format(ADDRESS) for form in ("{0}]({0})", "{}【3†source】", "1. [Tides]({})")),
    *(ADDRESS.replace("&", ampersand) for ampersand in ("&amp;", "&#38;", "\\u0026")),
    "https://example.org/tides\\?day\\=1\\&port\\=2",
    "https://example. org/tides?day=1&port=2",
    ADDRESS.replace("/", "\\/"),
    "https%3A%2F%2Fexample.org%2Ftides%3Fday%3D1%26port%3D2",
    "https://example。org/tides?day=1&port=2",
    "https://example.org /tides?day=1&port=2",
]


@pytest.mark.parametrize("typed", SLIPS)
def test_a_slip_is_repaired(typed):
    assert parse_typed(typed).href == ADDRESS


def test_markdowns_escapes_are_not_taken_for_slashes():
    assert parse_typed("https://example.org/wiki/Tide\\_\\(sea\\)").href == "https://example.org/wiki/Tide_(sea)"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        *((f"{ADDRESS}{between}https://other.example/", "more than one") for between in (" ", ", ", "\n", " and ")),
        (f'["{ADDRESS}","https://other.example/"]', "more than one"),
        *((f"{label}10.1000/182", "https://doi.org/10.1000/182") for label in ("", "doi:", "DOI: ")),
        ("https://www,example.org/", "not a web address"),
    ],
)
def test_what_is_not_one_address_is_not_asked_for(client, typed, advice):
    page = client.read(typed).pages[0]
    assert (page.status, advice in page.detail) == ("invalid_url", True)


@pytest.mark.parametrize("typed", ["example.org,", "https://example.org)", "https://example.org;"])
def test_punctuation_after_a_host_is_dropped(typed):
    assert parse_typed(typed).href == "https://example.org/"


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/wiki/Tide_(sea)",
        "https://example.org/wiki/Harbour_Inc.",
        "https://example.org/a,b;c!",
        "https://example.org/web/2020/https://other.example/",
        "https://example.org/?to=https%3A%2F%2Fother.example",
        "https://example.org/a&amp;b=1",
        "https://example.org/?q=a\\(b\\)",
        "https://example.org/?urls=https://a.example/,https://b.example/",
        "https://http.example/",
        "https://https.example.org/",
        "http://http:8080/",
        "http://[::1]/",
        "http://wiki/page.html",
    ],
)
def test_a_working_address_is_left_alone(address):
    assert parse_typed(address).href == address


@pytest.mark.parametrize(
    "path",
    [
        *("./page.html", "../page.html", "saved/page.html", "saved\\page.html", "page.html", "Report.PDF"),
        *("/tmp/page", "~/page.html", "C:\\pages\\a.html", "C:/pages/a.html", "docs/guide/notes.md", "my page.html"),
        *("saved/report.docx", "file:///tmp/page.html"),
    ],
)
def test_a_file_is_not_taken_for_a_host(client, path):
    page = client.read(path).pages[0]
    assert page.status == ("refused" if path.startswith("file:") else "invalid_url")
    assert "--file" in page.detail


def test_what_could_be_either_names_the_option_when_it_fails(make_client):
    with Proxy("socks") as proxy:  # So that no name is looked up.
        page = make_client(proxy=f"socks5://{proxy.address}").read("saved/pages/index").pages[0]
    assert (page.status, "--file" in page.detail) == ("refused", True)


@pytest.mark.parametrize("typed", ["example.org/page.html", "localhost/page.html", "wiki:8080/page.html", "example.md"])
def test_a_host_is_not_taken_for_a_file(typed):
    assert typed in parse_typed(typed).href


@pytest.mark.parametrize(
    "form",
    [
        *("https:// {}", "htps://{}", "<https://{}>", "[a](https://{})", "https://https://{}", '"https://{}'),
        *("1. https://{}", "https://{0} https://{0}", "See https://{} for more"),
    ],
)
def test_a_slip_does_not_show_the_login(form):
    assert "hush" not in without_credentials(form.format("me:hush@example.org/a"))


@given(st.lists(st.sampled_from([*"<>[]()\"' :/\\.@%?#&;", "http", "https", "example.org", "::1", "\ud800"])))
def test_anything_typed_is_an_address_or_a_failure(parts):
    try:
        outcome = parse_typed("".join(parts)).protocol
    except Failure as failure:
        outcome = failure.status
    assert outcome in ("http:", "https:", "invalid_url", "refused")


def test_a_mistyped_address_is_read(site, client):
    site["/tides"] = article()
    page = client.read(site.url("/tides").replace("://", ":// ")).pages[0]
    assert (page.status, page.final_url) == ("ok", site.url("/tides"))


@pytest.mark.parametrize("ending", [".", ",", ").", '"', "`", "…", " (Tides)", " - the harbour's page"])
def test_a_missing_page_points_out_punctuation_at_the_end(site, client, ending):
    page = client.read(site.url(f"/tides{ending}")).pages[0]
    assert (page.status, repr(ending) in page.detail) == ("not_found", True)
