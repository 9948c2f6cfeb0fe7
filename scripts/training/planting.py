"""Pages altered to teach what the reference texts do not: they often skip tables, warnings and downloads."""

import html
import random
from collections.abc import Callable, Sequence

from selectolax.lexbor import LexborHTMLParser

from agentwebsearch.extracting.html import ParsedPage
from agentwebsearch.extracting.html.model.shape import Floats

MARK = "data-planted"
"""The attribute of a planted element. Its value is the label of the text in it."""

_NOTE_CLASSES = (
    *("note", "warning", "callout callout-info", "alert alert-danger", "admonition tip", "notice", "info-box"),
    *("hint", "caution", "important", "box", "factbox", "message is-warning", "panel", "highlight", "update", ""),
)
_NOTE_TITLES = ("Note", "Warning", "Tip", "Important", "Caution", "Update", "Correction", "Hinweis", "Deprecated")
_LINK_TITLES = (
    *("Downloads", "Files", "Attachments", "References", "Sources", "Documents", "Resources", "Notes"),
    *("Further reading", "See also", "Quellen", "Literatur", "Data", "Requirements", "Links"),
)
_FILE_TYPES = ("pdf", "zip", "csv", "tar.gz", "xlsx", "docx", "exe")
_SIDEBARS = ("<aside>", '<aside class="sidebar">', '<div class="sidebar">', '<div id="sidebar">')


