"""Why a run of agy gave no answer, from its result, its exit status and its error output."""

import re

from agentwebsearch.core.loose_json import parse_object, text_at
from agentwebsearch.core.secrets import quotable
from agentwebsearch.errors import Failure
from agentwebsearch.searching.engine import StopForGood

_ERROR_LINE = "AGY_ERROR:"
_TERMS = re.compile(r"TOS_VIOLATION|violation of (?:the )?terms", re.IGNORECASE)
_SIGNED_OUT = re.compile(r"authenticat|\b(?:sign|log)(?:ged|ed)?[ -]?(?:in|out)\b", re.IGNORECASE)
_QUOTA = re.compile(r"quota|RESOURCE_EXHAUSTED|rate.?limit|\b429\b", re.IGNORECASE)
_LATE = re.compile(r"timeout|timed out", re.IGNORECASE)


def explain(result: object, exit_status: int | None, stderr: str) -> Failure:
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    reported = next((line.removeprefix(_ERROR_LINE) for line in reversed(lines) if line.startswith(_ERROR_LINE)), "")
    fields = parse_object(reported)
    reason = text_at(result, "finished_reason")
    message = text_at(result, "error") or text_at(fields, "message") or text_at(fields, "error", "message") or reported
    # Without a report of the error, it is among the last lines. Earlier ones are chatter about anything.
    message = message or (" ".join(lines[-3:]) if exit_status else "")
    evidence = f"{message} {reported} {reason}"
    ending = f"exit status {exit_status}" if exit_status else reason or text_at(result, "status") or "no result"
    said = f"({quotable(message) or quotable(ending)})"

    if _TERMS.search(evidence):
        return StopForGood("blocked", f"Google has barred this account from Antigravity {said}; use another source.")
    if _QUOTA.search(evidence):
        return Failure("rate_limited", f"agy's quota is used up for now {said}; wait, or use another source.")
    if _SIGNED_OUT.search(evidence):
        return Failure("login_required", f"agy is not signed in {said}; run `agy` in a terminal and sign in.")
    if exit_status == 2:
        return Failure("not_configured", f"agy did not understand our request {said}; update agy.")
    if _LATE.search(evidence):
        return Failure("timeout", f"agy ran out of time {said}; try again, or allow a longer timeout.")
    if exit_status == 1 and "model" in message.lower():
        return Failure("not_configured", f"agy cannot use its model {said}; set AGENTWEBSEARCH_AGY_MODEL to another.")
    return Failure("unavailable", f"agy gave no answer {said}; try again, or use another source.")
