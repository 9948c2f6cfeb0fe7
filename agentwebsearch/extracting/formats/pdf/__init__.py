"""PDF. `pages` lays out each page in the worker; `format` joins them, with what only the whole document shows."""
