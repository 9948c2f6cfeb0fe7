"""The steps of one run: the angles side by side, then checking, reconciling and synthesis."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future

from agentwebsearch.core.deadline import Deadline, GracePeriod, Progress, spawn
from agentwebsearch.core.secrets import redacted_line
from agentwebsearch.core.text import counted
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.extracting.document import Style
from agentwebsearch.models import Extractor
from agentwebsearch.reading.batch import SECONDS_PER_CANDIDATE, ReadBatch, group_copies
from agentwebsearch.reading.reader import Reader, ReadPlan
from agentwebsearch.researching.angles import DEFAULT_ANGLES
from agentwebsearch.researching.models import (
    EvidenceItem,
    QuoteStatus,
    Report,
    ResearchAngle,
    ResearchRequest,
    WorkerInput,
    WorkerResult,
    now,
)
from agentwebsearch.researching.quoting import SearchableText
from agentwebsearch.researching.reconciling import reconcile
from agentwebsearch.researching.synthesis import Synthesizer, synthesized
from agentwebsearch.researching.workers import Worker

_log = logging.getLogger(__name__)

CHECKING_SECONDS = 30.0
# Workers are stopped this much before their time is up, so that they can return what they have.
_WRAP_UP_SECONDS = 2.0
_CHECKING_GRACE_SECONDS = 0.5
MAX_CHECKED_PAGES = 100


def batch_for_run(
    reader: Reader, deadline: Deadline, *, extractor: Extractor, page_seconds: float = SECONDS_PER_CANDIDATE
) -> ReadBatch:
    """We choose these pages ourselves, so robots.txt is obeyed. The caller may then want them as Markdown."""
    style = Style(format="text", links=False, extractor=extractor)
    plan = ReadPlan(style=style, obey_robots=True, reuse="if_ok", keep_download=True)
    return ReadBatch(reader, plan, deadline, key=page_key, max_seconds=page_seconds)


def investigate(
    request: ResearchRequest,
    worker: Worker,
    synthesizer: Synthesizer,
    batch: ReadBatch,
    deadline: Deadline,
    progress: Progress,
) -> Report:
    """Returns what there is when the deadline ends or is cancelled."""
    for_synthesis = min(request.timeout_seconds, deadline.remaining * 0.3) if request.semantic_synthesis else 0.0
    for_checking = min(CHECKING_SECONDS, deadline.remaining * 0.2) if request.verify else 0.0
    with deadline.child(deadline.remaining - for_synthesis - for_checking) as working:
        results = _run_angles(request, worker, working, progress)
    if request.verify:
        progress("Checking the cited pages")
        with deadline.child(min(CHECKING_SECONDS, deadline.remaining - for_synthesis)) as checking:
            results = _with_quotes_checked(results, batch, checking)
    report = reconcile(request.question, _with_copies_marked(results, batch), worker.name)
    if request.semantic_synthesis and report.findings:
        progress("Writing the synthesis")
        report = synthesized(report, synthesizer, request.timeout_seconds, deadline)
    if deadline.cancelled:
        report.limitations.insert(0, "The run was interrupted; this is what was done by then.")
        report.status = "failed" if report.status == "failed" else "partial"
    return report


def _run_angles(request: ResearchRequest, worker: Worker, deadline: Deadline, progress: Progress) -> list[WorkerResult]:
    angles, at_once = request.angles or DEFAULT_ANGLES, request.max_concurrency
    wrap_up = min(_WRAP_UP_SECONDS, deadline.remaining * 0.1)
    working = deadline.child(deadline.remaining - wrap_up)
    runs: dict[ResearchAngle, Future[WorkerResult]] = {}
    for number, angle in enumerate(angles, 1):
        while not working.expired and len(busy := [run for run in runs.values() if not run.done()]) >= at_once:
            working.wait_any(busy)
        if not working.expired:

            def tell(message: str, label: str = f"[{number}/{len(angles)}] {angle.name}") -> None:
                progress(f"{label}: {message}")

            task = WorkerInput(question=request.question, angle=angle)
            runs[angle] = spawn(_run_angle, worker, task, request.timeout_seconds, working, tell)
    working.wait_all(runs.values())
    Deadline(wrap_up).wait_all(runs.values())

    def outcome(angle: ResearchAngle) -> WorkerResult:
        if angle in runs and runs[angle].done():
            return runs[angle].result()
        failure = working.failure("working on this angle" if angle in runs else "this angle waited for its turn")
        return WorkerResult(angle=angle, status="timed_out", error=failure.detail, completed_at=now())

    return [outcome(angle) for angle in angles]


def _run_angle(worker: Worker, task: WorkerInput, seconds: float, deadline: Deadline, tell: Progress) -> WorkerResult:
    started_at, started = now(), time.monotonic()
    try:
        result = worker.investigate(task, seconds, deadline, tell)
    except Exception as error:  # One angle's fault must not cost the others.
        _log.debug("A worker failed unexpectedly", exc_info=True)
        reason = f"The worker failed with {type(error).__name__} ({redacted_line(str(error))})."
        result = WorkerResult(angle=task.angle, status="failed", error=reason)
    if result.status == "succeeded" and result.output is None:
        result = result.model_copy(update={"status": "failed", "error": "The worker gave no output."})
    elapsed = round(time.monotonic() - started, 3)
    outcome = result.status.replace("_", " ")
    if result.output and not result.error:
        outcome = counted(len(result.output.key_findings), "finding")
    tell(f"{outcome} after {elapsed:.1f} s")
    timing = {"started_at": started_at, "completed_at": now(), "duration_seconds": elapsed}
    return result.model_copy(update={"angle": task.angle, **timing})


def _with_quotes_checked(results: Sequence[WorkerResult], batch: ReadBatch, deadline: Deadline) -> list[WorkerResult]:
    """Reads the cited pages, those with quotes first. What time or the limit leaves unread stays `unchecked`."""
    if deadline.expired:
        return list(results)
    evidence = sorted((item for result in results for item in result.evidence), key=lambda item: not item.quote)
    urls = list(dict.fromkeys(item.url for item in evidence if item.url))[:MAX_CHECKED_PAGES]
    pages = batch.read_all(urls, deadline)
    contents = {url: page.document.content for url, page in pages.items()}
    texts = {url: SearchableText(f"{content.title or ''}\n{content.text}") for url, content in contents.items()}
    grace = GracePeriod(deadline, _CHECKING_GRACE_SECONDS)

    def checked(item: EvidenceItem) -> EvidenceItem:
        if item.url is None or item.url not in pages or grace.is_over:
            return item
        page = pages[item.url]
        status: QuoteStatus | None = None
        if item.quote:
            # Beyond a paywall or a cut, the quote may well be there.
            was_seen_whole = page.document.verdict.status == "ok" and page.is_readable
            status = "verified" if texts[item.url].has(item.quote) else "not_found" if was_seen_whole else "unreadable"
        url = page.url if page.document.content.blocks else item.url
        return item.model_copy(update={"url": url, "quote_status": status, "page_status": page.document.verdict.status})

    return [result.with_evidence([checked(item) for item in result.evidence]) for result in results]


def _with_copies_marked(results: Sequence[WorkerResult], batch: ReadBatch) -> list[WorkerResult]:
    """Of the cited pages that carry one text, the original is the one published first, if that is known."""
    pages = {page.url: page for page in batch.finished}
    cited = {item.url for result in results for item in result.evidence if item.url} & pages.keys()
    oldest_first = sorted(cited, key=lambda url: (pages[url].document.content.published or "~", url))
    groups = group_copies([pages[url] for url in oldest_first])
    originals = {copy.url: original.url for original, *copies in groups for copy in copies}

    def marked(item: EvidenceItem) -> EvidenceItem:
        return item.model_copy(update={"copy_of": originals.get(item.url or "")})

    return [result.with_evidence([marked(item) for item in result.evidence]) for result in results]