class Planter:
    """Writes blocks with a page's own words, so that only their form sets them apart."""

    def __init__(self, words: Sequence[str], seed: int) -> None:
        self._words = words
        self._random = random.Random(seed)

    def plant(self, page: ParsedPage, labels: Floats) -> str | None:
        """The page with blocks among and after its main paragraphs; None if it has too few of those."""
        tree = LexborHTMLParser(page.source)
        wanted = {block.node.text() for block, label in zip(page.blocks, labels, strict=True) if label > 0.8}
        siblings: dict[int, list] = {}
        for node in tree.css("p"):
            if node.parent and len(text := node.text()) > 80 and text in wanted:
                siblings.setdefault(node.parent.mem_id, []).append(node)
        paragraphs = max(siblings.values(), key=len, default=[])
        if len(paragraphs) < 2:
            return None
        plants = {"@@among@@": self._content(), "@@last@@": self._content()}
        self._random.choice(paragraphs[:-1]).insert_after("@@among@@")
        paragraphs[-1].insert_after("@@last@@")
        if self._random.random() < 0.15 and (main := tree.css_first("main, article")):
            plants["@@beside@@"] = self._sidebar()
            self._random.choice((main.insert_before, main.insert_after))("@@beside@@")
        markup = tree.html or ""
        for place, plant in plants.items():
            markup = markup.replace(place, plant)
        return markup

    def _content(self) -> str:
        writers = (self._table, self._list, self._links, self._links, self._line, self._terms, self._note, self._other)
        elements = self._random.choice(writers)()
        return "".join(element.replace(">", f' {MARK}="1">', 1) for element in elements)

    def _sidebar(self) -> str:
        opening = self._random.choice(_SIDEBARS)
        text = self._several(lambda: f"<p>{self._text(30, 80)}.</p>", 8, 60)
        return f'{opening[:-1]} {MARK}="0"><h3>{self._text(1, 3)}</h3>{text}</{opening[1:-1].split()[0]}>'

    def _text(self, least: int, most: int) -> str:
        start = self._random.randrange(len(self._words))
        words = [self._words[(start + at) % len(self._words)] for at in range(self._random.randint(least, most))]
        return html.escape(" ".join(words).strip(".,:;").capitalize())

    def _value(self) -> str:
        number = self._random.randint(1, 500)
        return self._random.choice((f"{number}", f"{number / 10} kg", f"${number}.00", "Yes", "No", self._text(1, 3)))

    def _several(self, write: Callable[[], str], least: int = 2, most: int = 5) -> str:
        return "".join(write() for _ in range(self._random.randint(least, most)))

    def _headed(self, element: str, title: str, share: float = 0.4) -> list[str]:
        tag = self._random.choice(("h2", "h2", "h3", "h4"))
        return [f"<{tag}>{title}</{tag}>", element] if self._random.random() < share else [element]

    def _table(self) -> list[str]:
        columns, head = self._random.randint(1, 3), self._random.choice(("th", "th", "td"))
        header = self._several(lambda: f"<{head}>{self._text(1, 2)}</{head}>", columns + 1, columns + 1)
        cell = lambda: f"<td>{self._value()}</td>"  # noqa: E731
        rows = self._several(lambda: f"<tr><td>{self._text(1, 2)}</td>{self._several(cell, columns, columns)}</tr>")
        table = f"<table><tr>{header}</tr>{rows}</table>"
        return self._headed(self._random.choice((table, table, f"<div>{table}</div>")), self._text(1, 4))

    def _list(self) -> list[str]:
        tag = self._random.choice(("ul", "ul", "ol"))
        item = self._random.choice((lambda: f"{self._text(1, 2)}: {self._value()}", lambda: self._text(1, 7)))
        return self._headed(f"<{tag}>{self._several(lambda: f'<li>{item()}</li>')}</{tag}>", self._text(1, 4))

    def _links(self) -> list[str]:
        address = self._random.choice((f"/files/a.{self._random.choice(_FILE_TYPES)}", "https://example.org/a"))
        link = lambda: f'<a href="{address}">{self._text(2, 8)}</a>'  # noqa: E731
        if self._random.random() < 0.2:
            return [f"<p>{link()}</p>"]
        tag = self._random.choice(("ul", "ul", "ol"))
        items = self._several(lambda: f"<li>{link()}</li>", 1, 5)
        return self._headed(f"<{tag}>{items}</{tag}>", self._random.choice(_LINK_TITLES), 0.85)

    def _line(self) -> list[str]:
        label, text = self._random.choice((*_NOTE_TITLES, self._text(1, 2))), self._text(2, 9)
        forms = (f"<p><b>{label}:</b> {text}.</p>", f"<p><em>{label}: {text}</em></p>", f"<p>{text}.</p>")
        return [self._random.choice((*forms, f"<p><small>{text}.</small></p>", f"<div>{text}.</div>"))]

    def _terms(self) -> list[str]:
        pair = self._random.choice(("<dt>{}</dt><dd>{}</dd>", "<div><dt>{}</dt><dd>{}</dd></div>"))
        meaning = self._random.choice((self._value, lambda: self._text(2, 12)))
        pairs = self._several(lambda: pair.format(self._text(1, 2), meaning()))
        return self._headed(f"<dl>{pairs}</dl>", self._text(1, 3))

    def _note(self) -> list[str]:
        tag, classes = self._random.choice(("aside", "div", "div", "section")), self._random.choice(_NOTE_CLASSES)
        title = self._random.choice(('<p class="title">{}</p>', "<b>{}</b>", "<h4>{}</h4>", ""))
        opening = title.format(self._random.choice(_NOTE_TITLES))
        return [f'<{tag} class="{classes}">{opening}<p>{self._text(5, 25)}.</p></{tag}>']

    def _other(self) -> list[str]:
        short, long = self._text(2, 6), self._text(4, 20)
        forms = (
            f"<details><summary>{short}?</summary><p>{long}.</p></details>",
            f"<blockquote><p>{long}.</p><footer>{short}</footer></blockquote>",
            f"<pre><code>{short}\n  {self._text(2, 5)}</code></pre>",
            f"<address>{short}<br>{self._value()}</address>",
            f"<section><h3>{short}</h3><p>{long}.</p></section>",
            f"<div>{self._several(lambda: f'<div><span>{self._text(1, 2)}</span> {self._value()}</div>')}</div>",
        )
        return [self._random.choice(forms)]
