"""The record of uploads: every row that was sent, and the file that it went in."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.account.memory import SENT
from cobid.reports.identity import Sketch
from cobid.reports.tables import conform, stacked
from cobid.review.database import Database, register
from cobid.review.decision import Row
from cobid.review.schema import sketch_of
from cobid.review.standing import known_now, stamp_of, with_standing

_STORED: dict[str, Any] = SENT | dict.fromkeys(["keywords_then", "negatives_then"], pl.String)
_FLAGS = [name for name, kind in SENT.items() if kind == pl.Boolean]


class Record:
    def __init__(self, database: Database) -> None:
        self.database = database

    def revision(self) -> tuple[Any, ...]:
        """Changes when rows are sent or undone."""
        return tuple(self.database.select("SELECT count(*), total(undone) FROM sent")) or ((0, 0),)

    def add(self, accounts: Accounts, rows: list[Row], platform: str, files: Iterable[Path], sent_on: date) -> int:
        by_owner: dict[tuple[Account, str | None], list[Row]] = {}
        for line, row in enumerate(rows, 1):
            account = accounts.owning(row | {"platform": platform})
            by_owner.setdefault((account, row.get("advertiser")), []).append(row | known_now(account) | {"line": line})
        with self.database.writing() as database:
            facts = sent_on.isoformat(), platform, stamp_of(accounts)
            upload = database.execute("INSERT INTO uploads VALUES (NULL, ?, ?, ?)", facts).lastrowid or 0
            for (account, advertiser), own in by_owner.items():
                number = register(database, sketch_for(account, own, platform, advertiser))[0]
                lines = [(upload, row["line"], number, json.dumps(row, default=str)) for row in own]
                database.executemany("INSERT INTO sent (upload, line, account, row) VALUES (?, ?, ?, ?)", lines)
            keep_files(database, upload, files)
        return upload

    def of(self, accounts: Accounts, ignoring: str | None = None) -> pl.DataFrame:
        """The rows of these accounts, in the order sent. `ignoring` is the stamp of data whose uploads are left out."""
        query = "SELECT account, row, upload, line, sent_on, platform, undone FROM sent JOIN uploads USING (upload)"
        stored = self.database.select(query + " WHERE ? IS NULL OR stamp IS NOT ?", ignoring, ignoring)
        owners = {number: accounts.matching(sketch) for number, sketch in self.database.sketches().items()}
        by_account: dict[Account, list[Row]] = {}
        try:
            for number, text, *facts in stored:
                row = json.loads(text) | dict(
                    zip(["upload", "line", "sent_on", "platform", "undone"], facts, strict=True)
                )
                for account in (matches := owners[number]):
                    named = account.names.current(row)
                    if len(matches) == 1 or account.has_place(named.get("campaign"), named.get("ad_group")):
                        whose = {"advertiser": account.advertiser} if _has_data(account) else {}
                        by_account.setdefault(account, []).append(named | whose)
            frames = {account: _frame(rows) for account, rows in by_account.items()}
        except (ValueError, TypeError, pl.exceptions.PolarsError) as error:
            raise self.database.damaged("The record of an upload") from error
        found = stacked([with_standing(rows, account) for account, rows in frames.items()], SENT)
        return found.unique(["upload", "line"], keep="first").sort("upload", "line")

    def file_names(self, upload: int) -> list[str]:
        return [
            name for (name,) in self.database.select("SELECT name FROM files WHERE upload = ? ORDER BY rowid", upload)
        ]

    def file(self, upload: int, name: str) -> bytes:
        return bytes(
            self.database.select("SELECT content FROM files WHERE upload = ? AND name = ?", upload, name)[0][0]
        )


def keep_files(database: sqlite3.Connection, upload: int, files: Iterable[Path]) -> None:
    database.executemany(
        "INSERT INTO files VALUES (?, ?, ?)", [(upload, file.name, file.read_bytes()) for file in files]
    )


def sketch_for(account: Account, rows: list[Row], platform: str | None, advertiser: str | None) -> Sketch:
    """Rows may be exported without the account's downloads. Then they alone say whose they are."""
    return account.sketch if _has_data(account) else sketch_of(rows, platform, advertiser)


def _has_data(account: Account) -> bool:
    return bool(account.related.height or account.keywords.height or account.negatives.height)


def _frame(rows: list[Row]) -> pl.DataFrame:
    frame = conform(
        pl.DataFrame(rows, infer_schema_length=None), _STORED | {"sent_on": pl.String, "data_until": pl.String}
    )
    return frame.with_columns(pl.col("sent_on", "data_until").str.to_date("%F"), pl.col(_FLAGS).fill_null(False))
