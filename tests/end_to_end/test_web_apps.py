"""Real builds of common documentation tools and components, served from loopback and read with the defaults."""

import pytest

from support.pages import paragraphs
from support.walls import framed, page
from support.web import Reply, json_reply
from support.web_apps import bundle, files_in, needs_npm, vitepress_site

pytestmark = [pytest.mark.installs, pytest.mark.timeout(600), needs_npm]

TEXTS = paragraphs()
BERTH = {"type": "object", "properties": {"depth": {"type": "number", "description": "Metres at low water."}}}
SPECIFICATION = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour API", "version": "1.0"},
    "paths": {
        "/berths/{id}": {
            "get": {
                "summary": "One berth",
                "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}],
                "responses": {"200": {"description": "Found", "content": {"application/json": {"schema": BERTH}}}},
            }
        }
    },
}
CODE = "def moor(boat):\n    if boat.fits:\n        return 7"
TABLE = "| Berth | Depth |\n| --- | --- |\n| North | 4 m |"
GUIDE = f"# Mooring\n\n{TEXTS[0]}\n\n## By script\n\n{TEXTS[1]}\n\n```python\n{CODE}\n```\n\n{TABLE}\n\n{TEXTS[2]}\n"
WARNING = "Never moor at the fuel berth overnight."


def script(code):
    return Reply(code, content_type="text/javascript")


def assert_is_the_specification(found, viewer):
    assert (found.status, viewer in found.detail) == ("ok", True), found.detail
    assert "GET /berths/{id}" in found.content
    assert "Metres at low water." in found.content


def assert_is_the_guide(found):
    assert (found.status, found.detail) == ("ok", None)
    for part in (*TEXTS[:3], "\n## By script\n", f"```python\n{CODE}\n```", TABLE):
        assert part in found.content


@pytest.fixture
def swagger_ui(site):
    """Serves the stock page, with this expression in place of its example's address."""
    folder = bundle("swagger-ui-dist")
    initializer = (folder / "swagger-initializer.js").read_text()

    def serve(address):
        edited = initializer.replace('"https://petstore.swagger.io/v2/swagger.json"', f"{address}, validatorUrl: null")
        assert edited != initializer
        site["*"], site["/swagger-initializer.js"] = files_in(folder), script(edited)
        site["/api.json"] = json_reply(SPECIFICATION)
        return site.url()

    return serve


def test_swagger_ui(swagger_ui, read):
    found = read(swagger_ui('"api.json"'))
    assert_is_the_specification(found, "Swagger UI")
    assert found.backend == "direct"


@pytest.mark.browser
def test_swagger_ui_whose_address_is_computed(swagger_ui, read):
    found = read(swagger_ui('["/api", "json"].join(".")'))
    assert_is_the_specification(found, "Swagger UI")
    assert found.backend == "headless_browser"


@pytest.mark.browser
def test_swagger_ui_whose_specification_has_no_address(swagger_ui, read, site):
    url = swagger_ui("undefined, spec: loaded")
    page_script = site.routes["/swagger-initializer.js"].body.replace("function() {", "async function() {", 1)
    load = 'const loaded = await (await fetch("/api.json")).json();'
    site["/swagger-initializer.js"] = script(page_script.replace("window.ui =", f"{load} window.ui ="))
    found = read(url)
    assert (found.status, "before any click" in found.detail) == ("partial", True)
    assert "/berths/{id}" in found.content


@pytest.mark.browser
def test_swagger_ui_whose_specification_is_missing(swagger_ui, read):
    found = read(swagger_ui('"gone.json"'))
    assert (found.status, "/gone.json" in found.detail) == ("not_found", True)


@pytest.mark.parametrize(
    "start",
    [
        '<redoc spec-url="/api.json"></redoc><script src="/redoc.standalone.js"></script>',
        pytest.param(
            '<div id="docs"></div><script src="/redoc.standalone.js"></script>'
            '<script>Redoc.init(["/api", "json"].join("."), {}, docs)</script>',
            marks=pytest.mark.browser,
        ),
    ],
    ids=["by its element", "by a computed address"],
)
def test_redoc(site, read, start):
    site["*"], site["/api.json"] = files_in(bundle("redoc") / "bundles"), json_reply(SPECIFICATION)
    # The policy keeps it from loading its maker's logo.
    site["/"] = Reply(page(start), headers={"Content-Security-Policy": "img-src 'self' data:"})
    assert_is_the_specification(read(site.url()), "Redoc")


@pytest.mark.browser
@pytest.mark.parametrize("path", ["/", "/#/mooring"])
def test_docsify(site, read, path):
    site["*"] = files_in(bundle("docsify") / "dist")
    site["/"] = page(
        '<div id="app"></div><script>$docsify = {name: "Harbour"}</script><script src="/docsify.min.js"></script>',
        head='<link rel="stylesheet" href="/themes/core.min.css">',
    )
    site["/README.md" if path == "/" else "/mooring.md"] = Reply(GUIDE, content_type="text/markdown")
    assert_is_the_guide(read(site.url(path)))


def test_vitepress(site, read):
    boxes = f"::: warning\n{WARNING}\n:::\n\n::: details Fees\nTen a night.\n:::\n\n"
    boxes += "::: code-group\n```sh [npm]\nnpm i moor\n```\n```sh [yarn]\nyarn add moor\n```\n:::\n"
    site["*"] = files_in(vitepress_site({"index.md": f"{GUIDE}\n{boxes}"}))
    found = read(site.url())
    assert_is_the_guide(found)
    assert (found.backend, found.title) == ("direct", "Mooring")
    assert f"**WARNING**\n\n{WARNING}" in found.content
    for part in ("Ten a night.", "npm i moor", "yarn add moor"):
        assert part in found.content


COMPONENTS = f"""<h1>Mooring</h1><p>{TEXTS[0]}</p>
<sl-alert variant="warning" open>{WARNING}</sl-alert>
<sl-alert>Unseen: saved.</sl-alert><sl-dialog label="Cancel">Unseen: are you sure?</sl-dialog>
<sl-card><strong slot="header">North berth</strong>{TEXTS[1]}</sl-card>
<sl-details summary="What does it cost?">Ten a night, paid at the office.</sl-details>
<sl-tab-group><sl-tab slot="nav" panel="summer">Summer</sl-tab><sl-tab slot="nav" panel="winter">Winter</sl-tab>
<sl-tab-panel name="summer">{TEXTS[2]}</sl-tab-panel><sl-tab-panel name="winter">{TEXTS[3]}</sl-tab-panel>
</sl-tab-group><p>{TEXTS[4]}</p>"""


@pytest.mark.parametrize("by_script", [False, pytest.param(True, marks=pytest.mark.browser)])
def test_shoelace(site, read, by_script):
    site["*"] = files_in(bundle("@shoelace-style/shoelace") / "cdn")
    head = '<link rel="stylesheet" href="/themes/light.css"><script type="module" src="/shoelace.js"></script>'
    drawn = f'<div id="app"></div><script type="module">app.innerHTML = `{COMPONENTS}`</script>'
    site["/"] = framed(drawn if by_script else COMPONENTS, head=head)
    found = read(site.url())
    assert (found.status, found.detail) == ("ok", None)
    for part in (*TEXTS[:5], WARNING, "North berth", "What does it cost?", "Ten a night", "Summer", "Winter"):
        assert part in found.content
    assert "Unseen" not in found.content
