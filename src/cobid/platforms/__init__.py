"""Each ad platform's facts: its limits, how its negatives match, and what must never become a keyword."""

from cobid.platforms.limits import PLATFORMS, Platform, faults, is_asin, rules_of, unfit
from cobid.platforms.matching import blocked, blocked_in_scope, match_texts, plain_texts
from cobid.platforms.personal import is_personal

__all__ = [
    "PLATFORMS",
    "Platform",
    "blocked",
    "blocked_in_scope",
    "faults",
    "is_asin",
    "is_personal",
    "match_texts",
    "plain_texts",
    "rules_of",
    "unfit",
]
