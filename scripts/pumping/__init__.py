"""The inputs of `pump.py`."""
