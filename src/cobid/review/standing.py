"""What the downloads say of rows that were sent."""

from hashlib import blake2b

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.accounts import Accounts
from cobid.account.places import revealed_keywords
from cobid.platforms.matching import blocked_in_scope, same_text_keys
from cobid.reports.tables import IN_ACCOUNT
from cobid.review.decision import Row, digest

_ACTION = pl.col("action")


def stamp_of(accounts: Accounts) -> str:
    """The same for the same files, after a restart too, and all but surely another for next week's."""
    tables = accounts.tables
    totals = tables.searches.select(pl.col("volume", "clicks", "cost").sum().round(), pl.max("end")).row(0)
    return digest(tables.keywords.height, tables.negatives.height, tables.searches.height, *totals)


@per_account
def known_now(account: Account) -> Row:
    """Kept with each sent row. Lists of keywords and negatives may lack dates, so their content tells a later one."""
    lists = {"keywords_then": account.biddable, "negatives_then": account.negatives}
    columns = *IN_ACCOUNT, "keyword", "negative", "match_type", "paused", "bid", "clicks"
    texts = {name: rows.select(c for c in columns if c in rows).sort(pl.all()) for name, rows in lists.items()}
    prints = {name: blake2b(rows.write_csv().encode(), digest_size=8).hexdigest() for name, rows in texts.items()}
    return {name: prints[name] if rows.height else None for name, rows in lists.items()} | {
        "data_until": account.related["end"].max()
    }


def with_standing(sent: pl.DataFrame, account: Account) -> pl.DataFrame:
    """One account's sent rows with their `standing`. Only its downloads are asked, never its memory."""
    sent = sent.with_row_index()
    here = pl.lit(True) if account.platform is None else (pl.col("platform") == account.platform).fill_null(True)
    listed = _listed(sent, account.biddable.rename({"keyword": "text"}), account)
    agrees = (
        (_ACTION == "add")
        | ((_ACTION == "pause") & pl.col("paused"))
        | ((_ACTION == "bid") & ((pl.col("bid") - pl.col("bid_right")).abs() < 0.005))
    )
    seen = _listed(sent, revealed_keywords(account.related, "match_type").rename({"keyword": "text"}), account)
    negatives = _listed(sent, account.negatives.rename({"negative": "text"}), account)
    shown = _among(listed.filter(agrees), seen.filter(action="add"), negatives.filter(action="block"))
    # A list that has no bids, or lacks the campaign, says nothing of a row.
    covered = pl.col("campaign").is_in(account.biddable["campaign"].implode()) & ~(
        pl.col("product") & (_ACTION == "add")
    )
    covered &= (_ACTION != "bid") | _among(listed.drop_nulls("bid_right"))
    absent = (
        pl.when(_ACTION == "block")
        .then((_later("negatives_then", account) & ~pl.col("product")) | _among(_still_searched(sent, account)))
        .otherwise(_later("keywords_then", account) & covered)
    )
    # The undo of a new keyword only pauses it, so it stays in the list.
    in_force = _among(listed.filter(agrees, (_ACTION != "add") | ~pl.col("paused")), negatives.filter(action="block"))
    is_latest = pl.struct("action", *IN_ACCOUNT, "text", "match_type").is_last_distinct()
    undone = pl.when(here, in_force, is_latest).then(pl.lit("lingering")).otherwise(pl.lit("undone"))
    standing = pl.when("undone").then(undone).when(here & shown).then(pl.lit("live"))
    return sent.with_columns(standing=standing.when(here & absent).then(pl.lit("missing")).otherwise(pl.lit("sent")))


def _among(*found: pl.DataFrame) -> pl.Expr:
    return pl.col("index").is_in(pl.concat([rows["index"] for rows in found]).implode())


def _listed(sent: pl.DataFrame, held: pl.DataFrame, account: Account) -> pl.DataFrame:
    """The sent rows that `held` has, each beside that row. What `held` leaves unknown is taken to agree."""
    facts = [*IN_ACCOUNT, "match_type"]
    held = held.with_columns(pl.lit(None, pl.Float64).alias(name) for name in ("bid", "match_type") if name not in held)
    these, those = (
        rows.with_columns(
            pl.col(facts).cast(pl.String).str.to_lowercase(), key=same_text_keys(rows["text"], account.platform)
        )
        for rows in (sent, held)
    )
    agree = (pl.col(f"{name}_right").is_null() | pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in facts)
    return these.join(those, "key").filter(*agree)


def _later(column: str, account: Account) -> pl.Expr:
    """Whether the account's list is from after each row was sent: it has changed, and the reports have moved on."""
    now, then = known_now(account), pl.col(column)
    if now[column] is None:
        return pl.lit(False)
    until = pl.lit(now["data_until"], pl.Date)
    changed = (then != now[column]) & (until > pl.col("data_until")).fill_null(True)
    return pl.when(then.is_null()).then(until > pl.col("sent_on")).otherwise(changed).fill_null(False)


def _still_searched(sent: pl.DataFrame, account: Account) -> pl.DataFrame:
    """The negatives that did not stop a search in a period that began more than a week after they were sent."""
    negatives = sent.filter(action="block").with_columns(negative="text", due=pl.col("sent_on").dt.offset_by("7d"))
    searches = account.related.filter(pl.col("start") > pl.lit(negatives["due"].min(), pl.Date))
    pairs = blocked_in_scope(negatives, searches.select(*IN_ACCOUNT, text="query"), account.platform)
    return negatives[pairs["negative_row"]].filter(pl.col("due") < searches["start"].gather(pairs["text_row"]))
