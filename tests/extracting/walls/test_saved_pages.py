"""Real walls and look-alikes, model-labelled."""

import pytest

from agentwebsearch import extract
from support.data import manifest, needs_data, saved, saved_cases

# Labelled `ok`, but its full text is in a hidden section: a visitor sees the teaser and an offer.
RELABELLED = {"ok/topagrar-prompt.html.gz": "paywall"}


@needs_data
@pytest.mark.parametrize("entry", saved_cases(manifest("walls"), at_least=117), ids=lambda entry: entry["file"])
def test_a_saved_page_gets_its_label_with_its_own_status_and_with_200(entry):
    label = RELABELLED.get(entry["file"], entry["label"])
    for code in {entry["http_status"], 200}:
        page = extract(saved(f"walls/{entry['file']}"), url=entry["url"], http_status=code)
        assert page.status == label or (page.status, label) == ("rate_limited", "blocked")
        assert not page.content or label in ("ok", "paywall")
