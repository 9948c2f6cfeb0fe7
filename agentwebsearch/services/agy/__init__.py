"""Google's results through the user's own Antigravity CLI."""

from agentwebsearch.errors import Failure
from agentwebsearch.searching.access import Access
from agentwebsearch.searching.engine import AccountEngine, Cursor, ResultPage
from agentwebsearch.searching.query import SearchQuery
from agentwebsearch.services.agy.answer import WrittenAnswer
from agentwebsearch.services.agy.prompts import search_instructions, search_prompt
from agentwebsearch.services.agy.runner import AgyRunner
from agentwebsearch.services.google import links
from agentwebsearch.services.google.answers import MAX_ANSWER_CHARS, caveats, not_searched
from agentwebsearch.settings import Settings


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
        targets = links.resolve(written.urls, access)
        answer, hits = written.answer(targets), written.hits(targets)
        if not answer and not hits:
            raise Failure("unrecognized", "agy wrote neither an answer nor a source; try again, or use another source.")
        notes = caveats(query, hits, cut_short=len(answer) > MAX_ANSWER_CHARS)
        if hits:
            notes.insert(0, "A model wrote down these sources, and they are unchecked.")
        return ResultPage(hits=hits, answer=answer[:MAX_ANSWER_CHARS] or None, note=" ".join(notes))
