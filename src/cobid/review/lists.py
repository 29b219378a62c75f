"""The lists under review: a snapshot's suggestions, joined with the decisions on them and their states."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import cast

import polars as pl

from cobid.account.accounts import Accounts
from cobid.account.memory import KINDS
from cobid.core.errors import CobidError
from cobid.core.progress import Notes, listening, note
from cobid.review.decision import PROPOSAL, Decision, Kind, Row, identify, text_of
from cobid.review.snapshot import Snapshot, Suggested
from cobid.review.states import blocked_searches, campaigns_of, states

_ADVICE = 100  # rows for each account
_LAPSED = {"state": "lapsed", "state_note": "The present data no longer support it."}


def _advice(snapshot: Snapshot) -> pl.DataFrame:
    snapshot.require_reviewable()
    return snapshot.index.advise(decisions=snapshot.earlier.rejected(), top=_ADVICE)


def _keywords(snapshot: Snapshot) -> pl.DataFrame:
    snapshot.require_reviewable()
    rows = snapshot.index.suggest(decisions=snapshot.earlier.rejected(), top=snapshot.index.profile.top)
    return rows.with_columns(action=pl.lit("add"))


def _negatives(snapshot: Snapshot) -> pl.DataFrame:
    return snapshot.index.negatives().with_columns(action=pl.lit("block"))


# Each list's table has `action`, a text, a place and a match type. A list that is named after a kind of decision also
# shows all other decisions of that kind.
LISTS: dict[str, Callable[[Snapshot], pl.DataFrame]] = {"advice": _advice, "keyword": _keywords, "negative": _negatives}


def kind_of(row: Row) -> Kind:
    return cast(Kind, KINDS[row["action"]])


def owned(row: Row, accounts: Accounts) -> Row:
    """A row of any result table, with its account and its `text`."""
    account = accounts.owning(row)
    return row | {"platform": account.platform, "advertiser": account.advertiser, "text": text_of(row)}


def suggested(snapshot: Snapshot, name: str, listener: Notes | None = None) -> Suggested:
    if name not in snapshot.lists:
        with snapshot.listing, listening(listener := listener or Notes("page")):
            if name not in snapshot.lists:
                with listener.task(f"Making the {name} list", None):
                    rows = _made(snapshot, name)
                snapshot.lists[name] = Suggested({identify(kind_of(row), row): row for row in rows}, listener.notes)
    return snapshot.lists[name]


def _made(snapshot: Snapshot, name: str) -> list[Row]:
    try:
        table = LISTS[name](snapshot)
    except CobidError as error:
        note(error.message.cause, error.message.fix)
        return []
    accounts = snapshot.index.accounts
    for account in accounts:
        _ = account.sketch  # or else the first decision waits for it
    rows = [owned(row, accounts) | {"list": name} for row in json.loads(table.write_json())]
    negatives = [row for row in rows if row["action"] == "block"]
    blocked = blocked_searches(negatives, accounts).group_by("row").agg(blocks=pl.len(), samples=pl.head("text", 3))
    facts = blocked.rows_by_key("row", named=True, unique=True)
    for number, row in enumerate(negatives):
        row |= facts.get(number, {"blocks": 0}) | {"applies_to": campaigns_of(row)}
    return rows


def decided(snapshot: Snapshot, name: str, texts: Collection[str] = ()) -> dict[str, tuple[Row, Decision | None]]:
    """Each suggestion of a list, and then each decision that is no longer among them, by id. Or only some `texts`."""
    fresh = {key: row for key, row in suggested(snapshot, name).rows.items() if not texts or row["text"] in texts}
    kinds = [cast(Kind, name)] if name in KINDS.values() else []
    stored = snapshot.folder.decisions.of(snapshot.index.accounts, *kinds, texts=texts)
    negatives: dict[tuple[str | None, ...], list[Decision]] = {}
    for decision in stored.values():
        if decision.kind == "negative" and decision.verdict != "open":
            negatives.setdefault(_wording(decision.row), []).append(decision)
    found, followed = {}, set()
    for key, row in fresh.items():
        own = still_holding(stored.get(key), row)
        if own is None and row["action"] == "block" and (other := _in_other_scope(row, negatives)):
            own = Decision.on("negative", row, other.verdict, other.decided_on)
            followed.add(other.id if other.verdict == "accepted" else None)
        found[key] = row, own
    for key, decision in stored.items():
        belongs = name in (decision.kind, decision.row.get("list")) or (name == "advice" and decision.kind not in LISTS)
        if belongs and key not in fresh and key not in followed and _matters(decision, snapshot):
            found[key] = decision.row, decision
    return found


def still_holding(decision: Decision | None, row: Row) -> Decision | None:
    """A stored decision, as it applies to what is proposed now.

    What was accepted stays as it was, but an accepted bid says nothing of the next change to that bid. In any other
    decision, the fields that the reviewer did not edit follow the proposal.
    """
    if decision is None:
        return None
    if decision.verdict == "accepted":
        spent = decision.kind == "bid" and decision.row.get("previous_bid") != row.get("previous_bid")
        return None if spent else decision
    unedited: Row = {name: row.get(name) for name in PROPOSAL if decision.choice[name] == decision.row.get(name)}
    return replace(decision, row=row, **unedited)


def _wording(row: Row) -> tuple[str | None, ...]:
    return row["platform"], row["advertiser"], row["text"], row.get("match_type")


def _in_other_scope(row: Row, negatives: Mapping[tuple[str | None, ...], list[Decision]]) -> Decision | None:
    """The decision on the same negative in another place that holds for this one.

    A rejection holds in any wider or narrower place. An acceptance holds only where it reached.
    """

    def reaches(wide: Row, campaign: str | None, ad_group: str | None) -> bool:
        return wide.get("campaign") in (None, campaign) and wide.get("ad_group") in (None, ad_group)

    others, place = negatives.get(_wording(row), []), (row.get("campaign"), row.get("ad_group"))
    for other in others:
        nested = reaches(other.row, *place) or reaches(row, other.row.get("campaign"), other.row.get("ad_group"))
        if other.verdict == "rejected" and nested:
            return other
    covering = [
        next((one for one in others if one.verdict == "accepted" and reaches(one.row, campaign, place[1])), None)
        for campaign in campaigns_of(row)
    ]
    return covering[0] if all(covering) else None


def _matters(decision: Decision, snapshot: Snapshot) -> bool:
    """An older decision is listed if it has a verdict, and its campaign is still there or is yet to be made."""
    row = decision.row
    there = row.get("new_ad_group") or snapshot.index.accounts.owning(row).has_place(
        row.get("campaign"), row.get("ad_group")
    )
    return decision.decided_on == snapshot.stamp or (decision.verdict != "open" and bool(there))


def has_lapsed(snapshot: Snapshot, decision: Decision) -> bool:
    """A keyword stays accepted. Any other action rests on evidence, so some list must still propose it."""
    if decision.kind == "keyword" or decision.verdict != "accepted":
        return False
    names = [decision.row.get("list", "negative"), "negative", "advice"] if decision.kind == "negative" else ["advice"]
    proposals = (suggested(snapshot, name).rows.get(decision.id) for name in names)
    return not any(row and still_holding(decision, row) for row in proposals)


def as_chosen(row: Row, decision: Decision | None) -> Row:
    """A row as it would go out."""
    return row if decision is None else decision.row | decision.choice


def shown(snapshot: Snapshot, pairs: Mapping[str, tuple[Row, Decision | None]]) -> list[Row]:
    """Rows for the page, each with its `id`, `decision`, `state` and `state_note`."""
    facts = states([as_chosen(*pair) for pair in pairs.values()], snapshot.present().accounts)
    rows = []
    for (key, (row, decision)), state in zip(pairs.items(), facts, strict=True):
        lapsed = decision and not state["state"] and has_lapsed(snapshot, decision)
        # Whether a keyword is moved or just added depends on the list in which it was accepted.
        move = {"move": decision.row.get("move")} if decision and decision.verdict == "accepted" else {}
        rows.append(row | move | {"id": key, "decision": decision and decision.choice} | (_LAPSED if lapsed else state))
    return rows
