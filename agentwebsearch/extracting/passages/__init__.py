"""The parts of a page that answer a query."""
