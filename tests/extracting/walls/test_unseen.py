"""How the classifier carries over to wordings that it was not trained on."""

from pathlib import Path

import pytest

from support.pages import paragraphs
from support.walls import page, prose, status

LINES = Path(__file__).with_name("unseen_pages.txt").read_text(encoding="utf-8").splitlines()[1:]
TRAINING = Path(__file__).parents[3] / "scripts/training/notices"


def judged(line):
    """The status that is right, and the one given."""
    expected, first, *rest = line.split(" | ")
    if expected in ("paywall", "appeal"):
        body = f"<h1>Spring tides</h1>{prose(paragraphs(2))}<div>{first}</div>"
    else:
        body = f"<h1>{first}</h1>{prose(rest)}" + ("<button>OK</button>" if expected == "consent_required" else "")
    return expected.replace("appeal", "ok"), status(page(body))


@pytest.fixture(scope="module")
def results():
    return {line: judged(line) for line in LINES}


def test_most_new_notices_are_named(results):
    walls = [right == given for right, given in results.values() if right != "ok"]
    assert sum(walls) >= 0.8 * len(walls)


def test_harmless_short_pages_are_content(results):
    assert [line for line, (right, given) in results.items() if right == "ok" != given] == []


def test_the_pages_are_not_among_the_training_examples():
    written = " ".join(path.read_text(encoding="utf-8") for path in TRAINING.glob("*.ini"))
    longest = [max(line.split(" | ")[1:], key=len).rstrip(".。?") for line in LINES]
    assert written
    assert [text for text in longest if len(text) > 30 and text in written] == []
