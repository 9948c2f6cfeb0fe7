"""Finding a model's JSON in what a program printed."""

import contextlib
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentwebsearch import WorkerOutput
from agentwebsearch.researching.workers.json_answers import InvalidOutput, parse, unwrap

ANSWER = {"angle_name": "Tides", "answer": "Twice a day {or so}."}
WRAPPERS = [
    lambda text: f"Loaded credentials.\r\n{text}\r\nDone.",
    lambda text: f"\ufeff\x1b[32m{text}\x1b[0m",
    lambda text: f"Here it is:\n```json\n{text}\n```",
    lambda text: json.dumps({"response": text, "stats": {"total_tokens": 60}}),
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from([*WorkerOutput.model_fields, "response", "error", "errors", "stats", "models", "status"]),
            inner,
        )
    ),
    max_leaves=10,
)


@given(st.lists(st.sampled_from(WRAPPERS), max_size=3))
def test_the_answer_is_found_in_any_wrapping(wrappers):
    printed = json.dumps(ANSWER)
    for wrap in wrappers:
        printed = wrap(printed)
    assert parse(unwrap(printed).text, WorkerOutput) == WorkerOutput(**ANSWER)


@given(VALUES.map(json.dumps) | st.text())
@example('{"errors": []}')
def test_any_output_is_an_answer_or_is_invalid(printed):
    with contextlib.suppress(InvalidOutput):
        assert parse(unwrap(printed).text, WorkerOutput).answer.isprintable()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"confidence": 7}, "confidence"),
        ({"answer": " "}, "answer"),
        ({"evidence": [{"type": "source", "claim": "A.", "url": "javascript:go()"}]}, "url"),
    ],
)
def test_a_wrong_field_is_named(change, fault):
    with pytest.raises(InvalidOutput, match=fault):
        parse(json.dumps(ANSWER | change), WorkerOutput)
