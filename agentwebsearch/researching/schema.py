"""What goes into a research run and what comes out. All text in these is free of control characters."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from agentwebsearch.core.text import one_line, visible
from agentwebsearch.core.urls import parse_typed, without_credentials
from agentwebsearch.errors import Failure

MAX_QUESTION_LENGTH = 4000
MAX_ANGLES = 24
MAX_CONCURRENCY = 12
DEFAULT_CONCURRENCY = 4
ATTEMPT_SECONDS = 120.0
MAX_FINDINGS = 12
MAX_EVIDENCE = 30
MAX_OPEN_QUESTIONS = 12

Level = Literal["high", "medium", "low"]
QuoteStatus = Literal["verified", "not_found", "unreadable", "unchecked"]
WorkerStatus = Literal["succeeded", "failed", "timed_out", "invalid_json"]

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


def without_escapes(text: str) -> str:
    """The text without terminal colours, titles and links."""
    return _ESCAPES.sub("", text)


def _cleaned(value: object) -> object:
    return one_line(without_escapes(value)) if isinstance(value, str) else value


def _cleaned_or_none(value: object) -> object:
    cleaned = _cleaned(value)
    return None if cleaned == "" else cleaned


def _web_address(value: str | None) -> str | None:
    try:
        return without_credentials(parse_typed(value).href) if value else None
    except Failure as failure:
        raise ValueError(failure.detail) from None


Line = Annotated[str, Field(min_length=1), BeforeValidator(_cleaned)]
OptionalLine = Annotated[str | None, BeforeValidator(_cleaned_or_none)]
Share = Annotated[float, Field(ge=0, le=1)]


def first_fault(error: ValidationError) -> str:
    """What is wrong and where, on one line."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return one_line(": ".join(filter(None, (place, fault["msg"].removeprefix("Value error, ")))), 200).rstrip(".")


class ResearchAngle(BaseModel):
    """One side of the question, for one worker to investigate."""

    model_config = ConfigDict(frozen=True)

    name: Annotated[str, Field(min_length=1, max_length=80), BeforeValidator(_cleaned)]
    description: Annotated[str, Field(min_length=1, max_length=500), BeforeValidator(_cleaned)]


class ResearchRequest(BaseModel):
    """Without `angles`, the default ones are used. `timeout_seconds` bounds each attempt at an angle."""

    model_config = ConfigDict(extra="forbid")

    question: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION_LENGTH), BeforeValidator(_cleaned)]
    angles: list[ResearchAngle] = Field(default_factory=list, max_length=MAX_ANGLES)
    timeout_seconds: float = Field(default=ATTEMPT_SECONDS, gt=0, allow_inf_nan=False)
    max_concurrency: int = Field(default=DEFAULT_CONCURRENCY, ge=1, le=MAX_CONCURRENCY)
    semantic_synthesis: bool = False
    verify: bool = False

    @field_validator("angles")
    @classmethod
    def _names_differ(cls, angles: list[ResearchAngle]) -> list[ResearchAngle]:
        names = [angle.name.casefold() for angle in angles]
        if repeated := [angle.name for at, angle in enumerate(angles) if names[at] in names[:at]]:
            raise ValueError(f"names must be unique, whatever their case, but {repeated[0]!r} comes twice")
        return angles


class WorkerInput(BaseModel):
    question: str
    angle: ResearchAngle


