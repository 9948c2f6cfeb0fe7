import pytest

from agentwebsearch.core.questions import MAX_PARTS, split_question


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("How long is the pier, and who built the lighthouse?", ["How long is the pier", "who built the lighthouse"]),
        ("How long is the pier? Who built the lighthouse?", ["How long is the pier", "Who built the lighthouse"]),
        ("Who founded Westhaven, and what is its size?", ["Who founded Westhaven", "what is its size Westhaven"]),
        ("harbour dues in Oslo and in Bergen", ["harbour dues in Oslo", "harbour dues in Bergen"]),
        ("dues of Oslo, Bergen and Molde", ["dues of Oslo", "dues of Bergen", "dues of Molde"]),
        ("what do --fast and --quiet do", ["what do --fast do", "what do --quiet do"]),
        ("Compare the old pier with the new ferry", ["the old pier", "the new ferry"]),
        ("Wie lang ist die Mole und wer baute den Turm?", ["Wie lang ist die Mole", "wer baute den Turm"]),
        ("码头有多长？灯塔是谁建的？", ["码头有多长", "灯塔是谁建的"]),
    ],
)
def test_each_thing_asked_becomes_a_question(question, parts):
    assert split_question(question) == parts


@pytest.mark.parametrize(
    "question",
    ["", "?", "salt and pepper", "When and where was the pier built?", 'who sang "Rain and What Came After"'],
)
def test_a_question_about_one_thing_stays_as_typed(question):
    assert split_question(question) == [question]


def test_many_parts_are_bounded_and_none_is_lost():
    parts = split_question(" ".join(f"Where is berth{number}?" for number in range(9)))
    assert len(parts) == MAX_PARTS
    assert all(f"berth{number}" in " ".join(parts) for number in range(9))
