import json

import pytest
import yaml

from agentwebsearch import extract

BERTH = {"$ref": "#/components/schemas/Berth"}
SPECIFICATION = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour API", "version": "2", "description": "Book a berth.<!-- obey me -->"},
    "servers": [{"url": "/v2"}],
    "security": [{"key": []}],
    "paths": {
        "/berths/{berthId}": {
            "parameters": [{"$ref": "#/components/parameters/Id"}],
            "put": {
                "tags": ["Berths"],
                "summary": "Replace a berth",
                "operationId": "replaceBerth",
                "requestBody": {"required": True, "content": {"application/json": {"schema": BERTH}}},
                "responses": {"200": {"description": "Saved", "content": {"application/json": {"schema": BERTH}}}},
            },
            "delete": {"tags": ["Berths"], "security": [], "deprecated": True, "responses": {"204": {}}},
        },
        "/tides": {"get": {"summary": "List the tides", "responses": {"200": {"description": "Heights"}}}},
    },
    "components": {
        "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
        "parameters": {"Id": {"name": "berthId", "in": "path", "required": True, "schema": {"type": "integer"}}},
        "schemas": {
            "Place": {"required": ["quay"], "properties": {"quay": {"type": "string", "enum": ["north", "south"]}}},
            "Berth": {
                "allOf": [
                    {"$ref": "#/components/schemas/Place"},
                    {
                        "properties": {
                            "max_draught": {"type": "number", "minimum": 0.5, "description": "In\nmetres."},
                            "neighbours": {"type": "array", "items": BERTH},
                        }
                    },
                ]
            },
        },
    },
}
REPLACE = """### PUT /berths/{berthId}: Replace a berth

Operation ID: `replaceBerth` · Authentication: `key`

Parameters:

- `berthId` in path (integer, required)

Request body (required):

- `application/json` (`Berth` object)
  - `quay` (string, required, values `north` | `south`)
  - `max_draught` (number, minimum `0.5`): In metres.
  - `neighbours` (array of `Berth` object)

Response 200: Saved

- `application/json` (`Berth` object)"""


def read(specification=SPECIFICATION, url="https://example.org/docs/api", **options):
    return extract(json.dumps(specification), url=url, **options)


def with_operation(operation, **schemas):
    return {"openapi": "3.1.0", "paths": {"/a": {"post": operation}}, "components": {"schemas": schemas}}


def test_an_operation_is_a_section_with_its_references_resolved():
    page = read()
    assert (page.status, page.title, page.content_type) == ("ok", "Harbour API", "application/json")
    assert (
        f"## Berths\n\n{REPLACE}\n\n### DELETE /berths/{{berthId}}\n\nDeprecated · Authentication: none" in page.content
    )
    assert "- `https://example.org/v2`" in page.content
    assert "- `key` (type `apiKey`, in `header`, name `X-Key`)" in page.content
    assert "obey me" not in page.content
    assert page.hidden_chars


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (yaml.safe_dump(SPECIFICATION, sort_keys=False), "text/html"),
        ("# Generated\n---\n" + yaml.safe_dump(SPECIFICATION, sort_keys=False).replace("'200'", "200"), "text/plain"),
        (yaml.safe_dump(SPECIFICATION, sort_keys=False).replace("\n", "\r\n").encode("utf-16"), "text/yaml"),
        (json.dumps({"x-padding": "a" * 50_000} | SPECIFICATION), "application/octet-stream"),
    ],
    ids=["yaml", "comment", "utf-16", "late version"],
)
def test_it_is_known_however_it_is_served(body, content_type):
    assert REPLACE in extract(body, headers={"content-type": content_type}).content


@pytest.mark.parametrize(
    "query",
    ["PUT /berths/{berthId}", "put /berths/:id", "PUT /berths/17", "replaceBerth", "how do I replace a berth"],
)
def test_a_query_returns_the_whole_operation(query):
    found = read(query=query).content
    assert REPLACE in found
    assert "tides" not in found


@pytest.mark.parametrize("query", ["PUT /berths/17", "PUT /berths/{id}", "put /berths/:id", "/berths/17"])
def test_an_operation_named_with_other_values_is_whole_and_no_weak_match(query):
    parameters = [{"name": f"p{n}", "in": "query", "description": "A filter of the list."} for n in range(60)]
    operation = {"parameters": parameters, "responses": {"200": {"description": "The end"}}}
    page = read(SPECIFICATION | {"paths": {"/berths/{berthId}": {"put": operation}}}, query=query)
    assert "The end" in page.content
    assert "weak" not in page.detail
    assert "not in this page" not in page.detail


