"""Where an exact term stands in a text, and which of those places define it."""

import difflib
import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property

from agentwebsearch.core.text import fold
from agentwebsearch.extracting.indexed_content import IndexedContent
from agentwebsearch.extracting.passages.json_units import JsonEntry
from agentwebsearch.extracting.passages.literals import ExactTerm
from agentwebsearch.extracting.passages.units import Unit

PAGE_TITLE = -1
"""Stands for the page's title among the numbers of units."""

_MAX_JUDGED = 3000
_MAX_LEAD = 200
_MAX_SIMILAR = 3
_MAX_NAMES_COMPARED = 2000
_MARGIN = re.compile(r"^[\s>#|:]*(?:[-*+•] |\d+(?:\.\d+)*[.)]? )?")
_MARKUP = re.compile(r"[\\*`\[\]]")
_OWNERS = re.compile(r"(?:\w+(?:\.|::|->|#))+$")
_OTHER_FLAGS = re.compile(r"(?>-[\w-]++(?:(?:=| (?![-|]))\S+)?(?:, ?| ?[|/] ?| ))*")
_DECLARING = re.compile(
    r"(?:\w+ ){0,3}(?:def|class|function|fn|func|define|struct|enum|interface|type|const|let|var|typedef) "
)
_EXPLAINED = re.compile(r"[*`\]\"]* ?(?:$|[:(=<\t\n|–—]|\\?[\[<]|- |  |, -)")
_NAME = re.compile(r"(?<![\w-])(?:--?|\\)?[A-Za-z_]\w*(?:(?:[.-]|::)\w+)*", re.ASCII)


class Role(IntEnum):
    """What a place does with a term."""

    LISTS = 1
    """A line that has little else, as in a table of contents."""
    MENTIONS = 2
    OPENS_WITH = 3
    """A row, an item or a line of code that is about it, or a heading that has it among other words."""
    DEFINES = 4


