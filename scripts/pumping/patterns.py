"""The package's regular expressions, each with texts made from its own structure to make it backtrack."""

import ast
import contextlib
import importlib
import pkgutil
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any
from unittest import mock

import agentwebsearch

_ROOT = Path(agentwebsearch.__file__).parent
_ANCHORED = {"match", "fullmatch"}
_FUNCTIONS = _ANCHORED | {"compile", "search", "findall", "finditer", "sub", "subn", "split"}
_CANDIDATES = "a1 \n-.A_/,:;=*#<>\"'`()[]{}|\\&%$+~!?@\té中あ한ก\u0301"
_ENDINGS = ("", "\x00!")
_MOST_PREFIXES = 3

Compiled = list[tuple[str, re.Pattern[Any]]]

SHORT_INPUT = {
    "core.url_identity._WRAPPERS": "only matched whole",
    "extracting.formats.openapi.specification._Loader": "only matched whole",
    "extracting.formats.pdf.inline._ADDRESS_TO_DOT": "the last 200 characters of a line",
    "extracting.formats.pdf.inline._OPEN_ADDRESS": "the last 200 characters of a line",
    "extracting.html.classes._WHOLE_NAMES": "only matched whole",
    "extracting.html.css_rules._UNDONE_BY_SCRIPTS": "a selector of 300 characters",
    "extracting.html.css_selectors._ATTRIBUTE_OR_FORMULA": "a selector of 300 characters",
    r"extracting.html.formulas: (?<!\\)%[^\n]*+\n": "fewer than 100 comments",
    "extracting.passages.definitions._OWNERS": "the first 200 characters of a line",
    "extracting.passages.literals._CODE": "a query of 2,000 characters",
    "extracting.passages.literals._NAME": "a query of 2,000 characters",
    "extracting.passages.literals._TOKEN": "a query of 2,000 characters",
    "extracting.walls.phrases: 0open (.*?) 0close|(\\S+)": "the package's own phrases",
    "sources.agy.runner._FILE_MENTION": "looks 4,096 characters ahead",
}
"""The patterns that would grow faster than their input if they were searched for in any text, and why they are not."""


@dataclass(frozen=True)
class Expression:
    name: str
    pattern: re.Pattern[Any]
    methods: frozenset[str]
    """How the package calls it. A pattern that is only matched is not tried at every position."""

    def seconds_on(self, text: str) -> float:
        subject = text.encode(errors="replace") if isinstance(self.pattern.pattern, bytes) else text
        is_anchored = self.methods and self.methods <= _ANCHORED
        began = time.thread_time()
        for method in self.methods if is_anchored else ("findall",):
            getattr(self.pattern, method)(subject)
        return time.thread_time() - began

    def texts(self) -> Iterator[Callable[[int], str]]:
        """Functions from a length to a text: the way to a repeat, then its body or that whole way over and over."""
        repeats: dict[tuple[str, str], None] = {}
        _examples(_parser.parse(self.pattern.pattern, self.pattern.flags), "", repeats)
        for prefix, body in repeats:
            for start, unit in dict.fromkeys([(prefix, body), ("", prefix + body), ("", prefix or body)]):
                for ending in _ENDINGS:
                    yield (
                        lambda length, start=start, unit=unit, ending=ending: (
                            start + unit * (length // len(unit)) + ending
                        )
                    )


@contextlib.contextmanager
def recording() -> Iterator[Compiled]:
    """The patterns that the package compiles inside the block, such as those that it makes from lists of words."""
    compiled: Compiled = []
    real = re.compile

    def record(*arguments: Any, **options: Any) -> re.Pattern[Any]:
        pattern, caller = real(*arguments, **options), sys._getframe(1)
        package, _, module = caller.f_globals["__name__"].partition(".")
        if package == "agentwebsearch":
            compiled.append((f"{module}.{caller.f_code.co_name}", pattern))
        return pattern

    with mock.patch("re.compile", record):
        yield compiled


def expressions(compiled: Compiled) -> list[Expression]:
    """Those, the ones that a module, a class or a collection holds, and the literals that functions pass to `re`."""
    methods: dict[str, set[str]] = defaultdict(set)
    found: dict[re.Pattern[Any], Expression] = {}
    literals = []
    for path in sorted(_ROOT.rglob("*.py")):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        module_name = ".".join(path.relative_to(_ROOT).with_suffix("").parts).removesuffix(".__init__")
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Attribute(ast.Name("re"), use), [ast.Constant(text), *_]) if use in _FUNCTIONS:
                    literals.append((f"{module_name}: {text}", text, use))
                case ast.Attribute(ast.Name(name) | ast.Attribute(attr=name), use) if use in _FUNCTIONS:
                    methods[f"{module_name}.{name}" if name.startswith("_") else name].add(use)
    for module in pkgutil.walk_packages([str(_ROOT)], "agentwebsearch."):
        if not module.name.endswith("__main__"):
            for name, value in vars(importlib.import_module(module.name)).items():
                for pattern in _patterns_in(value):
                    full_name = f"{module.name.partition('.')[2]}.{name}"
                    uses = frozenset(methods[full_name] or methods[name])
                    found.setdefault(pattern, Expression(full_name, pattern, uses))
    for name, pattern in compiled:
        found.setdefault(pattern, Expression(name, pattern, frozenset()))
    known = {pattern.pattern for pattern in found}
    rest = [Expression(name, re.compile(text), frozenset([use])) for name, text, use in literals if text not in known]
    return [*found.values(), *rest]