class EvidenceItem(BaseModel):
    """What backs a claim. The fields from `quote_status` on are ours: no worker can vouch for itself."""

    model_config = ConfigDict(frozen=True)

    type: Literal["source", "quote", "statistic", "claim", "caveat"]
    claim: Line
    source_title: OptionalLine = None
    url: Annotated[OptionalLine, AfterValidator(_web_address)] = None
    quote: OptionalLine = None
    published_date: OptionalLine = None
    confidence: Share = 0.5

    quote_status: QuoteStatus | None = None
    """None when there is no quote."""
    page_status: str | None = None
    """What became of reading the cited page, if that was tried."""
    section: OptionalLine = None
    """The heading above the quote."""
    copy_of: str | None = None
    """Another page with the same text, with which this one counts as one source."""
    quote_lines: Annotated[str, AfterValidator(visible)] | None = None
    """The quote with its line breaks and indentation, if it is an entry, a table or code."""
    is_answer: bool | None = None
    """From the `web` worker: whether the quote answers its part, or is only related to it."""

    @model_validator(mode="before")
    @classmethod
    def _quotes_begin_unchecked(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and _cleaned(fields.get("quote")) and not fields.get("quote_status"):
            return {**fields, "quote_status": "unchecked"}
        return fields

    def unchecked(self) -> Self:
        ours = {"quote_status", "page_status", "section", "copy_of", "quote_lines", "is_answer"}
        return self.model_validate(self.model_dump(exclude=ours))


class WorkerOutput(BaseModel):
    angle_name: Line
    answer: Line
    key_findings: list[Line] = Field(default_factory=list, max_length=MAX_FINDINGS)
    evidence: list[EvidenceItem] = Field(default_factory=list, max_length=MAX_EVIDENCE)
    open_questions: list[Line] = Field(default_factory=list, max_length=MAX_OPEN_QUESTIONS)
    confidence: Share = 0.5


def _also_called(*names: str) -> Any:
    return Field(default=None, validation_alias=AliasChoices(*names))


class Usage(BaseModel):
    """What a model spent on an angle, over all its attempts."""

    prompt_tokens: int | None = _also_called(
        "prompt_tokens", "input_tokens", "promptTokenCount", "inputTokenCount", "prompt"
    )
    completion_tokens: int | None = _also_called(
        "completion_tokens", "output_tokens", "candidatesTokenCount", "outputTokenCount", "candidates"
    )
    total_tokens: int | None = _also_called("total_tokens", "totalTokenCount", "total")
    latency_ms: float | None = _also_called("latency_ms", "latencyMs", "duration_ms")
    model: OptionalLine = None

    def plus(self, other: "Usage | None") -> "Usage":
        fields = self.model_dump()
        for name, value in (other.model_dump(exclude_none=True) if other else {}).items():
            fields[name] = (fields[name] or value) if name == "model" else (fields[name] or 0) + value
        return Usage(**fields)


def now() -> datetime:
    return datetime.now(UTC)


class WorkerResult(BaseModel):
    angle: ResearchAngle
    status: WorkerStatus
    output: WorkerOutput | None = None
    raw_text: str | None = None
    error: OptionalLine = None
    started_at: datetime = Field(default_factory=now)
    completed_at: datetime | None = None
    duration_seconds: float | None = None
    usage: Usage | None = None
    limitations: list[Line] = Field(default_factory=list)
    """What stood in the worker's way, such as a paywall."""

    def with_evidence(self, evidence: list[EvidenceItem]) -> Self:
        output = self.output and self.output.model_copy(update={"evidence": evidence})
        return self.model_copy(update={"output": output})

    @property
    def evidence(self) -> list[EvidenceItem]:
        return self.output.evidence if self.output else []


class Finding(BaseModel):
    """One statement, with the evidence for it and for nothing else."""

    finding: Line
    supporting_angles: list[str] = Field(default_factory=list)
    evidence: list[EvidenceItem] = Field(default_factory=list)
    source_count: int = 0
    source_diversity: float = 0.0
    consensus_score: float = 0.0
    confidence: Level = "low"
    severity: Level = "low"
    best_evidence: EvidenceItem | None = None
    best_evidence_score: float = 0.0
    contradicts: list[str] = Field(default_factory=list)
    """The findings that say otherwise."""

    @property
    def is_verbatim(self) -> bool:
        """Whether these very words were seen on a page."""
        return any(item.quote == self.finding and item.quote_status == "verified" for item in self.evidence)


class ReportSummary(BaseModel):
    finding_count: int = 0
    confidence_counts: dict[Level, int] = Field(default_factory=dict)
    severity_counts: dict[Level, int] = Field(default_factory=dict)
    contradiction_count: int = 0
    """Pairs of findings."""


class ReportFields(BaseModel):
    """A report's data, which is all that its writer needs. Callers get `models.Report`."""

    question: str
    status: Literal["complete", "partial", "failed"]
    summary: str
    findings: list[Finding] = Field(default_factory=list)
    report_summary: ReportSummary = Field(default_factory=ReportSummary)
    worker_results: list[WorkerResult] = Field(default_factory=list)
    limitations: list[str] = Field(default_factory=list)
    synthesis_method: Literal["deterministic", "semantic"] = "deterministic"
    synthesis_error: str | None = None
    worker: str = "custom"

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
