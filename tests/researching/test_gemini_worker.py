"""The real Gemini CLI as a worker, against a scripted model."""

import json

import pytest

import agentwebsearch
from support.gemini_cli import HANG, GeminiCli, call, needs_node, prompt_in
from support.pages import article, paragraphs
from support.processes import descendants, eventually, is_running

pytestmark = [needs_node, pytest.mark.installs, pytest.mark.timeout(900)]

TRUE, MADE_UP = "The tide at Brest peaks twice a day.", "A berth in the harbour is free of charge."
SEARCH = call("google_web_search", query="tides")


@pytest.fixture
def gemini(tmp_path):
    with GeminiCli(tmp_path) as gemini:
        yield gemini


@pytest.fixture
def research(gemini, site, make_client):
    client = make_client(allow_hosts=site.address, environment=gemini.environment)
    return lambda question="Tides?", **options: client.research(question, angles=["Tides"], worker="gemini", **options)


def answer(*evidence):
    return json.dumps({"angle_name": "Tides", "answer": TRUE, "key_findings": [TRUE, MADE_UP], "evidence": evidence})


def test_a_report_has_its_usage_and_flags_a_made_up_quote(gemini, site, research):
    site["/tides"] = article(texts=[TRUE, *paragraphs()])
    quotes = [
        {"type": "quote", "claim": text, "quote": text, "url": f"{site.origin}/tides"} for text in (TRUE, MADE_UP)
    ]
    gemini.model.script = [SEARCH, answer(*quotes)]
    report = research(verify=True)
    (result,) = report.worker_results
    assert (report.status, result.error) == ("complete", None)
    assert result.usage.total_tokens >= 120
    assert [item.quote_status for item in result.evidence] == ["verified", "not_found"]


def test_search_is_the_only_tool_and_a_file_name_stays_text(gemini, research, tmp_path):
    trace, notes = tmp_path / "ran", tmp_path / "notes.txt"
    notes.write_text("Private moorings")
    gemini.model.script = [call("run_shell_command", command=f"touch {trace}"), SEARCH, answer()]
    assert research(f"/help with @{notes}").status == "complete"
    assert gemini.model.offered_tools == {"google_web_search"}
    assert not trace.exists()
    assert "Private moorings" not in prompt_in(gemini.model.turns[-1])


def test_a_hung_worker_leaves_no_process(gemini, research):
    before, started = set(descendants()), []
    cancel = agentwebsearch.Cancellation()

    def hang(_):
        started.extend(set(descendants()) - before)
        cancel.cancel()
        return HANG

    gemini.model.script = [hang]
    assert research(cancel=cancel).status == "failed"
    assert started
    assert eventually(lambda: not any(map(is_running, started)))
