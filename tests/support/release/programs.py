"""The programs: their commands and flags, the JSON that they print, the engines' names and the MCP tools."""

import json
import os
import pkgutil
import subprocess
import sys
import tomllib
from unittest import mock

import click

from support.accounts import Gemini, Kagi
from support.pages import article, paragraphs
from support.research_web import Web

QUESTION = "How often does the tide at Brest peak?"
_FACT = "The tide at Brest peaks twice a day, about fifty minutes later each time."
_COMMAND = (sys.executable, "-m", "agentwebsearch")


def start(*arguments, home, variables):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"HOME": str(home), "USERPROFILE": str(home)} | variables
    return subprocess.Popen([*_COMMAND, *map(str, arguments)], cwd=home, env=environment, encoding="utf-8", **pipes)


def output_of(*arguments, home, variables):
    with start(*arguments, home=home, variables=variables) as process:
        printed, errors = process.communicate()
    assert "Traceback" not in errors, errors
    return printed


def web_about_tides():
    web = Web()
    web.publish("port", article("The tide at Brest", [_FACT, *paragraphs()]))
    return web


def describe_package(checkout):
    """Its extras, and each program that it installs."""
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]
    programs = {name: _describe_command(_command_behind(target)) for name, target in project["scripts"].items()}
    return {"name": project["name"], "extras": list(project["optional-dependencies"]), "programs": programs}


def describe_json(home):
    """The fields that each command really prints, and the names of the engines."""
    with web_about_tides() as web, Gemini() as gemini, Kagi() as kagi:
        no_browser = {"AGENTWEBSEARCH_CHROMIUM": str(home / "no-browser")}
        patient = ("--timeout", "120")  # A call that runs out of time prints fewer fields.
        runs = {
            "search": (["search", "tide", "--read", "1", *patient], web.environment),
            "search with an answer": (["search", "tide", "--engine", "gemini", *patient], gemini.environment),
            "read": (["read", web.urls[0], *patient], web.environment),
            "research": (["research", QUESTION, "--angle", "Peak: tide peak", *patient], web.environment),
            "kagi": (["kagi", "tide", *patient], kagi.environment),
            "doctor": (["doctor", "--offline"], no_browser),
        }
        printed = {
            name: json.loads(output_of(*words, "--json", home=home, variables=variables))
            for name, (words, variables) in runs.items()
        }
    sources = [check for check in printed["doctor"]["checks"] if check["group"] in ("engines", "accounts")]
    return {
        "fields": {name: sorted(set(_field_paths(value))) for name, value in printed.items()},
        "engines": {check["name"]: check["group"] for check in sources},
    }


def describe_mcp_tools(home):
    about = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
    with start("mcp", home=home, variables={"KAGI_API_KEY": "fake", "AGENTWEBSEARCH_ACCOUNTS": "kagi"}) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        send(id=1, method="initialize", params=about)
        send(method="notifications/initialized")
        tools = send(id=2, method="tools/list")["tools"]
        server.communicate()
    return {tool["name"]: describe_schema(tool["inputSchema"]) for tool in tools}


def describe_schema(schema):
    """A JSON Schema without its wording, in a form that `breaking_changes` can compare."""
    described = {key: value for key, value in schema.items() if key not in ("description", "title")}
    if isinstance(schema.get("type"), str):
        described["type"] = [schema["type"]]
    if "items" in schema:
        described["items"] = describe_schema(schema["items"])
    if "properties" in schema:
        described["properties"] = {name: describe_schema(one) for name, one in schema["properties"].items()}
        described.setdefault("required", [])
    return described


def _command_behind(entry_point):
    with mock.patch.object(click.Command, "main", autospec=True) as main, mock.patch("sys.stdout"):
        pkgutil.resolve_name(entry_point)()
    return main.call_args.args[0]


def _describe_command(command):
    context = click.Context(command, **command.context_settings)
    flags, arguments, required = {}, {}, []
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Argument):
            names = [f"argument {len(arguments) + 1}"]
            arguments[names[0]] = {"repeats": True} if parameter.nargs == -1 else {}
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            facts = {"takes a value": not parameter.is_flag} | ({"repeats": True} if parameter.multiple else {})
            if parameter.default and isinstance(parameter.default, str | int | float):
                facts["default"] = parameter.default
            flags |= dict.fromkeys(names, facts)
        required += names if parameter.required else []
    names = command.list_commands(context) if isinstance(command, click.Group) else []
    commands = {name: _describe_command(command.get_command(context, name)) for name in names}
    return {"flags": flags, "arguments": arguments, "required": required, "commands": commands}


def _field_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _field_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{path}.{name}"
            if not name.endswith("_counts"):  # Their keys depend on what was found.
                yield from _field_paths(item, f"{path}.{name}")
