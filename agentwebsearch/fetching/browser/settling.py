"""Whether a page's content may still be on its way. Waiting for a quiet network would never end on many sites."""

from collections.abc import Sequence

from agentwebsearch.fetching.browser.world import Snapshot

SETTLING_TIMEOUT = 10.0

# A page with little text is more often waiting for something than finished.
_LITTLE_TEXT = 400
_FEW_CHARS = 20
_MAX_REPLACEMENTS_WHILE_LOADING = 3
# Requests older than this are taken for long polls, and longer timers for something other than content.
_PATIENCE_SECONDS = 3.0
_PATIENCE_WITH_SPINNER = 8.0
_TIMER_SLACK_SECONDS = 0.5
# How long the text must stay the same when scripts are at work whose end we cannot see.
_QUIET_SECONDS = 0.4
_QUIET_SECONDS_WITH_STREAM = 1.0
_QUIET_SECONDS_WITH_LITTLE_TEXT = 1.2
_QUIET_SECONDS_WITH_SPINNER = 3.0


class Settling:
    """Is told each measurement of a page and its frames. All times are seconds on one clock."""

    def __init__(self, now: float) -> None:
        self.text = self.times_grown = 0
        self.changed_at = self.grew_at = self._measured_at = now
        self.has_changed = False
        """Whether the last measurement differed from the one before in a way that counts."""
        self._snapshots: Sequence[Snapshot] = ()
        self._compared_with = self._most_text = self._dropped_rows = self._times_replaced = 0
        self._is_as_before = False

    @property
    def shows_spinner(self) -> bool:
        return any(snapshot.shows_spinner for snapshot in self._snapshots)

    @property
    def looks_unfinished(self) -> bool:
        return self.shows_spinner or self.text < _LITTLE_TEXT

    @property
    def patience(self) -> float:
        """How long a request is waited for."""
        return SETTLING_TIMEOUT if self.looks_unfinished else _PATIENCE_SECONDS

    @property
    def may_scroll_on(self) -> bool:
        """Whether the page has done what the last step asked of it."""
        return not self.has_changed and not any(snapshot.activity.follows_scroll for snapshot in self._snapshots)

    def note(self, snapshots: Sequence[Snapshot], now: float) -> None:
        self._measured_at = now
        self._is_as_before = [one.checksum for one in snapshots] == [one.checksum for one in self._snapshots]
        self._snapshots, self.text = snapshots, sum(snapshot.text for snapshot in snapshots)
        dropped_rows = sum(snapshot.dropped_rows for snapshot in snapshots)
        has_grown = self.text > self._most_text + _FEW_CHARS or dropped_rows > self._dropped_rows
        # Clocks and tickers change a few characters for ever.
        self.has_changed = has_grown or abs(self.text - self._compared_with) > self._compared_with / 50
        if has_grown:
            self.times_grown += 1
            self.grew_at, self._most_text, self._dropped_rows = now, max(self.text, self._most_text), dropped_rows
        if self.has_changed:
            self.changed_at, self._compared_with = now, self.text
            self._times_replaced += not has_grown

    def is_quiet(self, now: float) -> bool:
        """Whether nothing more is to be expected, apart from what the network brings."""
        if not self.may_scroll_on or not all(snapshot.parsed for snapshot in self._snapshots):
            return False
        return not self._has_timer_due() and now - self.changed_at >= self._quiet_seconds()

    @property
    def awaits_timer(self) -> bool:
        """Whether a timer may yet bring content. Those of a page that keeps replacing its text are a ticker's."""
        return self._times_replaced <= _MAX_REPLACEMENTS_WHILE_LOADING and self._has_timer_due()

    def _has_timer_due(self) -> bool:
        patience = _PATIENCE_WITH_SPINNER if self.looks_unfinished else _PATIENCE_SECONDS
        left = patience + _TIMER_SLACK_SECONDS - (self._measured_at - self.changed_at)
        timers = (timer for snapshot in self._snapshots for timer in snapshot.activity.timers)
        return any(delay <= patience and max(due, 0) <= left for delay, due in timers)

    def _quiet_seconds(self) -> float:
        has_stream = any(snapshot.activity.has_stream for snapshot in self._snapshots)
        is_at_work = any(one.activity.has_repeating_work or one.is_animating for one in self._snapshots)
        if not (has_stream or is_at_work) and self._is_as_before:
            return _QUIET_SECONDS if self.shows_spinner else 0
        if self.shows_spinner:
            return _PATIENCE_WITH_SPINNER if has_stream else _QUIET_SECONDS_WITH_SPINNER
        if self.text < _LITTLE_TEXT:
            return _QUIET_SECONDS_WITH_LITTLE_TEXT
        return _QUIET_SECONDS_WITH_STREAM if has_stream else _QUIET_SECONDS
