"""Pages and results for people: styled in a terminal, plain when piped."""

import sys
from collections.abc import Sequence

import click

from agentwebsearch.core.text import one_line, visible
from agentwebsearch.interfaces.cli.common import echo, note, write
from agentwebsearch.interfaces.remarks import cited_answer, facts_line, omission_line
from agentwebsearch.models import STATUSES_WITH_CONTENT, EngineReport, Page, SearchResponse

_TERMINAL_WIDTH = 100


def print_pages(pages: Sequence[Page], *, markdown: bool) -> None:
    for number, page in enumerate(page for page in pages if page.status in STATUSES_WITH_CONTENT):
        if number:
            echo("\n---\n")
        _print_page(page, markdown=markdown)
    for page in pages:
        if page.status not in STATUSES_WITH_CONTENT:
            which = f"{one_line(page.url, 200)}: " if page.url else ""
            note(f"{which}{page.status}. {page.detail or ''}")
            continue
        which = f"{page.url}: " if len(pages) > 1 else ""
        if page.next_start is not None:
            note(f"{which}{page.total_chars - page.next_start:,} more characters; go on with --start {page.next_start}")
        if omission := omission_line(page, "read the page with --extractor full or --query"):
            note(which + omission)


def print_search(response: SearchResponse) -> None:
    if response.answer:
        echo("A model's answer, not page text:", bold=True)
        echo(f"{cited_answer(response)}\n")
    for result in response.results:
        remark = " (the source named the site, not the page)" if result.domain_only else ""
        print_result(result.position, result.title, result.url + remark, result.published, result.snippet)
        echo()
    if response.suggestions:
        echo(f"Suggested searches: {'; '.join(response.suggestions)}\n")
    print_pages([*response.pages, *response.skipped_pages], markdown=True)
    for report in response.engines:
        _note_report(report)
    if response.detail:
        note(response.detail)
    if response.results and response.next_offset is not None:
        note(f"For more, add --offset {response.next_offset}")


def print_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        echo(text)
        return
    from rich.console import Console
    from rich.markdown import Markdown
    from rich.segment import Segment, Segments

    console = Console()
    options = console.options.update_width(min(console.width, _TERMINAL_WIDTH))
    rendered = console.render(Markdown(text, code_theme="ansi_dark", hyperlinks=False), options)
    # Cleaned last, because rendering decodes entities and the escapes in links.
    with console.capture() as styled:
        console.print(Segments(Segment(visible(segment.text), segment.style) for segment in rendered), end="")
    write(styled.get().removesuffix("\n"))


def _print_page(page: Page, *, markdown: bool) -> None:
    if page.title:
        echo(f"# {page.title}" if markdown and not sys.stdout.isatty() else page.title, bold=True)
    if byline := [part for part in (page.final_url or page.url, page.author, page.published) if part]:
        echo(one_line(" · ".join(byline)), dim=True)
    if page.facts:
        echo(f"Facts: {facts_line(page)}", dim=True)
    if page.next_url:
        echo(f"Next page: {page.next_url}", dim=True)
    # On stdout, so that a teaser or half a page is never piped on as if it were whole.
    if page.detail:
        echo(f"[{page.status}] {page.detail}", fg="yellow")
    if page.title or byline or page.facts or page.next_url or page.detail:
        echo()
    if markdown:
        print_markdown(page.content)
    else:
        echo(page.content)


def print_result(number: int, title: str, url: str | None, published: str | None, snippet: str | None) -> None:
    echo(f"{number}. {title}", bold=True)
    if url:
        echo(f"   {url}", fg="cyan")
    if summary := " · ".join(filter(None, (published, snippet))):
        indented = f"   {summary}"
        echo(click.wrap_text(summary, _TERMINAL_WIDTH, "   ", "   ") if sys.stdout.isatty() else indented)


def _note_report(report: EngineReport) -> None:
    ignored = f"Ignored: {', '.join(report.ignored_filters)}." if report.ignored_filters else None
    if report.status != "ok" or report.detail or ignored:
        note(" ".join(filter(None, (f"{report.name}: {report.status}.", report.detail, ignored))))
