"""What both forms of a Markdown report need: numbered sources, limitations, and text that stays text."""

import re
from collections.abc import Iterator, Sequence

from agentwebsearch.core.markdown import destination, escape, escape_line_starts
from agentwebsearch.core.text import one_line
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.researching.schema import EvidenceItem, WorkerResult

BRIEF_CHARS = 300

# On a page, "[3]" is its own footnote. Here it would pass for one of our citations.
_FOOTNOTE = re.compile(r"\[(?=\d{1,3}\])")


class Citations:
    """Sources are numbered as they are first cited."""

    def __init__(self) -> None:
        self._sources: dict[str, EvidenceItem] = {}

    def cite(self, item: EvidenceItem) -> str:
        if not item.url:
            return "(no address given)"
        self._sources.setdefault(key := page_key(item.url), item)
        return f"[{list(self._sources).index(key) + 1}]"

    def lines(self) -> Iterator[str]:
        keys = list(self._sources)
        for number, item in enumerate(self._sources.values(), 1):
            title = as_text(item.source_title or "", 120)
            notes = [f"{title} <{destination(item.url or '')}>".strip(), as_text(item.published_date or "", 30)]
            if item.copy_of:
                original = page_key(item.copy_of)
                named = f"[{keys.index(original) + 1}]" if original in keys else f"<{destination(item.copy_of)}>"
                notes.append(f"same text as {named}, counted once")
            yield f"{number}. {' · '.join(filter(None, notes))}"


def as_text(text: str, max_length: int | None = None) -> str:
    return _FOOTNOTE.sub("[note ", escape_line_starts(escape(one_line(text, max_length))))


def confirms(item: EvidenceItem, other: EvidenceItem) -> bool:
    """Whether two of the `web` worker's quotes are the same answer from two pages."""
    return item.claim == other.claim and item.url != other.url and False not in (item.is_answer, other.is_answer)


def unanswered_note(result: WorkerResult) -> str:
    """Its line among a report's limitations."""
    return f"Unanswered: {result.angle.name} ({result.status}): {result.error or 'No reason was given.'}"


def listed(notes: Sequence[str], most: int | None) -> list[str]:
    """Bullet points; with `most`, few and short ones."""
    if most and len(notes) > most + 1:
        notes = [*notes[:most], f"And {len(notes) - most} more."]
    return [f"- {as_text(note, BRIEF_CHARS if most else None)}" for note in notes]


def document(question: str, facts: Sequence[str], sections: Sequence[tuple[str, Sequence[str]]]) -> str:
    """Without the sections that are empty."""
    parts = [f"# {as_text(question, BRIEF_CHARS)}", " · ".join(filter(None, facts))]
    for title, lines in sections:
        if lines:
            parts += [*([f"## {title}"] if title else []), "\n".join(lines).strip()]
    return "\n\n".join(parts)
