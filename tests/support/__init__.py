"""Servers, pages and data that tests share."""
