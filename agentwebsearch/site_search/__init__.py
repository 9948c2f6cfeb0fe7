"""Searching one site without an engine: by what it publishes about its pages, and by following its links."""
