"""The Hermes plugin: its manifest, and what it registers with a mock of Hermes."""

import argparse
import importlib.util
import re
import sys
from unittest import mock

import yaml

from support.release.programs import describe_schema

_HERMES_IMPORT = re.compile(r"^(?:from|import) ((?:agent|hermes_cli|hermes_constants|tools)\b[\w.]*)", re.MULTILINE)


def describe_plugin(checkout):
    manifest = yaml.safe_load((checkout / "plugin.yaml").read_text("utf-8"))
    host = _register(checkout)
    name, _, add_arguments, _ = host.register_cli_command.call_args.args
    add_arguments(parser := argparse.ArgumentParser())
    tools = [call.kwargs for call in host.register_tool.call_args_list]
    return {
        "manifest": {key: value for key, value in manifest.items() if key not in ("version", "description")},
        "tools": {tool["name"]: describe_schema(tool["schema"]["parameters"]) for tool in tools},
        "toolsets": {tool["name"]: tool["toolset"] for tool in tools},
        "providers": [call.args[0].name for call in host.register_web_search_provider.call_args_list],
        "skills": [call.args[0] for call in host.register_skill.call_args_list],
        "commands": {name: _describe_parser(parser)},
    }


def _register(checkout):
    sources = "\n".join(path.read_text("utf-8") for path in (checkout / "hermes_plugin").rglob("*.py"))
    names = {part for name in _HERMES_IMPORT.findall(sources) for part in (name, name.split(".")[0])}
    spec = importlib.util.spec_from_file_location("released_plugin", checkout / "__init__.py")
    modules = {name: mock.MagicMock(WebSearchProvider=object) for name in names}
    modules[spec.name] = plugin = importlib.util.module_from_spec(spec)
    sys.modules.update(modules)
    try:
        spec.loader.exec_module(plugin)
        plugin.register(host := mock.Mock())
    finally:
        # Not `mock.patch.dict`, which would also unload the library's modules that the plugin imported first.
        for name in [name for name in sys.modules if name in modules or name.startswith(f"{spec.name}.")]:
            del sys.modules[name]
    return host


def _describe_parser(parser):
    described = {"flags": [flag for action in parser._actions for flag in action.option_strings], "commands": {}}
    for action in parser._actions:
        if isinstance(action.choices, dict):
            described["commands"] = {name: _describe_parser(one) for name, one in action.choices.items()}
    return described