def _patterns_in(value: object, depth: int = 4) -> Iterator[re.Pattern[Any]]:
    if isinstance(value, re.Pattern):
        yield value
    elif depth:
        if isinstance(value, dict | list | tuple | set | frozenset):
            members = [*value, *value.values()] if isinstance(value, dict) else value
        elif str(getattr(value, "__module__", "")).startswith("agentwebsearch") and hasattr(value, "__dict__"):
            members = list(vars(value).values())
        else:
            return
        for member in members:
            yield from _patterns_in(member, depth - 1)


def _examples(items: Any, prefix: str, repeats: dict[tuple[str, str], None]) -> list[str]:
    """A few texts that match `items`. Adds each long repeat to `repeats`, as the text before it and a body."""
    texts = [""]
    for kind, value in items:
        before, options = prefix + texts[0], [""]
        if kind.name == "LITERAL":
            options = [chr(value)]
        elif kind.name in ("NOT_LITERAL", "ANY", "IN"):
            options = _characters(kind, tuple(value) if isinstance(value, list) else value)
        elif kind.name == "BRANCH":
            options = [text for branch in value[1] for text in _examples(branch, before, repeats)]
        elif kind.name in ("SUBPATTERN", "ATOMIC_GROUP"):
            options = _examples(value[-1] if kind.name == "SUBPATTERN" else value, before, repeats)
        elif kind.name in ("ASSERT", "ASSERT_NOT"):
            inner = _examples(value[1], before, repeats)
            options = inner if kind.name == "ASSERT" and value[0] < 0 else [""]
        elif kind.name.endswith("REPEAT"):
            least, most, body = value
            bodies = _examples(body, before, repeats)
            if most > 1000:
                repeats.update(dict.fromkeys((before, text) for text in bodies if text))
            options = [text * least for text in bodies] + bodies[:1]
        texts = list(dict.fromkeys(text + option for text in texts for option in options))[:_MOST_PREFIXES]
    return texts


@cache
def _characters(kind: Any, value: Any) -> list[str]:
    state = _parser.State()
    state.flags = re.UNICODE
    one = _compiler.compile(_parser.SubPattern(state, [(kind, list(value) if isinstance(value, tuple) else value)]))
    named = [] if kind.name != "IN" else [item if part.name == "LITERAL" else item[0] for part, item in value
                                          if part.name in ("LITERAL", "RANGE")]  # fmt: skip
    return list(dict.fromkeys(filter(one.fullmatch, [*_CANDIDATES, *map(chr, named)])))[:_MOST_PREFIXES] or ["a"]
