"""A page of Swagger UI, Redoc or a relative is read as the specification that it shows."""

import json

import pytest

from agentwebsearch import extract
from support.pages import article, paragraphs
from support.walls import URL, page
from support.web import Reply, json_reply

SPECIFICATION = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour API", "version": "1"},
    "servers": [{"url": "https://api.harbour.example"}],
    "paths": {"/berths/{id}": {"get": {"summary": "One berth", "responses": {"200": {"description": "It's there"}}}}},
}
AS_JSON = json.dumps(SPECIFICATION)
AS_LITERAL = """{openapi: '3.0.3', info: {title: 'Harbour API'}, // The only path:
    paths: {'/berths/{id}': {get: {summary: `One berth`, responses: {200: {description: 'It\\'s there'}},}}}}"""
SWAGGER_UI = '<div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>'
INITIALIZER = f'{SWAGGER_UI}<script src="./swagger-initializer.js"></script>'


def swagger_ui(options, before=""):
    return f"{SWAGGER_UI}<script>{before}\nSwaggerUIBundle({{dom_id: '#swagger-ui', {options}}})</script>"


def script(code):
    return Reply(code, content_type="text/javascript")


INLINE = {
    "JSON": swagger_ui(f"spec: {AS_JSON}"),
    "literal": swagger_ui("spec: spec", f"const spec = {AS_LITERAL};"),
    "JSON in a string": swagger_ui(f"spec: JSON.parse({json.dumps(AS_JSON)})"),
    "data script": f'<script type="application/json">{{"spec": {AS_JSON}}}</script>{INITIALIZER}',
    "Redoc, built": '<div id="redoc"><div class="redoc-wrap"><h1>Harbour API</h1><p>Drawn</p></div></div>'
    f'<script>const __redoc_state = {{"spec": {{"data": {AS_JSON}}}}}; Redoc.hydrate(__redoc_state, redoc)</script>',
    "Scalar": f'<script id="api-reference" type="application/json">{AS_JSON}</script><script src="scalar.js"></script>',
}
LINKED = {
    "url": swagger_ui("validatorUrl: '/no', // url: '/no',\n url: 'v1.json', oauth2RedirectUrl: '/no'"),
    "origin": swagger_ui("url: window.location.origin + '/docs/v1.json'"),
    "constant": swagger_ui("url, deepLinking: true", "const url = 'v1.json'"),
    "urls": swagger_ui("url: '/no', urls: [{name: 'One', url: 'v1.json'}, {url: 'v0.json', name: 'Old'}]"),
    "primary name": swagger_ui(
        "urls: [{url: 'v0.json', name: 'Old'}, {url: 'v1.json', name: 'One'}], 'urls.primaryName': 'One'"
    ),
    "configUrl": swagger_ui("url: '/no', configUrl: '/settings/viewer'"),
    "initializer": INITIALIZER,
    "specification in a script": f'{SWAGGER_UI}<script src="swagger-ui-init.js"></script>',
    "settings in a string": swagger_ui("", """var configObject = JSON.parse('{"urls":[{"url":"v1.json"}]}')"""),
    "Redoc": '<redoc spec-url="v1.json"></redoc><script src="redoc.standalone.js"></script>',
    "Redoc.init": '<div id="docs"></div><script>Redoc.init("v1.json", {}, docs)</script>',
    "RapiDoc": '<rapi-doc spec-url="v1.json"></rapi-doc><script src="rapidoc-min.js"></script>',
    "Elements": '<elements-api apiDescriptionUrl="v1.json"></elements-api>',
    "Scalar": '<div id="app"></div><script>Scalar.createApiReference("#app", {url: "v1.json"})</script>',
}


@pytest.fixture
def read(site, client):
    site["/docs/v1.json"] = json_reply(SPECIFICATION)
    site["/settings/viewer"] = json_reply({"configUrl": "/settings/viewer", "url": "v1.json"})
    site["/docs/swagger-initializer.js"] = script('SwaggerUIBundle({url: "/no", "configUrl" : "/settings/viewer"})')
    site["/docs/swagger-ui-init.js"] = script(f'var options = {{"swaggerDoc": {AS_JSON}}}; SwaggerUIBundle(options)')

    def read(markup, query="", **options):
        site["/docs/"] = markup
        return client.read(site.url(f"/docs/{query}"), **{"backend": "direct"} | options).pages[0]

    return read


def assert_is_the_specification(found):
    assert found.status == "ok", found.detail
    assert "GET /berths/{id}" in found.content
    assert "It's there" in found.content
    assert "API specification" in found.detail


@pytest.mark.parametrize("name", INLINE)
def test_a_specification_in_the_page_needs_no_network(name):
    found = extract(page(INLINE[name]), url=URL)
    assert_is_the_specification(found)
    assert "Drawn" not in found.content


@pytest.mark.parametrize("name", LINKED)
def test_a_specification_that_the_page_names_is_fetched(read, site, name):
    found = read(page(LINKED[name]))
    assert_is_the_specification(found)
    assert found.final_url == site.url("/docs/")
    assert not {"/no", "/docs/v0.json"} & set(site.paths)


def test_the_other_specifications_are_named_and_can_be_picked(read, site):
    assert site.url("/docs/v0.json") in read(page(LINKED["urls"])).detail
    site["/docs/v0.json"] = Reply("swagger: '2.0'\npaths:\n  /quays:\n    get: {}\n", content_type="text/yaml")
    assert "GET /quays" in read(page(LINKED["urls"]), "?urls.primaryName=Old").content


def test_the_address_names_the_specification_only_where_the_viewer_allows_it(read):
    assert_is_the_specification(read(page(swagger_ui("url: '/no', queryConfigEnabled: true")), "?url=v1.json"))
    assert_is_the_specification(read(page(LINKED["url"]), "?url=/no"))


def test_a_guide_keeps_its_own_text(read):
    found = read(article(extra=LINKED["url"]))
    assert_is_the_specification(found)
    assert paragraphs()[0] in found.content


def test_a_page_about_a_viewer_is_no_viewer():
    about = '<h2 id="swagger-ui">Swagger UI</h2><pre>SwaggerUIBundle({url: "/a.json"})</pre>'
    found = extract(article(extra=f'{about}<script src="swagger-ui-bundle.js"></script>'), url=URL)
    assert (found.status, found.detail) == ("ok", None)


@pytest.mark.parametrize(
    ("answer", "status"),
    [(Reply("", 404), "not_found"), (Reply("", 401), "login_required"), (json_reply({"a": 1}), "unavailable")],
)
def test_a_specification_that_fails_is_said(read, site, answer, status):
    site["/docs/v1.json"] = answer
    found = read(page(LINKED["url"]))
    assert (found.status, found.content, site.url("/docs/v1.json") in found.detail) == (status, "", True)


def test_the_guard_sees_the_specification(read, make_site):
    other = make_site()
    assert (read(page(swagger_ui(f"url: '{other.url()}'")), backend="auto").status, other.connections) == ("refused", 0)


def test_extract_says_where_the_specification_is():
    found = extract(page(LINKED["url"]), url=URL)
    assert (found.status, "https://harbour.example/news/v1.json" in found.detail) == ("needs_javascript", True)
