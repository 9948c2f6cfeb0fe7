"""Describes what a checkout offers its users, as plain data, so that it can be compared with what a release offered.

Only public import paths and entry points are used here, so private modules may move freely.
"""

from support.data import ROOT

RELEASES = ROOT / "tests" / "release"
"""Holds a folder for each version, written by scripts/record_release.py."""
