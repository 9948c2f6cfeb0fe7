"""From a parsed page to its main content."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.document import Content, Markup, Style
from agentwebsearch.extracting.html import article, metadata, tab_labels
from agentwebsearch.extracting.html.authors import author_of
from agentwebsearch.extracting.html.credits import Credits
from agentwebsearch.extracting.html.facts import facts_of
from agentwebsearch.extracting.html.omitted_blocks import OmittedBlocks
from agentwebsearch.extracting.html.page import ParsedPage
from agentwebsearch.extracting.html.pagination import next_url_of
from agentwebsearch.extracting.html.publication import modified_of, published_of
from agentwebsearch.extracting.html.writer import write

if TYPE_CHECKING:
    from agentwebsearch.extracting.html.model.scoring import Model

_LANGUAGE_SAMPLE_BLOCKS = 30
_LANGUAGE_SAMPLE_CHARS = 2000


def main_content(
    page: ParsedPage,
    style: Style,
    deadline: Deadline | None = None,
    *,
    model: "Model | None" = None,
    frame_urls: Collection[str] = (),
) -> Content:
    """The main content and metadata of a page, by `model` or else the shipped one. Raises `Failure`.

    `frame_urls` are the frames that hold content. Each gets a block, whatever the style and wherever it stands.
    """
    title = metadata.title_of(page)
    omitted_chars, omitted_prose = 0, False
    if style.extractor == "full" or page.posts or len(page.blocks) <= 1:
        chosen = [True] * len(page.blocks)
    else:
        by_trafilatura = article.choose(page.layout, deadline) if style.extractor == "trafilatura" else None
        chosen = by_trafilatura or _chosen_by_model(page, title, model, deadline)
        tab_labels.choose_whole_sets(tab_labels.labelled_sets(page), page.blocks, chosen)
        _drop_closed_pop_ups(page, chosen)
        if frame_urls:
            _drop_menus(page, chosen)
        omitted_chars = _omitted_chars(page, chosen, title)
        omitted_prose = bool(omitted_chars) and OmittedBlocks(page.blocks, chosen).has_prose()
        _drop_title(page, chosen, title)
    sample = [block.text for block, is_chosen in zip(page.blocks, chosen, strict=True) if is_chosen]
    credits = Credits(page, chosen, title)
    modified = modified_of(credits)
    return Content(
        blocks=tuple(write(page, chosen, style, deadline, frame_urls=frame_urls)),
        title=title,
        author=author_of(credits),
        published=published_of(credits),
        language=metadata.language_of(page, " ".join(sample[:_LANGUAGE_SAMPLE_BLOCKS])[:_LANGUAGE_SAMPLE_CHARS]),
        hidden_chars=page.hidden_chars,
        omitted_chars=omitted_chars,
        omitted_prose=omitted_prose,
        markup=None if all(chosen) else Markup(page.source, page.url, style, bytes(chosen)),
        next_url=next_url_of(page),
        facts=facts_of(page, title) | ({"modified": modified} if modified else {}),
    )


def _omitted_chars(page: ParsedPage, chosen: list[bool], title: str | None) -> int:
    """As plain text, with the breaks between blocks. The title is a field of its own, so it is not missing."""
    omitted = [block for block, is_chosen in zip(page.blocks, chosen, strict=True) if not is_chosen]
    return sum(
        len(block.text) + 2
        for block in omitted
        if not (block.box.tag in ("h1", "h2") and metadata.repeats_title(block, title))
    )


def _chosen_by_model(
    page: ParsedPage, title: str | None, model: "Model | None", deadline: Deadline | None
) -> list[bool]:
    # numpy is slow to import, and searching needs only the parse.
    from agentwebsearch.extracting.html.model.choice import choose
    from agentwebsearch.extracting.html.model.scoring import Description, shipped_model

    return choose((model or shipped_model()).predict(Description.of(page, title), deadline))


def _drop_closed_pop_ups(page: ParsedPage, chosen: list[bool]) -> None:
    """Dialogs and drop-down menus that a linked style sheet keeps closed, named as Semantic UI names them."""
    for box in page.layout.boxes:
        classes, parent = box.classes, box.parent
        if (
            classes
            and parent
            and (("modal" in classes and "ui" in classes) or ("menu" in classes and "ui " in parent.classes))
        ):
            names, around = set(classes.split()), set(parent.classes.split())
            is_pop_up = {"ui", "modal"} <= names or ("menu" in names and {"ui", "dropdown"} <= around)
            if is_pop_up and "active" not in names:
                chosen[box.first : box.end] = [False] * (box.end - box.first)


def _drop_menus(page: ParsedPage, chosen: list[bool]) -> None:
    """Where a frame holds the content, the extractor has only the menus around it to choose from."""
    for box in page.layout.boxes:
        if box.tag in ("nav", "footer"):
            chosen[box.first : box.end] = [False] * (box.end - box.first)


def _drop_title(page: ParsedPage, chosen: list[bool], title: str | None) -> None:
    """The title is a field of its own, so it does not open the content too, unless the page has nothing else."""
    places = [at for at, is_chosen in enumerate(chosen) if is_chosen]
    for at in places[: min(3, len(places) - 1)]:
        if page.blocks[at].tag in ("h1", "h2") and metadata.repeats_title(page.blocks[at], title):
            chosen[at] = False
