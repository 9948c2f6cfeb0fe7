"""Our own tools, as Hermes registers them."""

import functools
from typing import Any

from agentwebsearch.core.deadline import Cancellation
from agentwebsearch.interfaces.tools import TOOLS, Tool

from . import hermes_settings
from .runtime import HOST, interruptibly, profile

SKILL_NAME = "web-research"

# Hermes lists a plugin's skill nowhere, so a description has to name it.
_ADDITIONS = {"web_research": f' Guide: skill_view("agentwebsearch:{SKILL_NAME}").'}


def register(ctx: Any) -> None:
    for tool in TOOLS:
        name = HOST.name_of(tool.name)
        description = tool.description + _ADDITIONS.get(tool.name, "")
        ctx.register_tool(
            name=name,
            toolset="web",  # So that whatever allows or denies an agent the web covers us too.
            schema={"name": name, "description": description, "parameters": tool.schema},
            handler=functools.partial(_handle, tool),
            check_fn=functools.partial(_is_offered, tool),
            description=tool.title,
            emoji="🌐",
        )


def _is_offered(tool: Tool) -> bool:
    return tool.is_offered(hermes_settings.environment())


def _handle(tool: Tool, arguments: object, **_: object) -> str:
    def answer(cancel: Cancellation) -> str:
        return tool.call(arguments, HOST, lambda: profile().client(cancel), cancel).text

    return interruptibly(answer)