class TermFinder:
    def __init__(self, indexed: IndexedContent, units: Sequence[Unit], texts: Sequence[str], title: str) -> None:
        self._indexed, self._units, self._texts, self._title = indexed, units, texts, title

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(text) for text in self._texts]

    def places(self, term: ExactTerm) -> dict[int, Role]:
        """By unit. Where the page defines it in the letter case typed, other cases are mentions."""
        places: dict[int, Role] = {}
        for at, (text, folded) in enumerate(zip(self._texts, self._folded, strict=True)):
            if found := term.search(text, folded):
                is_judged = len(places) < _MAX_JUDGED or self._is_title(at)
                places[at] = self._role(at, found) if is_judged else Role.MENTIONS
        if Role.DEFINES not in places.values():
            places |= self._as_member(term) | self._without_sigil(term)
        as_typed = {at for at, role in places.items() if role > Role.MENTIONS and term.as_typed.search(self._texts[at])}
        if term.kind != "word" and any(places[at] is Role.DEFINES for at in as_typed):
            return {at: role if at in as_typed else min(role, Role.MENTIONS) for at, role in places.items()}
        if term.is_likely_name and (found := term.search(self._title, fold(self._title))):
            if term.kind == "code" and not found.start() and Role.DEFINES not in places.values():
                places[PAGE_TITLE] = Role.DEFINES
            elif not places:
                places[PAGE_TITLE] = Role.MENTIONS
        return places

    def is_inferred(self, term: ExactTerm, places: Mapping[int, Role]) -> bool:
        """Whether `Quay.moor` was found only as some `moor` near `Quay`, which need not belong to it."""
        if not (term.qualified and places) or PAGE_TITLE in places or Role.DEFINES in places.values():
            return False
        return not any(term.search(self._texts[at], self._folded[at]) for at in places)

    def member_of_absent(self, term: ExactTerm) -> ExactTerm | None:
        """`read_csv` for `pd.read_csv`, if it is defined or is no ordinary word: an owner has many aliases."""
        if not term.qualified:
            return None
        member = term.qualified[1]
        roles = self.places(member).values()
        is_distinct = "_" in member.text.strip("_") or bool(re.search("[a-z][A-Z]", member.text))
        return member if Role.DEFINES in roles or (roles and is_distinct) else None

    def similar_names(self, term: ExactTerm) -> list[str]:
        """Names in the text that the term may be a misspelling or a part of."""
        wanted = fold(term.text)
        core = wanted.strip("-\\_.")
        if len(core) < 4 or " " in wanted:
            return []
        names: dict[str, str] = {}
        for text, folded in zip(self._texts, self._folded, strict=True):
            if len(names) < _MAX_NAMES_COMPARED and (core[:4] in folded or core[-4:] in folded):
                for name in _NAME.findall(text.replace("\\_", "_")):
                    is_code = not (name.isalpha() and name[1:].islower())
                    if is_code and len(name) <= 60 and (core[:4] in name.lower() or core[-4:] in name.lower()):
                        names.setdefault(name.lower(), name)
        close = difflib.get_close_matches(wanted, names, _MAX_SIMILAR, 0.8)
        longer = [name for name in names if core in name]
        return [names[name] for name in dict.fromkeys([*close, *longer]) if name != wanted][:_MAX_SIMILAR]

    def _without_sigil(self, term: ExactTerm) -> dict[int, Role]:
        """The titles that spell `$depth` as `depth`, in the letter case typed."""
        if not (name := term.without_sigil):
            return {}
        return {
            at: role
            for at, role in self.places(name).items()
            if role is Role.DEFINES and name.as_typed.search(self._title if at == PAGE_TITLE else self._texts[at])
        }

    def _as_member(self, term: ExactTerm) -> dict[int, Role]:
        """The definitions of `moor` that stand under `Quay` or have it in their anchor, for `Quay.moor`."""
        if not term.qualified:
            return {}
        owner, member = term.qualified
        pattern = re.compile(rf"(?<![a-z\d]){re.escape(owner)}(?![a-z\d])")
        places = {}
        for at, role in self.places(member).items():
            unit, blocks = self._units[at], self._indexed.blocks
            if role > Role.MENTIONS and at != PAGE_TITLE:
                lineage = unit.entry.lineage() if unit.entry else []
                around = [self._indexed.text[entry.start : entry.term_end] for entry in lineage]
                around += [blocks[heading].heading for heading in unit.headings]
                around += [unit.entry.path] if isinstance(unit.entry, JsonEntry) else []
                if pattern.search(
                    fold(" ".join([self._title, *around, *blocks[unit.block].anchors])).replace("\\", "")
                ):
                    places[at] = role
        return places

    def _is_title(self, at: int) -> bool:
        unit = self._units[at]
        block = self._indexed.blocks[unit.block]
        return block.kind == "heading" or block.is_term or (unit.is_term and block.kind != "list_item")

    def _role(self, at: int, first: re.Match[str]) -> Role:
        found = [first, *first.re.finditer(first.string, first.end())][:20]
        return max(self._role_of(at, one) for one in found)

    def _role_of(self, at: int, found: re.Match[str]) -> Role:
        unit, text = self._units[at], found.string
        kind = self._indexed.blocks[unit.block].kind
        if isinstance(unit.entry, JsonEntry):
            if text[found.start() - 1 : found.start()] != '"' or not text.startswith('"', found.end()):
                return Role.MENTIONS
            return Role.DEFINES if text[found.end() + 1 : found.end() + 9].lstrip().startswith(":") else Role.OPENS_WITH
        line_start = text.rfind("\n", 0, found.start()) + 1
        if found.start() - line_start > _MAX_LEAD:
            return Role.MENTIONS
        lead = _OWNERS.sub("", _MARKUP.sub("", _MARGIN.sub("", text[line_start : found.start()])))
        rest = text[found.end() : found.end() + _MAX_LEAD]
        is_first = not any(map(str.isalnum, lead)) or bool(_OTHER_FLAGS.fullmatch(lead))
        is_explained = bool(_EXPLAINED.match(rest))
        if self._is_title(at):
            is_owner = bool(re.match(r"[*`\]]*(?:\.|::)\w", rest))
            if is_owner or lead.count("(") > lead.count(")"):
                return Role.MENTIONS if is_owner else Role.OPENS_WITH
            is_named = is_explained or (is_first and len(rest.partition("\n")[0].split()) <= 3)
            is_marked = kind == "heading" or self._indexed.blocks[unit.block].is_term
            if is_named and (is_first or is_marked or "(" in rest[:4]):
                return Role.DEFINES
            return Role.OPENS_WITH if is_marked else Role.MENTIONS
        if kind == "code":
            is_declared = _DECLARING.fullmatch(lead.lstrip()) or (is_first and re.match(r'"? ?[:=] ', rest))
            return Role.OPENS_WITH if is_declared else Role.MENTIONS
        if (
            is_first
            and kind == "list_item"
            and not unit.is_term
            and len(re.sub(r"\(.{0,300}\)|\W", "", text)) < len(found[0]) + 8
        ):
            return Role.LISTS
        if is_first and (is_explained or (not line_start and found.string[found.start()] == "-")):
            return Role.OPENS_WITH
        return Role.MENTIONS
