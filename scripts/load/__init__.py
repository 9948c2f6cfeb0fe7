"""What the soak and the side-by-side benchmark share."""

import sys
from pathlib import Path

# The loopback web is the tests' own.
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
