"""The table of `cobid advise`: every kind of action in one list, by what it is expected to gain."""

from typing import TYPE_CHECKING, Any

import polars as pl

from cobid.account.account import Account
from cobid.account.figures import LOGGED, returns
from cobid.account.safety import ENDS_A_MOVE, Safety, handed_over
from cobid.advice.keywords import keyword_changes
from cobid.core.messages import Fix, count
from cobid.core.progress import Silent, listening
from cobid.negatives.waste import proposed_negatives
from cobid.options.advise import AdviseOptions
from cobid.options.suggest import SuggestOptions
from cobid.platforms.matching import blocked_in_scope
from cobid.reports.tables import ACCOUNT, IN_ACCOUNT, conform
from cobid.suggest.filter import turned_down
from cobid.suggest.harvest import harvest, waiting_campaigns
from cobid.suggest.harvest.reasons import target_of
from cobid.suggest.suggester import suggest

if TYPE_CHECKING:
    from cobid.index.parts import Parts

_ACTION: dict[str, Any] = {
    **dict.fromkeys(["action", *IN_ACCOUNT, "text", "match_type"], pl.String),
    **dict.fromkeys(["bid", "gain"], pl.Float64),
    **dict.fromkeys(["because", "kind"], pl.String),
    **dict.fromkeys(["impressions", "clicks"], pl.Int64),
    **dict.fromkeys(["cost", "conversions", "value"], pl.Float64),
}
_FOR_EXPORT: dict[str, Any] = {
    "previous_bid": pl.Float64,
    **dict.fromkeys(["new_ad_group", "move"], pl.Boolean),
    **dict.fromkeys(["source_campaign", "source_ad_group"], pl.String),
    **dict.fromkeys(["campaigns", "campaign_ids", "checks"], pl.String),
}


def advise(parts: "Parts", options: AdviseOptions, rejected: pl.DataFrame | None) -> pl.DataFrame:
    accounts = parts.accounts
    ideas = pl.DataFrame()
    if not accounts.paid():
        next(iter(accounts)).note("Without search terms, the advice is only ideas.", "Add a search terms report.")
    if parts.tables.searches.select(LOGGED.any()).item() or not accounts.paid():
        with listening(Silent()):
            ideas = suggest(parts, SuggestOptions(), rejected).drop_nulls("ad_group").rename({"keyword": "text"})
        ideas = ideas.sort("score", descending=True, maintain_order=True).with_columns(action=pl.lit("add"))
    return accounts.stacked(lambda account: _shortlist(account, _actions(account, ideas, rejected), options.top))


def _actions(account: Account, ideas: pl.DataFrame, rejected: pl.DataFrame | None) -> pl.DataFrame:
    """All that is advised for one account, the most valuable first. `ideas` have no figures, and so come last."""
    owner = {name: pl.lit(getattr(account, name), pl.String) for name in ACCOUNT}
    adds = harvest(account).with_columns(**owner)
    adds = adds.filter(~turned_down(adds, rejected, account.language))
    for name in set(ACCOUNT) & set(ideas.columns):
        ideas = ideas.filter(pl.col(name).eq_missing(owner[name]))
    negatives = proposed_negatives(account).filter(pl.col("verdict") != "watch")
    blocks = negatives.rename({"negative": "text"}).with_columns(action=pl.lit("block"))
    # A negative that was sent and is not live yet still covers the narrower ones. The follow-up asks for it.
    sent = account.memory.sent.filter(~pl.col("undone"), action="block").rename({"text": "negative"})
    covered = blocked_in_scope(sent, blocks, account.platform)["text_row"].implode()
    blocks = blocks.filter(~pl.int_range(pl.len()).is_in(covered) & ~account.memory.rejects(blocks))
    found = [
        adds.with_columns(action=pl.lit("add")),
        blocks,
        keyword_changes(account, blocks.rename({"text": "negative"}), adds),
        _source_negatives(account),
        ideas,
    ]
    rows = pl.concat(conform(table, _ACTION | _FOR_EXPORT) for table in found)
    rows = rows.filter(~account.memory.rejects(rows) & account.memory.was_sent(rows).is_null())
    rows = rows.unique(["action", *IN_ACCOUNT, "text", "match_type"], keep="first", maintain_order=True)
    rows = rows.with_columns(pl.col("gain").round(2))
    return rows.sort("gain", "conversions", "clicks", descending=True, nulls_last=True, maintain_order=True)


def _source_negatives(account: Account) -> pl.DataFrame:
    """The second half of each move whose keyword could not start at once."""
    if (rows := handed_over(account)).is_empty():
        return rows
    rows = rows.with_columns(
        pl.col(IN_ACCOUNT).name.prefix("source_"), action=pl.lit("block"), match_type=pl.lit("exact")
    )
    safe = Safety(account).harm(rows.with_columns(negative="text")).is_null()
    because = pl.format("its keyword now runs in {} > {}, so this sends the search there", "to_campaign", "to_ad_group")
    return rows.filter(safe & account.blocking(rows).is_null()).with_columns(because=because).sort(*IN_ACCOUNT, "text")


def _shortlist(account: Account, rows: pl.DataFrame, top: int) -> pl.DataFrame:
    listed = pl.int_range(pl.len()) < top
    if account.searches.height and account.converted.is_empty():
        account.note(
            "The reports show no conversion, so this advice rests on relevance and demand. It has no bid changes or "
            "pauses, a new keyword's bid is what its clicks cost, and a gain is only the spend that a negative stops.",
            "Set up conversion tracking, and download the report with its Conversions column.",
        )
        # New keywords have no gain by which to compete with the negatives, so the two take turns.
        listed = pl.int_range(pl.len()).over("action").rank("ordinal") <= top
    listed |= ENDS_A_MOVE  # which has no gain of its own
    if waiting := waiting_campaigns(account):
        start = "Start the campaign and its ad groups, and download the bulk file again."
        account.note(f"More keywords wait for {', '.join(waiting)}.", start)
    if missing := account.memory.sent.filter(standing="missing").height:
        account.note(
            f"The later downloads lack {count(missing, 'row')} of earlier uploads, left out of this advice.",
            Fix("`cobid follow-up` lists them. Export their table with {again} to send them.", "See Uploads."),
        )
    shown, rest = rows.filter(listed), rows.filter(~listed)
    if rows.is_empty():
        account.note("Nothing is worth changing on this evidence.")
    else:
        more = Fix("Raise {top} to see them.", "") if rest.height else ""
        account.note(_summary(account, shown, rest), more)
    return shown.select(*_ACTION, *returns(), *_FOR_EXPORT)


def _summary(account: Account, shown: pl.DataFrame, rest: pl.DataFrame) -> str:
    if not shown["gain"].count():
        return f"{count(shown.height, 'action')}, and {rest.height:,} more."
    said = f"{count(shown.height, 'action')}, forecast to gain {account.money(float(shown['gain'].sum()))} a month"
    if account.target_cpa and account.converted.height:
        own = "" if account.profile.target_cpa or account.profile.target_roas else ", which is the account's average"
        said += f" against the target, {target_of(account)}{own}"
    said += "." if account.days else ". The reports have no dates, and are taken for one month."
    return said + f" {rest.height:,} more would gain {account.money(float(rest['gain'].sum()))} in all." * bool(
        rest.height
    )
