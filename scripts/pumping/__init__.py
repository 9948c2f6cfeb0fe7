"""The inputs of `pump.py`."""

import load  # noqa: F401 (it puts the tests' own pages on the path)
