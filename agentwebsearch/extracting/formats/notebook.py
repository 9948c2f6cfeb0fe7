"""Jupyter notebooks: JSON whose cells are Markdown and code, and whose pictures would fill any budget."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import Response
from agentwebsearch.extracting.composing import Composer
from agentwebsearch.extracting.document import Block, Style
from agentwebsearch.extracting.formats.base import DocumentFormat, Extracted, collect
from agentwebsearch.extracting.formats.markdown_document import from_markdown
from agentwebsearch.extracting.formats.plain import JsonText

_MAX_VALUES = 2_000_000


class Notebook(DocumentFormat):
    media_type = "application/x-ipynb+json"

    def read(self, response: Response, style: Style, deadline: Deadline) -> Extracted:
        if sum(map(response.text.count, ",[{")) > _MAX_VALUES:  # Each would become an object in memory.
            return JsonText().read(response, style, deadline)
        composer = Composer(style, deadline)
        try:
            blocks, shortfall = collect(_blocks(json.loads(response.text), response.url or None, composer), deadline)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return JsonText().read(response, style, deadline)
        title = next((block.heading for block in blocks if block.level == 1), None)
        return Extracted(composer.content(blocks, title=title), shortfall)


def _blocks(notebook: Any, url: str | None, composer: Composer) -> Iterator[Block]:
    language = re.sub(r"[^\w+#-]", "", notebook.get("metadata", {}).get("language_info", {}).get("name", ""))[:20]
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            yield from composer.part(from_markdown(source, url, composer.style, composer.deadline).content, under=0)
            composer.deadline.check("reading the notebook")  # Or a cell that was cut short would pass for whole.
            continue
        yield from composer.code(source, language)
        for output in cell.get("outputs", []):
            yield from composer.code(_output(output), "output")


def _output(output: Any) -> str:
    if output["output_type"] == "error":
        return f"{output['ename']}: {output['evalue']}"
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
