"""The trained model that scores each block of a page as content or not. It needs numpy, so it is imported late."""
