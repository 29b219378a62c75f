"""Changing decisions. A change touches only the fields that it names, and never another's change in silence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cobid.account.profile import stated
from cobid.core.errors import CobidError
from cobid.core.messages import count
from cobid.options.profile import Profile
from cobid.review.decision import PROPOSAL, Decision, Row, identify
from cobid.review.errors import Conflict
from cobid.review.lists import as_chosen, decided, kind_of, owned, shown, still_holding, suggested
from cobid.review.snapshot import Snapshot
from cobid.review.states import states
from cobid.text import normalise

# A negative or a pause was checked with its match type, in its place, and in no other.
_EDITABLE = {"keyword": PROPOSAL, "bid": ("bid",), "negative": (), "pause": ()}


def decide(snapshot: Snapshot, name: str, changes: Mapping[str, Row], title: str) -> Row:
    """Apply changes to rows of a list, all or none. Each has the fields to set, and in `was` what the user saw in them.

    The answer has the `decisions` by id, the folder's `revision`, the number of the `change` for `take_back`, and
    whether other rows or states may have `moved` with it.
    """
    rows = dict(suggested(snapshot, name).rows)
    # A negative may show a decision that was made for another place. Other rows need no look at the list.
    older = not changes.keys() <= rows.keys()
    negatives = set() if older else {rows[key]["text"] for key in changes if rows[key]["action"] == "block"}
    listed = decided(snapshot, name, negatives) if older or negatives else {}
    rows |= {key: row for key, (row, _) in listed.items()}
    if not changes.keys() <= rows.keys():
        raise Conflict("The data changed, and that suggestion is gone.", "Reload the page.")
    lists = [one.rows for one in list(snapshot.lists.values())] if negatives else []
    alike = {*listed, *(key for others in lists for key, row in others.items() if row["text"] in negatives)}
    answers = {}
    with snapshot.folder.decisions.changing(snapshot.index.accounts) as change:
        for key, wanted in changes.items():
            kind = kind_of(row := rows[key])
            now = still_holding(change.get(kind, row), row) or listed.get(key, (None, None))[1]
            now = now or Decision.on(kind, row, "open", snapshot.stamp)
            fields = {field: wanted[field] for field in ("verdict", *_EDITABLE[kind]) if field in wanted}
            _refuse_overwriting(now, fields, wanted.get("was") or {})
            if fields.get("verdict", now.verdict) != now.verdict:
                now = replace(now, row=row, decided_on=snapshot.stamp)
            change.put(kind, row, after := replace(now, **fields))
            answers[key] = after.choice
        moved = (
            older
            or bool(alike - changes.keys())
            or any(wanted.keys() - {"verdict", "was"} for wanted in changes.values())
        )
        return {"decisions": answers, "revision": change.revision, "change": change.journal(title), "moved": moved}


def _refuse_overwriting(now: Decision, fields: Row, seen: Row) -> None:
    if now.kind == "bid" and fields.get("bid", 1) is None:
        raise CobidError("A change of bid needs a bid.", "Reject the row to leave the bid as it is.")
    for field, value in fields.items():
        if field in seen and (present := now.choice[field]) not in (seen[field], value):
            what = f"its {field.replace('_', ' ')} is now {present or 'empty'}"
            raise Conflict(f"“{now.row['text']}” was changed elsewhere: {what}.", "Look again, and repeat your change.")


def checked_settings(profile: Profile, changes: Row, seen: Row) -> Row:
    """The changes, unless someone else has changed one of their keys from what the user has `seen`."""

    def plain(value: Any) -> Any:
        return (list(value) if isinstance(value, tuple) else value) or None

    present = stated(profile)
    for name in changes.keys() & seen.keys():
        if plain(present.get(name)) not in (plain(seen[name]), plain(changes[name])):
            raise Conflict(
                f"The setting “{name.replace('_', ' ')}” was changed elsewhere.", "Look at it, and save again."
            )
    return changes


def take_back(snapshot: Snapshot, number: int) -> Row:
    with snapshot.folder.decisions.changing(snapshot.index.accounts) as change:
        title = change.take_back(number)
        ids = [before.id for before, _ in change.pairs[:1] if before]
        return {"title": title, "ids": ids, "revision": change.revision}


def described(snapshot: Snapshot, rows: Sequence[Row]) -> list[Row]:
    """Keywords from any table, as rows of a list. One without a place shows a decision on its text in any campaign."""
    accounts = snapshot.index.accounts
    stored = snapshot.folder.decisions.of(accounts, "keyword")
    anywhere = {decision.row["text"]: decision for decision in stored.values()}
    found = []
    for row in (_keyword(snapshot, row) for row in rows):
        placeless = not row.get("campaign") and not row.get("ad_group")
        decision = stored.get(identify("keyword", row)) or (anywhere.get(row["text"]) if placeless else None)
        found.append((row, decision))
    return shown(snapshot, {str(number): pair for number, pair in enumerate(found)})


def add(snapshot: Snapshot, rows: Sequence[Row]) -> Row:
    """Accept keywords that may be on no list. One that has a verdict, or is live, blocked or sent, stays as it is.

    The answer has the `rows` as they now stand, and the number and `title` of the `change`, if there was any.
    """
    keywords, accounts = [_keyword(snapshot, row) for row in rows], snapshot.present().accounts
    with snapshot.folder.decisions.changing(snapshot.index.accounts) as change:
        stored = [change.get("keyword", row) or Decision.on("keyword", row, "open", "") for row in keywords]
        facts = states([as_chosen(one.row, one) for one in stored], accounts)
        for decision, state in zip(stored, facts, strict=True):
            if decision.verdict == "open" and not state["state"]:
                change.put("keyword", decision.row, replace(decision, verdict="accepted", decided_on=snapshot.stamp))
        taken = [after.row["text"] for _, after in change.pairs if after]
        title = f"Accepted “{taken[0]}”" if len(taken) == 1 else f"Accepted {count(len(taken), 'keyword')}"
        number = change.journal(title)
    return {"rows": described(snapshot, rows), "change": number, "title": title}


def _keyword(snapshot: Snapshot, row: Row) -> Row:
    text = normalise(row["keyword"])
    return owned({"match_type": "exact"} | row | {"action": "add", "keyword": text}, snapshot.index.accounts)
