"""URLs in, documents out: one reader for one, many or the best pages, and the one page cache."""
