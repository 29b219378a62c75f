"""The review folder: where decisions, the record of uploads, the page's profile and dropped files are kept."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from hashlib import sha256
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, cast

import polars as pl

from cobid.account import profile as profiles
from cobid.account.accounts import Accounts
from cobid.account.memory import KINDS, SENT, Memory
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.options.declare import made
from cobid.options.profile import Profile
from cobid.reports.frames import to_polars
from cobid.reports.tables import IDS, IN_ACCOUNT, PLACE, conform
from cobid.review.database import FILE_NAME, Database, register
from cobid.review.decision import Decision, Kind
from cobid.review.decisions import REJECTED, Decisions
from cobid.review.errors import Conflict, StorageError
from cobid.review.record import Record
from cobid.review.standing import stamp_of
from cobid.text import normalise_all

FOLDER_NAME = ".cobid-review"
_FACTS = dict.fromkeys(["action", *IN_ACCOUNT, "text", "match_type"], pl.String)


def today() -> date:
    """The day that an upload is recorded under."""
    return date.today()


def beside(sources: Sequence[Path]) -> Path:
    """The default review folder: in a single source folder, unless the working folder has one already."""
    own = len(sources) == 1 and sources[0].is_dir() and not (sources[0] / "cobid.json").exists()
    inside = sources[0] / FOLDER_NAME if own else None
    return inside if inside and (inside.exists() or not Path(FOLDER_NAME).exists()) else Path(FOLDER_NAME)


def dropped_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9a-f]*/[!.]*"), key=lambda path: (path.name, path))


class ReviewFolder:
    """The first write makes the folder."""

    def __init__(self, path: Path, decisions: Path | None = None, ignoring: str | None = None) -> None:
        self.path, self.database, self._ignoring = path, Database(decisions or path / FILE_NAME), ignoring
        self.decisions, self.sent = Decisions(self.database), Record(self.database)
        self._rejected: tuple[int, pl.DataFrame] | None = None

    @classmethod
    def existing(cls, path: str | PathLike[str]) -> "ReviewFolder":
        """Takes the folder, or its decisions file."""
        path = Path(path)
        if path.is_file():
            return cls(path.parent, path)
        if not any((path / name).is_file() for name in (FILE_NAME, profiles.FILE_NAME)):
            raise CobidError(
                f"There are no decisions at {path}.",
                Fix("Check the name. `cobid export` and `cobid serve` make such a folder."),
            )
        return cls(path)

    def dropped_folder(self, sources: Sequence[Path]) -> Path:
        """Where the page keeps the files dropped beside these sources. They must not turn up beside another."""
        places = sorted(os.fsencode(path.resolve()) for path in sources)
        named = self.path / ("uploads-" + sha256(b"\0".join(places)).hexdigest()[:12])
        # A folder that lies in its one source moves with it.
        inside = places == [os.fsencode(self.path.resolve().parent)] and not named.exists()
        return self.path / "uploads-here" if inside else named if sources else self.path / "uploads"

    def dropped(self, sources: Sequence[Path]) -> list[Path]:
        return dropped_in(self.dropped_folder(sources))

    def before(self, stamp: str) -> "ReviewFolder":
        """The folder without what was decided and sent while the data with this stamp were under review."""
        return ReviewFolder(self.path, self.database.path, stamp)

    def rejected(self) -> pl.DataFrame:
        """Read again only after a write, by any process."""
        revision = self.database.revision()
        if (known := self._rejected) is None or known[0] != revision:
            known = self._rejected = revision, self.decisions.rejected(self._ignoring)
        return known[1]

    def uploads(self, accounts: Accounts) -> pl.DataFrame:
        """A row for each row that was sent for these accounts, with the columns of `SENT`."""
        return self.sent.of(accounts, self._ignoring)

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Hold this from reading the memory until `record`, so that two senders never both send a row."""
        from filelock import FileLock

        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire()
        except OSError as error:
            raise StorageError(self.path, error.strerror) from error
        try:
            yield
        finally:
            lock.release()

    def record(
        self,
        accounts: Accounts,
        rows: pl.DataFrame,
        *,
        platform: str,
        enabled: bool = False,
        files: Iterable[Path] = (),
        sent_on: date | None = None,
    ) -> int:
        """Record an upload, and return its number. `rows` have `action, campaign, ad_group, text, match_type`, and any
        other columns of `SENT`. Without that column, `enabled` says that new keywords start at once.
        A copy of the `files` is kept."""
        rows = rows.select(name for name in SENT if name in rows)
        rows = rows if "enabled" in rows else rows.with_columns(enabled=enabled)
        return self.sent.add(accounts, rows.to_dicts(), platform, files, sent_on or today())

    def remember_choices(self, accounts: Accounts, marked: pl.DataFrame, sent: pl.DataFrame) -> None:
        """Keep what the reviewer chose in a spreadsheet, as if it had been done on the page.

        Of the `marked` rows, a `rejected` one is not advised again, and any other takes an earlier rejection back.
        A bid change that was `sent` is accepted at the bid that went out, which need not be the one proposed.
        """
        bids = sent.filter(action="bid").select(*PLACE, "action", "text", "match_type", "bid", "previous_bid")
        if marked.is_empty() and bids.is_empty():
            return
        stamp = stamp_of(accounts)
        with self.decisions.changing(accounts) as change:
            for row in marked.to_dicts():
                kind = cast(Kind, KINDS[row["action"]])
                if row.pop("rejected"):
                    change.put(kind, row, Decision.on(kind, row, "rejected", stamp))
                elif (earlier := change.get(kind, row)) and earlier.verdict == "rejected":
                    change.put(kind, row, None)
            for row in bids.to_dicts():
                change.put("bid", row, Decision.on("bid", row, "accepted", stamp))

    def undoable(self, accounts: Accounts, upload: int, lines: Collection[int] | None = None) -> pl.DataFrame:
        """The rows that `undo` would reverse, for the undo file."""
        rows = self.uploads(accounts).filter(upload=upload)
        if rows.is_empty():
            raise CobidError(f"This account has no upload {upload}.")
        rows = rows.filter(~pl.col("undone"), lines is None or pl.col("line").is_in(list(lines)))
        if rows.is_empty():
            raise Conflict(f"Those rows of upload {upload} were undone already.")
        return rows

    def undo(
        self, accounts: Accounts, upload: int, lines: Collection[int] | None = None, files: Iterable[Path] = ()
    ) -> pl.DataFrame:
        """Mark an upload, or some of its lines, as reversed. They are rejected, so that they do not go out again."""
        rows, stamp = self.undoable(accounts, upload, lines), stamp_of(accounts)
        undone = rows.select(*PLACE, "action", "text", "match_type", "bid", "previous_bid").to_dicts()
        accepted = [one for one in self.decisions.of(accounts).values() if one.verdict == "accepted"]
        # What the reviewer accepted may have been wider than any one row, or suggested for another place.
        chosen = pl.DataFrame([one.row | one.choice for one in accepted], _FACTS)
        as_rejected = rows.with_columns(kind=pl.col("action").replace(KINDS), verdict=pl.lit("rejected"))
        reversed_ = Memory(decided=as_rejected).rejects(chosen)
        with self.decisions.changing(accounts) as change:
            change.mark_undone(upload, rows["line"], files)
            for row in undone:
                kind = cast(Kind, KINDS[row["action"]])
                change.put(kind, row, Decision.on(kind, row, "rejected", stamp))
            for one in compress(accepted, reversed_):
                change.put(one.kind, one.row, replace(one, verdict="rejected", decided_on=stamp))
        return rows

    def memory(self, accounts: Accounts, *, sent: bool = True) -> Memory:
        """Without `sent`, it has only the decisions: for sending rows again."""
        decided = [
            {name: decision.row.get(name) for name in (*PLACE, "text", "match_type")}
            | {"kind": decision.kind, "verdict": decision.verdict}
            for decision in self.decisions.of(accounts).values()
            if decision.verdict != "open" and decision.decided_on != self._ignoring
        ]
        rows = self.uploads(accounts) if sent else pl.DataFrame(schema=SENT)
        action, waiting = pl.col("action"), rows.filter(standing="sent")
        keywords = (
            waiting.filter(action != "block")
            .group_by(*PLACE, "match_type", keyword="text", maintain_order=True)
            .agg(
                pl.col(*IDS, "keyword_id", "bid").drop_nulls().last(),
                paused=((action == "pause") | ((action == "add") & ~pl.col("enabled"))).any(),
            )
        )
        negatives = waiting.filter(action="block").rename({"text": "negative"})
        return Memory(keywords, negatives, pl.DataFrame(decided, infer_schema_length=None), rows)

    def profile(self, accounts: Accounts) -> Profile:
        file, settings = self._profile_file(accounts), self.path / "preferences.json"
        if file.exists() or file.parent != self.path or not settings.exists():
            return profiles.read_profile(file)
        try:  # format 1 kept the page's settings as JSON
            stored = json.loads(settings.read_bytes())
            return made(Profile, rivals=stored.pop("competitor", ()), **stored)
        except (ValueError, AttributeError) as error:
            raise CobidError(f"{settings} is damaged.", "Delete it, and enter the settings again.") from error

    def change_profile(self, accounts: Accounts, changes: Mapping[str, Any]) -> None:
        present = profiles.stated(self.profile(accounts))
        with self.database.writing() as database:
            for account in accounts:
                register(database, account.sketch)
        profiles.write_profile(self._profile_file(accounts), present | dict(changes))

    def _profile_file(self, accounts: Accounts) -> Path:
        """The folder's own profile is its first account's. Any other account has one in a subfolder."""
        first = min(self.database.numbers(accounts), default=len(self.database.sketches()) + 1)
        return (self.path if first == 1 else self.path / f"account-{first}") / profiles.FILE_NAME


