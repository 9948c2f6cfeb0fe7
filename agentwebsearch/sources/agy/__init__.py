"""Google's results, and pages, through the user's own Antigravity CLI."""

from agentwebsearch.core.secrets import quotable
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.access import Access
from agentwebsearch.searching.engine import AccountEngine, Cursor, ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.settings import Settings
from agentwebsearch.sources.agy.answer import WrittenAnswer
from agentwebsearch.sources.agy.prompts import (
    READ_INSTRUCTIONS,
    UNREADABLE,
    read_prompt,
    search_instructions,
    search_prompt,
)
from agentwebsearch.sources.agy.runner import READ_TOOL, AgyRunner, ToolFailed
from agentwebsearch.sources.google import redirects
from agentwebsearch.sources.google.answers import MAX_ANSWER_CHARS, caveats, not_searched
from agentwebsearch.via import Relayed, ViaService, page_failure

_RETELLING = "This is a model's retelling of the page, not its text; read it without via before you quote it."


class Agy(AccountEngine):
    index = "google"
    filters = frozenset({"language"})
    mergeable = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._runner = AgyRunner(settings)

    def check(self) -> None:
        self._runner.program()

    def search(self, query: SearchQuery, cursor: Cursor, access: Access) -> ResultPage:
        prompt = search_prompt(query, self.settings)
        reply = self._runner.ask(prompt, access.deadline, instructions=search_instructions(query))
        if not reply.used_tool:
            raise not_searched("agy")
        written = WrittenAnswer(reply.text)
        targets = redirects.resolve(written.urls, access)
        answer, hits = written.answer(targets), written.hits(targets)
        if not answer and not hits:
            raise Failure("unrecognized", "agy wrote neither an answer nor a source; try again, or use another source.")
        notes = caveats(query, hits, cut_short=len(answer) > MAX_ANSWER_CHARS)
        if hits:
            notes.insert(0, "A model wrote down these sources, and they are unchecked.")
        return ResultPage(hits=hits, answer=answer[:MAX_ANSWER_CHARS] or None, note=" ".join(notes))


class AgyVia(ViaService):
    """A page as agy's model retells it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._runner = AgyRunner(settings)

    def read_page(self, url: str, access: Access) -> Relayed:
        prompt = read_prompt(url, access.settings)
        try:
            with access.obeying_cooldown():
                reply = self._runner.ask(prompt, access.deadline, instructions=READ_INSTRUCTIONS, tool=READ_TOOL)
        except ToolFailed as failure:
            raise page_failure("agy", failure.reason) from None
        if (opening := reply.text.lstrip("*# ")).startswith(UNREADABLE):
            raise page_failure("agy", quotable(opening.removeprefix(UNREADABLE).lstrip("* ")))
        if not reply.used_tool:
            raise Failure("unavailable", "agy answered without opening the page, so its words are withheld; drop via.")
        return Relayed(markdown=reply.text, note=_RETELLING)
