"""Merged tables as ad groups, co-bid sets and a query log."""
