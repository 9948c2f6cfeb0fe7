"""The Python interface: importable names, signatures, attributes, statuses and settings."""

import ast
import dataclasses
import dis
import importlib
import inspect
import typing

import pydantic

import agentwebsearch

PUBLIC_MODULES = (
    "agentwebsearch",
    "agentwebsearch.errors",
    "agentwebsearch.exchange",
    "agentwebsearch.models",
    "agentwebsearch.plugins",
    "agentwebsearch.researching.models",
    "agentwebsearch.searching.engine",
    "agentwebsearch.searching.query",
    "agentwebsearch.searching.scraped",
    "agentwebsearch.tools",
)
_PROTOCOL_METHODS = ("__call__", "__enter__", "__exit__")


def public_names():
    """By module: its `__all__`, else what it defines and the classes that it imports from another public module."""
    modules = [importlib.import_module(name) for name in PUBLIC_MODULES]
    declared = {module: set(getattr(module, "__all__", None) or _defined_in(module)) for module in modules}
    values = [getattr(module, name) for module, names in declared.items() for name in names]
    classes = {value for value in values if inspect.isclass(value)}
    for module, names in declared.items():
        names.update(name for name, value in vars(module).items() if inspect.isclass(value) and value in classes)
    return {module.__name__: sorted(names) for module, names in declared.items()}


def describe_modules(names_by_module):
    """Describes those of the names that can be imported."""
    described = {}
    for module_name, names in names_by_module.items():
        module = importlib.import_module(module_name)
        described[module_name] = {name: describe(getattr(module, name)) for name in names if hasattr(module, name)}
    return described


def describe(value):
    if typing.get_origin(value) is typing.Literal:
        return {"values": list(typing.get_args(value))}
    if inspect.isclass(value):
        return _describe_class(value)
    if inspect.isfunction(value) or inspect.ismethod(value):
        return _describe_call(value)
    return {}  # A constant must exist, but its value may be tuned.


def describe_settings(empty_file):
    """Each setting's default, and the variables that have an effect."""

    def values(**variables):
        environment = {"AGENTWEBSEARCH_CONFIG": str(empty_file), **variables}
        return setting_values(agentwebsearch.Settings(environment=environment))

    defaults = values()
    tried = {f"AGENTWEBSEARCH_{name.upper()}": ("0", "1") for name in defaults if name not in ("urls", "models")}
    tried["AGENTWEBSEARCH_BROWSER_IDLE_SECONDS"] = ("1",)
    tried["AGENTWEBSEARCH_SEARXNG_URL"] = ("http://localhost:1",)
    tried["AGENTWEBSEARCH_GEMINI_MODEL"] = ("a-model",)
    variables = [name for name, texts in tried.items() if any(values(**{name: text}) != defaults for text in texts)]
    del defaults["user_agent"]  # It names the version.
    return {"defaults": defaults, "variables": sorted(variables)}


def setting_values(settings):
    """As JSON would hold them."""

    def plain(value):
        if isinstance(value, tuple):
            return ",".join(value)  # As text, because the order matters.
        return value.as_posix() if hasattr(value, "as_posix") else value

    names = sorted(inspect.signature(agentwebsearch.Settings).parameters.keys() - {"environment"})
    return {name: plain(getattr(settings, name)) for name in names if hasattr(settings, name)}


def _defined_in(module):
    for node in ast.parse(inspect.getsource(module)).body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        names = [getattr(target, "id", getattr(target, "name", "_")) for target in targets]
        yield from (name for name in names if not name.startswith("_"))


def _describe_call(function):
    parameters, required = {}, []
    listed = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for position, parameter in enumerate(listed):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            parameters["*" if parameter.kind is parameter.VAR_POSITIONAL else "**"] = {}
            continue
        parameters[parameter.name] = facts = {}
        if parameter.kind is not parameter.KEYWORD_ONLY:
            facts["position"] = position
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        elif isinstance(parameter.default, str | int | float | tuple | None):
            facts["default"] = repr(parameter.default)
    return {"parameters": parameters, "required": required, "async": inspect.iscoroutinefunction(function)}


def _describe_class(kind):
    ours = [base for base in kind.__mro__ if base.__module__.split(".")[0] == "agentwebsearch"]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    names.update(name for base in ours for name in _set_by_constructor(base))
    if issubclass(kind, pydantic.BaseModel):
        names -= set(dir(pydantic.BaseModel))  # These vary with pydantic's version.
    members = {name: describe(getattr(kind, name, None)) for name in sorted(names) if not name.startswith("_")}
    described = {"members": members | {name: {} for name in _PROTOCOL_METHODS if name in names}}
    described["bases"] = [base.__name__ for base in kind.__mro__[1:] if _is_public(base)]
    if issubclass(kind, pydantic.BaseModel):
        described["constructor"] = _describe_model(kind)
    elif not getattr(kind, "_is_protocol", False) and inspect.isfunction(kind.__init__):
        described["constructor"] = _describe_call(kind.__init__)
    if dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            described["members"].get(field.name, {}).update(_literal_values(field.type))
    return described


def _is_public(kind):
    modules = map(importlib.import_module, ("builtins", *PUBLIC_MODULES))
    return kind is not object and any(getattr(module, kind.__name__, None) is kind for module in modules)


def _describe_model(model):
    parameters = {}
    for name, field in model.model_fields.items():
        has_default = not field.is_required() and not field.default_factory
        parameters[name] = _literal_values(field.annotation) | ({"default": repr(field.default)} if has_default else {})
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    return {"parameters": parameters, "required": required}


def _literal_values(annotation):
    return describe(annotation) if typing.get_origin(annotation) is typing.Literal else {}


def _set_by_constructor(kind):
    """The attributes that `__init__` assigns."""
    constructor = vars(kind).get("__init__")
    if not inspect.isfunction(constructor) or dataclasses.is_dataclass(kind):
        return []
    return [step.argval for step in dis.get_instructions(constructor) if step.opname == "STORE_ATTR"]
