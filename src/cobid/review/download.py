"""The upload file for what was accepted, and its preview. It passes the same gate as `cobid export`."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from cobid.account.accounts import Accounts
from cobid.account.memory import Memory
from cobid.core.errors import CobidError
from cobid.core.messages import count
from cobid.core.progress import Notes, Silent, listening
from cobid.export import Upload, prepare_upload, write_upload
from cobid.export.layouts import LAYOUTS
from cobid.platforms.records import PLATFORMS
from cobid.reports.tables import IN_ACCOUNT, PLACE
from cobid.review import folder, plans
from cobid.review.decision import Decision, Row, digest
from cobid.review.errors import Conflict
from cobid.review.lists import as_chosen, decided, has_lapsed
from cobid.review.snapshot import Snapshot
from cobid.review.states import campaigns_of, sent_on, spread

_PREVIEWED = 200  # lines of each file
_TEXTS = ["id", *PLACE, "action", "text", "match_type", "campaigns", "source_campaign", "source_ad_group", "accept"]
# With no ids, a row takes those of its present destination.
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(_TEXTS, pl.String),
    **dict.fromkeys(["bid", "previous_bid"], pl.Float64),
    **dict.fromkeys(["move", "new_ad_group"], pl.Boolean),
}


@dataclass(frozen=True)
class _Outgoing:
    """The accepted rows of one platform and advertiser."""

    rows: list[Row]
    lapsed: list[Row]
    sent_before: int
    accounts: Accounts
    advertiser: str | None
    advertisers: list[str]
    notes: list[str]
    plan: pl.DataFrame | None = None
    """A plan goes through the gate as the table that it is, in place of `rows`."""


def preview(snapshot: Snapshot, **asked: Any) -> Row:
    """What `download` would write, line for line, and each row that it would hold back with the cause."""
    outgoing, options = _outgoing(snapshot, **asked)
    with listening(listener := Notes("page")):
        upload = _through(prepare_upload, outgoing, options, Path(_name(options["to"]) + LAYOUTS[options["to"]].ending))
    refused = [] if upload is None else upload.checked.drop_nulls("problem").rename({"problem": "because"}).to_dicts()
    sheets = upload.sheets if upload else {}
    lacks = {
        "campaign": any(campaigns_of(row) == [None] for row in outgoing.rows),
        "ad_group": any(row["action"] == "add" and not row["ad_group"] for row in outgoing.rows),
        "budget": upload is not None and upload.checked["new_campaign"].any(),
        "product": upload is not None
        and PLATFORMS[options["to"]].targets_products
        and upload.checked["new_ad_group"].any(),
    }
    return {
        "rows": upload.sent.height if upload else 0,
        "sheets": [_sheet(name, sheet) for name, sheet in sheets.items()],
        "held_back": refused + [row | {"because": "the present data no longer support it"} for row in outgoing.lapsed],
        "lacking": [name for name, lacking in lacks.items() if lacking],
        "previewed": _fingerprint(upload),
        "notes": outgoing.notes + listener.worded(),
        **{name: getattr(outgoing, name) for name in ("sent_before", "advertiser", "advertisers")},
    }


def download(snapshot: Snapshot, previewed: str | None = None, **asked: Any) -> Row:
    """Write the file and record it. With `previewed`, only if it is still the file of that preview."""
    with snapshot.folder.sending(), TemporaryDirectory() as scratch, listening(Silent()):
        outgoing, options = _outgoing(snapshot, **asked)
        layout = LAYOUTS[to := options["to"]]
        upload = _through(prepare_upload, outgoing, options, path := Path(scratch, _name(to) + layout.ending))
        if previewed not in (None, _fingerprint(upload)):
            raise Conflict("The rows have changed since the preview.", "Look at it again, and then download.")
        if upload is None or upload.sent.is_empty():
            causes = upload.checked["problem"].unique(maintain_order=True).to_list()[:3] if upload else []
            raise CobidError("Nothing is waiting to be downloaded.", " ".join(f"Held back: {one}." for one in causes))
        upload = _through(write_upload, outgoing, options, path.with_suffix(".zip") if len(upload.sheets) > 1 else path)
        assert upload is not None
        accounts, enabled = snapshot.index.accounts, options.get("enable", False)
        number = snapshot.folder.record(accounts, upload.sent, platform=to, enabled=enabled, files=upload.files)
        facts = {"upload": number, "rows": upload.sent.height, "next_step": layout.next_step}
        return as_file(upload.files[0].name, upload.files[0].read_bytes()) | facts


def as_file(name: str, content: bytes) -> Row:
    return {"name": name, "content": b64encode(content).decode()}


def _outgoing(
    snapshot: Snapshot, to: str, advertiser: str | None = None, again: bool = False, plan: bool = False, **options: Any
) -> tuple[_Outgoing, Row]:
    """Rows go to another platform than their own only if the data have no account on it."""
    if plan:
        return _planned(snapshot, to, advertiser, again), options | {"to": to}
    accounts, accepted = snapshot.present().accounts, _accepted(snapshot)
    has_its_own = to in (account.platform for account in accounts)
    here = [one for one in accepted if not has_its_own or one.row["platform"] in (None, to)]
    advertisers = sorted({one.row["advertiser"] for one in here} - {None})
    known = {*advertisers, *(account.advertiser for account in accounts)}
    advertiser = advertiser if advertiser and advertiser in known else next(iter(advertisers), None)
    here = [one for one in here if one.row["advertiser"] in (None, advertiser)]
    rows = [_as_sent(one) for one in here]
    lines = spread(enumerate(rows))
    unsent = set(lines.filter(sent_on(lines, accounts.reached_by(to, advertiser)).is_null())["row"])
    lapsed = {number for number in unsent if has_lapsed(snapshot, here[number])}
    going = [row for number, row in enumerate(rows) if (again or number in unsent) and number not in lapsed]
    if again:
        accounts = Accounts(accounts.tables, accounts.profile, _forgetting(accounts.memory, going))
    others = sorted({PLATFORMS[one.row["platform"]].title for one in accepted if one.row["platform"] not in (None, to)})
    notes = [f"What you accepted for {' and '.join(others)} goes in a file of its own."] * bool(has_its_own and others)
    if len(advertisers) > 1:
        notes.append(f"There are accepted rows for {count(len(advertisers), 'advertiser')}. Each gets its own file.")
    held = [rows[number] for number in sorted(lapsed)]
    outgoing = _Outgoing(going, held, len(rows) - len(unsent), accounts, advertiser, advertisers, notes)
    return outgoing, options | {"to": to}


def _planned(snapshot: Snapshot, to: str, advertiser: str | None, again: bool) -> _Outgoing:
    accounts, plan = snapshot.present().accounts, plans.stored(snapshot)
    if plan is None:
        raise CobidError("There is no plan yet.", "Make one under Plan.")
    advertisers = sorted({one.advertiser for one in accounts if one.platform == to and one.advertiser})
    advertiser = advertiser if advertiser in advertisers else next(iter(advertisers), None)
    table = plan.table.filter(pl.col("action") != "skip")
    table = table.with_columns(advertiser=pl.lit(advertiser, pl.String))
    lines = table.with_columns(text=pl.coalesce("keyword", "negative"))
    account = accounts.reached_by(to, advertiser)
    sent = sent_on(lines, account).is_not_null()
    notes = ["This plan was sent before. What you have changed or removed since stays as it was sent."]
    if again:
        accounts = Accounts(accounts.tables, accounts.profile, _without_campaign(accounts.memory, table["campaign"][0]))
    else:  # an ad group that was renamed after all its keywords went out is never made, and so takes no negatives
        table = table.filter(~sent)
        places = pl.concat(rows.select(IN_ACCOUNT) for rows in (table.filter(action="add"), account.memory.sent))
        table = table.filter(pl.col("ad_group").is_null() | pl.struct(IN_ACCOUNT).is_in(places.to_struct().implode()))
    notes = notes if sent.any() and not again else []
    return _Outgoing([], [], int(sent.sum()), accounts, advertiser, advertisers, notes, table if table.height else None)


def _without_campaign(memory: Memory, campaign: str) -> Memory:
    others = pl.col("campaign").ne_missing(campaign)
    return replace(memory, **{name: getattr(memory, name).filter(others) for name in ("keywords", "negatives", "sent")})


def _accepted(snapshot: Snapshot) -> list[Decision]:
    """With the negatives that were accepted in a place that includes theirs. A list is made only if it is needed."""
    stored = snapshot.folder.decisions.of(snapshot.index.accounts).values()
    found = {one.id: one for one in stored if one.verdict == "accepted"}
    if negatives := [one for one in found.values() if one.kind == "negative"]:
        names = sorted({"negative", *(one.row.get("list", "negative") for one in negatives)})
        found = {key: one for key, one in found.items() if one.kind != "negative"}
        for name in names:
            for key, (row, one) in decided(snapshot, name).items():
                if one and one.kind == "negative" and one.verdict == "accepted":
                    found[key] = replace(one, row=row)  # with the campaigns that it is proposed for now
    return list(found.values())


def _as_sent(decision: Decision) -> Row:
    row = as_chosen(decision.row, decision)
    stays = all(row.get(name) == decision.row.get(name) for name in IN_ACCOUNT)
    return row | {"id": decision.id, "accept": "yes", "new_ad_group": bool(stays and row.get("new_ad_group"))}


def _forgetting(memory: Memory, rows: list[Row]) -> Memory:
    """As if these rows had not been sent. All else that was sent still counts."""
    texts = [row["text"] for row in rows]
    tables = {"keywords": "keyword", "negatives": "negative", "sent": "text"}
    return replace(
        memory, **{name: getattr(memory, name).filter(~pl.col(text).is_in(texts)) for name, text in tables.items()}
    )


def _through(gate: Callable[..., Upload], outgoing: _Outgoing, options: Row, output: Path) -> Upload | None:
    if outgoing.plan is not None:
        return gate(outgoing.plan, output=output, account=outgoing.accounts, **options)
    if not outgoing.rows:
        return None
    table = pl.DataFrame([{name: row.get(name) for name in _COLUMNS} for row in outgoing.rows], _COLUMNS)
    table = table.with_columns(pl.col("advertiser").fill_null(pl.lit(outgoing.advertiser, pl.String)))
    return gate(table, output=output, account=outgoing.accounts, **options)


def _name(to: str) -> str:
    return f"cobid-{to}-{folder.today()}"


def _sheet(name: str, sheet: pl.DataFrame) -> Row:
    """Numbers are written as in the file."""
    lines = [
        [f"{cell:.2f}" if isinstance(cell, float) else cell for cell in line] for line in sheet.head(_PREVIEWED).rows()
    ]
    return {"name": name, "columns": sheet.columns, "rows": lines, "height": sheet.height}


def _fingerprint(upload: Upload | None) -> str:
    return digest([sheet.write_csv() for sheet in upload.sheets.values()] if upload else None)
