"""Bid changes and pauses. Each goes only to a keyword or target that exists, lest the platform create one."""

import polars as pl

from cobid.account.account import Account
from cobid.core.messages import Fix
from cobid.export.problems import CHANGE, FINE, fail
from cobid.platforms.limits import EVERY_TARGET, is_asin, is_target, targeted_asin
from cobid.reports.tables import IN_ACCOUNT, TRIGGER

_KEYWORD = [*IN_ACCOUNT, "text"]
EXISTING = ("exists", "existing_id", "existing_bid", "paused", "changeable")


def with_existing(rows: pl.DataFrame, account: Account) -> pl.DataFrame:
    """Each row with what the account knows of its keyword: `exists`, `existing_id`, `existing_bid`, and `paused`.

    `paused` is null where only the search terms show the keyword. A row without a match type gets that of the only
    keyword with its text. `changeable` says whether a bid or pause of it can be written.
    """
    facts = [*IN_ACCOUNT, "keyword", "match_type", "keyword_id", "bid"]
    # An ASIN that cobid added is listed as `asin="..."`.
    asins = account.targets.with_columns(targeted_asin(pl.col("keyword")))
    listed = (table.select(*facts, "paused") for table in (account.memory.keywords, account.biddable, asins))
    seen = account.related.with_columns(keyword=TRIGGER).select(facts)
    known = pl.concat([*listed, seen], how="diagonal").drop_nulls("keyword")
    known = known.rename({"keyword": "text"}).join(
        rows.select(_KEYWORD), _KEYWORD, "semi", nulls_equal=True, maintain_order="left"
    )
    kind = pl.col("match_type")
    known = known.group_by(*_KEYWORD, kind.cast(pl.String)).agg(
        pl.col("paused").drop_nulls().first(),
        existing_id=pl.col("keyword_id").drop_nulls().first(),
        existing_bid=pl.col("bid").drop_nulls().first(),
        exists=True,
    )
    if account.rules.targets_products:  # a product target has no match type
        known, rows = (
            table.with_columns(
                match_type=pl.when(is_asin(table["text"], account.platform)).then(pl.lit("exact")).otherwise(kind)
            )
            for table in (known, rows)
        )
    known = known.filter(kind.is_not_null() | is_target(pl.col("text"), account.platform))
    known = known.unique([*_KEYWORD, "match_type"])
    only = known.unique(_KEYWORD, keep="none").select(*_KEYWORD, only="match_type")
    rows = rows.join(only, _KEYWORD, "left", nulls_equal=True, maintain_order="left")
    rows = rows.with_columns(pl.coalesce(kind, pl.when(CHANGE).then("only"))).drop("only")
    rows = rows.join(known, [*_KEYWORD, "match_type"], "left", nulls_equal=True, maintain_order="left")
    keeps_state = (pl.col("action") != "bid") | pl.col("paused").is_not_null() | (not account.rules.changes_set_state)
    exists = pl.col("exists").fill_null(False)
    return rows.with_columns(exists=exists, changeable=exists & keeps_state & pl.col("paused").ne_missing(True))


def checked_changes(rows: pl.DataFrame, account: Account) -> pl.DataFrame:
    """The account decides where it has the keyword or lists its campaign's keywords. Elsewhere a seal must vouch."""
    if rows.filter(CHANGE).is_empty():
        return rows.with_columns(keyword_id=pl.lit(None, pl.String), previous_bid=pl.lit(None, pl.Float64))
    rules, is_bid, sealed = account.rules, pl.col("action") == "bid", pl.col("sealed")
    rows = fail(rows, CHANGE & (rules.changes_by is None), f"cobid writes no bid changes or pauses for {rules.title}")
    give = Fix(
        f"give {rules.keywords_download} with {{account}}", f"give {rules.keywords_download} to cobid, under Data"
    )
    rows = with_existing(rows, account).with_columns(
        keyword_id=pl.when(CHANGE).then(pl.coalesce("existing_id", pl.when(sealed).then("keyword_id"))),
        previous_bid=pl.when(CHANGE).then(pl.coalesce("existing_bid", "previous_bid")),
    )
    each = f"it stands for several targets; give {rules.keywords_download} to `advise`, which then names each"
    rows = fail(rows, CHANGE & (pl.col("text") == EVERY_TARGET), each)
    listed = pl.col("campaign").is_in(account.biddable["campaign"].unique().implode())
    missing = CHANGE & ~pl.col("exists")
    rows = fail(rows, missing & listed & pl.col("product"), "its ad group has no such target")
    rows = fail(rows, missing & listed, "its ad group has no keyword with this text and match type")
    rows = fail(rows, missing & ~sealed, "nothing shows that this keyword exists with this match type:", give)
    rows = fail(rows, CHANGE & pl.col("paused"), "the keyword is paused already", done=True)
    rows = fail(rows, is_bid & (pl.col("bid") == pl.col("existing_bid")), "the keyword has this bid already", done=True)
    turned = is_bid & (pl.col("rise") * (pl.col("bid") - pl.col("existing_bid")) < 0) & ~pl.col("accepted")
    meant = pl.when(pl.col("rise") > 0).then(pl.lit("raise")).otherwise(pl.lit("lower"))
    past = pl.format("it was meant to {} the bid, which is past that already; to send it, put yes under accept", meant)
    rows = fail(rows, turned, past, done=True)
    rows = fail(
        rows, CHANGE & pl.col("keyword_id").is_null() & (rules.changes_by == "id"), "the keyword's id is needed:", give
    )
    rows = fail(rows, CHANGE & ~pl.col("changeable") & ~sealed, "its row must say whether the keyword is paused:", give)
    automated = account.states.filter("smart_bidding")["campaign"].implode()
    rows = fail(rows, is_bid & pl.col("campaign").is_in(automated), "its campaign sets its own bids")
    paused_now = (FINE & (pl.col("action") == "pause")).any().over(*_KEYWORD, "match_type")
    rows = fail(rows, is_bid & paused_now, "another row pauses this keyword")
    return rows.with_columns(enabled=pl.col("enabled") | is_bid).drop(EXISTING)