def rejected_in(decisions: Any, accounts: Accounts) -> pl.DataFrame:
    """The rejected keywords that hold for these accounts, from a review folder or from a table of the user's."""
    rows = decisions.rejected() if isinstance(decisions, ReviewFolder) else to_polars(decisions)
    if not {*IN_ACCOUNT, "keyword"} <= set(rows.columns):
        raise CobidError("The decisions lack a column.", "Give a table with campaign, ad_group and keyword.")
    if rows.is_empty():
        return rows
    rows = conform(rows, REJECTED).drop_nulls("keyword")
    sketches = rows["account"].drop_nulls().unique()
    owners = [(sketch, one.platform, one.advertiser) for sketch in sketches for one in accounts.matching(sketch)]
    present = pl.DataFrame(owners, dict.fromkeys(["account", "platform", "advertiser"], pl.String), orient="row")
    theirs = rows.select(*IN_ACCOUNT, "keyword", "account").join(present, "account")
    if accounts.tables.renames.height:
        theirs = pl.DataFrame([accounts.owning(row).names.current(row) for row in theirs.to_dicts()], theirs.schema)
    rows = pl.concat([rows.filter(pl.col("account").is_null()), theirs], how="diagonal")
    return rows.with_columns(normalise_all(rows["keyword"]))
