"""The tools and the library as frameworks see them: by signature, annotations and docstring."""

import inspect
import pickle
import subprocess
import sys
from typing import Literal, get_args, get_origin, get_type_hints

import jsonschema
import pydantic
import pytest

import agentwebsearch
from agentwebsearch import tools
from agentwebsearch.interfaces.tools import TOOLS
from support import pages
from support.data import ROOT
from support.hosts.replies import comparable, number_after

ALL_TOOLS = pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
LIBRARY = pytest.mark.parametrize("name", ["search", "read", "research", "extract", "kagi_enriched_search"])
TYPES = {"string": str, "integer": int, "boolean": bool, "array": list[str]}


def schema_of(function):
    """Made as frameworks make it."""
    hints = get_type_hints(function, include_extras=True)
    fields = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
    }
    return pydantic.create_model("Arguments", **fields).model_json_schema()


@pytest.fixture
def reaching(monkeypatch, engines, site):
    for name, value in {**engines.environment, "AGENTWEBSEARCH_ALLOW_HOSTS": site.address}.items():
        monkeypatch.setenv(name, value)


def test_every_tool_is_a_function():
    assert sorted(tools.__all__) == sorted(tool.name for tool in TOOLS)


@ALL_TOOLS
def test_a_functions_signature_is_its_tools(tool):
    function = getattr(tools, tool.name)
    declared, hints = inspect.signature(function).parameters, get_type_hints(function)

    assert (function.__name__, hints["return"]) == (tool.name, str)
    assert list(declared) == [parameter.name for parameter in tool.parameters]
    for parameter in tool.parameters:
        hint = hints[parameter.name]
        assert declared[parameter.name].default is (inspect.Parameter.empty if parameter.required else None)
        kind, *rest = (hint,) if parameter.required else get_args(hint)
        assert rest == ([] if parameter.required else [type(None)])
        if parameter.choices:
            assert (get_origin(kind), get_args(kind)) == (Literal, tuple(parameter.choices))
        else:
            assert kind == TYPES[parameter.type]


@ALL_TOOLS
def test_a_function_has_its_tools_descriptions_and_limits(tool):
    function = getattr(tools, tool.name)
    schema, documented = schema_of(function), inspect.getdoc(function)

    assert documented.startswith(f"{tool.description}\n\nArgs:\n")
    assert schema["required"] == tool.schema["required"]
    for name, defined in tool.schema["properties"].items():
        if description := defined.pop("description", None):
            assert f"    {name}: {description}" in documented.splitlines()
        shown = schema["properties"][name]
        assert shown.get("anyOf", [shown])[0].items() >= defined.items()


def test_a_function_returns_the_tools_reply_and_reads_on_without_a_request(reaching, call, site):
    site["/"] = pages.article(texts=pages.paragraphs(40))
    first = tools.web_read([site.url()])
    assert "to the end" in tools.web_read([site.url()], start=number_after("start", first))
    assert site.paths == ["/"]
    assert comparable(first) == comparable(call("web_read", urls=site.url()).text)
    assert comparable(tools.web_search("tide", limit=3)) == comparable(call("web_search", query="tide", limit=3).text)


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        ({}, "query is required"),
        ({"query": "tide", "limit": 99}, "from 1 to 50"),
        ({"query": "tide", "freshness": "hour"}, "day, week, month, year"),
        ({"query": "tide", "num_results": 3}, "no argument 'num_results'"),
        ({"query": "tide", "engines": ["kagi"]}, "AGENTWEBSEARCH_ACCOUNTS"),
    ],
)
def test_a_wrong_call_comes_back_as_text(reaching, engines, sent, named):
    reply = tools.web_search(**sent)
    assert reply.startswith("Error: ")
    assert named in reply
    assert not engines.visits


def test_a_wrong_setting_comes_back_as_text(monkeypatch, site):
    monkeypatch.setenv("AGENTWEBSEARCH_VENDORS", "perhaps")
    assert "AGENTWEBSEARCH_VENDORS" in tools.web_read([site.url()])


def test_an_alias_is_understood(reaching, site):
    site["/"] = pages.article()
    assert f"{site.url()}: ok." in tools.web_read(url=site.url())


@LIBRARY
def test_the_librarys_annotations_resolve(client, name):
    function, method = getattr(agentwebsearch, name), getattr(client, name)
    hints = get_type_hints(function)

    assert hints == get_type_hints(method)
    assert list(hints) == [*inspect.signature(function).parameters, "return"]
    assert pickle.loads(pickle.dumps(function)) is function


@LIBRARY
def test_a_schema_leaves_out_only_what_takes_a_python_object(client, name):
    function = getattr(agentwebsearch, name)
    schema = schema_of(function)

    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema == schema_of(getattr(client, name))
    expected = inspect.signature(function).parameters.keys() - {"cancel", "progress", "fits", "gemini"}
    assert schema["properties"].keys() == expected


def test_pydantic_leaves_one_string_whole(reaching, site):
    site["/"] = pages.article()
    assert pydantic.validate_call(agentwebsearch.read)(site.url()).pages[0].status == "ok"
    assert pydantic.validate_call(agentwebsearch.search)("tide", engines="duckduckgo").status == "ok"


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import agentwebsearch, agentwebsearch.tools", {"agentwebsearch.client", "pydantic", "requests"}),
        ("from agentwebsearch import read, search", {"agentwebsearch.researching", "pydantic"}),
    ],
)
def test_importing_loads_no_more_than_is_needed(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not unwanted & set(loaded.stdout.split())
