"""Headers to roles, and roles to a layout."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from cobid.core.errors import CobidError, require_choice
from cobid.reports.layouts import (
    AD,
    CONVERTED_COST,
    CONVERTED_CURRENCY,
    LAYOUTS,
    LIKE_AN_UPLOAD,
    REFUSED,
    ROLES,
    SEARCH,
    TEXT_ROLES,
    UPLOADS,
    Layout,
)

CURRENCY_IN_HEADER = re.compile(r"\(([A-Z]{3}|[$€£¥])\)\s*$")
_NOISE = re.compile(r"\b(?:(?:last|de|em|en|in|sur) )?\d+ (?:days?|months|tage|di\W?as|jours|giorni)\b|[^\w%]|_")
# Amazon's translations may have the English name after a hyphen.
_ENGLISH_TOO = re.compile(r"(?i)^.{9,}\w-((?:Target|Campaign|Ad group|Search term)[A-Za-z ]*)$")
_OTHER_NAMES = {"ad": "ad_group", "account": "advertiser", "count": "volume", "search_term": "query"}


@lru_cache(maxsize=8192)
def header_key(name: str) -> str:
    """What is left of a header without case, accents, punctuation, a currency or a window such as `7 Day`."""
    name = _ENGLISH_TOO.sub(r"\1", name)
    return _NOISE.sub("", unicodedata.normalize("NFKD", CURRENCY_IN_HEADER.sub("", name)).casefold().strip())


@lru_cache
def _keys(names: str) -> tuple[str, ...]:
    return tuple(header_key(name) for name in names.split("|"))


_KNOWN = frozenset(key for names in (*ROLES.values(), AD, SEARCH) for key in _keys(names))


def chosen_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's ROLE=NAME pairs, checked."""
    chosen = {}
    for given, name in (columns or {}).items():
        role = re.sub(r"[ -]", "_", given.strip().lower())
        role = _OTHER_NAMES.get(role, role)
        require_choice("column role", role, ROLES)
        chosen[role] = name
    if len(set(map(header_key, chosen.values()))) < len(chosen):
        raise CobidError("One column is given two roles.", "Name a different column for each.")
    return chosen


def find_roles(names: Sequence[str], columns: Mapping[str, str] | None = None) -> dict[str, int]:
    """Role -> position among the headers `names`. `columns` maps roles to headers, and overrules the known names."""
    free: dict[str, int] = {}
    for position, name in enumerate(names):
        free.setdefault(header_key(name) or name.strip(), position)
    chosen = {role: header_key(name) or name.strip() for role, name in chosen_columns(columns).items()}
    roles = {role: free.pop(key) for role, key in chosen.items() if key in free}
    overruled = {"impressions"} if "volume" in roles else set()
    for role, known in ROLES.items():
        if role not in roles and role not in overruled and (key := next((k for k in _keys(known) if k in free), None)):
            roles[role] = free.pop(key)
    if not roles.keys() & {"ad_group", "ad_group_id"} and (key := next((k for k in _keys(AD) if k in free), None)):
        roles["ad_group"] = free[key]
    if not roles.keys() & TEXT_ROLES and roles.keys() & {"cost", "impressions"} and header_key(SEARCH) in free:
        roles["query"] = free[header_key(SEARCH)]
    if "overlap_rate" in roles and "domain" not in roles and "advertiser" in roles:  # the overview page's card
        roles["domain"] = roles.pop("advertiser")
    if "cost" in roles and "currency" not in chosen and header_key(names[roles["cost"]]) == header_key(CONVERTED_COST):
        roles.pop("currency", None)  # the account's own, which that cost is not in
        if (key := header_key(CONVERTED_CURRENCY)) in free:
            roles["currency"] = free[key]
    return roles


def headers_for(names: Sequence[str], *roles: str) -> list[str]:
    """All of `names` that can have one of the roles, the most trusted first."""
    return [name for role in roles for key in _keys(ROLES[role]) for name in names if header_key(name) == key]


def header_score(names: Sequence[str], columns: Mapping[str, str] | None = None) -> int:
    if not columns and _KNOWN.isdisjoint(map(header_key, names)):  # as in nearly every row of data
        return 0
    roles = find_roles(names, columns)
    return len(roles) if any(role in roles for role in (*TEXT_ROLES, "domain")) else 0


def has_marks(marks: str, names: Sequence[str], titles: Sequence[str] = ()) -> bool:
    keys = {header_key(name) for name in names} | {header_key(re.split(r"[:\d]", title)[0]) for title in titles}
    return any(all(header_key(mark) in keys for mark in option.split("&")) for option in marks.split("|"))


def find_layout(roles: Mapping[str, int], names: Sequence[str], titles: Sequence[str] = ()) -> Layout | None:
    for layout in LAYOUTS:
        if set(layout.needs.split()) <= set(roles) and (not layout.marks or has_marks(layout.marks, names, titles)):
            return layout
    return None


def refusal(names: Sequence[str], titles: Sequence[str]) -> str | None:
    if set(map(header_key, names)) - {""} in [set(map(header_key, header.split(","))) for header in UPLOADS]:
        return LIKE_AN_UPLOAD
    return next((reason for marks, reason in REFUSED.items() if has_marks(marks, names, titles)), None)
