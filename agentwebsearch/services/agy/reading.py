"""A page as agy's model retells it."""

from collections.abc import Sequence
from concurrent.futures import Future

from agentwebsearch.core.secrets import quotable
from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.services.agy.prompts import READ_INSTRUCTIONS, UNREADABLE, read_prompt
from agentwebsearch.services.agy.runner import READ_TOOL, AgyRunner, ToolFailed
from agentwebsearch.services.relayed import Relayed, each, page_failure

_AT_ONCE = 3
_LABEL = "This is a model's retelling of the page, not its text; read it without via before you quote it."


def read_pages(urls: Sequence[str], access: Access) -> list[Future[Relayed]]:
    runner = AgyRunner(access.settings)
    return each(lambda url: _retell(url, runner, access), urls, access.deadline, at_once=_AT_ONCE)


def _retell(url: str, runner: AgyRunner, access: Access) -> Relayed:
    prompt = read_prompt(url, access.settings)
    try:
        reply = runner.ask(prompt, access.deadline, instructions=READ_INSTRUCTIONS, tool=READ_TOOL)
    except ToolFailed as failure:
        raise page_failure("agy", failure.reason) from None
    if (opening := reply.text.lstrip("*# ")).startswith(UNREADABLE):
        raise page_failure("agy", quotable(opening.removeprefix(UNREADABLE).lstrip("* ")))
    if not reply.used_tool:
        raise Failure("unavailable", "agy answered without opening the page, so its words are withheld; drop via.")
    return Relayed(markdown=reply.text, note=_LABEL)