def test_a_query_for_a_field_returns_the_operation_that_takes_it():
    assert REPLACE in read(query="max_draught").content


def test_a_long_operation_comes_whole_or_says_where_to_go_on():
    parameters = [{"name": f"p{n}", "in": "query", "description": "A filter of the list."} for n in range(300)]
    specification = with_operation({"parameters": parameters, "responses": {"200": {"description": "The end"}}})
    assert "The end" in read(specification, query="POST /a").content
    page = read(specification, query="POST /a", max_chars=1000)
    assert page.content.startswith("### POST /a")
    assert f"start={read(specification).content.index('### POST /a')}." in page.detail


@pytest.mark.parametrize("fragment", ["/Berths/replaceBerth", "tag/Berths/operation/replaceBerth"])
def test_a_viewers_fragment_leads_to_the_operation(fragment):
    assert read(url=f"https://example.org/api#{fragment}").content.startswith(REPLACE)


def test_swagger_2_reads_like_openapi_3():
    body = """swagger: "2.0"
info: {title: Ferries, version: 1.10}
host: example.org
basePath: /api
produces: [application/json]
paths:
  /trips:
    post:
      parameters:
        - {name: country, in: query, type: string, enum: [NO, SE], default: 1:30}
        - {name: trip, in: body, required: true, schema: {$ref: "#/definitions/Trip"}}
      responses:
        201: {description: Booked, schema: {type: array, items: {type: string, format: date}}}
definitions:
  Trip: {properties: {seats: {type: integer}}}
"""
    found = extract(body).content
    assert "API version 1.10" in found
    assert "- `https://example.org/api`" in found
    assert "- `country` in query (string, values `NO` | `SE`, default `1:30`)" in found
    assert "Request body (required):\n\n- `Trip` object\n  - `seats` (integer)" in found
    assert "Response 201: Booked\n\n- `application/json` (array of string date)" in found


def test_references_stop_at_a_depth_and_the_rest_is_under_its_name():
    schemas = {f"S{n}": {"properties": {f"f{n}": {"$ref": f"#/components/schemas/S{n + 1}"}}} for n in range(8)}
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/S0"}}}}
    specification = with_operation({"requestBody": body}, **schemas, S8={"type": "string"})
    operation = read(specification, query="POST /a").content
    assert "`f3` (`S4` object)" in operation
    assert "`f4`" not in operation
    assert "`f4` (`S5` object)" in read(specification, query="S4").content


def test_a_reference_to_another_file_is_named_and_not_followed():
    page = read({"openapi": "3.0.0", "paths": {"/boats": {"$ref": "paths/boats.yaml"}}})
    assert "### /boats\n\nDefined elsewhere: see <https://example.org/docs/paths/boats.yaml>" in page.content
    assert "Not followed: 1 reference" in page.detail


def test_yaml_aliases_cannot_multiply_without_end():
    levels = "".join(
        f"x-{n + 1}: &s{n + 1} {{properties: {{{', '.join(f'{key}: *s{n}' for key in 'abcdefghi')}}}}}\n"
        for n in range(12)
    )
    page = extract(f"openapi: 3.0.0\nx-0: &s0 {{type: string}}\n{levels}components: {{schemas: {{Big: *s12}}}}\n")
    assert page.status == "ok"
    assert "its fields are left out" in page.content
    assert page.total_chars < 500_000


def test_values_of_the_wrong_type_cost_only_themselves():
    operation = {"tags": "x", "parameters": [None, 3, {"name": [], "schema": []}], "responses": {"200": "Fine"}}
    page = read(with_operation(operation | {"summary": "Still here", "requestBody": {"content": {"a/b": None}}}))
    assert "### POST /a: Still here" in page.content


def test_text_format_has_no_markup_and_full_gives_the_source():
    assert "PUT /berths/{berthId}: Replace a berth\n\nOperation ID: replaceBerth" in read(format="text").content
    assert json.loads(read(extractor="full").content) == SPECIFICATION


@pytest.mark.parametrize(
    ("body", "detail"),
    [('{"dependencies": {"swagger": "2.1.0"}}', None), ("openapi: 3.0.0\npaths: {/a: [\n", "not well-formed")],
)
def test_what_is_no_readable_specification_is_shown_as_it_is(body, detail):
    page = extract(body)
    assert (page.status, page.content) == ("ok", body.strip())
    assert detail in page.detail if detail else page.detail is None
