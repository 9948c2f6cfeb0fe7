"""When a page's timers are still worth waiting for."""

import pytest

from agentwebsearch.fetching.browser.settling import Settling
from agentwebsearch.fetching.browser.world import Activity, Snapshot


def measured(lengths, timers):
    """After a measurement each second, of which the last is at time 0."""
    settling = Settling(-len(lengths))
    for now, text in enumerate(lengths, 1 - len(lengths)):
        flags = dict.fromkeys(["shows_spinner", "is_animating", "has_frames", "has_lost_rows"], False)
        activity = Activity(timers, has_repeating_work=False)
        snapshot = Snapshot("", text, checksum=text, parsed=True, html=None, dropped_rows=0, activity=activity, **flags)
        settling.note([snapshot], now)
    return settling


@pytest.mark.parametrize(
    ("lengths", "timers", "expected"),
    [
        ([900, 900], ((2, 1),), True),
        ([50, 900, 900], ((2, 1),), True),
        ([900, 1200, 1500, 1800, 2100], ((3, 2.9),), True),
        ([900, 900], (), False),
        ([900, 900], ((60, 1),), False),
        ([900] * 5, ((2, 1),), False),
        ([900, 500, 900, 500, 900], ((1, 0.5),), False),
    ],
    ids=[
        "soon due",
        "after a shell",
        "after several parts",
        "none",
        "too long for content",
        "set again in vain",
        "a ticker's",
    ],
)
def test_a_timer_is_awaited_only_while_it_may_bring_content(lengths, timers, expected):
    assert measured(lengths, timers).awaits_timer == expected
