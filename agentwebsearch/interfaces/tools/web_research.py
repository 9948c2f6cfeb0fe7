"""The tool `web_research`."""

from typing import TYPE_CHECKING, Any

from agentwebsearch.core.fitting import largest_fitting
from agentwebsearch.errors import UsageError
from agentwebsearch.interfaces.tools.fence import Fence
from agentwebsearch.interfaces.tools.limits import DEFAULT_LIMIT, MAX_CHARS, ReplyFitter
from agentwebsearch.interfaces.tools.parameters import Parameter
from agentwebsearch.interfaces.tools.tool import Call, Host, Tool

if TYPE_CHECKING:
    from agentwebsearch.researching.models import Report

# They all run at once: a second round would not fit the time that a host allows.
MAX_ANGLES = 6

_KEYLESS_WORKER = "web"
_CHARS_AROUND = 600
_LEAST_CHARS = 2000


def _answer(call: Call, options: dict[str, Any]) -> str:
    if (count := len(options.get("angles", ()))) > MAX_ANGLES:
        raise UsageError(f"angles has {count} items; the limit is {MAX_ANGLES}. Keep those that differ most.")
    if options.get("worker", _KEYLESS_WORKER) != _KEYLESS_WORKER:
        call.require_enabled([options["worker"]])
    has_max_chars = "max_chars" in options
    room = options.pop("max_chars", DEFAULT_LIMIT.chars - _CHARS_AROUND)
    report = call.client.research(
        **options,
        max_concurrency=MAX_ANGLES,
        timeout=call.host.max_seconds,
        cancel=call.cancel,
        progress=call.progress,
    )
    fitter: ReplyFitter[int] = ReplyFitter(
        lambda chars, _: _reply(
            report, chars, call.host, can_grow=chars < MAX_CHARS and not fitter.is_at_highest_limit
        ),
        has_max_chars=has_max_chars,
        remedy="For more, ask about fewer things at once.",
    )
    return fitter.reply(room if fitter.fits(room) else largest_fitting(int, fitter.fits, room)[0])


def _reply(report: "Report", room: int, host: Host, *, can_grow: bool) -> str:
    fence = Fence()
    finished = sum(result.status == "succeeded" for result in report.worker_results)
    outcome = "parts answered" if report.worker == _KEYLESS_WORKER else "angles succeeded"
    whole = len(report.to_markdown())
    return fence.reply(
        f"{report.status}. {finished} of {len(report.worker_results)} {outcome}.",
        fence.around(host.adapted(report.to_markdown(room).strip())),
        f"For what stands around a quote, call {host.name_of('web_read')} with its URL and a query."
        if report.findings
        else None,
        f"The report is shortened; max_chars={min(whole, MAX_CHARS)} researches again and shows more."
        if whole > room and can_grow
        else None,
    )


RESEARCH = Tool(
    name="web_research",
    title="Research a question",
    description=(
        "Research a question with several parts, such as a comparison. Searches and reads for each part until a "
        "passage seems to answer it, and returns cited, verbatim quotes side by side, with the parts left unanswered. "
        "It matches words and draws no conclusion: check the quotes, and compare them yourself. Slow: search for a "
        "single fact."
    ),
    parameters=(
        Parameter("question", "string", required=True, alias="query"),
        Parameter(
            "angles",
            "array",
            f"2 to {MAX_ANGLES}, each 'name: words to look for', that lead to different pages. "
            "Default: the parts of the question.",
        ),
        Parameter("max_chars", "integer", "Default about 9000.", low=_LEAST_CHARS, high=MAX_CHARS, clamped=True),
        Parameter(
            "worker",
            "string",
            "Omit, unless the user names one: gemini and agy use an account.",
            choices=(_KEYLESS_WORKER, "gemini", "agy"),
        ),
        Parameter("verify", "boolean", "With gemini or agy: look for each quote on its page."),
    ),
    answer=_answer,
)
