"""The awaitable interface: reconciling, checking quotes and synthesis, with workers of the test's own."""

import asyncio

import pytest

from agentwebsearch import ResearchAngle, ResearchOrchestrator, ResearchRequest, Settings, WorkerOutput, WorkerResult
from support.pages import article, paragraphs
from support.web import Reply

TWICE = "The tide at Brest peaks twice a day."
PRICE = "A berth in the harbour costs {} euros a night."


def cited(claim, url="https://example.org/tides", **fields):
    return {"type": "source", "claim": claim, "url": url, **fields}


class Runner:
    """Each angle answers with its evidence, or raises its exception."""

    def __init__(self, answers, delays=None):
        self.answers, self.delays = answers, delays or {}
        self.running = self.most_at_once = 0

    async def run(self, worker_input, timeout_seconds):
        name = worker_input.angle.name
        self.running += 1
        self.most_at_once = max(self.most_at_once, self.running)
        await asyncio.sleep(self.delays.get(name, 0))
        self.running -= 1
        if isinstance(evidence := self.answers[name], Exception):
            raise evidence
        claims = list(dict.fromkeys(item["claim"] for item in evidence))
        output = WorkerOutput(angle_name=name, answer=claims[0], key_findings=claims, evidence=evidence)
        return WorkerResult(angle=worker_input.angle, status="succeeded", output=output)


class Synthesizer:
    def __init__(self, summary):
        self.summary = summary

    async def synthesize(self, question, deterministic_result, timeout_seconds):
        if isinstance(self.summary, Exception):
            raise self.summary
        return deterministic_result.model_copy(update={"summary": self.summary})


def run(runner, synthesizer=None, settings=None, **options):
    angles = [ResearchAngle(name=name, description=name) for name in runner.answers]
    request = ResearchRequest(question="Brest?", angles=angles, semantic_synthesis=bool(synthesizer), **options)
    return asyncio.run(ResearchOrchestrator(runner, synthesizer, settings=settings).run(request))


def test_evidence_belongs_only_to_its_finding():
    report = run(Runner({"a": [cited(TWICE), cited(PRICE.format(10), "https://example.net/fees")]}))
    urls = {finding.finding: [item.url for item in finding.evidence] for finding in report.findings}
    assert urls == {TWICE: ["https://example.org/tides"], PRICE.format(10): ["https://example.net/fees"]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TWICE, "The tide at Brest peaks twice each day"),
        ("布雷斯特的潮汐每天两次达到高峰。", "布雷斯特的潮汐每天两次达到高峰"),
    ],
)
def test_near_duplicates_merge_and_sources_count_by_domain(one, other):
    elsewhere = [cited(other, "https://www.example.org/x"), cited(other, "https://example.co.uk/")]
    (finding,) = run(Runner({"a": [cited(one)], "b": elsewhere})).findings
    assert (finding.supporting_angles, finding.source_count) == (["a", "b"], 2)


def test_different_prices_are_a_contradiction():
    report = run(Runner({"a": [cited(PRICE.format(10))], "b": [cited(PRICE.format(90))]}))
    assert report.report_summary.contradiction_count == 1
    assert all(finding.contradicts and finding.confidence != "high" for finding in report.findings)


def test_the_order_of_finishing_changes_nothing():
    answers = {"a": [cited(TWICE), cited(PRICE.format(10))], "b": [cited(PRICE.format(90)), cited(TWICE.lower())]}
    first, second = (run(Runner(answers, {late: 0.1})) for late in answers)
    assert (first.findings, first.summary) == (second.findings, second.summary)


def test_concurrency_is_bounded():
    runner = Runner({name: [cited(TWICE)] for name in "abcdef"}, dict.fromkeys("abcdef", 0.05))
    assert run(runner, max_concurrency=2).status == "complete"
    assert runner.most_at_once <= 2


def test_a_failed_or_late_angle_makes_a_partial_report():
    runner = Runner({"a": [cited(TWICE)], "b": RuntimeError("no luck"), "c": [cited(TWICE)]}, {"c": 600})
    report = run(runner, timeout_seconds=0.5)
    assert report.status == "partial"
    assert [result.status for result in report.worker_results] == ["succeeded", "failed", "timed_out"]


def test_each_quote_gets_the_status_of_what_was_seen(site):
    site["/open"] = article(texts=["The tide at Brest peaks “twice” a day.", *paragraphs()])
    site["/shut"] = Reply("<h1>Forbidden</h1>", 403)
    evidence = [
        cited(TWICE, f"{site.origin}/open", quote='The tide at Brest peaks "twice" a day'),
        cited(PRICE.format(10), f"{site.origin}/open", quote=PRICE.format(10)),
        cited("Pilots board at dawn.", f"{site.origin}/shut", quote="Pilots board at dawn."),
    ]
    report = run(Runner({"a": evidence}), settings=Settings(allow_hosts=site.address), verify=True)
    checked = report.worker_results[0].evidence
    assert [item.quote_status for item in checked] == ["verified", "not_found", "unreadable"]
    assert checked[2].page_status == "blocked"
    scores = {finding.finding: finding.best_evidence_score for finding in report.findings}
    assert scores[TWICE] > scores[PRICE.format(10)]


def test_a_worker_cannot_vouch_for_itself():
    report = run(Runner({"a": [cited(TWICE, quote=TWICE, quote_status="verified")]}))
    assert report.findings[0].evidence[0].quote_status == "unchecked"


def test_checking_obeys_the_guard(site):
    report = run(Runner({"a": [cited(TWICE, f"{site.origin}/", quote=TWICE)]}), verify=True)
    assert report.findings[0].evidence[0].page_status == "refused"
    assert not site.visits


def test_synthesis_rewrites_the_summary():
    report = run(Runner({"a": [cited(TWICE)]}), Synthesizer("Two tides a day."))
    assert (report.synthesis_method, report.summary) == ("semantic", "Two tides a day.")


@pytest.mark.parametrize(
    "summary", ["See https://example.com/new.", 'It says "the tide never comes in at all".', "", RuntimeError("broke")]
)
def test_synthesis_that_invents_or_fails_gives_the_deterministic_report(summary):
    runner = Runner({"a": [cited(TWICE)]})
    report, plain = run(runner, Synthesizer(summary)), run(runner)
    assert (report.synthesis_method, report.summary, report.findings) == (
        "deterministic",
        plain.summary,
        plain.findings,
    )
    assert report.synthesis_error
