"""The tool `web_read`."""

from typing import Any, get_args

from agentwebsearch import registry
from agentwebsearch.errors import UsageError
from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT, ReplyFitter, ReplyLimit
from agentwebsearch.interfaces.tools.pages import CHARS_AROUND_PAGE, max_chars_parameter, pages_text
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import TIMEOUT, Call, Host, Tool
from agentwebsearch.models import Backend, Extractor, Format, ReadResponse

_OUTLINE_CHARS = 700
_MAX_URLS = 10
# Each of these changes the text that `start` counts in.
_STYLE = ("format", "extractor", "links", "via")


def _answer(call: Call, options: dict[str, Any]) -> str:
    count = len(options["urls"])
    if count > 1 and options.get("start") == 0:  # From models that fill in every field.
        del options["start"]
    if "via" in options:
        options["via"] = _service(options["via"], call)
    host = call.bound_timeout(options, [options["via"]] if "via" in options else [])
    fitter = ReplyFitter[ReadResponse](
        lambda response, limit: _reply(response, options, host, limit),
        has_max_chars="max_chars" in options,
        remedy=_remedy(options),
    )
    options.setdefault("max_chars", DEFAULT_LIMIT.chars - _OUTLINE_CHARS - min(count, _MAX_URLS) * CHARS_AROUND_PAGE)
    return fitter.reply(call.client.read(**options, fits=fitter.fits, cancel=call.cancel, progress=call.progress))


def _remedy(options: dict[str, Any]) -> str:
    if "query" not in options or options.get("format") == "links":
        return "Read on with start."
    return "For other passages, narrow the query" + (" or read fewer URLs." if len(options["urls"]) > 1 else ".")


def _reply(response: ReadResponse, options: dict[str, Any], host: Host, limit: ReplyLimit) -> str:
    fence, pages = Fence(), response.pages
    # Whoever reads on has seen the outline.
    outline_chars = 0 if options.get("start") else _OUTLINE_CHARS // len(pages)
    urls = [page.url or "" for page in pages]
    text = pages_text(pages, urls, host, fence, limit=limit, room=limit.chars, outline_chars=outline_chars)
    style = [name for name in _STYLE if name in options]
    if options.get("format") == "links" and "query" in options:
        style.append("query")
    goes_on = any(page.next_start is not None for page in pages)
    return fence.reply(text, f"Keep the same {' and '.join(style)}." if style and goes_on else None)


def _service(typed: str, call: Call) -> str:
    name = registry.known_name(typed)
    if name is None or name not in registry.account_names():
        raise UsageError("via takes the name of an account service that the user has enabled; leave it out.")
    call.require_enabled([name])
    return name


READ = Tool(
    name="web_read",
    title="Read web pages",
    description=(
        "Read web pages, PDFs, Office, EPUB, CSV, OpenAPI and feeds as Markdown: the main content of up to 10 URLs, "
        "rendered in a browser if need be. A long page comes in parts: call again with that one URL and the start "
        "that the reply gives, or pass query to get just the relevant passages. A CAPTCHA, paywall or login is "
        "reported, never bypassed: use another source."
    ),
    parameters=(
        Parameter("urls", "array", "1 to 10 URLs. A #fragment starts at that section.", required=True, alias="url"),
        Parameter("query", "string", "Return only the passages that bear on this."),
        Parameter("start", "integer", "Character to begin at, from an earlier reply. One URL only."),
        max_chars_parameter("Content for all pages together. Default about 9000."),
        Parameter(
            "format", "string", "links lists the page's links, menus too; query filters them.", choices=get_args(Format)
        ),
        Parameter("links", "boolean", "false drops link targets, to save room."),
        Parameter(
            "extractor", "string", "full keeps the whole page, if auto missed a part.", choices=get_args(Extractor)
        ),
        Parameter("backend", "string", choices=get_args(Backend)),
        Parameter("via", "string", "Omit, unless the user names a reading service."),
        TIMEOUT,
    ),
    answer=_answer,
)
