"""The Hermes plugin. Loading it needs none of our libraries: they are found, or installed, on first use."""

from pathlib import Path
from typing import Any

from . import commands, providers, tools

_SKILL = Path(__file__).parents[1] / "skills" / tools.SKILL_NAME / "SKILL.md"


def register(ctx: Any) -> None:
    tools.register(ctx)
    for provider in providers.all_providers():
        ctx.register_web_search_provider(provider)
    ctx.register_skill(tools.SKILL_NAME, _SKILL, "When to search, read or research, and how to choose angles.")
    ctx.register_cli_command(
        "agentwebsearch", "Set up and check web search and reading", commands.add_arguments, commands.run
    )
