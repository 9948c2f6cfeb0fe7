"""Pages through one engine's results for one call, and reports how that went."""

import math
import time
from collections.abc import Sequence

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.url_identity import page_key
from agentwebsearch.errors import OR_LONGER_TIMEOUT, Failure
from agentwebsearch.models import EngineReport, Status
from agentwebsearch.searching.decoys import withheld
from agentwebsearch.searching.engine import Hit, ResultPage
from agentwebsearch.searching.engine_runner import EngineRunner, PendingRequest, QueryPages
from agentwebsearch.searching.query import SearchQuery

SLOW_SECONDS = 1.5
# The share of that for an engine that is asked beside a slow one, since the caller has already waited.
SECOND_ENGINE_SHARE = 1 / 3
SLOW_SECONDS_IN_BROWSER = 6.0
MAX_PAGES = 100
# An engine that knows nothing of the domain filters could otherwise be paged to its end for nothing.
MAX_PAGES_FILTERED_OUT = 3
DOUBTFUL = "The results hardly mention the query's words and may be unrelated; check them, or try other words."


class EnginePager:
    """Always begins at the first page: cached ones cost nothing, so no call depends on an earlier one."""

    def __init__(
        self, runner: EngineRunner, query: SearchQuery, *, in_browser: bool = False, answered_last: bool = False
    ) -> None:
        self.runner = runner
        self.name = runner.name
        self.engine = runner.engine
        self.query = query
        self.in_browser = in_browser
        self.answered_last = answered_last
        """It leads the order because the engines before it fail on this network."""
        self.pages: list[ResultPage] = []
        self.admitted = 0
        """How many different hits have passed the domain filters."""
        self.request: PendingRequest | None = None
        self.failure: Failure | None = None
        self.ran_out = False
        self.is_withheld = False
        """Its first page may be decoys, and is held back while another engine may do better."""
        self.accepts_doubtful = False
        self.was_asked = False
        self._cached: QueryPages | None = None
        self._is_second = False
        self._seen: set[tuple[str, bool]] = set()
        self._pages_filtered_out = 0

    @property
    def is_open(self) -> bool:
        return not self.ran_out and self.failure is None

    @property
    def was_tried(self) -> bool:
        return self.was_asked or self.failure is not None

    @property
    def has_answered(self) -> bool:
        """Whether it gave results that can be trusted, or its own statement that nothing matched."""
        return bool(self.pages) and not (self.pages[0].inconclusive or self.pages[0].doubtful)

    @property
    def is_conclusive(self) -> bool:
        """Whether a lack of results from it shows that nothing matches. Hits that we filtered out show nothing."""
        return self.has_answered and not self._seen

    @property
    def is_narrow(self) -> bool:
        """Whether it covers only a part of the web, and not the part that the category asks for."""
        return self.engine.covers is not None and not self.is_specialist

    @property
    def is_specialist(self) -> bool:
        return self.query.category != "web" and self.query.category in self.engine.categories

    @property
    def waited(self) -> float:
        return time.monotonic() - self.request.started if self.request else 0.0

    @property
    def slow_after(self) -> float:
        if self.in_browser:
            return SLOW_SECONDS_IN_BROWSER
        return SLOW_SECONDS * SECOND_ENGINE_SHARE if self._is_second else SLOW_SECONDS

    @property
    def is_slow(self) -> bool:
        return self.waited >= self.slow_after

    @property
    def has_reply(self) -> bool:
        return self.request is not None and self.request.future.done()

    def start(self, deadline: Deadline, *, is_second: bool = False) -> float:
        """Ask for the next page. Returns 0 if that began or the pager failed, else the seconds until its turn.

        `is_second` says that one other engine's request is under way and slow.
        """
        self._is_second = is_second and not self.pages
        try:
            if self._cached is None:
                self.runner.check(self.query)
                self._cached = self.runner.pages_for(self.query, in_browser=self.in_browser)
            outcome = self.runner.join(self._cached, len(self.pages) + 1, deadline.remaining)
        except Failure as failure:
            self.failure = failure
            return 0.0
        if isinstance(outcome, PendingRequest):
            self.request, self.was_asked = outcome, True
            return 0.0
        if outcome < deadline.remaining:
            return outcome
        wait = math.ceil(outcome)
        detail = f"Its next turn, in {wait} s, comes too late for this call; try again{OR_LONGER_TIMEOUT}."
        self.failure = Failure("cooling_down", detail, retry_after=wait)
        return 0.0

    def collect(self) -> list[Hit]:
        """If the page has come, its hits that are new to this pager and pass the domain filters."""
        if self.request is None or not self.request.future.done():
            return []
        future = self.request.future
        self._leave()
        try:
            page = future.result()
        except Failure as failure:
            self.failure = failure
            return []
        if page.doubtful and not self.pages and not self.accepts_doubtful:
            self.failure, self.is_withheld = withheld(page.hits), True
            return []
        self.pages.append(page)
        new: dict[tuple[str, bool], Hit] = {}
        for hit in page.hits:
            # `site:` can tell apart two spellings of one page, such as with and without `www.`.
            if (key := (page_key(hit.url), self.query.admits(hit.url))) not in self._seen:
                self._seen.add(key)
                new[key] = hit
        admitted = [hit for (_, is_admitted), hit in new.items() if is_admitted]
        self.admitted += len(admitted)
        self._pages_filtered_out = 0 if admitted else self._pages_filtered_out + 1
        has_next = page.more and new and len(self.pages) < MAX_PAGES
        self.ran_out = not has_next or self._pages_filtered_out >= MAX_PAGES_FILTERED_OUT
        return admitted

    def accept_doubtful(self) -> None:
        """Use the withheld first page after all. It is cached, so this costs no request."""
        self.failure, self.is_withheld, self.accepts_doubtful = None, False, True

    def stop(self, deadline: Deadline) -> None:
        """Wait no longer. Other calls that share the request go on waiting for it."""
        if self.request is None:
            if deadline.expired and self.is_open and self._cached:
                self.failure = deadline.failure("waiting for the engine's turn")
            return
        if self.is_slow and self.waited >= SLOW_SECONDS and not self.engine.account:
            self.runner.health.mark_unreliable()
        if deadline.expired:
            self.failure = deadline.failure("waiting for the engine")
        else:
            self.failure = Failure("timeout", f"No answer after {self.waited:.1f} s, so the search went on without it.")
        self._leave()

    def report(self, *, contributed: bool) -> EngineReport:
        """A failure on a later page is only a note, as long as the batch has results from the earlier ones."""
        notes = list(dict.fromkeys(page.note for page in self.pages if page.note))
        if self.pages and self.pages[0].doubtful:
            notes.append(DOUBTFUL)
        ignored = self.runner.ignored_filters(self.query) if self.was_asked else []
        if self.was_asked and self.query.category != "web" and not self.is_specialist:
            ignored = [*ignored, "category"]
        ignored = [*ignored, *(name for page in self.pages for name in page.ignored_filters)]
        has_answer = any(page.answer for page in self.pages)
        status: Status = "ok" if self.admitted or has_answer else "no_results"
        if self.failure:
            notes.append(f"Page {len(self.pages) + 1}: {self.failure.detail}" if self.pages else self.failure.detail)
        elif status == "no_results" and self._seen:
            notes.append(f"None of its first {len(self._seen)} results passes the domain filters or `site:`.")
        return EngineReport(
            name=self.name,
            status=self.failure.status if self.failure and not (contributed and self.pages) else status,
            detail=" ".join(notes) or None,
            backend=("headless_browser" if self.in_browser else "direct") if self.was_asked else None,
            retry_after=self.failure.retry_after if self.failure else None,
            ignored_filters=list(dict.fromkeys(ignored)),
        )

    def _leave(self) -> None:
        if self._cached and self.request:
            self.runner.leave(self._cached, self.request)
        self.request = None


def untried_broad(pagers: Sequence[EnginePager]) -> list[EnginePager]:
    """The engines of the whole web that were not asked, though they could be, now or after their cool-down."""
    unasked = (pager for pager in pagers if not pager.engine.covers and not pager.was_asked)
    return [pager for pager in unasked if pager.failure is None or pager.failure.status in ("cooling_down", "timeout")]


def is_proven_empty(pagers: Sequence[EnginePager]) -> bool:
    """Whether an engine of the whole web found nothing and is believed.

    One that serves decoys never is. An inconclusive page counts only once no other such engine is left to ask. So do
    results that were all filtered out, unless they came from a vendor, which may not have been told of the filter.
    """
    broad = (pager for pager in pagers if not pager.engine.covers and not pager.engine.serves_decoys)
    empty = [pager for pager in broad if pager.pages and not pager.admitted and not pager.failure]
    if any(pager.is_conclusive for pager in empty):
        return True
    return not untried_broad(pagers) and any(not pager.engine.semantic for pager in empty)
