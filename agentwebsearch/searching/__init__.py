"""Searching: engines, their health, failover, merging and batches."""
