"""Suggestions from co-bidding alone: idbs, first-order and combined."""
