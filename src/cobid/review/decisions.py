"""The stored decisions, and the journal by which a change to them is taken back."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.reports.tables import PLACE
from cobid.review.database import Database, register
from cobid.review.decision import ACTIONS, Decision, Kind, Row, key_in_account, text_of
from cobid.review.errors import Conflict
from cobid.review.record import keep_files, sketch_for
from cobid.review.schema import FIELDS, insert

REJECTED = dict.fromkeys([*PLACE, "keyword", "account"], pl.String)
_CHANGES_KEPT = 200
_TEXT = "coalesce(json_extract(row, '$.text'), json_extract(row, '$.negative'), json_extract(row, '$.keyword'))"
_ANY_OF = "(? = '[]' OR {} IN (SELECT value FROM json_each(?)))"  # an empty list asks for all
_ANY_KEY = "key IN (SELECT value FROM json_each(?))"


class Decisions:
    def __init__(self, database: Database) -> None:
        self.database = database

    def of(self, accounts: Accounts, *kinds: Kind, texts: Collection[str] = ()) -> dict[str, Decision]:
        """The decisions of these accounts, by id. Each row names its account as the present data does."""
        query = f"SELECT account, {FIELDS} FROM decisions WHERE {_ANY_OF.format('kind')} AND {_ANY_OF.format(_TEXT)}"
        stored = self.database.select(query + " ORDER BY rowid", *[json.dumps(kinds)] * 2, *[json.dumps([*texts])] * 2)
        owners = {number: accounts.matching(sketch) for number, sketch in self.database.sketches().items()}
        found = []
        for number, *fields in stored:
            for account in (matches := owners[number]):
                decision = _parsed(self.database, fields, account)
                if len(matches) == 1 or account.has_place(decision.row.get("campaign"), decision.row.get("ad_group")):
                    found.append(decision)
        return {decision.id: decision for decision in found}

    def rejected(self, ignoring: str | None = None) -> pl.DataFrame:
        """The place and `keyword` of each rejected keyword, and as `account` the sketch of whose it is."""
        columns = ", ".join(f"json_extract(row, '$.{name}')" for name in PLACE)
        query = (
            f"SELECT {columns}, {_TEXT}, account FROM decisions WHERE kind = ? AND verdict = ? AND decided_on IS NOT ?"
        )
        found, sketches = self.database.select(query, "keyword", "rejected", ignoring), self.database.sketches()
        rows = pl.DataFrame(found, schema=REJECTED | {"account": pl.Int64}, orient="row")
        return rows.with_columns(pl.col("account").replace_strict(sketches, return_dtype=pl.String)).sort(*REJECTED)

    @contextmanager
    def changing(self, accounts: Accounts) -> Iterator["Change"]:
        with self.database.writing() as connection:
            yield Change(self.database, connection, accounts)

    def write(self, accounts: Accounts, decisions: Iterable[Decision]) -> None:
        with self.changing(accounts) as change:
            for decision in decisions:
                change.put(decision.kind, decision.row, decision)

    def last_change(self, accounts: Accounts) -> Row | None:
        """The number and title of the latest change that can be taken back."""
        query = "SELECT change, title FROM changes WHERE account IN (SELECT value FROM json_each(?)) ORDER BY 1 DESC"
        found = self.database.select(query + " LIMIT 1", json.dumps(self.database.numbers(accounts)))
        return {"change": found[0][0], "title": found[0][1]} if found else None


class Change:
    """One transaction. What it reads stays true until it ends."""

    def __init__(self, database: Database, connection: sqlite3.Connection, accounts: Accounts) -> None:
        self._database, self._connection, self._accounts = database, connection, accounts
        self._numbers: dict[Account | str, list[int]] = {}
        self.pairs: list[tuple[Decision | None, Decision | None]] = []
        """Each decision that it changed, before and after."""

    @property
    def revision(self) -> int:
        return int(self._connection.execute("SELECT revision FROM folder").fetchone()[0])

    def get(self, kind: Kind, row: Row) -> Decision | None:
        account, numbers = self._owner(row)
        query = f"SELECT account, {FIELDS} FROM decisions WHERE {_ANY_KEY} ORDER BY rowid DESC"
        found = self._connection.execute(query, (_keys(account, kind, row),)).fetchall()
        return next((_parsed(self._database, rest, account) for number, *rest in found if number in numbers), None)

    def put(self, kind: Kind, row: Row, decision: Decision | None) -> None:
        """Store the decision on a row. None forgets it."""
        if (before := self.get(kind, row)) == decision:
            return
        self.pairs.append((before, decision))
        account, numbers = self._owner(row)
        keys = _keys(account, kind, row)
        stale = [(keys, number) for number in numbers]
        self._connection.executemany(f"DELETE FROM decisions WHERE {_ANY_KEY} AND account = ?", stale)
        if decision:
            insert(self._connection, numbers[0], decision)

    def journal(self, title: str) -> int | None:
        """Keep what was changed for `take_back`, and return its number."""
        if not self.pairs:
            return None
        account = next(iter(self._numbers.values()))[0]
        pairs = json.dumps([[before and vars(before), after and _brief(after)] for before, after in self.pairs])
        number = self._connection.execute(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?)", (account, title, pairs)
        ).lastrowid
        self._connection.execute("DELETE FROM changes WHERE change <= ? - ?", (number, _CHANGES_KEPT))
        return number

    def take_back(self, number: int) -> str:
        """Restore the fields that a change set, and return its title. What others have changed since is kept."""
        found = self._connection.execute("SELECT title, pairs FROM changes WHERE change = ?", (number,)).fetchone()
        if found is None:
            raise Conflict("That was undone already, or is too old to undo.")
        self._connection.execute("DELETE FROM changes WHERE change = ?", (number,))
        for old, new in json.loads(found[1]):
            before, after = old and Decision(**old), Decision(**new)
            if (now := self.get(after.kind, after.row)) is None:
                continue
            if now.choice == after.choice:
                self.put(now.kind, now.row, before and replace(before, row=now.row))
                continue
            was = (before or Decision.on(now.kind, now.row, "open", "")).choice
            restored = {name: was[name] for name, value in after.choice.items() if value == now.choice[name]}
            self.put(now.kind, now.row, replace(now, **restored))
        return str(found[0])

    def mark_undone(self, upload: int, lines: Iterable[int], files: Iterable[Path]) -> None:
        keep_files(self._connection, upload, files)
        query = "UPDATE sent SET undone = 1 WHERE upload = ? AND line = ?"
        self._connection.executemany(query, [(upload, line) for line in lines])

    def _owner(self, row: Row) -> tuple[Account, list[int]]:
        account = self._accounts.owning(row)
        sketch = sketch_for(account, [row], row.get("platform"), row.get("advertiser"))
        key = account if sketch is account.sketch else str(sketch)
        if key not in self._numbers:
            self._numbers[key] = register(self._connection, sketch)
        return account, self._numbers[key]


def _keys(account: Account, kind: Kind, row: Row) -> str:
    """The keys under which a decision on the row may be stored, as a JSON list. Its place may have had other names."""
    return json.dumps([key_in_account(kind, named) for named in account.names.every(row)])


def _brief(decision: Decision) -> Row:
    """With only as much of its row as finds it again."""
    row = {name: decision.row.get(name) for name in (*PLACE, "match_type", "currency")}
    return vars(decision) | {"row": row | {"text": text_of(decision.row)}}


def _parsed(database: Database, fields: list[Any], account: Account) -> Decision:
    kind, text, verdict, match_type, campaign, ad_group, *rest = fields
    try:
        row = account.names.current(json.loads(text))
        facts = {"platform": account.platform, "advertiser": account.advertiser}
        row |= facts | {"action": ACTIONS[kind], "text": text_of(row)}
        place = account.names.current({"campaign": campaign, "ad_group": ad_group})
        return Decision(kind, row, verdict, match_type, place["campaign"], place["ad_group"], *rest)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise database.damaged("A decision") from error
