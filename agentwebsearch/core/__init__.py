"""Building blocks that every other layer uses. Nothing here knows of engines, pages or settings."""
